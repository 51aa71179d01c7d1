"""Turns rows of the table `batches` into `Batch` objects."""

import itertools
from collections.abc import Generator, Iterator, Set
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ._arrays import Array, Arrays
from ._batch import Batch
from ._batch_columns import BatchColumns
from ._batch_data import MEMBER_OF_COLUMN
from ._by_type import Edges, Nodes, group_by_type
from ._extra import Extra
from ._gather import Gather, gather
from ._gatherer import Gatherer, is_large
from ._graph_columns import GraphColumns, NodeType, Relation
from ._prefetch import map_ahead

_MOST_TOGETHER = 8  # More batches at once would be gathered little faster.
_GROUP_BYTES = 1 << 28  # Up to this size of features, more than prefetch batches are gathered at once.


class Row(NamedTuple):
    """A row of the table, with its lists by column name."""

    split: str
    epoch: int
    batch: int
    lists: Arrays


def rows_of(record: Any, names: Set[str]) -> list[Row]:
    """Returns the rows of an Arrow record of batches. Their lists are views of the columns that are named."""
    keys = zip(record["split"].to_pylist(), record["epoch"].to_pylist(), record["batch"].to_pylist(), strict=True)
    rows = [Row(split, epoch, batch, {}) for split, epoch, batch in keys]
    for name, column in zip(record.schema.names, record.columns, strict=True):
        if name not in names or not isinstance(column, pa.ListArray | pa.LargeListArray):
            continue
        values = column.values.to_numpy()
        offsets = column.offsets.to_numpy().tolist()
        for row, (start, end) in zip(rows, itertools.pairwise(offsets), strict=True):
            row.lists[name] = values[start:end]
    return rows


