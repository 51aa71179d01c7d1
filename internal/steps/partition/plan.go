package partition

import (
	"cmp"
	"fmt"
	"math"

	"github.com/apache/arrow/go/v15/arrow"

	level "github.com/hopmill/hopmill/internal/algo/multilevel/graph"
	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/machine"
	"github.com/hopmill/hopmill/internal/base/mem"
	"github.com/hopmill/hopmill/internal/base/rng"
	"github.com/hopmill/hopmill/internal/base/weights"
	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/kernels/partition"
	"github.com/hopmill/hopmill/transforms/params"
)

func init() { flow.Register(planPartition{}) }

// kindSurvey holds the survey of a shard, its Key, as its meta.
const kindSurvey flow.Typed[survey] = "survey"

type survey struct {
	// Exponents counts the positive weights of the edges by their binary exponents.
	Exponents map[int]int64
	Fractions bool // whether any is not whole
	Loads     int
	Weighted  bool
	Counting  counting
	// Asymmetry is the shard's share of a sum that is 0 if each edge has a reverse of its own weight.
	Asymmetry uint64
}

// maxExponent is beyond that of any float64, either way.
const maxExponent = 1100

// asymmetry adds up a hash of each edge. That of a reverse of equal weight is the negative.
func asymmetry(s graph.Shard) (sum uint64) {
	colPtr, row, weights := arr.Int64s(s.ColPtr), arr.Int32s(s.Row), arr.ValuesAs[float64](s.Weight)
	for rank := range s.IDs.Len() {
		dst := s.First + int64(rank)
		for e := colPtr[rank]; e < colPtr[rank+1]; e++ {
			src := int64(row[e])
			hash := rng.Mix(uint64(min(src, dst)<<32 + max(src, dst)))
			if s.Weight != nil {
				hash = rng.Mix(hash + math.Float64bits(weights[e]))
			}
			sum += hash * uint64(cmp.Compare(src, dst))
		}
	}
	return sum
}

// symmetric reports whether each edge of the surveyed shards has a reverse of its own weight.
func symmetric(surveys []flow.Block) bool {
	sum := uint64(0)
	for _, b := range surveys {
		sum += kindSurvey.Meta(b).Asymmetry
	}
	return sum == 0
}

func surveyOf(s graph.Shard) (found survey, err error) {
	var counts [2 * maxExponent]int64
	for e, w := range arr.ValuesAs[float64](s.Weight) {
		if weights.Check(w, false) != nil {
			return found, wording.Errorf("the edge with id %s has weight %v, but a partition takes only finite ones that are not negative "+
				"({PartitionParams.Unweighted} leaves the weights out)", s.EdgeID.ValueStr(e), w)
		}
		_, exponent := math.Frexp(w)
		if w > 0 {
			counts[maxExponent+exponent]++
		}
		found.Fractions = found.Fractions || w != math.Trunc(w)
	}
	found.Weighted, found.Asymmetry = s.Weight != nil, asymmetry(s)
	found.Exponents = map[int]int64{}
	for at, n := range counts {
		if n > 0 {
			found.Exponents[at-maxExponent] = n
		}
	}
	return found, nil
}

// kindWholePlan holds a partitionPlan as its meta, if one task is to hold the graph.
const kindWholePlan = kindPlan + "/whole"

// kindPlan has a variant for each strategy.
const kindPlan flow.Typed[partitionPlan] = "partition-plan"

type partitionPlan struct {
	Params   params.PartitionParams
	Counting counting
	// The kernels take integers: an edge's weight times 2^Exponent, rounded, and
	// at most Most. Exact says that this changes none.
	Exponent int
	Most     int64
	Exact    bool
	// Symmetric says that the kernels need not mirror the edges. An undirected graph is
	// not symmetric if its table lists the two directions with unlike weights, or unequally often.
	Symmetric bool
	Weighted  bool
}

// integers returns the weights that the kernels get. None that is positive becomes 0.
func (p partitionPlan) integers(weights arrow.Array) []int64 {
	rounded := mem.Make[int64](weights.Len())
	for e, w := range arr.ValuesAs[float64](weights) {
		if w > 0 {
			rounded[e] = max(1, int64(math.Round(min(math.Ldexp(w, p.Exponent), float64(p.Most)))))
		}
	}
	return rounded
}

