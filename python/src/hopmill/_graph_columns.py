"""The columns that are stored once for a whole graph, and gathered for each batch."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

import numpy as np
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from ._arrays import Array, Arrays, as_array, integers_within
from ._buffers import Buffers
from ._cache import cached, read_column, to_numpy
from ._degrees import Degrees
from ._edge_places import EdgePlaces, edge_places
from ._errors import Error
from ._folder import Folder, Json, Table
from ._gather import Gather, gather
from ._ids import find, ids_of, index_of
from ._manifest import has_negatives, node_table_name
from ._node_rows import KeptRows, StoredRows
from ._output import Output

T = TypeVar("T")


class NodeType:
    """A node type. Its columns are read-only and mapped from the cache; row i is the node of index offset + i."""

    def __init__(self, table: Table, entry: Json, degrees: Degrees, time: Json) -> None:
        self.name: str = entry["name"]
        """Its key in `Dataset.node_types`."""
        self.offset: int = entry["offset"]
        """The index of its first node."""
        self.num_nodes: int = entry["num_nodes"]
        """The number of its nodes."""
        self.num_features: int = entry.get("features", {}).get("width", 0)
        """The width of a node's features, or 0."""
        self.embedding_sizes: dict[str, int] = embedding_sizes(entry)
        """For each column of `codes`, by its name in the input, the number of rows that its embedding table needs."""
        self._table = table
        self._rows: StoredRows | KeptRows = _stored_rows(table, entry)
        self._degrees = degrees
        self._has_times = bool({self.name, ""} & set(time.get("nodes", ())))
        self._ticks = 10**9 if time.get("unit") == "ns" else 1  # In a unit of `Nodes.node_age`.
        self._label: Json = entry.get("label", {})
        self._buffers = Buffers()
        self._sorted_runs: list[int] = entry.get("sorted_runs", [self.num_nodes])

    def __repr__(self) -> str:
        return f"NodeType({self.name!r}, num_nodes={self.num_nodes}, num_features={self.num_features})"

    @property
    def num_classes(self) -> int:
        """The number of classes, or 0 if the labels are not classes."""
        return int(self._label.get("num_classes", 0))

    @property
    def classes(self) -> list[str]:
        """The names that labels are indexes into. Integer labels have none."""
        return list(self._label.get("classes", []))

    @property
    def in_degree(self) -> Array:
        """Each node's in-degree over all relations. `Dataset.in_degree` says which edges count."""
        return self._degrees.in_degree(self._table, self.offset, self.num_nodes)

    @property
    def num_embeddings(self) -> int:
        """The size of a table for `embedding_rows`. It counts removed nodes too, and in a part the whole graph's."""
        return self._rows.size

    @property
    def embedding_rows(self) -> Array:
        """Each node's row in an embedding table of the type. Unlike its index, an update or --like leaves it as is."""
        return self._rows.values

    @property
    def features(self) -> Array | None:
        """A row of floats for each node."""
        return read_column(self._table, "features", self.num_features) if self.num_features else None

    @property
    def codes(self) -> Array | None:
        """A row of int32 for each node, with a value for each of `embedding_sizes`."""
        return read_column(self._table, "codes", len(self.embedding_sizes)) if self.embedding_sizes else None

    @property
    def labels(self) -> Array | None:
        """Each node's label. A missing one is -1 among integers and NaN among floats."""
        return self._labels()["values"] if self._has_labels else None

    @property
    def label_mask(self) -> Array | None:
        """True for each node that has a label."""
        return self._labels()["mask"] if self._has_labels else None

    @property
    def times(self) -> Array | None:
        """The time from which each node exists, in the manifest's unit, if the type has times."""
        return read_column(self._table, "time") if self._has_times else None

    def ids_of(self, rows: ArrayLike) -> Array:
        """Returns the id in each row. Rows count within the type, as do PyG's n_id, dgl.NID and `Nodes.rows`."""
        return ids_of(self._table, integers_within(rows, 0, self.num_nodes, f"rows of {self.name}"))

    def rows_of(self, ids: Iterable[int] | Iterable[str]) -> Array:
        """Returns the row of each id, and raises KeyError for one that no node of this type has."""
        return index_of(self._table, ids, self._sorted_runs)

    @property
    def _has_labels(self) -> bool:
        return bool(self._label)

    def _ids_of(self, indexes: Array) -> Array:
        return ids_of(self._table, indexes - self.offset)

    def _embedding_rows_of(self, rows: Array) -> Array:
        """Returns the very array that it is given if the graph was never updated."""
        return rows if self._rows.are_indexes else self.embedding_rows.take(rows)

    def _features_of(self, rows: Array, gather: Gather = gather) -> Array | None:
        stored = self.features
        return None if stored is None else gather(stored, rows, self._buffers)

    def _codes_of(self, rows: Array) -> Array | None:
        stored = self.codes
        return None if stored is None else gather(stored, rows, self._buffers)

    def _labels(self) -> Arrays:
        def convert() -> Iterator[Arrays]:
            for piece in self._table.column("label"):
                mask = piece.is_valid().to_numpy(zero_copy_only=False)
                present = to_numpy(piece.drop_null(), self._label.get("width", 0))
                absent = np.nan if present.dtype.kind == "f" else -1
                values = np.full((len(piece), *present.shape[1:]), absent, present.dtype)
                values[mask] = present
                yield {"values": values, "mask": mask}

        return cached(self._table, "label", convert)


