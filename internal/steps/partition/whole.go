package partition

import (
	"context"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/mem"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/leak"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/storage/columns"
	"github.com/hopmill/hopmill/kernels/partition"
	"github.com/hopmill/hopmill/transforms/params"
)

func init() { flow.Register(partitionWhole{}) }

// partitionWhole joins the shards at its side, and calls the kernel. An update calls it twice, to compare itself with a fresh partition.
type partitionWhole struct {
	AllowLeak leak.Allowed `json:",omitempty"`
}

func (w partitionWhole) Run(t *flow.Task) error {
	plan, loads := kindPlan.Meta(t.Block()), core.JoinColumns(t.Side(kindLoads))
	t.Expect(core.PhasePartition, 1)
	whole := graph.TotalStats(t)
	g := plan.joinShards(t.Side(graph.KindShard), whole)
	g.NodeWeights = arraysOf(loads)
	updates, previous := plan.Params.Previous != "", previousOf(t)
	if updates {
		if err := admitPrevious(t, previous, plan.Counting, w.AllowLeak); err != nil {
			return err
		}
	}
	fresh, err := divide(t.Context(), g, plan.Params)
	result := fresh
	if updates && err == nil {
		result, err = partition.Update(t.Context(), g, arr.Of(previous), kernelOptions(plan.Params))
	}
	if err != nil {
		return err
	}
	parts, report := arr.Values[int32](result.Part), reportOf(plan.Params, result.Report, loads)
	plan.cutOf(t, result).report(report.Partition, plan.Counting)
	if updates {
		if err := reportUpdate(t, &report, plan.Counting, previous, parts, plan.cutOf(t, fresh)); err != nil {
			return err
		}
	}
	report.Emit(t)
	emitParts(t, parts, graph.BoundsOf(t))
	t.Advance(core.PhasePartition, 1)
	return nil
}

// cutOf measures a partition in the shards at a task's side, which have the user's weights.
func (p partitionPlan) cutOf(t *flow.Task, r partition.Result) *cutTally {
	cut, undirected := newCutTally(p.Params.Parts), graph.TotalStats(t).Undirected
	for _, b := range t.Side(graph.KindShard) {
		cut.addShard(p.Counting.shard(b), arr.Values[int32](r.Part), undirected)
	}
	return cut
}

func (p partitionPlan) joinShards(blocks []flow.Block, whole graph.ShardStats) partition.Graph {
	offsets := mem.Make[int64](int(whole.Nodes) + 1)[:1]
	var rows []arrow.Array
	var weights []arrow.Array
	for _, b := range blocks {
		s, before := p.Counting.shard(b), offsets[len(offsets)-1]
		for _, end := range arr.Int64s(s.ColPtr)[1:] {
			offsets = append(offsets, before+end)
		}
		rows = append(rows, s.Row)
		if p.Weighted {
			weights = append(weights, arr.Of(p.integers(s.Weight)))
		}
	}
	g := partition.Graph{Offsets: arr.Of(offsets), Neighbors: arr.Concat(rows), Symmetric: p.Symmetric}
	if p.Weighted {
		g.EdgeWeights = arr.Concat(weights)
	}
	return g
}

func arraysOf(set columns.Set) (arrays []arrow.Array) {
	for _, c := range set {
		arrays = append(arrays, c.Array)
	}
	return arrays
}

// divide partitions a graph by any method.
func divide(ctx context.Context, g partition.Graph, p params.PartitionParams) (partition.Result, error) {
	var (
		parts arrow.Array
		err   error
	)
	switch p.Method {
	case params.MethodBlock:
		parts, err = partition.Block(int64(g.Offsets.Len()-1), g.NodeWeights, kernelOptions(p))
	case params.MethodHypergraph:
		parts, err = leastHalo(ctx, g, kernelOptions(p))
	default:
		return partition.MinCut(ctx, g, kernelOptions(p))
	}
	if err != nil {
		return partition.Result{}, err
	}
	report, err := partition.Evaluate(g, parts, kernelOptions(p))
	return partition.Result{Part: parts, Report: report}, err
}

func leastHalo(ctx context.Context, g partition.Graph, o partition.Options) (arrow.Array, error) {
	nets, err := partition.Neighborhoods(g)
	if err != nil {
		return nil, err
	}
	result, err := partition.MinConnectivity(ctx, nets, o)
	return result.Part, err
}
