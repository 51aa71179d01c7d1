package transforms

import (
	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/io/dataset"
)

func init() { flow.Register(describeGraph{}) }

// kindGraphSchema holds a graphSchema as its Meta.
const kindGraphSchema flow.Kind = "graph-schema"

// graphSchema says what a finished graph has besides nodes and edges.
type graphSchema struct {
	// NodeTypes and Relations are both nil for a plain graph. They lack features and labels.
	NodeTypes []dataset.NodeType `json:",omitempty"`
	Relations []dataset.Relation `json:",omitempty"`
	// Timed, EdgeSplits and Links say that shards have "time" and "split", and that some table holds links.
	Timed, EdgeSplits, Links bool
}

// graphSchemaOf returns the schema among a task's side blocks.
func graphSchemaOf(t *flow.Task) graphSchema {
	return flow.MetaOf[graphSchema](t.Side(kindGraphSchema)[0])
}

// describeGraph emits the schema.
type describeGraph struct{}

func (describeGraph) Run(t *flow.Task) error {
	t.Emit(flow.Block{Kind: kindGraphSchema, Meta: flow.JSON(graphSchema{})})
	return nil
}
