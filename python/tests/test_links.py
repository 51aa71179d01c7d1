"""Batches of links and batches with time, against their tables."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import hopmill
from support import NODES, run, write


def test_pairs_name_their_edges(tables):
    data = hopmill.open(tables.links())
    assert data.has_links
    for split in data.splits:
        found = []
        for batch in data.batches(split):
            (src, dst), positive = batch.pair_ids(), batch.pair_label == 1
            edge_ids = batch.pair_edge_ids[positive]
            assert_array_equal(src[positive], tables.ids[tables.src[edge_ids]])
            assert_array_equal(dst[positive], tables.ids[tables.dst[edge_ids]])
            assert set(batch.pair_edge_ids[~positive]) == {-1}
            tensors = batch.to_paddle()
            for name in "pair_src", "pair_dst", "pair_label":
                assert_array_equal(getattr(tensors, name).numpy(), getattr(batch, name), strict=True)
            found += edge_ids.tolist()
        assert sorted(found) == np.flatnonzero(tables.edge_split == split).tolist()


def test_typed_pairs_have_the_ids_of_their_types(shop):
    for batch in hopmill.open(shop.sample(links=True)).batches():
        (users, items), edge_ids = batch.pair_ids(), batch.pair_edge_ids[batch.pair_label == 1]
        assert_array_equal(users[: len(edge_ids)], shop.ids["user"][shop.ends["buys"][0][edge_ids]])
        assert_array_equal(items[: len(edge_ids)], shop.ids["item"][shop.ends["buys"][1][edge_ids]])
    with pytest.raises(hopmill.Error, match="no relation of links 'follows'; it has buys"):
        batch.pair_ids("follows")


def test_degrees_count_no_edge_that_is_held_out(tables):
    data, degree = hopmill.open(tables.links()), np.bincount(tables.dst[tables.edge_split == "train"], minlength=NODES)
    assert_array_equal(data.in_degree, degree)
    batch = data.batches("test")[0]
    assert_array_equal(batch.in_degree, degree[batch.sample_index])
    np.testing.assert_allclose(batch.gcn_norm().loops, 1 / (degree[batch.sample_index] + 1), rtol=1e-6)


def test_a_graph_with_links_streams_nodes_over_all_its_edges(tables, tmp_path):
    run("prepare", f"--edges={tables.edges}", "--edge-split-column=part", f"--out={tmp_path}/graph")
    assert {batch.split for batch in hopmill.stream(tmp_path / "graph", [2])} == {"train"}
    seeds = write(tmp_path / "seeds.parquet", id=tables.ids[[7]])
    (batch,) = hopmill.stream(tmp_path / "graph", [-1], flags=[f"--seeds={seeds}"])
    assert batch.pair_src is None
    assert batch.in_degree[0] == batch.edges_per_hop[0] == tables.in_degree[7]
    with pytest.raises(hopmill.Error, match="no place for the edges' splits"):
        hopmill.open(tmp_path / "graph").csc()


def test_times(tables):
    (batch,) = hopmill.open(tables.timed()).batches()
    assert sorted(zip(batch.seed_ids, batch.seed_time, strict=True)) == [
        (i, t) for i in tables.ids[:20] for t in (30, 70)
    ]
    assert_array_equal(batch.features, tables.features[batch.sample_index])
    tensors = batch.to_paddle()
    for layer, arrays in zip(tensors.layers, batch.layers(), strict=True):
        assert_array_equal(layer.edge_time, tables.times[batch.edge_ids[arrays.edges]])
        assert (layer.edge_time < tensors.seed_time[tensors.node_seed[layer.dst]]).all()
    for call in batch.gcn_norm, lambda: batch.in_degree, lambda: batch.to_paddle(gcn_norm=True):
        with pytest.raises(hopmill.Error, match="leak the future"):
            call()
