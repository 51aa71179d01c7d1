"""The columns that are stored once for a whole graph, and gathered for each batch."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from ._arrays import Array, Arrays
from ._cache import cached
from ._folder import Folder, Json, Table
from ._ids import find


class Columns:
    """Knows where a graph's node and edge columns are. It holds no values, so it is cheap to pickle."""

    def __init__(self, folder: Folder, manifest: Json) -> None:
        self.nodes = Table(folder, manifest, "nodes" if "nodes" in manifest["tables"] else "assignment")
        self.width: int = manifest.get("node_features", {}).get("width", 0)
        self.edge_width: int = manifest.get("edge_features", {}).get("width", 0)
        self._edges = Table(folder, manifest, "edge_features") if "edge_features" in manifest["tables"] else None
        self.has_labels = "label" in manifest
        self._label_width: int = manifest.get("label", {}).get("width", 0)

    def of_nodes(self, name: str) -> Array:
        return plain(self.nodes, name)

    def in_degree(self) -> Array:
        return self.of_nodes("in_degree")

    def features(self) -> Array | None:
        return plain(self.nodes, "features", self.width) if self.width else None

    def labels(self) -> Arrays | None:
        """Returns the labels as "values", with "mask" true where there is one."""

        def convert() -> Iterator[Arrays]:
            for piece in self.nodes.column("label"):
                mask = piece.is_valid().to_numpy(zero_copy_only=False)
                present = _values(piece.drop_null(), self._label_width)
                absent = np.nan if present.dtype.kind == "f" else -1
                values = np.full((len(piece), *present.shape[1:]), absent, present.dtype)
                values[mask] = present
                yield {"values": values, "mask": mask}

        return cached(self.nodes, "label", convert) if self.has_labels else None

    def edge_features(self, edge_ids: Array | None) -> Array | None:
        if self._edges is None or edge_ids is None:
            return None
        stored = plain(self._edges, "edge_id")
        dense = len(stored) == 0 or (stored[0] == 0 and stored[-1] == len(stored) - 1)
        rows = edge_ids if dense else find(stored, edge_ids)
        return plain(self._edges, "features", self.edge_width).take(rows, axis=0)


def plain(table: Table, name: str, width: int = 0) -> Array:
    """Returns a whole column that has no nulls."""
    return cached(table, name, lambda: ({"values": _values(piece, width)} for piece in table.column(name)))["values"]


def _values(piece: Any, width: int) -> Array:
    """Returns numbers as a vector, and lists of one width as a matrix."""
    if pa.types.is_list(piece.type):
        return np.asarray(piece.flatten().to_numpy().reshape(len(piece), width))
    return np.asarray(piece.to_numpy())
