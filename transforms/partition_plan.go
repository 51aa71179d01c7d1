package transforms

import (
	"fmt"
	"math"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/internal/mem"
	"github.com/hopmill/hopmill/internal/weights"
	"github.com/hopmill/hopmill/kernels/partition"
)

func init() { flow.Register(planPartition{}) }

// kindSurvey holds the survey of a shard, its Key, as its Meta.
const kindSurvey flow.Kind = "survey"

type survey struct {
	// Sum adds up the weights of the edges, each divided by 2^64 so that it stays finite.
	Sum       float64
	Fractions bool // whether any is not whole
	Loads     int
}

const sumExponent = 64

func surveyOf(s Shard) (found survey, err error) {
	for e, w := range arr.ValuesAs[float64](s.Weight) {
		if weights.Check(w, false) != nil {
			return found, fmt.Errorf("the edge with id %s has weight %v, but a partition takes only finite ones that are not negative "+
				"(--unweighted leaves out a graph file's weights)", s.EdgeID.ValueStr(e), w)
		}
		found.Sum, found.Fractions = found.Sum+math.Ldexp(w, -sumExponent), found.Fractions || w != math.Trunc(w)
	}
	return found, nil
}

// kindWholePlan holds a partitionPlan as its Meta, if one task is to hold the graph.
const kindWholePlan flow.Kind = "whole-plan"

type partitionPlan struct {
	Params PartitionParams
	// The kernels take integers: an edge's weight times 2^Exponent, rounded.
	Exponent  int
	Fractions bool // whether any weight is not whole
}

// integers returns the weights that the kernels get. None that is positive becomes 0.
func (p partitionPlan) integers(weights arrow.Array) []int64 {
	rounded := mem.Make[int64](weights.Len())
	for e, w := range arr.ValuesAs[float64](weights) {
		if w > 0 {
			rounded[e] = max(1, int64(math.Round(math.Ldexp(w, p.Exponent))))
		}
	}
	return rounded
}

// exponentFor keeps whole weights as they are while their sum is exact in a
// float64, and scales any others to an average near a thousand.
func exponentFor(all survey, edges int64) int {
	if !all.Fractions && all.Sum < math.Ldexp(1, 53-sumExponent) {
		return 0
	}
	_, mean := math.Frexp(all.Sum / float64(edges))
	return 10 - mean - sumExponent
}

// planPartition chooses the strategy.
type planPartition struct {
	Params PartitionParams
	Memory int64
}

func (s planPartition) Run(t *flow.Task) error {
	var all survey
	for _, b := range t.Side(kindSurvey) {
		found := flow.MetaOf[survey](b)
		all = survey{all.Sum + found.Sum, all.Fractions || found.Fractions, found.Loads}
	}
	g := wholeExtent(t)
	if g.Nodes > partition.MaxNodes {
		return fmt.Errorf("the graph has %d nodes, and a partition takes up to %d", g.Nodes, partition.MaxNodes)
	}
	plan := flow.JSON(partitionPlan{s.Params, exponentFor(all, g.Edges), all.Fractions})
	if wholeBytes(g, all.Loads, s.Params.Method) <= s.Memory {
		fact{Job: job("partition", s.Params), Strategy: "whole"}.emit(t)
		t.Emit(flow.Block{Kind: kindWholePlan, Meta: plan})
		return nil
	}
	fact{Job: job("partition", s.Params), Strategy: "sharded"}.emit(t)
	for _, shard := range t.Side(kindExtent) {
		t.Emit(flow.Block{Kind: kindShardedPlan, Key: shard.Key, Meta: plan})
	}
	return nil
}

// wholeBytes estimates the peak of a worker that partitions a graph in one task.
func wholeBytes(g extent, loads int, method string) int64 {
	entries := g.Edges
	if !g.Undirected {
		entries *= 2
	}
	perEntry := int64(16)
	if g.Weighted {
		perEntry += 12
	}
	if method == methodHypergraph {
		perEntry += 16
	}
	return g.Bytes + perEntry*entries + int64(216+24*loads)*g.Nodes
}
