package partition

import (
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/steps/partition/outofcore"
	"github.com/hopmill/hopmill/kernels/partition"
)

func init() { flow.Register(cutBlocks{}, measureCut{}, measureHalo{}, reportSharded{}) }

// kindMeasure holds a shard's share of the figures, a measure, as its meta.
const kindMeasure flow.Typed[measure] = "measure"

type measure struct {
	Cut, Fresh *cutTally
	HaloCopies int64
}

// cutBlocks is the method "block", which needs no edges.
type cutBlocks struct{}

func (cutBlocks) Run(t *flow.Task) error {
	p := shardingOf(t).Problem
	part, err := partition.Block(int64(p.Nodes), arraysOf(core.JoinColumns(t.Side(kindLoads))), p.Options)
	if err != nil {
		return err
	}
	emitAllParts(t, arr.Values[int32](part))
	return nil
}

// measureCut reads the graph's own shards, which have the user's weights.
type measureCut struct {
	streaming
	// Fresh says that the partition is the one with which an update is compared.
	Fresh bool
}

func (m measureCut) Run(t *flow.Task) error {
	shard, err := plannedShard(t)
	if err != nil {
		return err
	}
	s := shardingOf(t)
	cut := newCutTally(s.Params.Parts)
	cut.addShard(shard, allPartsOf(t), s.Undirected)
	if m.Fresh {
		t.Emit(kindMeasure.Block(t.Block().Key, measure{Fresh: cut}, nil).WithSeq(2))
	} else {
		t.Emit(kindMeasure.Block(t.Block().Key, measure{Cut: cut}, nil))
	}
	return nil
}

// measureHalo reads the lists, which have the out-neighbors.
type measureHalo struct{}

func (measureHalo) Run(t *flow.Task) error {
	copies := outofcore.HaloCopies(listsOf(t.Block()), allPartsOf(t), shardingOf(t).Params.Parts)
	t.Emit(kindMeasure.Block(t.Block().Key, measure{HaloCopies: copies}, nil).WithSeq(1))
	return nil
}

// reportSharded emits what [partitionWhole] does. The kernel weighs the parts, in a graph without edges.
type reportSharded struct{}

func (reportSharded) Run(t *flow.Task) error {
	s, part, loads := shardingOf(t), slices.Clone(allPartsOf(t)), core.JoinColumns(t.Side(kindLoads))
	bare := partition.Graph{Offsets: arr.New(arrow.PrimitiveTypes.Int64, len(part)+1), Neighbors: arr.Of[int32](nil), NodeWeights: arraysOf(loads), Symmetric: true}
	r, err := partition.Evaluate(bare, arr.Of(part), s.Problem.Options)
	if err != nil {
		return err
	}
	cut, fresh := newCutTally(s.Params.Parts), newCutTally(s.Params.Parts)
	for _, b := range t.Side(kindMeasure) {
		m := kindMeasure.Meta(b)
		r.Connectivity += m.HaloCopies
		if m.Cut != nil {
			cut.merge(m.Cut)
		}
		if m.Fresh != nil {
			fresh.merge(m.Fresh)
		}
	}
	if n := int64(len(part)); n > 0 {
		r.ReplicationFactor = float64(n+r.Connectivity) / float64(n)
	}
	f := reportOf(s.Params, r, loads)
	cut.report(f.Partition, s.Counting)
	if s.Params.Previous != "" {
		if err := reportUpdate(t, &f, s.Counting, previousOf(t), part, fresh); err != nil {
			return err
		}
	}
	f.Emit(t)
	emitParts(t, part, graph.BoundsOf(t))
	return nil
}
