package partition_test

import (
	"context"
	"fmt"
	"log"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/kernels/partition"
)

// Two triangles, joined by one edge, go to two trainers.
func ExampleMinCut() {
	g := partition.Graph{
		Offsets:   arr.Of([]int32{0, 2, 4, 7, 10, 12, 14}),
		Neighbors: arr.Of([]int32{1, 2, 0, 2, 0, 1, 3, 2, 4, 5, 3, 5, 3, 4}),
		Symmetric: true,
	}
	r, err := partition.MinCut(context.Background(), g, partition.Options{Parts: 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("cut edges:", r.Report.Cut)
	fmt.Println("halo copies:", r.Report.Connectivity)
	fmt.Println("nodes in the larger part:", r.Report.Weights[0].Heaviest)
	// Output:
	// cut edges: 1
	// halo copies: 2
	// nodes in the larger part: 3
}

// Rows of uneven cost are shared among three workers, in order.
func ExampleBlock() {
	costs := arr.Of([]int64{8, 1, 2, 2, 3, 4, 4})
	part, err := partition.Block(costs.Len(), []arrow.Array{costs}, partition.Options{Parts: 3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(part)
	// Output: [0 1 1 1 1 2 2]
}
