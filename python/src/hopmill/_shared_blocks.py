"""Blocks of memory that another process can map, and that are used again once nothing refers to them. They need Linux.

The files have no names and are not in /dev/shm, so its size does not matter, and no process can leave one behind.
The kernel says when no other trainer has one: each gets a descriptor with a shared lock, which lasts while any process,
forked ones included, has the descriptor or a mapping made from it.
"""

import ctypes
import errno
import mmap
import os
import secrets
import sys
import weakref

import numpy as np

from ._arrays import Array
from ._block_sizes import suits, with_room
from ._forks import before_fork, no_fork

assert sys.platform == "linux"

import fcntl  # noqa: E402 - Other systems lack it.
import resource  # noqa: E402

_MOST_BLOCKS = 64  # A trainer that keeps its batches gets the rest in ordinary memory.
_MOST_IDLE_TURNS = 256
_OPEN_FILES_PER_BLOCK = 8  # A block has two descriptors, so all blocks together take a quarter of the limit.
_CLOSE_ON_EXEC = 1
_MAP_FIXED = 0x10

_libc = ctypes.CDLL(None)
_libc.mmap.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_long
_libc.mmap.restype = ctypes.c_void_p


def _memory_file() -> int:
    """Returns what os.memfd_create would, which conda's builds of Python lack."""
    create = getattr(_libc, "memfd_create", None)
    descriptor: int = create(b"hopmill-features", _CLOSE_ON_EXEC) if create else -1
    if descriptor < 0:
        raise OSError(errno.ENOSYS, "this system gives no file in memory")
    return descriptor


class Block(mmap.mmap):
    """A file in memory, as this process maps it. It lives as long as any array that it has lent."""

    descriptor: int

    def __new__(cls, size: int) -> "Block":
        descriptor = _memory_file()
        try:
            os.ftruncate(descriptor, size)
            block = super().__new__(cls, descriptor, size)
        except OSError:
            os.close(descriptor)
            raise
        block.descriptor = descriptor
        weakref.finalize(block, os.close, descriptor)
        return block

    def __init__(self, size: int) -> None:
        self.address: int = np.frombuffer(self, np.uint8).ctypes.data
        self.id = secrets.randbits(63)
        self.path = f"{os.path.realpath('/proc/self')}/fd/{self.descriptor}"
        self.is_private = False
        self.last_turn = 0
        self._lease: weakref.ref[Array] | None = None
        os.close(self.locked_descriptor())  # This fails where /proc or locks are missing.

    def is_free(self) -> bool:
        """Reports whether neither this process nor any other trainer refers to it."""
        if self._lease is not None and self._lease() is not None:
            return False
        try:
            fcntl.flock(self.descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        fcntl.flock(self.descriptor, fcntl.LOCK_UN)
        return True

    def lend(self, size: int) -> Array:
        """Returns its first bytes. That array is the base of all its views, so it lives as long as any of them."""
        lease = np.frombuffer(self, np.uint8, size)
        self._lease = weakref.ref(lease)
        return lease

    def write_start(self, values: Array) -> int:
        """Writes to the file itself, which holds even if the mapping is private by then. Returns the bytes written."""
        return os.pwrite(self.descriptor, values.data, 0)

    def locked_descriptor(self) -> int:
        descriptor = os.open(self.path, os.O_RDWR)
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        return descriptor

    def make_private(self) -> None:
        """Maps the file again in the same place, so that no other process sees what this one writes."""
        self.is_private = True
        protection = mmap.PROT_READ | mmap.PROT_WRITE
        _libc.mmap(self.address, len(self), protection, mmap.MAP_PRIVATE | _MAP_FIXED, self.descriptor, 0)


class Pool:
    """Lends blocks to any threads. At a fork it gives up its blocks, and what is lent becomes private."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._turn = 0
        with no_fork:
            _pools.add(self)

    def take(self, size: int) -> tuple[Block, Array] | None:
        """Returns a block and that many of its bytes, or None if there is no block to give."""
        with no_fork:
            self._turn += 1
            block = self._free_block(size) or self._new_block(size)
            if block is None:
                return None
            block.last_turn = self._turn
            oldest = self._turn - _MOST_IDLE_TURNS
            self.blocks = [one for one in self.blocks if one.last_turn > oldest or not one.is_free()]
            return block, block.lend(size)

    def clear(self) -> None:
        """Gives up its blocks. Those that are lent end with their arrays."""
        self.blocks = []

    def _free_block(self, size: int) -> Block | None:
        return next((one for one in self.blocks if suits(len(one), size) and one.is_free()), None)

    def _new_block(self, size: int) -> Block | None:
        open_files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        if len(self.blocks) >= _MOST_BLOCKS or len(_blocks) >= open_files // _OPEN_FILES_PER_BLOCK:
            free = next(filter(Block.is_free, self.blocks), None)
            if free is None:
                return None
            self.blocks = [one for one in self.blocks if one is not free]
        try:
            block = Block(with_room(size))
        except OSError:
            return None
        self.blocks = [*self.blocks, block]
        _blocks.add(block)
        return block


_pools: weakref.WeakSet[Pool] = weakref.WeakSet()
_blocks: weakref.WeakSet[Block] = weakref.WeakSet()  # A block may outlive its pool.


def _make_private() -> None:
    """Makes the blocks private. After the fork would be too late, since the parent's other threads go on writing."""
    for pool in _pools:
        pool.clear()
    for block in _blocks:
        if not block.is_private:
            block.make_private()


before_fork(_make_private)
