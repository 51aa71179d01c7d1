"""The lists of a large batch, read as they lie in its file.

pyarrow decodes two levels for each value of a list, which takes several times as long as copying the values. Two
batches of over 1 MiB never share a row group, and where a batch is alone in one, each list is one uncompressed page:

    | header | length | repetition levels | length | one run of definition levels | PLAIN values |
"""

from typing import Any

import numpy as np
import pyarrow as pa

from ._arrays import Array, Arrays
from ._decode import LISTS

_TYPES: dict[str, np.dtype[Any]] = {"INT32": np.dtype("<i4"), "INT64": np.dtype("<i8"), "FLOAT": np.dtype("<f4")}
_ALIGNMENT = 64


def plain_lists(file: Any, group: Any) -> Arrays | None:
    """Returns the lists of the one row that a row group's metadata describes, or None if it is laid out otherwise."""
    if group.num_rows != 1:
        return None
    lists = {}
    for chunk in map(group.column, range(group.num_columns)):
        if (name := chunk.path_in_schema.partition(".")[0]) in LISTS:
            if (values := _values(file, chunk)) is None:
                return None
            lists[name] = values
    return lists


def _values(file: Any, chunk: Any) -> Array | None:
    dtype = _TYPES.get(chunk.physical_type)
    if dtype is None or chunk.compression != "UNCOMPRESSED" or set(chunk.encodings) != {"PLAIN", "RLE"}:
        return None
    count, size = chunk.num_values, chunk.total_compressed_size
    head = size - count * dtype.itemsize
    if not 0 < head < size <= file.size():
        return None
    padding = -head % _ALIGNMENT
    page = memoryview(pa.allocate_buffer(padding + size))[padding:]  # Arrow's pool reuses its memory
    file.seek(chunk.data_page_offset)
    if file.readinto(page) < size or not bytes(page[:head]).endswith(_all_present(count)):
        return None
    return np.frombuffer(page.toreadonly(), dtype, count, head)


def _all_present(count: int) -> bytes:
    """Returns the definition levels of a page that holds count values, and nothing else."""
    run, varint = count << 1, []
    while run > 0x7F:
        varint.append(run & 0x7F | 0x80)
        run >>= 7
    levels = bytes([*varint, run, 1])
    return len(levels).to_bytes(4, "little") + levels