// scale keeps whole weights that fit as they are. Any others are scaled by their
// median, not their largest, so that a few huge ones do not flatten the rest.
func (p *partitionPlan) scale(surveys []flow.Block, edges int64) {
	var counts [2 * maxExponent]int64
	p.Most, p.Exact = min(math.MaxInt32, partition.MaxTotalWeight/(2*max(1, edges))), true
	for _, b := range surveys {
		found := kindSurvey.Meta(b)
		for exponent, n := range found.Exponents {
			counts[maxExponent+exponent] += n
			p.Exact = p.Exact && !found.Fractions && math.Ldexp(1, exponent)-1 <= float64(p.Most)
		}
	}
	if !p.Exact {
		p.Exponent = level.MedianBits - (level.Median(counts[:]) - maxExponent)
	}
}

// planPartition chooses the strategy.
type planPartition struct{ Params params.PartitionParams }

func (s planPartition) Run(t *flow.Task) error {
	g := graph.TotalStats(t)
	if g.Nodes > partition.MaxNodes {
		return fmt.Errorf("the graph has %d nodes, and a partition takes up to %d", g.Nodes, partition.MaxNodes)
	}
	p, surveys := partitionPlan{Params: s.Params}, t.Side(kindSurvey)
	p.scale(surveys, g.Edges)
	p.Weighted = kindSurvey.Meta(surveys[0]).Weighted
	p.Counting = kindSurvey.Meta(surveys[0]).Counting
	p.Symmetric = g.Undirected && symmetric(surveys)
	if p.Counting.TrainOnly {
		for _, shard := range t.Side(graph.KindShardStats) {
			t.Emit(kindHashPlan.Block(shard.Key, p.Counting, nil))
		}
	}
	loads := kindSurvey.Meta(surveys[0]).Loads
	whole, needsWhole := p.wholeBytes(g, loads), s.Params.Method == params.MethodHypergraph
	if needsWhole && whole > max(t.Memory(), machine.LeastBudget) {
		refusal := flow.OverBudget(wording.Sprintf("holds the whole graph for {PartitionParams.Method} hypergraph"), whole, t.Memory(), flow.BudgetFor(whole))
		return wording.Errorf("%w; {PartitionParams.Method} graph works in shards", refusal)
	}
	if needsWhole || whole <= t.Memory() {
		core.ManifestEntry{Kind: dataset.KindPartition, Job: core.JobOf("partition", s.Params), Strategy: "whole"}.Emit(t)
		kindWholePlan.Emit(t, p)
		return nil
	}
	if err := t.Allow("moves all the nodes", movingNodeBytes(s.Params, loads)*g.Nodes+movingPartBytes*int64(s.Params.Parts)); err != nil {
		return err
	}
	core.ManifestEntry{Kind: dataset.KindPartition, Job: core.JobOf("partition", s.Params), Strategy: "sharded"}.Emit(t)
	for _, shard := range t.Side(graph.KindShardStats) {
		t.Emit(kindShardedPlan.Block(shard.Key, p, nil))
	}
	return nil
}

// movingNodeBytes returns what the largest task of the sharded strategy takes for each node.
func movingNodeBytes(p params.PartitionParams, loads int) int64 {
	return int64(24+32*loads) + updateNodeBytes(p)
}

// updateNodeBytes returns what an update adds for each node: two copies of the previous parts, and the queue of those to place.
func updateNodeBytes(p params.PartitionParams) int64 {
	if p.Previous == "" {
		return 0
	}
	return 24
}

// movingPartBytes is what it takes for each part: the two clusters that the coarse graph has for it at least.
const movingPartBytes = 768

// wholeBytes estimates the peak of a worker that partitions a graph in one task.
func (p partitionPlan) wholeBytes(g graph.ShardStats, loads int) int64 {
	entries := g.Edges
	if !p.Symmetric {
		entries *= 2
	}
	perEntry := int64(16)
	if p.Weighted {
		perEntry += 12
	}
	if p.Params.Method == params.MethodHypergraph {
		perEntry += 16
	}
	return g.Bytes + perEntry*entries + (int64(216+24*loads)+updateNodeBytes(p.Params))*g.Nodes
}
