package transforms

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/steps/partition"
	"github.com/hopmill/hopmill/internal/steps/read"
)

// Partition is a handle on the part of each node.
type Partition struct{ partition partition.Partition }

// PartitionGraph divides a graph's nodes into parts of about equal weight. It
// ignores direction and loops, and adds up parallel edges. Edges count by their
// weights if the graph has any.
//
// A graph that fits [Env].Memory is partitioned in one task, on all its cores. A
// larger one is coarsened shard by shard until it fits, and then refined the same
// way; a worker then needs some tens of bytes a node (docs/partitioning.md).
// The result is the same on any runner, for equal parameters, memory and shards.
//
// With [PartitionParams].Previous it updates that partition, and the shards make no difference to the
// parts. It also makes a fresh partition, whose cut the report gives beside its own.
func PartitionGraph(s beam.Scope, g Graph, p PartitionParams) Partition {
	return Partition{partition.Graph(s, g.graph, p)}
}

// Hypergraph is a handle on a hypergraph.
type Hypergraph struct{ hypergraph read.Hypergraph }

// ReadHypergraph reads an hMETIS file, with the weights that it carries, or a
// table with a row for each pin. Nets have ids of their own, apart from the
// vertices'. A repeated pin counts once, with a warning.
//
// One task holds the hypergraph, at about 20 bytes a pin.
func ReadHypergraph(s beam.Scope, env Env, path string, p HypergraphParams) Hypergraph {
	return Hypergraph{read.OpenHypergraph(s, env, path, p)}
}

// PartitionHypergraph divides a hypergraph's vertices into parts of about equal
// weight, so that its nets span few. One task does it, and fails if [Env].Memory has no room for that.
func PartitionHypergraph(s beam.Scope, h Hypergraph, p PartitionParams) Partition {
	return Partition{partition.Hypergraph(s, h.hypergraph, p)}
}

// WriteAssignment writes the table "assignment", id and part, in index order. Beside
// it goes partition.txt, with each node's part on a line, as METIS and hMETIS write it.
// A typed graph has "assignment_TYPE" for each type. An update adds the column previous_part, which is -1 for a new node.
// Where the edges have splits it also writes the table "counted_edges", by which an update tells whether any has left train.
func WriteAssignment(s beam.Scope, p Partition) Receipts {
	return Receipts{staged: partition.WriteAssignment(s, p.partition)}
}

// WriteNodeWeights writes the table "node_weights", in index order, with a column for each thing that was balanced.
func WriteNodeWeights(s beam.Scope, p Partition) Receipts {
	return Receipts{staged: partition.WriteNodeWeights(s, p.partition)}
}

// WriteParts writes each part as a graph of its own, in the folder
// parts/part-NNNNN, with its types, times, features, labels, seeds and links. [ReadGraph] opens one.
// The table "halo" lists the copies: part, owner, id (or in a typed graph node_type), index and hop.
//
// The shards send each part its rows, so no worker needs the whole graph. A task
// writes a part, and holds 48 bytes for each of its nodes and one file of its output.
func WriteParts(s beam.Scope, p Partition, h HaloParams) Receipts {
	return Receipts{staged: partition.WriteParts(s, p.partition, h)}
}
