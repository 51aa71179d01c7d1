package transforms

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/steps/update"
	"github.com/hopmill/hopmill/io/dataset"
)

// Changed is a handle on the nodes whose in-edges or features an update changed.
type Changed struct{ changed update.Changed }

// UpdateGraph returns the prepared graph old with new edges and nodes, and without those that p removes. That is the graph
// which [BuildGraph] and [Annotate] would make of the resulting tables with the encodings of old. Old nodes keep their rows and
// old edges their ids, and new ones count on from those. It reads none of the input that old was made from.
//
// edges is the zero value if there are none. Read them with [EdgeParamsOf], and any node tables with [NodeParamsOf]. A typed graph
// needs only the tables that have new rows. Write the graph with the transforms that wrote old, to another folder or to its own.
// In its own, with [Env].Overwrite, the old graph stays whole until the new one is.
//
// The new rows are sorted as a small graph of their own, and each old shard is then mapped and patched in one pass.
// No task holds more than a shard, but each worker holds 4 bytes for each node, and all that is to be removed.
func UpdateGraph(s beam.Scope, env Env, old *dataset.Dataset, edges Edges, p UpdateParams) (Graph, Changed) {
	g, changed := update.Graph(s, env, old, edges.edges, p)
	return Graph{g}, Changed{changed}
}

// EdgeParamsOf returns the parameters that read new rows as those of a prepared graph's edge table were read and encoded.
// The table of a graph without types is named "". The caller adds any Join, Splits and special Layout that the new rows have.
func EdgeParamsOf(old *dataset.Dataset, table string) (EdgeParams, error) {
	return update.EdgeParamsOf(old, table)
}

// NodeParamsOf is [EdgeParamsOf] for the table of a node type. The caller adds any Join and RowIDs.
func NodeParamsOf(old *dataset.Dataset, nodeType string) (NodeParams, error) {
	return update.NodeParamsOf(old, nodeType)
}

// WriteChanged writes the table "changed": the index of each node that is new, or whose in-edges or features are, ascending.
func WriteChanged(s beam.Scope, c Changed) Receipts {
	return Receipts{staged: c.changed.Write(s)}
}
