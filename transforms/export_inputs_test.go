package transforms

import "github.com/apache/beam/sdks/v2/go/pkg/beam"

// Weighed returns the blocks of a graph's node weights, and of its extents.
func (g Graph) Weighed() (nodeWeights, extents beam.PCollection) { return g.nodeWeights, g.extents }

// Whole returns a hypergraph's block, and receipts that carry its facts.
func (h Hypergraph) Whole() (beam.PCollection, Receipts) { return h.block, Receipts{h.lineage, "none"} }

// Pairs returns the graph with a table of pairs in place of its links.
func (g Graph) Pairs(s beam.Scope, path string, p PairParams) Graph {
	links, l := g.readPairs(g.env.stages(s, "Pairs"), path, p)
	g.links, g.lineage = links, g.join(l)
	return g
}
