package transforms

import "github.com/apache/beam/sdks/v2/go/pkg/beam"

// Weighed returns the blocks of a graph's node weights, and of its extents.
func (g Graph) Weighed() (nodeWeights, extents beam.PCollection) { return g.nodeWeights, g.extents }

// Whole returns a hypergraph's block, and receipts that carry its facts.
func (h Hypergraph) Whole() (beam.PCollection, Receipts) { return h.block, Receipts{h.lineage, "none"} }
