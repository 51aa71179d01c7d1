"""A batch of walks, and the skip-gram pairs within it."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Array
from ._errors import check_at_least
from ._paddle import paddle_tensor
from ._torch import torch_tensor
from ._walk_rows import WalkRows


class SkipGram(NamedTuple):
    """Pairs of nodes that are near each other in a walk, by index. The members are arrays or a framework's tensors."""

    center: Any
    """A node for each pair."""
    context: Any
    """A node within the window around that."""
    negatives: Any
    """A row for each pair, of random nodes of the context's type."""


@dataclass(frozen=True, eq=False)
class WalkBatch:
    """Some walks, from a `WalkLoader`."""

    nodes: Array
    """A row of int64 indexes for each walk, as long as the job's length. One that met a dead end is padded with -1."""
    seed_time: Array | None
    """The time of each walk's start, if the starts have times."""
    _type_bounds: Array = field(repr=False)  # The first index of each node type, and then the number of nodes.
    _has_metapath: bool = field(repr=False)
    _rows: WalkRows = field(repr=False)
    _indexes: Array | None = field(default=None, repr=False)  # It is set once the nodes are rows.

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def lengths(self) -> Array:
        """The number of nodes in each walk."""
        return np.asarray(np.count_nonzero(self.nodes >= 0, axis=1))

    @property
    def node_type(self) -> Array:
        """The number of each node's type, in the shape of `nodes`. Padding has -1."""
        indexes = self.nodes if self._indexes is None else self._indexes
        return np.asarray(np.searchsorted(self._type_bounds, indexes, side="right") - 1)

    @property
    def embedding_rows(self) -> Array:
        """`nodes` as rows in the embedding table of each one's `node_type`. Unlike indexes, they outlast updates."""
        return self._rows.of(self.nodes) if self._indexes is None else self.nodes

    def _by_rows(self) -> "WalkBatch":
        """Returns the walks with `embedding_rows` in place of indexes."""
        return replace(self, nodes=self.embedding_rows, _indexes=self.nodes)

    def _converted(self, framework: str) -> list[Any]:
        """Returns the walks for a framework. Rows of several node types are followed by those types, in their form."""
        if self._indexes is None or not self._rows.typed:
            return [getattr(self, f"to_{framework}")()]
        return [getattr(replace(self, nodes=values), f"to_{framework}")() for values in (self.nodes, self.node_type)]

    def pairs(self, window: int) -> tuple[Array, Array]:
        """Returns the centers and the contexts of all pairs that are up to window steps apart, in both directions."""
        check_at_least(1, window=window)
        if self._indexes is not None and self._rows.typed:
            raise ValueError("pairs of rows would lose their node types (give the WalkLoader the window instead)")
        earlier, later = [self.nodes[:0, 0]], [self.nodes[:0, 0]]
        for distance in range(1, min(window + 1, self.nodes.shape[1])):
            reached = self.nodes[:, distance:] >= 0
            earlier.append(self.nodes[:, :-distance][reached])
            later.append(self.nodes[:, distance:][reached])
        return np.concatenate(earlier + later), np.concatenate(later + earlier)

    def to_pgl(self) -> list[list[int]]:
        """Returns a list for each walk, without padding, as `pgl.sampling.random_walk` does."""
        return [walk[:length] for walk, length in zip(self.nodes.tolist(), self.lengths.tolist(), strict=True)]

    def to_paddle(self) -> Any:
        """Returns `nodes` as a tensor."""
        return paddle_tensor(self.nodes)

    def to_dgl(self) -> Any:
        """Returns the traces of `dgl.sampling.random_walk`: padded with -1, and numbered within each node type."""
        if self._indexes is not None or not self._rows.typed:
            return torch_tensor(self.nodes)
        offsets = np.append(self._type_bounds[:-1], 0)  # The type of padding, -1, takes the last.
        return torch_tensor(self.nodes - offsets[self.node_type])

    def to_pyg(self) -> Any:
        """Returns a tensor that is padded as in PyG.

        A walk stays at its last node, as for Node2Vec. Along a metapath it goes on with the number of nodes, which is
        the dummy index of MetaPath2Vec. Rows along a metapath stay padded with -1, since any other number may be a row.
        """
        if self._has_metapath and self._indexes is not None:
            return torch_tensor(self.nodes)
        last = self.nodes[np.arange(len(self)), self.lengths - 1, None]
        return torch_tensor(
            np.where(self.nodes >= 0, self.nodes, self._type_bounds[-1] if self._has_metapath else last)
        )