class Relation:
    """An edge type, from nodes of the type src to nodes of the type dst."""

    def __init__(self, features: Table | None, entry: Json, places: EdgePlaces | None) -> None:
        self.name: str = entry["name"]
        """Its key in `Dataset.relations`."""
        self.src: str = entry["src"]
        """The name of its sources' type."""
        self.dst: str = entry["dst"]
        """The name of its destinations' type."""
        self.reverse_of: str | None = entry.get("reverse_of")
        """If it was generated: the relation whose rows, edge ids and features it shares."""
        self.links: bool = entry.get("links", False)
        """Whether its rows are targets of link prediction."""
        self.num_features: int = entry.get("features", {}).get("width", 0)
        """The width of an edge's features, or 0."""
        self.embedding_sizes: dict[str, int] = embedding_sizes(entry)
        """For each column of `Edges.edge_codes`, by its name in the input, the rows that its embedding table needs."""
        self.num_classes: int = entry.get("label", {}).get("num_classes", 0)
        """The number of classes of its links, or 0 if they have no labels that are classes."""
        self.classes: list[str] = entry.get("label", {}).get("classes", [])
        """The names that `Batch.pair_target` has indexes into. Integer labels have none."""
        self._table: str = entry.get("table", "")
        self._features = features
        self._buffers = Buffers()
        self._places = places

    def __repr__(self) -> str:
        return f"Relation({self.name!r}, src={self.src!r}, dst={self.dst!r}, num_features={self.num_features})"

    def edge_ids_of(self, places: ArrayLike) -> Array:
        """Returns the edge id for each value of PyG's e_id or of dgl.EID.

        The two differ only where a column gives the relations: edge ids then count the rows of the whole table, and
        the frameworks count each relation's own.
        """
        return as_array(places) if self._places is None else self._places.edge_ids_of(places)

    def _numbering(self, edge_ids: Array | None, name: str) -> dict[str, Array | None]:
        """Returns PyG's e_id or dgl.EID under that name. Where a dataset cannot give them, it returns "edge_id"."""
        if self._places is None or edge_ids is None:
            return {name: edge_ids}
        return {name: self._places.places_of(edge_ids)} if self._places.known else {"edge_id": edge_ids}

    def _features_of(self, edge_ids: Array | None, gather: Gather = gather) -> Array | None:
        return self._gather("features", self.num_features, edge_ids, gather)

    def _codes_of(self, edge_ids: Array | None) -> Array | None:
        return self._gather("codes", len(self.embedding_sizes), edge_ids)

    def _gather(self, column: str, width: int, edge_ids: Array | None, gather: Gather = gather) -> Array | None:
        if self._features is None or edge_ids is None or not width:
            return None
        stored = read_column(self._features, "edge_id")
        dense = len(stored) == 0 or (stored[0] == 0 and stored[-1] == len(stored) - 1)
        rows = edge_ids if dense else find(stored, edge_ids)
        return gather(read_column(self._features, column, width), rows, self._buffers)


def embedding_sizes(entry: Json) -> dict[str, int]:
    """Returns the size of each code, by its column, among the features of an entry in the manifest."""
    columns = entry.get("features", {}).get("columns", [])
    return {column["name"]: column["code"]["size"] for column in columns if "code" in column}


