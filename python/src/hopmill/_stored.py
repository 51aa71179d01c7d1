"""One rank's batches of one split and epoch, read from a dataset's files."""

import bisect
import itertools
import operator
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from typing import Any, NamedTuple

from ._batch import Batch
from ._columns import Columns
from ._decode import Row, batch_of, rows_of
from ._folder import Folder, Json, read_row_group
from ._pages import plain_lists
from ._prefetch import ahead


class _RowGroup(NamedTuple):
    entry: Json
    metadata: Any
    ordinal: int
    batches: range


class Batches:
    """A sequence of batches, from `Dataset.batches`. It can be iterated many times.

    It is also a map-style dataset for the DataLoader of Paddle or torch, with batch_size=None.
    """

    def __init__(
        self, folder: Folder, files: list[Json], slots: range, expand: str, columns: Columns, prefetch: int
    ) -> None:
        self._folder, self._files, self._slots = folder, files, slots
        self._expand, self._columns, self._prefetch = expand, columns, prefetch
        self._count = sum(entry["rows"] for entry in files)
        self._last: tuple[range, list[Row]] = range(0), []  # the row group that indexing read last

    def __len__(self) -> int:
        return len(self._slots)

    def __getitem__(self, i: int) -> Batch:
        number = self._slots[operator.index(i)] % self._count
        held, rows = self._last
        if number not in held:
            group, _ = next(self._plan([number]))
            held, rows = self._last = group.batches, self._read(group)
        return self._batch(rows[number - held.start])

    def __iter__(self) -> Generator[Batch, None, None]:
        def read(step: tuple[_RowGroup, list[int]]) -> list[Row]:
            rows = self._read(step[0])
            return [rows[i] for i in step[1]]

        # Features are gathered a batch at a time: those of a whole row group can be hundreds of times its size.
        gathers = self._columns.has_features
        plan = self._plan(slot % self._count for slot in self._slots)
        with closing(ahead(read, plan, self._prefetch)) as groups:
            yield from ahead(self._batch, itertools.chain.from_iterable(groups), self._prefetch if gathers else 0)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_last": (range(0), [])}

    def _plan(self, numbers: Iterable[int]) -> Iterator[tuple[_RowGroup, list[int]]]:
        """Yields the row groups that hold the batches, with the rows to take. No other file is opened."""
        firsts = [entry["batches"]["first"] for entry in self._files]
        for file, in_file in itertools.groupby(numbers, lambda number: bisect.bisect(firsts, number) - 1):
            entry = self._files[file]
            with self._folder.parquet(entry) as parquet:
                metadata = parquet.metadata
            sizes = (metadata.row_group(i).num_rows for i in range(metadata.num_row_groups))
            starts = list(itertools.accumulate(sizes, initial=firsts[file]))
            placed = [(bisect.bisect(starts, number) - 1, number) for number in in_file]
            for i, in_group in itertools.groupby(placed, lambda place: place[0]):
                group = _RowGroup(entry, metadata, i, range(starts[i], starts[i + 1]))
                yield group, [number - starts[i] for _, number in in_group]

    def _read(self, group: _RowGroup) -> list[Row]:
        if self._folder.local:  # from a bucket, one request for all columns gains more
            with self._folder.file(group.entry) as file:
                if lists := plain_lists(file, group.metadata.row_group(group.ordinal)):
                    place = group.entry["batches"]
                    return [Row(place["split"], place["epoch"], group.batches.start, lists)]
        with self._folder.parquet(group.entry, group.metadata) as parquet:
            return rows_of(read_row_group(parquet, group.ordinal))

    def _batch(self, row: Row) -> Batch:
        return batch_of(row, self._expand, self._columns)
