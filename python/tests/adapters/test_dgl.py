"""DGL's blocks against its own sampler, and its layers against the whole graph."""

import dgl
import pytest
import torch

import hopmill
from shop import RELATIONS, SIZES
from support import NODES, WIDTH

pytestmark = pytest.mark.filterwarnings("error:The given NumPy array is not writable")


@pytest.fixture
def whole(tables):
    return dgl.graph((torch.tensor(tables.src), torch.tensor(tables.dst)), num_nodes=NODES)


def contents(block):
    """Returns a block's nodes and edges in the whole graph's terms."""
    src, dst = block.edges()
    edges = torch.stack([block.edata[dgl.EID], block.srcdata[dgl.NID][src], block.dstdata[dgl.NID][dst]], 1)
    return [sorted(values.tolist()) for values in (block.srcdata[dgl.NID], block.dstdata[dgl.NID], edges)]


@pytest.mark.parametrize("expand", ["frontier", "all"])
def test_blocks_equal_the_neighbor_samplers(tables, whole, expand):
    sampler = dgl.dataloading.NeighborSampler([-1, -1], fused=False)
    for batch in hopmill.open(tables.whole_neighborhoods(expand, 2)).batches():
        got = batch.to_dgl()
        _, seeds, want = sampler.sample_blocks(whole, torch.tensor(batch.seed_index))
        assert list(map(contents, got)) == list(map(contents, want))
        assert got[-1].dstdata["labels"].tolist() == tables.labels[seeds].tolist()
        assert got[-1].dstdata["label_mask"].tolist() == (tables.labels[seeds] >= 0).tolist()
        for block in got:
            assert block.edata["features"].tolist() == tables.edge_features[block.edata[dgl.EID]].tolist()


@pytest.mark.parametrize("expand", ["frontier", "all"])
def test_graphsage_matches_the_whole_graph(tables, whole, expand):
    torch.manual_seed(0)
    convs = [dgl.nn.SAGEConv(WIDTH, WIDTH, "mean", activation=torch.tanh) for _ in range(3)]
    want = torch.tensor(tables.features)
    for conv in convs:
        want = conv(whole, want)
    for batch in hopmill.open(tables.whole_neighborhoods(expand, 3)).batches():
        blocks = batch.to_dgl()
        h = blocks[0].srcdata["features"]
        for conv, block in zip(convs, blocks, strict=True):
            h = conv(block, h)
        torch.testing.assert_close(h, want[blocks[-1].dstdata[dgl.NID]], rtol=0, atol=1e-5)


def test_graphsage_on_parts_matches_their_subgraph(tables, whole):
    torch.manual_seed(0)
    convs = [dgl.nn.SAGEConv(WIDTH, WIDTH, "mean", activation=torch.tanh) for _ in range(3)]
    for batch in hopmill.open(tables.clusters(layers=3)).batches():
        subgraph = whole.subgraph(torch.tensor(batch.sample_index))
        h = want = torch.tensor(batch.features)
        for conv, block in zip(convs, batch.to_dgl(), strict=True):
            h, want = conv(block, h), conv(subgraph, want)
        torch.testing.assert_close(h, want[: batch.num_seeds], rtol=0, atol=1e-5)


def test_typed_blocks_equal_the_neighbor_samplers(shop):
    graph = dgl.heterograph({triple: tuple(map(torch.tensor, shop.ends[triple[1]])) for triple in RELATIONS}, SIZES)
    sampler = dgl.dataloading.NeighborSampler([-1, -1], fused=False)
    for batch in hopmill.open(shop.sample(expand="all")).batches():
        got = batch.to_dgl()
        seeds = {name: torch.tensor(nodes.rows[: nodes.num_seeds]) for name, nodes in batch.nodes.items()}
        for a, b in zip(got, sampler.sample_blocks(graph, seeds)[2], strict=True):
            assert [contents(a[triple]) for triple in RELATIONS] == [contents(b[triple]) for triple in RELATIONS]
        users = got[0].srcnodes["user"].data
        assert users["features"].tolist() == shop.features["user"][users[dgl.NID].numpy()].tolist()
        assert got[-1].dstnodes["user"].data["labels"].tolist() == shop.labels[seeds["user"].numpy()].tolist()


def test_times(tables):
    first, last = hopmill.open(tables.timed()).batches()[0].to_dgl()
    assert first.edata["edge_time"].tolist() == tables.times[first.edata[dgl.EID]].tolist()
    assert (first.edata["edge_time"] < last.dstdata["seed_time"][first.srcdata["node_seed"][first.edges()[0]]]).all()
