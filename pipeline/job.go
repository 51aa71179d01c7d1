// Package pipeline runs a whole hopmill job in one call. It builds the Beam
// pipeline from the public transforms, runs it, and returns the dataset. The
// hopmill command is this package behind flags.
package pipeline

import (
	"github.com/hopmill/hopmill/transforms"
)

// Job says what to read, what to make of it and where to put it. Exactly one
// of the fields from Sample to Route is set, and says what to make.
//
// The package pipeline/jobfile loads a job from a file.
type Job struct {
	// Edges is the edge table: a file, folder or glob. EdgeParams choose its columns.
	Edges      string
	EdgeParams transforms.EdgeParams
	// Nodes, if set, is a node table. NodeParams choose its columns, and may join more tables to it.
	Nodes      string
	NodeParams transforms.NodeParams
	// EdgeTables and NodeTables are those of a typed graph, in place of the one
	// of each above, or besides it. Its node types are those that the edge tables name.
	EdgeTables []EdgeTable
	NodeTables []NodeTable
	// GraphParams shape the graph, and AnnotateParams its features and splits.
	GraphParams    transforms.GraphParams
	AnnotateParams transforms.AnnotateParams
	// Graph is a dataset that Prepare wrote. It takes the place of all the above.
	Graph string
	// Seeds list the seeds of each split, if they have tables.
	Seeds transforms.SeedParams
	// Like is a dataset whose columns, encodings, classes and sampling parameters
	// this job takes over, for inference: it fits nothing, and needs no labels.
	// Parameters that the job sets itself come first. Splits and epochs are not taken over.
	Like string
	// LikeExcept names what is not taken over although the job leaves it false or 0, by its flag: "undirected",
	// "dedupe", "drop-loops", "replace", "edge-ids", "inline-features", "shuffle" or "random-seed".
	LikeExcept []string
	// Unlabeled leaves out the label of Like, for a table whose labels it has no classes for.
	Unlabeled bool
	// NewRows makes the nodes' rows their indexes within each type, or leaves those of Graph. Otherwise they keep the rows that they have in Like.
	NewRows bool
	// SkipBadRows is as in [transforms.Env].
	SkipBadRows bool
	// AllowLeak is as in [transforms.Env].
	AllowLeak []string

	// Sample makes batches.
	Sample *transforms.SampleParams
	// Prepare stores the graph, for other jobs to take as Graph.
	Prepare *Prepare
	// Update changes the prepared graph Graph. Edges and Nodes, or their tables, then hold the new rows,
	// and are read as the graph's were unless their parameters say otherwise. Out may be Graph.
	Update *transforms.UpdateParams
	// Walk takes random walks.
	Walk *transforms.WalkParams
	// Batch makes batches of many small graphs, each whole.
	Batch *Batch
	// Propagate multiplies the nodes' features by the normalized adjacency.
	Propagate *transforms.PropagateParams
	// Generate makes a synthetic graph, and reads none.
	Generate *transforms.GenerateParams
	// Split divides the edges into train, valid and test.
	Split *transforms.SplitParams
	// Partition divides the nodes into parts.
	Partition *Partition
	// Forest finds a spanning forest and the components.
	Forest *transforms.ForestParams
	// Sparsify keeps that forest and each node's best edges.
	Sparsify *Sparsify
	// Color gives adjacent nodes different colors.
	Color *transforms.ColorParams
	// Schedule puts the edges, as messages, into rounds.
	Schedule *Schedule
	// Route takes the edges, as requests, through a fat tree.
	Route *transforms.RouteParams

	// Out is the folder of the dataset.
	Out string
	// Overwrite lets the job replace a finished dataset.
	Overwrite bool
	// Work is where the job makes its temporary folder. The default is _work in Out.
	Work string
	// Memory and Shards are as in [transforms.Env].
	Memory int64
	Shards int
	// Runner is "direct", the default, which runs in this process and opens no
	// port; "prism", whose job service listens on every interface, without
	// authentication; or "flink", "dataflow" or "universal", which need
	// [ServeWorker]. All but the first initialize Beam, and Prism and Dataflow set its global flags.
	Runner string
	// BeamFlags are for a remote runner, under Beam's names, such as "endpoint" and "project".
	BeamFlags map[string]string `json:"-"`
	// Notify, if set, gets news such as a remote job's id, or that an update has found nothing new.
	Notify func(message string) `json:"-"`
	// Progress, if set, is called as the direct runner works. Calls do not overlap.
	Progress func(phase string, done, total int64) `json:"-"`
}
