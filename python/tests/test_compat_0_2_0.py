"""Datasets as hopmill 0.2.0 stored them. The values follow from their input, as in the Go tests in compat/."""

import json
import math
import subprocess
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import hopmill
from hopmill._command import find_command

STORED = Path(__file__).parents[2] / "compat/testdata/0.2.0"
INPUT = STORED / "input"


def lists(value, names):
    return [np.asarray(getattr(value, name)).tolist() for name in names.split()]


def folders_of(*kinds):
    manifests = sorted(STORED.glob("*/_manifest.json"))
    return [path.parent.name for path in manifests if json.loads(path.read_bytes())["kind"] in kinds]


@pytest.mark.parametrize("folder", folders_of("sample", "prepare", "partition", "walk", "batch", "propagate"))
def test_every_table_and_batch_is_read(folder):
    data = hopmill.open(STORED / folder)
    for name, table in data.manifest["tables"].items():
        if name != "graph":
            assert len(data.table(name)) == table["rows"]
    if data.manifest["kind"] in ("sample", "batch"):
        for split in data.manifest["splits"]:
            assert len(list(hopmill.Loader(data, split=split["name"]))) == split["batches"]


def test_an_updated_graph_opens():
    graph = hopmill.open(STORED / "updated")
    assert graph.ids_of(range(6)).tolist() == [5, 10, 15, 30, 40, 50]
    assert lists(graph, "embedding_rows num_embeddings changed") == [[5, 0, 6, 2, 3, 4], 7, [0, 1, 2, 5]]
    assert graph.features.ravel().tolist() == [4, 8, 2, 32, 64, 256]
    assert (graph.codes.ravel().tolist(), graph.embedding_sizes) == ([2, 1, 0, 2, 0, 1], {"lang": 3})
    assert lists(graph, "labels in_degree") == [[1, 0, 0, 0, 1, 0], [0, 2, 1, 1, 2, 1]]
    assert lists(graph.csc(), "colptr row edge_ids weights") == [
        [0, 0, 2, 3, 4, 6, 7],
        [3, 0, 5, 4, 1, 5, 4],
        [1, 7, 8, 3, 4, 5, 6],
        [3, 2, 6, 4, 1, 7, 5],
    ]


def test_its_batches_open_and_are_sampled_again():
    (streamed,) = hopmill.stream(STORED / "updated", [-1], flags=["--shuffle=false", "--edge-ids"])
    for batch in hopmill.open(STORED / "updated-batches").batches()[0], streamed:
        assert lists(batch, "sample_index embedding_rows") == [[0, 1, 3, 4], [5, 0, 2, 3]]
        assert lists(batch, "edge_ids edge_weight codes") == [[1, 7, 3], [3, 2, 4], [[2], [1], [2], [0]]]


def test_it_is_updated_again_and_gives_its_rows_to_an_inference_run(tmp_path):
    page = {"id": [20], "size": [1], "lang": ["en"], "topic": ["law"], "split": ["valid"]}
    graph = hopmill.update(STORED / "updated", nodes=page, out=tmp_path / "next")
    assert lists(graph, "embedding_rows changed") == [[5, 0, 6, 7, 2, 3, 4], [3]]
    like = STORED / "updated"
    with pytest.warns(UserWarning, match="categories that the training split lacks"):
        graph = hopmill.prepare(INPUT / "links.csv", nodes=INPUT / "pages.csv", like=like, out=tmp_path / "alike")
    assert graph.embedding_rows.tolist() == [0, 7, 2, 3, 4]


def test_an_updated_partition_opens():
    whole = hopmill.open(STORED / "updated-partition")
    assert whole.assignment.tolist() == [0, 0, 0, 1, 1, 1]
    assert whole.table("assignment")["previous_part"].to_pylist() == [-1, 0, -1, 1, 1, 1]
    graph = whole.open_part(0)
    assert graph.ids_of(range(5)).tolist() == [5, 10, 15, 30, 50]
    assert lists(graph, "embedding_rows num_embeddings") == [[5, 0, 6, 2, 4], 7]


