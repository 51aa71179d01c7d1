package transforms

import (
	"cmp"
	"slices"

	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/io/dataset"
)

func init() { flow.Register(describeGraph{}) }

// kindGraphSchema holds a graphSchema as its Meta.
const kindGraphSchema flow.Kind = "graph-schema"

// graphSchema says what a finished graph has besides nodes and edges.
type graphSchema struct {
	// NodeTypes and Relations are both nil for a plain graph. They stand in order of name, and lack features and labels.
	NodeTypes []dataset.NodeType `json:",omitempty"`
	Relations []dataset.Relation `json:",omitempty"`
	// Timed, EdgeSplits and Links say that shards have "time" and "split", and that some table holds links.
	Timed, EdgeSplits, Links bool
	Time                     *dataset.Time `json:",omitempty"`
	// SeedType is the node type of seeds that name none, if only one makes sense.
	SeedType string `json:",omitempty"`
}

// graphSchemaOf returns the schema among a task's side blocks.
func graphSchemaOf(t *flow.Task) graphSchema {
	return flow.MetaOf[graphSchema](t.Side(kindGraphSchema)[0])
}

func (g graphSchema) emit(t *flow.Task) {
	t.Emit(flow.Block{Kind: kindGraphSchema, Meta: flow.JSON(g)})
}

// storedSchema returns the schema of a prepared graph, without its counts.
func storedSchema(m *dataset.Manifest) graphSchema {
	g := graphSchema{Timed: m.Time != nil, Time: m.Time, EdgeSplits: m.EdgeSplits}
	_, g.Links = m.Statistics["links"]
	var labeled []string
	for _, n := range m.NodeTypes {
		if g.NodeTypes = append(g.NodeTypes, dataset.NodeType{Name: n.Name, IDType: n.IDType}); n.Label != nil || len(m.NodeTypes) == 1 {
			labeled = append(labeled, n.Name)
		}
	}
	if len(labeled) == 1 {
		g.SeedType = labeled[0]
	}
	for _, r := range m.Relations {
		r.NumEdges, r.Features = 0, nil
		g.Relations = append(g.Relations, r)
	}
	return g
}

// typeNumber returns the place of a node type, or -1.
func (g graphSchema) typeNumber(name string) int {
	return slices.IndexFunc(g.NodeTypes, func(n dataset.NodeType) bool { return n.Name == name })
}

// relationNumber returns the place of a relation, if there is one of that name.
func (g graphSchema) relationNumber(name string) (_ int32, found bool) {
	at, found := slices.BinarySearchFunc(g.Relations, name, func(r dataset.Relation, name string) int { return cmp.Compare(r.Name, name) })
	return int32(at), found
}

// describeGraph fills in a schema's counts from the extents, and emits it, also as a fact.
type describeGraph struct{}

func (describeGraph) Run(t *flow.Task) error {
	g := graphSchemaOf(t)
	for _, b := range t.Side(kindExtent) {
		e := flow.MetaOf[extent](b)
		if at := g.typeNumber(e.Type); at >= 0 {
			g.NodeTypes[at].NumNodes += e.Nodes
		}
		for r, n := range e.Relations {
			g.Relations[r].NumEdges += n
		}
	}
	for i := 1; i < len(g.NodeTypes); i++ {
		g.NodeTypes[i].Offset = g.NodeTypes[i-1].Offset + g.NodeTypes[i-1].NumNodes
	}
	g.emit(t)
	fact{Schema: &g}.emit(t)
	return nil
}
