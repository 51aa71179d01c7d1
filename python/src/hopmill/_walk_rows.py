"""The embedding rows of nodes whose types are mixed, as in walks."""

from collections.abc import Iterable, Iterator

import numpy as np

from ._arrays import Array
from ._graph_columns import NodeType


class WalkRows:
    """Maps indexes to rows that count within each node type, as those of batches do."""

    def __init__(self, types: Iterable[tuple[str, NodeType]]) -> None:
        self._types = list(types)
        self.typed = len(self._types) > 1
        """Whether a row needs its type to name a node."""

    def of(self, indexes: Array) -> Array:
        """Returns the row for each index, in an array of any shape. Padding of -1 stays."""
        rows = np.full(indexes.shape, -1, np.int64)
        for _, nodes, own in self._by_type(indexes):
            rows[own] = nodes._embedding_rows_of(indexes[own] - nodes.offset)
        return rows

    def group(self, center: Array, context: Array) -> Iterator[tuple[tuple[str, str], Array]]:
        """Yields each pair of types that occurs among some pairs of indexes, with a mask of its pairs."""
        contexts = list(self._by_type(context))
        for center_type, _, centered in self._by_type(center):
            for context_type, _, around in contexts:
                both = centered & around
                if both.any():
                    yield (center_type, context_type), both

    def _by_type(self, indexes: Array) -> Iterator[tuple[str, NodeType, Array]]:
        for name, nodes in self._types:
            yield name, nodes, (indexes >= nodes.offset) & (indexes < nodes.offset + nodes.num_nodes)