class Decoder(NamedTuple):
    """Makes the batches of one dataset or stream."""

    graph: GraphColumns
    columns: BatchColumns
    expand: str

    def batches(self, rows: Iterator[Row], prefetch: int, gatherer: Gatherer) -> Generator[Batch, None, None]:
        """Yields the batch in each row. Features are gathered ahead, in groups if the gatherer can help."""
        depth = prefetch if self.graph.has_features else 0
        has_large_column = any(is_large(*shape) for shape in self.graph.feature_shapes)
        if depth == 0 or not (has_large_column and gatherer.is_usable()):
            yield from map_ahead(self.batch, rows, depth)
            return

        def decode(group: list[Row]) -> list[Batch]:
            with gatherer.together() as gather_later:
                return [self.batch(row, gather_later) for row in group]

        size = min(depth, _MOST_TOGETHER)
        groups = iter(lambda: self._next_group(rows, size), [])
        with closing(map_ahead(decode, groups, depth // size, threads=2)) as decoded:
            for batches in decoded:
                while batches:  # The list must not keep a batch that the loop has dropped.
                    yield batches.pop(0)

    def _next_group(self, rows: Iterator[Row], least: int) -> list[Row]:
        """Takes the rows whose features are gathered together."""
        group = list(itertools.islice(rows, least))
        sizes = (self.graph.feature_bytes(len(row.lists["sample_index"]), len(row.lists["edge_src"])) for row in group)
        fitting = min(_MOST_TOGETHER, _GROUP_BYTES // max([1, *sizes]))
        return group + list(itertools.islice(rows, max(0, fitting - least)))

    def batch(self, row: Row, gather: Gather = gather) -> Batch:
        """Returns the batch in a row. Features that are not in the row are gathered from the graph's columns."""
        lists = row.lists
        members: dict[str, Any] = {member: lists.get(column) for column, member in MEMBER_OF_COLUMN.items()}
        members["nodes_per_hop"] = lists["nodes_per_hop"].tolist()
        members["edges_per_hop"] = lists["edges_per_hop"].tolist()
        members["hidden_degree"] = self.graph.degrees.hidden(row.split, lists)
        if "pair_label" in lists:
            members["pair_label"] = lists["pair_label"].astype(np.float32)
        extra = self.columns.extra(lists)
        members["extra"] = extra
        members["_has_negatives"] = self.graph.has_negatives
        members["nodes"] = self._nodes(lists, extra, gather)
        members["edges"] = self._edges(lists, extra, gather)
        return Batch(split=row.split, epoch=row.epoch, batch=row.batch, expand=self.expand, **members)

    def _nodes(self, lists: Arrays, extra: Extra, gather: Gather) -> dict[str, Nodes]:
        per_hop = lists["nodes_per_hop"].tolist()
        inline = _Inline(lists, "features", "codes")
        if len(self.graph.types) == 1:
            ((name, node_type),) = self.graph.types.items()
            rows = lists["sample_index"]
            of_nodes = extra._select(node=slice(None), seed=slice(None))
            features, codes = _node_values(node_type, rows, inline, gather)
            return {name: Nodes(node_type, rows, per_hop, features, codes, of_nodes, None, _lists=lists)}
        groups = group_by_type(lists["node_type"], len(self.graph.types), per_hop)
        nodes = {}
        for node_type, (positions, counts) in zip(self.graph.types.values(), groups, strict=True):
            rows = lists["sample_index"][positions] - node_type.offset
            features, codes = _node_values(node_type, rows, inline, gather)
            of_type = extra._select(node=positions, seed=positions[: counts[0]])
            nodes[node_type.name] = Nodes(node_type, rows, counts, features, codes, of_type, positions, _lists=lists)
        return nodes

    def _edges(self, lists: Arrays, extra: Extra, gather: Gather) -> dict[str, Edges]:
        per_hop = lists["edges_per_hop"].tolist()
        count = len(self.graph.relations)
        groups: list[Any] = [(slice(None), per_hop)] * count
        if count > 1:
            groups = group_by_type(lists["edge_type"], count, per_hop)
        edges = {}
        inline = _Inline(lists, "edge_features", "edge_codes")
        for number, (relation, (rows, counts)) in enumerate(zip(self.graph.relations.values(), groups, strict=True)):
            edge_ids = _take(lists, "edge_id", rows)
            if inline:
                features, codes = inline.take(sum(counts), relation)
            else:
                features, codes = relation._features_of(edge_ids, gather), relation._codes_of(edge_ids)
            edges[relation.name] = Edges(
                relation=relation,
                edge_src=lists["edge_src"][rows],
                edge_dst=lists["edge_dst"][rows],
                edges_per_hop=counts,
                edge_ids=edge_ids,
                edge_weight=_take(lists, "edge_weight", rows),
                edge_time=_take(lists, "edge_time", rows),
                edge_features=features,
                edge_codes=codes,
                extra=extra._select(edge=rows),
                pair_features=self._of_pairs(lists, number, relation, "features", relation.num_features),
                pair_codes=self._of_pairs(lists, number, relation, "codes", len(relation.embedding_sizes)),
                _nodes_per_hop=lists["nodes_per_hop"].tolist(),
                _expand=self.expand,
            )
        return edges

    def _of_pairs(self, lists: Arrays, number: int, relation: Relation, column: str, width: int) -> Array | None:
        """Returns the features or codes of a relation's pairs. A negative has none, so beside one no pair does."""
        if not (width and relation.links and "pair_src" in lists) or self.graph.has_negatives:
            return None
        pairs = lists["pair_type"] == number if "pair_type" in lists else slice(None)
        if f"pair_{column}" in lists:
            return lists[f"pair_{column}"].reshape(-1, width)[pairs]
        return None if "pair_row" in lists else relation._gather(column, width, lists["pair_edge_id"][pairs])


class _Inline:
    """The features and codes that a batch holds itself: those of each type or relation after the one before."""

    def __init__(self, lists: Arrays, features: str, codes: str) -> None:
        self._rest = [lists.get(features), lists.get(codes)]

    def __bool__(self) -> bool:
        return any(values is not None for values in self._rest)

    def take(self, rows: int, owner: NodeType | Relation) -> tuple[Array | None, Array | None]:
        """Returns the next rows of features and of codes, as views."""
        return self._take(0, rows, owner.num_features), self._take(1, rows, len(owner.embedding_sizes))

    def _take(self, column: int, rows: int, width: int) -> Array | None:
        values = self._rest[column]
        if values is None or not width:
            return None
        self._rest[column] = values[rows * width :]
        return values[: rows * width].reshape(rows, width)


def _node_values(
    node_type: NodeType, rows: Array, inline: _Inline, gather: Gather
) -> tuple[Array | None, Array | None]:
    if inline:
        return inline.take(len(rows), node_type)
    return node_type._features_of(rows, gather), node_type._codes_of(rows)


def _take(lists: Arrays, name: str, rows: Array | slice) -> Array | None:
    return lists[name][rows] if name in lists else None
