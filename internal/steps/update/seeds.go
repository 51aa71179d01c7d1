package update

import (
	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/input/splitname"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/kernels/patch"
	"github.com/hopmill/hopmill/transforms/params"
)

func init() { flow.Register(renumberSeeds{}) }

// addSeeds returns the new graph's splits of nodes, or nil if it has none. nodes is the stage of [joinNodes].
func (w *wiring) addSeeds(nodes flow.Output, env params.Env) *graph.Seeds {
	if len(w.Splits) == 0 {
		return nil
	}
	from, known := nodes, splitname.ByRatios[:len(w.Annotate.Ratios)]
	if len(known) == 0 { // The training split stays if it loses all its nodes.
		known = w.Splits[:1]
	}
	if w.SeedTables {
		from, known = w.Each(renumberSeeds{w.job}, w.old.LoadSeeds().Only(graph.KindSeeds), w.numbering...), w.Splits
	}
	seeds := &graph.Seeds{Lineage: core.Lineage{Env: env}, Disjoint: !w.SeedTables, Blocks: from.Only(graph.KindSeeds), Counts: from.Only(graph.KindSeedCount)}
	seeds.Splits = w.Once(graph.CountSplits{Known: known, Train: w.Splits[0]}, seeds.Counts).Only(graph.KindSplits)
	if w.SeedTables {
		seeds.Summary = flow.Flatten(w.Scope, seeds.Splits, w.old.SeedFacts())
	}
	return seeds
}

// renumberSeeds gives a run of the old seeds their new indexes, and leaves out those whose nodes are gone.
type renumberSeeds struct{ job }

func (j renumberSeeds) Run(t *flow.Task) error {
	n, err := j.numberingOf(t)
	if err != nil {
		return err
	}
	b := t.Block()
	indexes := arr.Int64s(n.lookUp(b.Get("index"), 0))
	if kept := placesWhere(len(indexes), func(at int) bool { return indexes[at] != patch.None }); len(kept) > 0 {
		graph.EmitSeedColumns(t, graph.KindSeeds.Meta(b), b.Key, core.TakeRows(core.Replaced(b.Columns, "index", arr.Of(indexes)), kept))
	}
	return nil
}
