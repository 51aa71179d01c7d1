// Package pipeline runs a whole hopmill job in one call. It builds the Beam
// pipeline from the public transforms, runs it, and returns the dataset. The
// hopmill command is this package behind flags.
package pipeline

import (
	"cmp"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/transforms"
)

// Job says what to read, what to make of it and where to put it.
type Job struct {
	// Edges is the edge table: a file, folder or glob.
	Edges      string
	EdgeParams transforms.EdgeParams
	// Nodes, if set, is a node table.
	Nodes          string
	NodeParams     transforms.NodeParams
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

	// Exactly one of these is set.
	Sample    *transforms.SampleParams
	Prepare   *Prepare
	Generate  *transforms.GenerateParams
	Partition *Partition
	Forest    *transforms.ForestParams
	Sparsify  *Sparsify
	Color     *transforms.ColorParams
	Schedule  *Schedule
	Route     *transforms.RouteParams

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
	// Notify, if set, gets a remote runner's news, such as the job's id.
	Notify func(message string) `json:"-"`
	// Progress, if set, is called as the direct runner works. Calls do not overlap.
	Progress func(phase string, done, total int64) `json:"-"`

	fingerprint string // set by Run
}

// graphTables writes what a trainer looks up by node index and by edge id.
func (j Job) graphTables(s beam.Scope, g transforms.Graph) []transforms.Receipts {
	tables := []transforms.Receipts{transforms.WriteNodes(s, g)}
	if j.Graph != "" || j.hasEdgeFeatures() {
		tables = append(tables, transforms.WriteEdgeFeatures(s, g))
	}
	return tables
}

// seedTables writes the graph's splits, if it may have any.
func (j Job) seedTables(s beam.Scope, g transforms.Graph) []transforms.Receipts {
	if j.Graph == "" && j.splitSources() == 0 {
		return nil
	}
	return []transforms.Receipts{transforms.WriteSeeds(s, g)}
}

// graph returns the job's graph, and the seeds of its seed tables if it has any.
func (j Job) graph(s beam.Scope) (g transforms.Graph, seeds *transforms.Seeds) {
	if j.Graph != "" {
		g = transforms.ReadGraph(s, j.env(), j.Graph)
	} else {
		if j.Nodes != "" {
			j.GraphParams.Nodes = new(transforms.ReadNodes(s, j.env(), j.Nodes, j.NodeParams))
		}
		g = transforms.BuildGraph(s, transforms.ReadEdges(s, j.env(), j.Edges, j.EdgeParams), j.GraphParams)
	}
	if len(j.Seeds.Tables) > 0 {
		seeds = new(transforms.ReadSeeds(s, g, j.seedParams()))
	}
	if j.Graph == "" && j.annotates() {
		j.AnnotateParams.Seeds = seeds
		g = transforms.Annotate(s, g, j.AnnotateParams)
	}
	return g, seeds
}

func (j Job) seedParams() transforms.SeedParams {
	p := j.Seeds
	p.TrainSplit, p.NodeID = cmp.Or(p.TrainSplit, j.AnnotateParams.TrainSplit), cmp.Or(p.NodeID, j.NodeParams.ID)
	return p
}

// annotates reports whether the graph gets more than its edges. One unnamed table of seeds to sample adds nothing to it.
func (j Job) annotates() bool {
	plainSeeds := j.Sample != nil && len(j.Seeds.Tables) == 1 && j.Seeds.Tables[0].Split == ""
	return j.readsNodeColumns() || j.hasEdgeFeatures() || j.splitSources() > 0 && !plainSeeds
}

func (j Job) readsNodeColumns() bool {
	p := j.NodeParams
	return len(p.Features) > 0 || p.Label != "" || p.SplitColumn != "" || p.Like != nil
}

func (j Job) hasEdgeFeatures() bool {
	return len(j.EdgeParams.Features) > 0 || j.EdgeParams.Like != nil
}

func (j Job) splitSources() int {
	return min(1, len(j.Seeds.Tables)) + min(1, len(j.AnnotateParams.Ratios)) + min(1, len(j.NodeParams.SplitColumn))
}

func isZero(v any) bool { return reflect.ValueOf(v).IsZero() }
