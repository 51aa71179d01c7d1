"""What the conversions to PyG and DGL share. Both number the nodes of each type separately."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import Array, convert_all
from ._batch_data import BatchData
from ._buffers import Buffers, for_tensor
from ._by_type import Edges
from ._worker_buffers import for_trainer

_EDGE_INDEXES = Buffers()


def torch_tensor(values: Array) -> Any:
    import torch

    return torch.from_numpy(for_tensor(for_trainer(values)))


def torch_tensors(arrays: Mapping[str, Array | None], rows: slice = slice(None)) -> dict[str, Any]:
    """Converts the given rows of each array, and leaves out the arrays that are None."""
    return convert_all(arrays, torch_tensor, rows)


def renumbering(batch: BatchData) -> Array | None:
    """Returns `Batch.position_in_type`, or None if there is one type, whose positions need no renumbering."""
    return batch.position_in_type if len(batch.nodes) > 1 else None


def edge_index(position_in_type: Array | None, src: Array, dst: Array) -> Array:
    """Returns the renumbered sources and destinations as the two rows of an int64 matrix."""
    ends = np.stack([src, dst], out=_EDGE_INDEXES.empty((2, len(src)), np.dtype(np.int64)))
    return ends if position_in_type is None else position_in_type.take(ends)


def edge_type_of(edges: Edges) -> tuple[str, str, str]:
    """Returns the name that PyG and DGL give to a relation."""
    return edges.relation.src, edges.relation.name, edges.relation.dst
