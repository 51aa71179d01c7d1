"""Rows for embedding tables in DGL."""

import hopmill
import renumbered


def test_blocks_and_traces(tmp_path):
    graph = renumbered.typed(tmp_path)
    inputs, _, blocks = renumbered.first_item(graph, "dgl")
    for name in graph.node_types:
        renumbered.assert_rows(graph, name, inputs[name], blocks[0].srcnodes[name].data["embedding_rows"])

    def traces(**options):
        with hopmill.WalkLoader(graph, length=2, walks=1, metapath=["buys"], framework="dgl", **options) as loader:
            return next(iter(loader))

    by_rows, types = traces(embedding_rows=True)
    assert types.tolist() == [[1, 0]] * 4
    for name, indexes, rows in zip(["user", "item"], traces().T, by_rows.T, strict=True):
        renumbered.assert_rows(graph, name, indexes, rows)
