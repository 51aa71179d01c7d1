"""Rows for embedding tables, which outlast changes to a graph."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import hopmill
import renumbered
from manual import CHECKOUT
from renumbered import SIZES, assert_rows, first_item


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return renumbered.plain(tmp_path_factory.mktemp("plain"))


@pytest.fixture(scope="module")
def typed(tmp_path_factory):
    return renumbered.typed(tmp_path_factory.mktemp("typed"))


def test_a_plain_graph(plain, tmp_path):
    stored = hopmill.sample(graph=plain, fanout=[-1], out=tmp_path)
    for data, batch in (plain, first_item(plain)), (stored, stored.batches()[0]):
        assert (data.num_embeddings, data.embedding_rows.tolist()) == (5, [3, 0, 4, 2])
        for rows in batch.embedding_rows, batch["embedding_rows"], batch.to_paddle().embedding_rows:
            assert_rows(data, "node", batch.sample_index, rows)


def test_a_typed_graph(typed):
    assert {name: nodes.num_embeddings for name, nodes in typed.node_types.items()} == SIZES
    batch = first_item(typed)
    tensors = batch.to_paddle()
    for name, nodes in batch.nodes.items():
        for rows in nodes.embedding_rows, batch.embedding_rows[nodes.positions], tensors.nodes[name].embedding_rows:
            assert_rows(typed, name, nodes.rows, rows)
    with pytest.raises(hopmill.Error, match=r"node_types\[TYPE\].num_embeddings"):
        _ = typed.num_embeddings


def test_a_new_graph_has_its_indexes_as_rows(stored):
    data = hopmill.open(stored)
    batch = data.batches()[0]
    assert data.num_embeddings == data.num_nodes
    assert_array_equal(batch.to_paddle().embedding_rows.numpy(), batch.sample_index)
    assert_array_equal(data.table("nodes")["row"], data.embedding_rows)


def test_a_part_has_the_rows_of_the_whole_graph(plain, tmp_path):
    part = hopmill.partition(graph=plain, parts=2, halo=1, out=tmp_path).open_part(1)
    assert part.num_embeddings == 5
    assert_rows(part, "node", np.arange(part.num_nodes), part.embedding_rows)


@pytest.mark.parametrize(
    ("edges", "rows", "size"),
    [
        ({"src": [5, 10, 20], "dst": [60, 70, 10]}, [5, 3, 0, 2, 6], 7),
        ({"src": ["10", "w"], "dst": ["60", "x"]}, [3, 2, 5, 6], 7),
    ],
)
@pytest.mark.filterwarnings("ignore:ids are read as strings")
def test_a_loader_takes_the_rows_of_like(plain, edges, rows, size, tmp_path):
    graph = hopmill.prepare(edges, out=tmp_path / "graph")
    stored = hopmill.sample(graph=graph, like=plain, fanout=[1], out=tmp_path / "stored")
    with hopmill.Loader(graph, [1], like=plain) as loader:
        for data in stored, loader.graph:
            assert (data.embedding_rows.tolist(), data.num_embeddings) == (rows, size)
        (batch,) = loader
    assert_array_equal(batch.embedding_rows, np.take(rows, batch.sample_index))
    for flags, want in ([], rows), (["--new-rows"], graph.embedding_rows):
        (batch,) = hopmill.stream(graph.path, [1], flags=["--like", plain.path, *flags])
        assert_array_equal(batch.embedding_rows, np.take(want, batch.sample_index))


def test_a_loader_takes_the_rows_of_each_type(typed, tmp_path):
    graph = hopmill.prepare({"src": [30, 60], "dst": ["cup", "axe"]}, **renumbered.TYPES, out=tmp_path)
    with hopmill.Loader(graph, [1], like=typed.path) as loader:
        for name, nodes in next(iter(loader)).nodes.items():
            assert_rows(graph, name, nodes.rows, nodes.embedding_rows)


def test_a_part_with_other_rows_than_like_is_refused(plain, tmp_path):
    part = hopmill.partition({"src": [10, 20], "dst": [30, 60]}, parts=1, halo=1, out=tmp_path).open_part(0)
    with hopmill.Loader(part, [1], like=plain) as loader, pytest.raises(hopmill.Error, match="new_rows=True"):
        _ = next(iter(loader)).embedding_rows


def test_datasets_of_the_last_release():
    folder = CHECKOUT / "compat/testdata/format1"
    users = hopmill.open(folder / "typed-graph").node_types["user"]
    assert (users.num_embeddings, users.embedding_rows.tolist()) == (3, [0, 1, 2])
    part = hopmill.open(folder / "partition").open_part(0)
    assert (part.num_embeddings, part.embedding_rows.tolist()) == (5, [0, 1, 4, 2, 3])


def test_walks_name_rows_within_each_type(typed):
    rows = np.array([2, 0, 1, 3, 0, 4, 2])  # The items are first. The first of them is new, and moves no user's row.
    names = np.array(["item"] * 3 + ["user"] * 4)

    def first(**options):
        with hopmill.WalkLoader(typed, length=4, walks=1, **options) as loader:
            return next(iter(loader))

    walks = first()
    assert_array_equal(walks.embedding_rows, rows[walks.nodes])
    by_rows = first(embedding_rows=True)
    assert_array_equal([by_rows.nodes, by_rows.node_type], [rows[walks.nodes], walks.node_type])
    with pytest.raises(ValueError, match="would lose their node types"):
        by_rows.pairs(2)
    assert_array_equal(first(embedding_rows=True, framework="pgl"), [rows[walks.nodes], walks.node_type])

    pairs, by_types = first(window=2), first(window=2, embedding_rows=True, framework="paddle")
    assert len(by_types) == 4
    for (center_type, context_type), tensors in by_types.items():
        own = (names[pairs.center] == center_type) & (names[pairs.context] == context_type)
        for got, indexes in zip(tensors, pairs, strict=True):
            assert_array_equal(got.numpy(), rows[indexes[own]])