@pytest.mark.parametrize(
    ("name", "want"),
    [
        ("labor", [[3, 0, 4], [1, 2], [0, 0], [4, 5]]),
        ("induced", [[3, 0, 4], [1, 2, 0], [0, 0, 2], [4, 5, 6]]),
        ("bidirectional", [[3, 0, 4], [1, 2, 0, 0], [0, 0, 1, 2], [4, 5, 4, 5]]),
        ("ppr", [[3, 4, 0], [2, 1, 0], [0, 0, 1], [4, 5, 6]]),
        ("clusters", [[3, 2, 4], [2, 0, 0], [0, 1, 2], [5, 3, 6]]),
    ],
)
def test_the_batches_of_each_sampler_open(name, want):
    (batch,) = hopmill.open(STORED / name).batches("valid")
    assert lists(batch, "sample_index edge_src edge_dst edge_ids") == want
    if name == "ppr":
        assert batch.extra["ppr_score"].tolist() == [1 / 2, 7 / 32, 1 / 32]


def test_encodings_open():
    data = hopmill.open(STORED / "encodings")
    (batch,) = data.batches()
    for features in data.features, batch.features:
        assert features.dtype == np.float16
        np.testing.assert_array_equal(features[:, 0], np.float16([math.log(2) * n for n in (0, 1, 2, -1, 3)]))
        assert features[:, 1].tolist() == [0, 0.25, 0.5, 0.75, 1]
        assert features[:, 10].tolist() == [0, 1, 4, 31, 365]
    assert data.embedding_sizes == {"sku": 1000}
    assert batch.codes[0] == batch.codes[2] != batch.codes[3] == 0
    assert batch.labels.tolist() == [[1, 2], [3, 4], [5, 6], [7, 8], [9, 10]]
    assert batch.edge_features.ravel().tolist() == [1, 3, 2, 4, 1, 7, 5]


@pytest.mark.parametrize(("name", "dtype"), [("propagated", np.float32), ("propagated-float16", np.float16)])
def test_propagated_features_open(name, dtype):
    data = hopmill.open(STORED / name)
    assert [data.hop(hop).ravel().tolist() for hop in (1, 2)] == [[28, 32, 64, 113, 64], [56, 64, 113, 59.5, 113]]
    (batch,) = data.batches("valid")
    assert [(hop.item(), hop.dtype) for hop in batch.hops] == [(64, dtype), (113, dtype), (59.5, dtype)]
    assert lists(batch, "labels codes") == [[1], [[0]]]


WALKS = [[0, 1, 2, 0, 1], [1, 2, 0, 1, 2], [2, 0, 1, 2, 0], [3, 4], [4]]


def test_walks_open():
    (batch,) = hopmill.WalkLoader(STORED / "walks", batch_size=10)
    assert batch.to_pgl() == [walk for walk in WALKS for _ in range(2)]
    (batch,) = hopmill.WalkLoader(STORED / "timed-walks", batch_size=10)
    assert lists(batch, "nodes seed_time node_type") == [[[2, 0], [3, 1]], [25, 35], [[1, 0], [1, 0]]]


def test_whole_graphs_open():
    data = hopmill.open(STORED / "molecules")
    assert data.graphs.ids_of(range(3)).tolist() == ["helium", "oxygen", "water"]
    (batch,) = hopmill.Loader(data)
    assert lists(batch, "graph_index labels graph_features") == [[0, 2], [0, 1], [[4], [18]]]
    assert lists(batch, "node_graph node_labels codes") == [[0, 1, 1, 1], [0, -2, 1, 1], [[2], [3], [1], [1]]]
    assert batch.edge_features.tolist() == [[1]] * 4
    assert batch.edge_ids.tolist() == [0, 0, 1, 1]


def test_labeled_links_open_and_their_graph_and_its_part_give_them_again():
    part = hopmill.open(STORED / "typed-partition").open_part(0)
    sources = [hopmill.stream(graph, [-1], split="test") for graph in (STORED / "ratings-graph", part.path)]
    for (batch,) in hopmill.open(STORED / "edge-labels").batches("test"), *sources:
        assert [ids.tolist() for ids in batch.pair_ids("rates")] == [["cy"], [1]]
        assert lists(batch, "pair_target pair_features pair_codes") == [[4.5], [[6]], [[2]]]
        assert lists(batch.edges["rates"], "edge_ids edge_features edge_codes") == [[0, 1], [[2], [3]], [[2], [1]]]
    # ada and movie 1 have two training edges each, of which the first batch hides one.
    assert hopmill.open(STORED / "edge-labels").batches()[0].in_degree[:2].tolist() == [1, 1]


