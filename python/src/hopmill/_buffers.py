"""Memory for large arrays, which is used again once nothing refers to it.

The system clears each page of fresh memory when it is first touched, which takes as long as gathering features into it.
"""

import math
from collections import deque
from typing import Any

import numpy as np

from ._arrays import Array
from ._block_sizes import suits, with_room
from ._worker_buffers import worker_bytes

_LEAST_BYTES = 1 << 18  # The allocator itself reuses smaller blocks.
_MOST_IDLE = 8
_ALIGNMENT = 64


class Buffers:
    """Makes arrays of about one size, for any number of threads. A few idle blocks stay for as long as it does.

    Its memory is private, so a forked process and its parent never see each other's writes. Only a worker of torch's
    DataLoader gets shared memory, as its tensors would when they leave it.
    """

    def __init__(self) -> None:
        # A deque needs no lock, which the garbage collector or a fork could find held.
        self._idle: deque[Array] = deque(maxlen=_MOST_IDLE)

    def __reduce__(self) -> tuple[Any, ...]:
        return Buffers, ()

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
        """Returns what np.empty would."""
        size = math.prod(shape) * dtype.itemsize
        if size < _LEAST_BYTES:
            return np.empty(shape, dtype)
        shared = worker_bytes(size)
        if shared is not None:
            return shared.view(dtype).reshape(shape)
        return np.asarray(_Lease(self._block(size), self._idle, shape, dtype))

    def _block(self, size: int) -> Array:
        try:
            block = self._idle.pop()
        except IndexError:
            return _new_block(size)
        if suits(len(block), size):
            return block
        if len(block) > size:  # It waits for a larger array, whereas a block that is too small is dropped.
            self._idle.appendleft(block)
        return _new_block(size)


def _new_block(size: int) -> Array:
    block = np.empty(with_room(size) + _ALIGNMENT, np.uint8)
    return block[-block.ctypes.data % _ALIGNMENT :]


class _Lease:
    """The owner of one array's memory. Every view, buffer and tensor of that array keeps it alive."""

    def __init__(self, block: Array, idle: deque[Array], shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        self._block = block
        self._idle = idle
        data = block.ctypes.data, False
        self.__array_interface__ = {"version": 3, "shape": shape, "typestr": dtype.str, "data": data}

    def __del__(self) -> None:
        self._idle.append(self._block)


_COPIES = Buffers()


def for_tensor(values: Array) -> Array:
    """Returns values whose memory a tensor can share: writable, and float32 in place of float64."""
    if not values.flags.writeable and values.dtype.kind == "i":  # A batch's own lists are read-only.
        copy = _COPIES.empty(values.shape, values.dtype)
        copy[...] = values
        return copy
    return np.require(values, np.float32 if values.dtype == np.float64 else values.dtype, ["WRITEABLE"])
