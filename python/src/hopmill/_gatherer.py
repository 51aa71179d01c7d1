"""Has a process of the command gather the features of several batches at once. It needs Linux.

That takes half of NumPy's time, since a row that the batches share is read once, and is written past the cache.
NumPy gathers whatever the process cannot, so its absence or death changes no batch.
"""

import os
import sys
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Array
from ._buffers import Buffers
from ._command import find_command
from ._errors import Error
from ._forks import no_fork
from ._gather import Gather, check_rows, fill, gather
from ._process import Process
from ._worker_buffers import in_worker

# NumPy is as fast where the column stays in the processor's cache, the rows are short, or they are few.
_LEAST_COLUMN_BYTES = 1 << 25
_LEAST_ROW_BYTES = 256
_LEAST_ORDER_BYTES = 1 << 20


def is_large(rows: int, row_bytes: int) -> bool:
    """Reports whether the process would gather from a column of that shape."""
    return rows * row_bytes >= _LEAST_COLUMN_BYTES and row_bytes >= _LEAST_ROW_BYTES


class _Order(NamedTuple):
    column: Array
    rows: Array
    into: Array
    block: Any


class Gatherer:
    """Starts its process at the first large batch, and ends it when closed or dropped. Any threads may use it."""

    def __init__(self, command: str | None = None) -> None:
        self._command = command
        self._owner = os.getpid()
        self._process: Process | None = None
        self._program: str | None = None
        self._pool: Any = None
        if sys.platform == "linux":
            from ._shared_blocks import Pool

            self._pool = Pool()
            with suppress(Error):
                self._program = find_command(command)

    def __reduce__(self) -> tuple[Any, ...]:
        return Gatherer, (self._command,)

    def is_usable(self) -> bool:
        """Reports whether it could have a process. A fork leaves that to its parent."""
        return self._program is not None and os.getpid() == self._owner and not in_worker()

    @contextmanager
    def together(self) -> Iterator[Gather]:
        """Gives a function like `gather`, whose results have their values only once the context has ended."""
        orders: dict[str, list[_Order]] = {}

        def gather_later(column: Array, rows: Array, buffers: Buffers) -> Array:
            order = self._order(column, rows)
            if order is None:
                return gather(column, rows, buffers)
            orders.setdefault(_file_of(column), []).append(order)
            return order.into

        yield gather_later
        for path, of_column in orders.items():
            done = self._ask(path, of_column)
            for order in of_column:
                if not done or order.block.is_private:  # A fork has come between.
                    fill(order.into, order.column, order.rows)

    def close(self) -> None:
        """Ends the process and frees the idle blocks. NumPy gathers any later batches."""
        self._program = None
        if self._pool is not None:
            self._pool.clear()
        if self._process is not None:
            self._process.end()

    def _order(self, column: Array, rows: Array) -> _Order | None:
        """Writes the start of a block, as the Go package gatherer describes it."""
        width = column.strides[0]
        size = len(rows) * width
        if not (is_large(len(column), width) and size >= _LEAST_ORDER_BYTES and self.is_usable()):
            return None
        check_rows(column, rows)
        start = (8 + 8 * len(rows) + 63) // 64 * 64
        taken = self._pool.take(start + size)
        if taken is None:
            return None
        block, data = taken
        head = np.concatenate([[block.id], rows], dtype=np.int64)
        if block.write_start(head) != head.nbytes:
            return None
        return _Order(column, rows, data[start:].view(column.dtype).reshape(len(rows), -1), block)

    def _ask(self, path: str, orders: list[_Order]) -> bool:
        """Has the process fill the orders of one column, and reports whether it did."""
        request = {
            "column": path,
            "width": orders[0].column.strides[0],
            "orders": [{"block": one.block.id, "path": one.block.path, "rows": len(one.rows)} for one in orders],
            "keep": [block.id for block in self._pool.blocks],
        }
        try:
            self._start().ask(request).result()
        except (Error, OSError):
            self.close()
            return False
        return True

    def _start(self) -> Process:
        with no_fork:
            program = self._program
            if self._process is None and program is not None:
                self._process = Process([program, "gather"], "hopmill gather")
                weakref.finalize(self, self._process.end)
        if self._process is None or self._program is None:
            raise Error("the gatherer was closed")
        return self._process


def _file_of(column: Array) -> str:
    """Returns the file that a column of the cache is mapped from."""
    assert isinstance(column.base, np.memmap)
    return str(column.base.filename)