class GraphColumns:
    """Locates a graph's node and edge columns. It holds no values, so it is cheap to pickle.

    A graph that is not typed has one node type and one relation here. sample holds the parameters of the batches, as
    the manifest or a stream gives them, and links says whether these are batches of links. The nodes keep the rows that
    they have in like.
    """

    def __init__(self, folder: Folder, manifest: Json, sample: Json, links: bool, like: Output | None = None) -> None:
        nodes, edges = _typed(manifest) if "node_types" in manifest else _untyped(manifest, links)
        if sample.get("pairs") and not any(entry.get("links") for _, entry in edges):
            edges = [(name, entry | {"links": "reverse_of" not in entry}) for name, entry in edges]
        self.has_negatives = has_negatives(sample)
        self.degrees = Degrees(folder, manifest, sample)
        names = {name for name, _ in nodes} | {name for name, _ in edges if name in manifest["tables"]}
        tables = {name: Table(folder, manifest, name) for name in names}
        time = manifest.get("time", {})
        self.types = {entry["name"]: NodeType(tables[name], entry, self.degrees, time) for name, entry in nodes}
        earlier = {} if like is None else _rows_by_type(like)
        for name, entry in nodes:
            if entry["name"] in earlier:
                self.types[entry["name"]]._rows = KeptRows(_stored_rows(tables[name], entry), earlier[entry["name"]])
        places = edge_places(folder, manifest)
        self.relations = {
            entry["name"]: Relation(tables.get(name), entry, places.get(entry["name"])) for name, entry in edges
        }
        self.feature_shapes = [
            _feature_shape(manifest["tables"][name], entry["features"])
            for name, entry in [*nodes, *edges]
            if entry.get("features") and name in tables
        ]
        """For each column of features, the number of its rows and the bytes of one."""

    @property
    def has_features(self) -> bool:
        owners: list[NodeType | Relation] = [*self.types.values(), *self.relations.values()]
        return any(owner.num_features or owner.embedding_sizes for owner in owners)

    def feature_bytes(self, nodes: int, edges: int) -> int:
        """Returns the most that the features of so many nodes and edges take."""
        node_width = max(owner.num_features for owner in self.types.values())
        edge_width = max((owner.num_features for owner in self.relations.values()), default=0)
        return 4 * (nodes * node_width + edges * edge_width)

    def node_type(self, name: str | None) -> NodeType:
        """Returns the type of that name, or else the only one."""
        if name is None:
            return only_type(self.types, "name one with node_type")
        return look_up(self.types, name, "node type")


def only_type(by_type: Mapping[str, T], advice: str) -> T:
    """Returns the value for the one node type, and refuses a graph that has several."""
    if len(by_type) > 1:
        raise Error(f"the graph has several node types, each with its own columns: {', '.join(by_type)} ({advice})")
    return next(iter(by_type.values()))


def look_up(by_name: Mapping[str, T], name: str, what: str) -> T:
    """Returns a node type or relation, or raises an error that lists those that there are."""
    if name not in by_name:
        raise Error(f"the graph has no {what} {name!r}; it has {', '.join(by_name) or 'none'}")
    return by_name[name]


_Entries = list[tuple[str, Json]]
"""For each node type or relation, the name of its table and its entry in the manifest."""


def _typed(manifest: Json) -> tuple[_Entries, _Entries]:
    nodes = [(f"nodes_{entry['name']}", entry) for entry in manifest["node_types"]]
    if manifest.get("part"):
        runs = [{"sorted_runs": of_type["nodes_per_hop"]} for of_type in manifest["part"]["node_types"]]
        nodes = [(name, entry | own) for (name, entry), own in zip(nodes, runs, strict=True)]
    edges = [(f"edge_features_{entry['table']}", entry) for entry in manifest.get("relations", [])]
    return nodes, edges


def _untyped(manifest: Json, links: bool) -> tuple[_Entries, _Entries]:
    node = {
        "name": "node",
        "offset": 0,
        "num_nodes": manifest["num_nodes"],
        "next_row": manifest.get("next_row"),
        "label": manifest.get("label", {}),
        "features": manifest.get("node_features", {}),
    }
    if manifest.get("part"):
        node["sorted_runs"] = manifest["part"]["nodes_per_hop"]
        if not node["next_row"]:  # The parts of hopmill 0.1.0 have no rows.
            node |= {"next_row": manifest["part"]["global_nodes"], "row_column": "global_index"}
    edge = {"name": "edge", "src": "node", "dst": "node", "links": links, "features": manifest.get("edge_features", {})}
    edge["label"] = manifest.get("edge_label", {})
    return [(node_table_name(manifest), node)], [("edge_features", edge)]


def _feature_shape(table: Json, features: Json) -> tuple[int, int]:
    return table["rows"], features["width"] * np.dtype(features.get("type", "float32")).itemsize


def _stored_rows(table: Table, entry: Json) -> StoredRows:
    column = entry.get("row_column", "row") if entry.get("next_row") else None
    size = entry.get("next_row") or entry["num_nodes"]
    return StoredRows(table, column, entry["num_nodes"], size, of_part="sorted_runs" in entry)


def _rows_by_type(data: Output) -> dict[str, StoredRows]:
    """Returns nothing for a dataset without the nodes of one graph."""
    manifest = data.manifest
    nodes, _ = _typed(manifest) if "node_types" in manifest else _untyped(manifest, links=False)
    if manifest.get("kind") in ("batch", "generate"):
        return {}
    return {
        entry["name"]: _stored_rows(Table(data._folder, manifest, name), entry)
        for name, entry in nodes
        if name.startswith("nodes") and name in manifest["tables"]
    }


def count_splits(links: Table) -> dict[str, int]:
    """Returns the number of links in each split, in the order of the splits' batches."""
    names = "train", "test", "valid"

    def convert() -> Iterator[Arrays]:
        for piece in links.column("split"):
            yield {"counts": np.array([[pc.equal(piece, name).true_count for name in names]])}

    counts = cached(links, "split", convert)["counts"].sum(0)
    return dict(zip(names, counts.tolist(), strict=True))
