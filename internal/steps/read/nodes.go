package read

import (
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/base/handle"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/input/features"
	"github.com/hopmill/hopmill/internal/input/nodetables"
	"github.com/hopmill/hopmill/internal/input/table"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/transforms/params"
)

// ChoiceOf returns the columns that a node table is read for, besides its ids.
func ChoiceOf(p params.NodeParams) features.Choice {
	c := features.Choice{Features: p.Features, Field: "NodeParams.Features", Label: p.Label, Split: p.SplitColumn}
	if p.Like != nil {
		c.LikeFeatures, c.LikeLabel = p.Like.NodeFeatures, p.Like.Label
	}
	return c
}

// UsualIDs are the names by which a column of node ids is recognized.
var UsualIDs = nodetables.UsualIDs

// RequestOf returns all that a type's node tables are read for, besides their ids.
func RequestOf(p params.NodeParams) nodetables.Request {
	r := nodetables.Request{Choice: ChoiceOf(p), Weights: p.Weights, TimeOfDay: p.TimeOfDay, References: ReferenceColumns(p)}
	if p.Time != "" {
		notation := table.Notation{TimeFormat: p.TimeFormat, FormatField: "NodeParams.TimeFormat"}
		r.Time = &table.Column{Select: p.Time, Field: "NodeParams.Time", Kind: table.Time, Notation: notation}
	}
	return r
}

// NodeWeightColumn asks a node table for one of its weights.
func NodeWeightColumn(name string) table.Column {
	return table.Column{Select: name, Field: "NodeParams.Weights", Kind: table.Integer}
}

// Nodes is a handle on a table with a row for each node, and on those that are joined to it.
type Nodes struct {
	core.Lineage
	RowTable
	weightRows  beam.PCollection // of KindValueRows, if there are weights
	Params      params.NodeParams
	Joined      []nodetables.Table // the table, and those that are joined to it
	ForeignKeys beam.PCollection   // of KindForeignKeys, if the table has references
	Ready       []beam.PCollection // as in Edges
	Merged      []Nodes            // the handles of all types, if there are several
}

// NodesOf opens the handle in a parameter struct. Nil stays nil.
func NodesOf(h *handle.Nodes) *Nodes { return handle.Open[Nodes](h) }

// Merge returns the tables of both.
func (n Nodes) Merge(other Nodes) Nodes {
	n.Merged = slices.Concat(n.Tables(), other.Tables())
	return n
}

// Tables returns each table by itself, or none if n is nil.
func (n *Nodes) Tables() []Nodes {
	switch {
	case n == nil:
		return nil
	case n.Merged == nil:
		return []Nodes{*n}
	}
	return n.Merged
}

// Annotates reports whether a node table's rows are joined to the nodes once the graph is built. That also
// compares the times of repeated rows, which a table with references cannot have.
func Annotates(p params.NodeParams) bool {
	return !ChoiceOf(p).Empty() || len(p.References) == 0 || p.Join != nil
}

// Lists returns all the blocks that name the table's nodes.
func (n Nodes) Lists() []beam.PCollection {
	if n.weightRows.IsValid() {
		return []beam.PCollection{n.Blocks, n.weightRows}
	}
	return []beam.PCollection{n.Blocks}
}

// Weighing says which weights the table gives its nodes.
func (n Nodes) Weighing() NodeWeighing {
	return NodeWeighing{From: KindValueRows, Names: n.Params.Weights}
}

// OpenNodes implements transforms.ReadNodes. ready is as in [OpenEdges].
func OpenNodes(s beam.Scope, env params.Env, path string, p params.NodeParams, ready ...beam.PCollection) Nodes {
	b := core.NewBuilder(env, s, "ReadNodes", p.Validate())
	params := struct {
		Path string `json:"path"`
		params.NodeParams
	}{path, p}
	role := core.Scoped("nodes", p.Type)
	list := listNodes{Role: role, Tables: NodeTables(path, p), Request: RequestOf(p), Job: core.JobOf(role, params), Filled: env.KeepMissing, TimeUnit: p.TimeUnit}
	list.Request.Skip = env.SkipBadRows
	list.Files = p.Files
	list.References = ReferenceSpecs(p)
	rows := list.read(b, ready...)
	nodes := Nodes{Lineage: SetAside(core.Lineage{Env: env}.With(rows.Listed), b, role, rows.Read), RowTable: rows, Params: p}
	nodes.Joined = list.Tables
	nodes.Ready = ready
	if len(p.References) > 0 {
		nodes.ForeignKeys = rows.Read.Only(KindForeignKeys)
	}
	if len(p.Weights) > 0 {
		nodes.weightRows = rows.Read.Only(KindValueRows)
	}
	return nodes
}

// read lists the tables, numbers their rows if they have no ids, and reads them.
func (l listNodes) read(b flow.Builder, ready ...beam.PCollection) RowTable {
	listed := b.Once(l, ready...)
	portions := listed
	if slices.ContainsFunc(l.Tables, func(t nodetables.Table) bool { return t.RowIDs != nil }) {
		counted := b.Spread(countPortionRows{}, listed.Only(kindPortionToCount))
		portions = b.Once(numberPortions{l.Tables, l.Request.GraphIDs != nil}, listed.Only(kindNodePortions, kindFirstID), counted.Only(kindPortionRows))
	}
	return readPortions(b, readNodeRows{}, listed, portions.Only(kindNodePortions))
}

func weightColumns(names []string) (columns []table.Column) {
	for _, name := range names {
		columns = append(columns, NodeWeightColumn(name))
	}
	return columns
}