def test_ranked_links_and_given_pairs_open():
    (batch,) = hopmill.open(STORED / "ranked").batches("test")
    assert [ids.tolist() for ids in batch.pair_ids("rates")] == [["cy", "cy"], [1, 2]]
    assert lists(batch, "pair_label pair_group") == [[1, 0], [0, 0]]
    # Movies 2 and 3 score above cy's movie 1, but she is known to have rated 3.
    loader = hopmill.Loader(STORED / "ranked-all", split="test")
    assert hopmill.metrics.mrr(hopmill.metrics.rank_all(loader, lambda _: np.array([[1.0, 2.0, 3.0]]))) == 1 / 2
    pairs = hopmill.open(STORED / "pairs").batches()
    assert [[b.pair_row.item(), *map(list, b.pair_ids("rates"))] for b in pairs] == [
        [0, ["ada"], [3]],
        [1, ["cy"], [2]],
    ]


def test_relational_batches_open_and_their_graph_gives_them_again():
    data = hopmill.open(STORED / "shop")
    assert (data.classes, data.seed_embedding_sizes) == (["no", "yes"], {"device": 3})
    assert data.node_types["lines"].times.tolist() == [10, 30]
    for (batch,) in data.batches(), hopmill.stream(STORED / "shop-graph", [-1, -1], flags=["--shuffle=false"]):
        assert batch.nodes["customers"].seed_ids.tolist() == ["ada", "bo", "ada"]
        assert lists(batch, "seed_time input_id") == [[25, 25, 40], [0, 1, 2]]
        assert lists(batch, "labels label_mask") == [[0, 1, -1], [True, True, False]]
        assert lists(batch, "seed_features seed_codes") == [[[3], [1], [6]], [[2], [1], [2]]]
        assert lists(batch.nodes["orders"], "rows node_age") == [[0, 1, 0, 2], [15, 5, 30, 10]]
        assert lists(batch.nodes["lines"], "features node_time") == [[[2], [2], [4]], [10, 10, 30]]


def test_a_relational_graph_gives_its_encodings_and_rows_to_an_inference_run(tmp_path):
    customers = {"customer_id": ["al", "bo"], "tier": ["plain", "plain"]}
    orders = {"order_id": [2], "customer_id": ["bo"], "placed_at": [20], "total": [7]}
    tables = {"customers": customers, "orders": orders, "lines": {"order_id": [2], "count": [1]}}
    nodes = [{"path": table, "node_type": name} for name, table in tables.items()]
    graph = hopmill.prepare(nodes=nodes, like=STORED / "shop-graph", out=tmp_path / "alike")
    assert lists(graph.node_types["customers"], "features embedding_rows") == [[[0, 1], [0, 1]], [2, 1]]
    assert graph.node_types["lines"].times.tolist() == [20]


def test_edges_are_numbered_within_their_relation():
    data = hopmill.open(STORED / "relations")
    assert data.relations["asks"].edge_ids_of([0, 1, 2]).tolist() == [0, 2, 3]
    assert lists(data.batches()[0].edges["asks"], "edge_ids edge_time") == [[2], [30]]


def read_stream(data):
    table = pa.ipc.open_stream(data).read_all()
    return table, json.loads(table.schema.metadata[b"hopmill"])


def test_saved_streams_open():
    table, header = read_stream((STORED / "batches.arrows").read_bytes())
    assert (header["format_version"], header["sample"]["fanout"]) == (1, [-1])
    assert table.select(["batch", "sample_index", "edge_id", "features", "codes"]).to_pylist() == [
        {"batch": 0, "sample_index": [0, 1, 2], "edge_id": [0, 1, 2], "features": [8, 16, 32], "codes": [1, 2, 2]},
        {"batch": 1, "sample_index": [2, 3], "edge_id": [3], "features": [32, 64], "codes": [2, 0]},
    ]
    table, header = read_stream((STORED / "walks.arrows").read_bytes())
    assert (table["walk"].to_pylist(), header["rows"]) == (WALKS * 2, 10)


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("batches.arrows", "sample --graph graph --fanout=-1 --batch-size 2 --inline-features --edge-ids"),
        ("walks.arrows", "walk --edges input/trails.csv --length 5 --walks 2"),
    ],
)
def test_a_stream_still_has_all_that_a_saved_one_has(name, command):
    saved, saved_header = read_stream((STORED / name).read_bytes())
    arguments = [find_command(None), *command.split(), "--shuffle=false", "--quiet", "--out", "-"]
    table, header = read_stream(subprocess.check_output(arguments, cwd=STORED))
    assert table.select(saved.column_names).equals(saved)
    assert header.keys() >= saved_header.keys()
