package partition

import (
	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/io/dataset"
)

// The stage here finds out whether the graph still has the edges that the previous partition followed, by the sample in its manifest.

func init() { flow.Register(traceSample{}) }

const (
	// kindSampledNodes maps the previous indexes of the sample's nodes to their ranks in a shard, its Key.
	kindSampledNodes flow.Typed[map[int32]int32] = "sampled-nodes"
	// kindTrace lists in its meta the sample's pairs that have an edge in a shard, its Key.
	kindTrace flow.Typed[[]dataset.NodePair] = "trace"
)

// traceSample looks for the sample's pairs in a shard.
type traceSample struct{}

func (traceSample) Run(t *flow.Task) error {
	var (
		s           = graph.ShardOf(t.Block())
		colPtr, row = arr.Int64s(s.ColPtr), arr.Int32s(s.Row)
		pairs, ends = renumberSample(t)
		found       []dataset.NodePair
	)
	for rank := range s.IDs.Len() {
		dst := int32(s.First) + int32(rank)
		if !ends[dst] {
			continue
		}
		for _, src := range row[colPtr[rank]:colPtr[rank+1]] {
			if pair := pairOf(src, dst); pairs[pair] {
				found = append(found, pair)
				delete(pairs, pair)
			}
		}
	}
	t.Emit(kindTrace.Block(t.Block().Key, found, nil))
	return nil
}

// renumberSample returns, by this graph's indexes, the sample's pairs of which both nodes remain, and those nodes.
func renumberSample(t *flow.Task) (pairs map[dataset.NodePair]bool, ends map[int32]bool) {
	indexes, bounds := map[int32]int32{}, graph.BoundsOf(t)
	for _, b := range t.Side(kindSampledNodes) {
		for was, rank := range kindSampledNodes.Meta(b) {
			indexes[was] = int32(bounds[b.Key]) + rank
		}
	}
	pairs, ends = map[dataset.NodePair]bool{}, map[int32]bool{}
	for _, pair := range kindOrigin.First(t).Sample {
		u, hasU := indexes[pair[0]]
		v, hasV := indexes[pair[1]]
		if hasU && hasV {
			pairs[pairOf(u, v)] = true
			ends[u] = true
			ends[v] = true
		}
	}
	return pairs, ends
}

// remainingPairs counts the sample's pairs that still have an edge, from the traces at a task's side.
func remainingPairs(t *flow.Task) int {
	remaining := map[dataset.NodePair]bool{}
	for _, b := range t.Side(kindTrace) {
		for _, pair := range kindTrace.Meta(b) {
			remaining[pair] = true
		}
	}
	return len(remaining)
}
