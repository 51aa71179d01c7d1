package build

import (
	"strconv"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/storage/columns"
)

func init() { flow.Register(askForTables{}) }

// askForIDs adds the stage that sends the ids of all the tables to their shards, and says where those of the edges went.
// With a stage for each table, each would add the plan's paths to the pipeline.
func askForIDs(in *graph.Input, b flow.Builder, plan beam.PCollection) flow.Output {
	a := asker{map[string]graph.AskShards{}, append(foreignKeysOf(in), b.Start())}
	for i, s := range in.Specs {
		if s.HoldsKeys() {
			a.scopes[s.Name] = graph.AskShards{Type: s.Dst}
			continue
		}
		a.add(b, graph.AskShards{Type: s.Src, DstType: s.Dst}, in.Blocks[i])
		e := in.Edges[i]
		if s.Name == "" || e.HasNoColumns() {
			a.add(b, graph.AskShards{Type: s.Src}, e.Nodes)
		}
		if s.Src != s.Dst && e.HasNoColumns() {
			a.add(b, graph.AskShards{Type: s.Dst}, e.DstNodes)
		}
	}
	for i, n := range in.Nodes {
		if n.Params.TimeFrom == "" {
			a.add(b, graph.AskShards{Type: in.Lists[i]}, n.Lists()...)
		} else {
			a.scopes[timedScope(in.Lists[i])] = graph.AskShards{Type: in.Lists[i]}
		}
	}
	a.blocks = append(a.blocks, referredTimes(in, b)...)
	return b.Each(askForTables{a.scopes}, flow.Flatten(b.Scope, a.blocks...), plan)
}

// asker collects the input of [askForTables].
type asker struct {
	scopes map[string]graph.AskShards
	blocks []beam.PCollection
}

// add gives each table a number as its scope.
func (a *asker) add(b flow.Builder, how graph.AskShards, tables ...beam.PCollection) {
	for _, blocks := range tables {
		scope := strconv.Itoa(len(a.blocks))
		a.scopes[scope] = how
		a.blocks = append(a.blocks, core.Relabel(b, blocks, core.RelabelFn{Scope: scope}))
	}
}

// askForTables is [graph.AskShards] for the blocks of several tables, which their scopes tell apart.
type askForTables struct{ Scopes map[string]graph.AskShards }

func (askForTables) Uses(kind flow.Kind, column string) bool {
	return graph.AskShards{}.Uses(kind, column)
}

func (a askForTables) Run(t *flow.Task) error {
	if t.Block().Is(flow.KindStart) {
		openShards(t)
		return nil
	}
	return a.Scopes[t.Block().Scope].Run(t)
}

// openShards asks the first shard of each node type about no ids, so that even an empty one has a shard.
func openShards(t *flow.Task) {
	p := graph.PlanOf(t)
	t.Expect(core.PhaseBuild, int64(len(p.BlockKeys)))
	for _, space := range p.Spaces {
		t.Expect(core.PhaseBuild, int64(2*space.Shards()))
		t.Emit(graph.KindQuestion.Block(int64(space.FirstShard), graph.KindPlan.Kind(), columns.Of("id", space.IDType.Empty())))
	}
}
