// Supervised makes batches for a typed graph with times, straight from PCollections. Purchases, users and seeds
// are structs as BigQuery gives them, items are Arrow records, and follows are a file that is filtered in Beam.
// The batches go both to the dataset and to a DoFn, whose table joins the commit. A job file gives the settings and the runner.
//
//	go run ./examples/supervised examples/supervised/job.yaml out/
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/pipeline"
	"github.com/hopmill/hopmill/pipeline/jobfile"
	"github.com/hopmill/hopmill/transforms"
)

// Size is a row of the table "sizes".
type Size struct {
	Split string `parquet:"split"`
	Batch int64  `parquet:"batch"`
	Nodes int64  `parquet:"nodes"`
	Edges int64  `parquet:"edges"`
}

func init() {
	for _, row := range []any{Purchase{}, User{}, Question{}, Size{}} {
		beam.RegisterType(reflect.TypeOf(row))
	}
	for _, fn := range []any{parseItems, withoutLoops, sizeOf} {
		beam.RegisterDoFn(fn)
	}
}

func withoutLoops(b transforms.EdgeBlock) transforms.EdgeBlock {
	return b.Filter(func(i int) bool { return b.Src.ValueStr(i) != b.Dst.ValueStr(i) })
}

func sizeOf(b dataset.Batch) Size {
	return Size{b.Split, b.Batch, int64(len(b.SampleIndex)), int64(len(b.EdgeSrc))}
}

func build(s beam.Scope, env transforms.Env, job pipeline.Job) {
	blocks := beam.ParDo(s, withoutLoops, transforms.ReadEdges(s, env, job.Edges, job.EdgeParams).PCollection(s))
	edges := transforms.MergeEdges(
		transforms.EdgesFrom(s, env, blocks, transforms.EdgeParams{SrcType: "user", DstType: "user", Relation: "follows", Time: "time"}),
		transforms.EdgesFrom(s, env, beam.CreateList(s, purchases), transforms.EdgeParams{SrcType: "user", DstType: "item", Relation: "buys", Reverse: true}))
	nodes := transforms.MergeNodes(
		transforms.NodesFrom(s, env, beam.CreateList(s, users), transforms.NodeParams{Type: "user"}),
		transforms.NodesFrom(s, env, beam.ParDo(s, parseItems, beam.Create(s, items)), transforms.NodeParams{Type: "item", Features: []string{"price"}}))
	graph := transforms.BuildGraph(s, edges, transforms.GraphParams{Nodes: &nodes})

	splits := map[string]beam.PCollection{"train": beam.CreateList(s, trainQuestions), "test": beam.CreateList(s, testQuestions)}
	seeds := transforms.SeedsFrom(s, graph, splits, transforms.SeedParams{Type: "user"})
	graph = transforms.Annotate(s, graph, transforms.AnnotateParams{Scale: "standard", Fill: "mean", Seeds: &seeds})
	batches := transforms.SampleNeighbors(s, graph, *job.Sample)

	sizes := transforms.WriteTable(s, env, "sizes", beam.ParDo(s, sizeOf, batches.PCollection(s)))
	transforms.Commit(s, job.Out, transforms.WriteNodes(s, graph), transforms.WriteEdgeFeatures(s, graph), transforms.WriteBatches(s, batches), sizes)
}

func main() {
	pipeline.ServeWorker()
	if len(os.Args) != 3 {
		log.Fatal("usage: supervised JOB OUT")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, jobFile, out string) error {
	job, err := jobfile.Load(ctx, jobFile, func(j *pipeline.Job) { j.Out = out })
	if err != nil {
		return err
	}
	work := out + "/_work"
	defer func() { _ = os.RemoveAll(work) }() // In a bucket, a lifecycle rule would do this.

	p, s := beam.NewPipelineWithRoot()
	build(s, transforms.Env{WorkDir: work, Memory: job.Memory, Small: true, NoPrism: job.Runner == "flink"}, job)
	if err := pipeline.Execute(ctx, job, p); err != nil {
		return err
	}
	data, err := dataset.Open(ctx, out)
	if err != nil {
		return err
	}
	for size, err := range dataset.Rows[Size](ctx, data, "sizes") {
		if err != nil {
			return err
		}
		fmt.Printf("%s batch %d: %d nodes, %d edges\n", size.Split, size.Batch, size.Nodes, size.Edges)
	}
	return pipeline.Verify(ctx, data, pipeline.VerifyParams{})
}
