// Package graph defines a built graph as the steps see it: its handle, shards, schema and
// plan, and the exchange by which ids find their indexes.
package graph

import (
	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/ids"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/core"
)

func init() { flow.Register(layOut{}) }

// Graph is a handle on a graph, stored as shards.
type Graph struct {
	core.Lineage
	Shards, Nodes, Stats, Plan beam.PCollection
	Schema                     beam.PCollection // of KindSchema
	Links                      beam.PCollection // of KindLinks; invalid if the graph is known to have none

	// MayTimeNodes is false if the graph is known to have no times of nodes.
	MayTimeNodes bool
	// Plain is true if the graph is known to have no node types.
	Plain bool
	// Rows is of KindNodeRows, if it is valid. It replaces the rows that NodeTable has or implies.
	Rows beam.PCollection
	// Changed has the files of the table "changed", if the graph was read from a dataset. Only an update writes any.
	Changed beam.PCollection
	// Dangling is the stage that emits KindDangling, if the graph was built with foreign keys.
	Dangling *flow.Output

	Input *Input // what Annotate works from; nil once it has, and in a graph from ReadGraph

	demands *demands

	NodeTable, EdgeFeatures TableSource
	Encodings               []beam.PCollection // of annotate.KindEncoding
	Seeds                   *Seeds             // the graph's own splits
}

// New returns the handle on what a stage emits through [Shard.Describe], beside its shards.
// The schema that it is given lacks its counts. linkTimes is of [KindLinkTimes].
func New(b flow.Builder, l core.Lineage, described flow.Output, schema beam.PCollection, linkTimes ...beam.PCollection) Graph {
	g := Graph{Stats: described.Only(KindShardStats), demands: &demands{making: described}}
	counted := b.Once(describeGraph{l.Env.AllowLeak}, append([]beam.PCollection{described.Only(KindShardStats, kindTimelines, kindNodeSpan), schema}, linkTimes...)...)
	g.Lineage = l.With(counted)
	g.Schema = counted.Only(KindSchema)
	g.Plan = b.Once(layOut{}, g.Stats, schema).Only(KindPlan)
	g.Shards = described.Only(KindShard)
	g.Nodes = described.Only(KindNodes)
	g.NodeTable = TableSource{Rows: g.Nodes}
	return g
}

// layOut makes the plan by which ids find their shards in a finished graph.
type layOut struct{}

func (layOut) Run(t *flow.Task) error {
	p, lowest := Plan{Schema: Schema{SeedType: SchemaOf(t).SeedType}}, map[string][]arrow.Array{}
	for shard, b := range t.Side(KindShardStats) {
		e := KindShardStats.Meta(b)
		if lowest[e.Type] == nil {
			p.Spaces = append(p.Spaces, IDSpace{Type: e.Type, FirstShard: shard})
		}
		if !e.Halo { // only owned nodes are ever looked for
			lowest[e.Type] = append(lowest[e.Type], b.Get("id"))
		}
	}
	for i, space := range p.Spaces {
		all := arr.Concat(lowest[space.Type])
		p.Spaces[i].IDType, p.Spaces[i].Splitters = ids.TypeOf(all), arr.Clone(arr.Slice(all, min(1, all.Len()), all.Len()))
	}
	p.Emit(t)
	return nil
}

// TableSource is a table of a graph: blocks of core.KindRows, or the files of a
// prepared graph, which are read only as far as they are needed, or neither.
// In a typed graph it stands for a table in each scope.
type TableSource struct{ Rows, Files beam.PCollection }

// Write stages the table under that name, if the graph has it.
func (s TableSource) Write(b flow.Builder, l core.Lineage, name string) core.Receipts {
	switch {
	case s.Files.IsValid():
		return core.Receipts{Lineage: l.With(b.Each(core.CopyStored{}, s.Files)), Table: name}
	case s.Rows.IsValid():
		return core.Receipts{Lineage: l.With(b.Each(core.WriteRows{Table: name, Scoped: true}, s.Rows)), Table: name}
	}
	return core.Receipts{Lineage: l, Table: name}
}
