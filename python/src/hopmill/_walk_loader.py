"""The loader of walks that a training loop iterates."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from ._dataset import Dataset
from ._errors import Error, check_at_least
from ._frameworks import check_framework
from ._open import open as open_dataset
from ._ranks import current_rank, in_loader_worker
from ._shares import check_share
from ._skip_gram import Negatives, skip_gram_item
from ._walk_batch import SkipGram, WalkBatch
from ._walk_rows import WalkRows
from ._walk_sources import StoredWalks, StreamedWalks


class WalkLoader:
    """Yields batches of random walks, or of their skip-gram pairs, an epoch in each loop.

    graph is a prepared graph, which gives new walks in each epoch, or what `hopmill.walk` stored. Either is a path or a
    `Dataset`. For a prepared graph, the other keyword arguments are the flags of `hopmill walk`, as in length=40 or
    q=0.5. batch_size counts walks.

    Without a window it yields a `WalkBatch`, or for the framework "pyg", "dgl", "pgl" or "paddle" what the batch's
    method of that name returns. With a window it yields a `SkipGram` of the batch's pairs. Each has negatives, by
    default 5, which are drawn uniformly, or by negative_weights, a number for each node. For "dgl" and "paddle" it has
    tensors. For "pyg" it is the two arguments of Node2Vec.loss, and for "pgl" a column of centers and a matrix with
    each one's context before its negatives. The tensors of PyG and DGL go to device.

    With embedding_rows=True it names all nodes by `Dataset.embedding_rows`, and not by index. Those count within a node
    type. So with several types, pairs come in a dict by (the center's type, the context's type), and a framework's
    walks come as a tuple of the rows and the numbers of their types.

    rank and ranks are by default those of torch.distributed or paddle.distributed. All ranks take equally many steps.
    """

    def __init__(
        self,
        graph: str | os.PathLike[str] | Dataset,
        *,
        batch_size: int = 128,
        window: int | None = None,
        negatives: int | None = None,
        negative_weights: Any = None,
        embedding_rows: bool = False,
        framework: str | None = None,
        device: Any = None,
        rank: int | None = None,
        ranks: int | None = None,
        command: str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> None:
        check_framework(framework, device)
        check_at_least(1, batch_size=batch_size, window=1 if window is None else window)
        check_at_least(0, negatives=negatives or 0)
        if window is None and (negatives is not None or negative_weights is not None):
            raise ValueError("negatives are for skip-gram pairs (give a window)")
        self.graph = graph if isinstance(graph, Dataset) else open_dataset(graph)
        """The dataset, with its sizes and the way between ids and indexes."""
        self.epoch = 0
        """The epoch of the next loop. Set it to resume."""
        self._rows = WalkRows(self.graph.node_types.items())
        self._by_rows = embedding_rows
        self._batch_size = batch_size
        self._window = window
        self._framework = framework
        self._device = device
        self._type_bounds = np.array([*(t.offset for t in self.graph.node_types.values()), self.graph.num_nodes])
        self._negatives = Negatives(5 if negatives is None else negatives, self._type_bounds, negative_weights)
        self._rank, ranks = _share(rank, ranks)
        self._source = _source(self.graph, self._rank, ranks, options, command)

    def __repr__(self) -> str:
        return f"WalkLoader({self.graph.path!r})"

    def __len__(self) -> int:
        return -(-self._source.rows // self._batch_size)

    def __iter__(self) -> Iterator[Any]:
        if in_loader_worker():
            raise Error("each worker of a DataLoader would give the same walks (loop over the WalkLoader itself)")
        epoch = self.epoch
        self.epoch += 1
        return self._items(epoch)

    def __enter__(self) -> "WalkLoader":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the process that walks, if there is one."""
        self._source.close()

    def _items(self, epoch: int) -> Iterator[Any]:
        random = np.random.default_rng([self._source.settings["random_seed"] % 2**64, epoch, self._rank])
        for records in _in_batches(self._source.records(epoch), self._batch_size):
            batch = self._decode(records)
            if self._window is None:
                yield self._walks_item(batch._by_rows() if self._by_rows else batch)
            else:
                center, context = batch.pairs(self._window)
                yield self._pairs_item(SkipGram(center, context, self._negatives.draw(context, random)))

    def _walks_item(self, batch: WalkBatch) -> Any:
        if self._framework is None:
            return batch
        items = [item if self._device is None else item.to(self._device) for item in batch._converted(self._framework)]
        return items[0] if len(items) == 1 else tuple(items)

    def _pairs_item(self, pairs: SkipGram) -> Any:
        named = SkipGram(*map(self._rows.of, pairs)) if self._by_rows else pairs
        if not (self._by_rows and self._rows.typed):
            return skip_gram_item(named, self._framework, self._device)
        return {
            types: skip_gram_item(SkipGram(*(rows[own] for rows in named)), self._framework, self._device)
            for types, own in self._rows.group(pairs.center, pairs.context)
        }

    def _decode(self, records: list[Any]) -> WalkBatch:
        settings = self._source.settings
        rows = pa.Table.from_batches(records)
        walks = rows["walk"].combine_chunks()
        flat = walks.flatten().to_numpy()
        shape = len(walks), settings["length"]
        if len(flat) == shape[0] * shape[1]:
            nodes = flat.astype(np.int64).reshape(shape)
        else:
            nodes = np.full(shape, -1, np.int64)
            nodes[np.arange(shape[1]) < np.diff(walks.offsets.to_numpy())[:, None]] = flat
        times = np.array(rows["seed_time"].to_numpy()) if "seed_time" in rows.column_names else None
        return WalkBatch(nodes, times, self._type_bounds, bool(settings.get("metapath")), self._rows)


def _share(rank: int | None, ranks: int | None) -> tuple[int, int]:
    if rank is None and ranks is None:
        return current_rank()
    if ranks is None or (rank is None and ranks > 1):
        raise ValueError("rank and ranks go together (give both, or neither to take them from torch or Paddle)")
    check_share(rank or 0, ranks, 0)
    return rank or 0, ranks


def _source(
    data: Dataset, rank: int, ranks: int, options: dict[str, Any], command: str | os.PathLike[str] | None
) -> StoredWalks | StreamedWalks:
    options = {name: value for name, value in options.items() if value is not None}
    for name in sorted(options.keys() & {"epochs", "start_epoch", "out"}):
        raise TypeError(f"WalkLoader takes no argument {name} (each loop is an epoch, and hopmill.walk stores walks)")
    if "walk" in data._kinds and not options:
        return StoredWalks(data, rank, ranks)
    if "walk" in data._kinds and "prepare" not in data._kinds:
        raise Error(
            f"{data.path} holds walks that are taken already (leave out {', '.join(options)}, "
            "or give a graph from hopmill.prepare)"
        )
    data._prepared_table("graph")
    return StreamedWalks(data, rank, ranks, options, command)


def _in_batches(records: Iterable[Any], size: int) -> Iterator[list[Any]]:
    """Yields slices of the records that have size rows together, and then the rest."""
    batch: list[Any] = []
    room = size
    for record in records:
        while record.num_rows >= room:
            yield [*batch, record.slice(0, room)]
            record, batch, room = record.slice(room), [], size
        if record.num_rows:
            batch.append(record)
            room -= record.num_rows
    if batch:
        yield batch
