"""The sizes of blocks of memory that are used again, whether they are private or shared."""


def with_room(size: int) -> int:
    """Returns the size of a new block for an array. Batches differ in size, and untouched pages cost nothing."""
    return size + size // 4


def suits(block_size: int, size: int) -> bool:
    """Reports whether an idle block may serve an array. A small array that is kept must not hold a large block."""
    return size <= block_size <= 4 * size
