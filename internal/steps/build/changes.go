package build

import (
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/handle"
	"github.com/hopmill/hopmill/internal/base/ids"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/steps/read"
	"github.com/hopmill/hopmill/internal/storage/columns"
	"github.com/hopmill/hopmill/kernels/idmap"
	"github.com/hopmill/hopmill/transforms/params"
)

const (
	// KindListed flags the nodes of a shard, its Key, that are "listed" in a node table, and those that are "named"
	// by anything but foreign keys that may dangle. Its meta has the traits of the named ids of its type.
	KindListed flow.Typed[ids.Traits] = "listed-nodes"
	// KindReferring has the ascending "id" of each row with foreign keys in a shard, its Key. Its meta is their type.
	KindReferring flow.Typed[string] = "referring-nodes"
)

// Changes builds the graph of some rows that are to be added to another graph, and returns the stage that emits
// [KindListed] and [KindReferring] beside it. It keeps every row as it is. Edges have their own times, since their
// ends may have theirs in the other graph, and the node tables need not fit the edges. Each foreign key makes a
// node, since it may name one of the other graph, and no row takes its time from another.
func Changes(s beam.Scope, edges read.Edges, nodes *handle.Nodes) (graph.Graph, flow.Output) {
	return buildGraph(s, edges, params.GraphParams{Nodes: nodes}, true)
}

// leaveReferencesOpen keeps the steps from following references to tables, which the changes need not have.
func leaveReferencesOpen(in *graph.Input) {
	in.Nodes = slices.Clone(in.Nodes)
	for i := range in.Nodes {
		in.Nodes[i].Params.TimeFrom = ""
		in.Params[i].TimeFrom, in.Params[i].References = "", nil
	}
}

// emitListed outputs a shard's block of [KindListed], and any of [KindReferring].
func emitListed(t *flow.Task, p graph.Plan, questions []flow.Block, mapped idmap.Result) {
	listed, named := make([]uint8, mapped.IDs.Len()), make([]uint8, mapped.IDs.Len())
	for i, q := range questions {
		if mayDangle(p, q) {
			continue
		}
		isRow := graph.KindQuestion.Meta(q) == read.KindTableRows.Kind()
		for _, rank := range arr.Values[int32](mapped.Indexes[i]) {
			named[rank] = 1
			if isRow {
				listed[rank] = 1
			}
		}
	}
	shard := t.Block().Key
	nodeType := p.TypeOfShard(shard)
	t.Emit(KindListed.Block(shard, p.SpaceNamed(nodeType).Traits, columns.Of("listed", arr.Of(listed)).With("named", arr.Of(named))))
	if !slices.ContainsFunc(p.Tables, func(s read.TableSpec) bool { return s.HoldsKeysOf(nodeType) }) {
		return
	}
	var rows []int32
	for node, flag := range listed {
		if flag != 0 {
			rows = append(rows, int32(node))
		}
	}
	if rows != nil {
		t.Emit(KindReferring.Block(shard, nodeType, columns.Of("id", arr.Take(mapped.IDs, rows))))
	}
}
