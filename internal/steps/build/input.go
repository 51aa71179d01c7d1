package build

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/input/nodetables"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/steps/read"
	"github.com/hopmill/hopmill/transforms/params"
)

func newGraphInput(edges read.Edges, p params.GraphParams, changes bool) (in *graph.Input, err error) {
	in = &graph.Input{Edges: edges.Tables(), Nodes: read.NodesOf(p.Nodes).Tables(), Undirected: p.Undirected}
	for _, e := range in.Edges {
		in.Specs = append(in.Specs, e.Spec)
	}
	for _, n := range in.Nodes {
		in.Params = append(in.Params, n.Params)
		in.Specs = append(in.Specs, read.ReferenceSpecs(n.Params)...)
	}
	if changes {
		leaveReferencesOpen(in)
	}
	graph.TraceTimes(in.Specs, in.Params)
	in.Typing, err = graph.NewTyping(in.Specs, in.Params, p.Undirected)
	return in, err
}

// numberTables sets the tables' blocks apart by their keys, and returns their lineage.
func numberTables(in *graph.Input, b flow.Builder) core.Lineage {
	l := core.Lineage{Env: in.Env()}
	for i, e := range in.Edges {
		l = l.Join(e.Lineage)
		in.Blocks = append(in.Blocks, core.Relabel(b, e.Blocks, core.RelabelFn{Table: i}))
		in.Tallies = append(in.Tallies, core.Relabel(b, e.Tallies, core.RelabelFn{Table: i}))
		if e.Splits.IsValid() {
			in.Splits = append(in.Splits, core.Relabel(b, e.Splits, core.RelabelFn{Table: i}))
		}
	}
	in.ForeignKeys = map[string]beam.PCollection{}
	for i, n := range in.Nodes {
		l = l.Join(n.Lineage)
		// The references of a table travel together, since each PCollection adds paths to the pipeline.
		numbers := map[string]int{"": len(in.Specs) + i}
		for table, s := range in.Specs {
			if s.HoldsKeysOf(in.Lists[i]) {
				numbers[s.Name] = table
			}
		}
		if in.Lists[i] != "" {
			n.Tallies = core.NumberScopes(b, n.Tallies, numbers)
		}
		if n.ForeignKeys.IsValid() {
			in.ForeignKeys[in.Lists[i]] = core.NumberScopes(b, n.ForeignKeys, numbers)
		}
		in.Tallies = append(in.Tallies, n.Tallies)
	}
	return l
}

func planStep(in *graph.Input, p params.GraphParams) PlanIDs {
	s := PlanIDs{Shards: in.Env().Shards, Workers: in.Env().Workers, OneLevel: in.Env().Small, Undirected: p.Undirected, Dedupe: p.Dedupe, DropLoops: p.DropLoops, BothEnds: p.BothEnds, Tables: in.Specs, Lists: in.Lists, SeedType: in.Seeded}
	for i, n := range in.Params {
		if graph.HasNodeTime(n) {
			s.NodeTimes = append(s.NodeTimes, NodeTimes{in.Lists[i], n.Time, n.TimeUnit})
		}
	}
	if p.Nodes != nil {
		s.Weighing = read.NodesOf(p.Nodes).Weighing()
	}
	return s
}

// describedTypes returns the node types whose tables give more than ids.
func describedTypes(in *graph.Input) []string {
	return in.Having(in.Params, func(n params.NodeParams) bool { return !read.ChoiceOf(n).Empty() || len(n.Weights) > 0 })
}

// tablesWithFeatures returns the names of the edge tables that have any.
func tablesWithFeatures(in *graph.Input) (names []string) {
	for _, e := range in.Edges {
		if e.Features != nil {
			names = append(names, e.Spec.Name)
		}
	}
	return names
}

// tablesByType returns the node tables of each type that has any.
func tablesByType(in *graph.Input) map[string][]nodetables.Table {
	tables := map[string][]nodetables.Table{}
	for i, n := range in.Nodes {
		tables[in.Lists[i]] = n.Joined
	}
	return tables
}
