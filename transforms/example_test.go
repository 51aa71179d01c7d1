package transforms_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/direct" //nolint:staticcheck // It opens no port. Any runner will do.

	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/kernels/sample"
	"github.com/hopmill/hopmill/transforms"
)

// An edge table becomes a dataset of batches, each with all in-neighbors of two seeds.
func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	ctx, table, out := context.Background(), filepath.Join(dir, "edges.csv"), filepath.Join(dir, "out")
	if err := os.WriteFile(table, []byte("src,dst\nb,a\nc,a\nd,b\na,c\n"), 0o644); err != nil {
		panic(err)
	}

	p, s := beam.NewPipelineWithRoot()
	edges := transforms.ReadEdges(s, transforms.Env{WorkDir: filepath.Join(dir, "work")}, table, transforms.EdgeParams{})
	graph := transforms.BuildGraph(s, edges, transforms.GraphParams{})
	batches := transforms.SampleNeighbors(s, graph, transforms.SampleParams{Fanout: []int{sample.All}, BatchSize: 2, KeepOrder: true})
	transforms.Commit(s, out, transforms.WriteNodes(s, graph), transforms.WriteBatches(s, batches))
	if _, err := direct.Execute(ctx, p); err != nil {
		panic(err)
	}

	d, err := dataset.Open(ctx, out)
	if err != nil {
		panic(err)
	}
	for b, err := range dataset.Rows[dataset.Batch](ctx, d, "batches") {
		if err != nil {
			panic(err)
		}
		fmt.Printf("batch %d: nodes %v, edges %v -> %v\n", b.Batch, b.SampleIndex, b.EdgeSrc, b.EdgeDst)
	}
	// Output:
	// batch 0: nodes [0 1 2 3], edges [1 2 3] -> [0 0 1]
	// batch 1: nodes [2 3 0], edges [2] -> [0]
}
