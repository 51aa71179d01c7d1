"""The batch that users get: its arrays, and their conversions to each framework."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ._as_dict import loader_keys, loader_value
from ._batch_data import BatchData
from ._buffers import for_tensor
from ._dgl import dgl_blocks
from ._paddle import PaddleBatch, paddle_batch
from ._pgl import pgl_graphs
from ._pyg import pyg_data


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Batch(BatchData, Mapping[str, Any]):
    """One row of the table `batches`, with its features. Arrays may be read-only views of what was read.

    A batch is also a mapping, which data loaders turn into a dict of tensors. It has to be one, because Paddle's loader
    treats any other object as the end of the data. The keys are named as the members, and "layers" holds the arguments
    of each `PaddleLayer`.
    """

    # Batches compare by identity, since Mapping's comparison fails on arrays.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __iter__(self) -> Iterator[str]:
        return iter(loader_keys(self))

    def __len__(self) -> int:
        return len(loader_keys(self))

    def __getitem__(self, key: str) -> Any:
        if key not in loader_keys(self):
            raise KeyError(key)
        return loader_value(self, key, for_tensor)

    def __repr__(self) -> str:
        return (
            f"Batch(split={self.split!r}, epoch={self.epoch}, batch={self.batch}, "
            f"nodes_per_hop={self.nodes_per_hop}, edges_per_hop={self.edges_per_hop})"
        )

    def to_paddle(self, *, gcn_norm: bool = False) -> PaddleBatch:
        """Returns tensors for paddle.geometric.send_u_recv, with the weights of `Batch.gcn_norm` if asked."""
        return paddle_batch(self, gcn_norm)

    def to_pgl(self) -> tuple[list[tuple[Any, int]], Any]:
        """Returns what PGL's NeighborSampler does: (graph, num_dst) for each layer, and sample_index as a tensor.

        In a typed graph, each graph is a dict of graphs by relation, as PGL's RGCNConv takes.
        """
        return pgl_graphs(self)

    def to_pyg(self) -> Any:
        """Returns a Data or HeteroData as PyG's loaders do. It merges the hops, so it needs the rule "frontier"."""
        return pyg_data(self)

    def to_dgl(self) -> list[Any]:
        """Returns a block for each layer, as DGL's NeighborSampler does."""
        return dgl_blocks(self)
