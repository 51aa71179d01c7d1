package partition

import (
	"slices"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/mem"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/leak"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/kernels/csc"
)

// The parts decide which seeds share a batch, and which nodes can be a link's negatives.
// So the cut counts no edge that is held out, or later than all training links.

// counting says which edges a partition counts, and by which weights.
type counting struct {
	dataset.CountedEdges
	Unweighted bool
	// NamedTypes says that the hashes of the edges depend on the name of a node type.
	NamedTypes bool `json:",omitempty"`
	// With Until, TimeUnit and NumberUnit are the graph's, and HeldOut has the times of the links of valid and test.
	TimeUnit   string    `json:",omitempty"`
	NumberUnit string    `json:",omitempty"`
	HeldOut    leak.Span `json:",omitzero"`
}

func countingOf(g graph.Schema, unweighted bool) counting {
	c := counting{CountedEdges: dataset.CountedEdges{TrainOnly: g.EdgeSplits}, Unweighted: unweighted}
	c.NamedTypes = slices.ContainsFunc(g.NodeTypes, func(t dataset.NodeType) bool { return hashedType(t.Name) != "" })
	links := g.LinkSpans().Splits
	if train := links[leak.Train]; g.Timed && g.Links && train.Count > 0 {
		c.Until = new(train.Last)
		c.TimeUnit = g.Time.Unit
		c.NumberUnit = g.Time.NumberUnit
		c.HeldOut = links[leak.Valid].Join(links[leak.Test])
	}
	return c
}

// tooLate reports whether edges up to a time may be later than all training links and than a held-out one.
// The first alone is no harm, and comes about when the last training link is removed.
func (c counting) tooLate(until *int64) bool {
	if c.Until == nil || c.HeldOut.Count == 0 {
		return false
	}
	return until == nil || *until > max(*c.Until, c.HeldOut.First)
}

// shard returns the nodes of a block of [graph.KindShard], with the edges that count.
func (c counting) shard(b flow.Block) graph.Shard {
	s := graph.ShardOf(b).WeighedForCut(c.Unweighted)
	if c.All() {
		return s
	}
	all, splits, times := arr.Int64s(s.ColPtr), arr.Values[uint8](s.Split), arr.Values[int64](s.Time)
	colPtr, kept := mem.Make[int64](len(all)), mem.Make[int64](s.Row.Len())[:0]
	for node := range len(all) - 1 {
		for e := all[node]; e < all[node+1]; e++ {
			if (!c.TrainOnly || splits[e] == leak.Train) && (c.Until == nil || times[e] <= *c.Until) {
				kept = append(kept, e)
			}
		}
		colPtr[node+1] = int64(len(kept))
	}
	return graph.Shard{IDs: s.IDs, Kept: graph.KeptWeights{Nodes: s.Kept.Nodes}, Graph: csc.Graph{
		First: s.First, ColPtr: arr.Of(colPtr), Row: arr.Take(s.Row, kept), EdgeID: arr.Take(s.EdgeID, kept), Weight: arr.Take(s.Weight, kept),
	}}
}
