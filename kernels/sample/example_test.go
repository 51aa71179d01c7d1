package sample_test

import (
	"fmt"
	"log"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/hopmill/hopmill/kernels/csc"
	"github.com/hopmill/hopmill/kernels/sample"
)

// exampleGraph has the in-edges 0 <- 1, 2, 3; 1 <- 0, 4; 2 <- 4; and 4 <- 3.
func exampleGraph() *sample.Graph {
	g, err := sample.NewGraph(csc.Graph{ColPtr: indexes(0, 3, 5, 6, 6, 7), Row: indexes(1, 2, 3, 0, 4, 4, 3)})
	if err != nil {
		log.Fatal(err)
	}
	return g
}

func indexes(values ...int32) arrow.Array {
	b := array.NewInt32Builder(memory.DefaultAllocator)
	b.AppendValues(values, nil)
	return b.NewArray()
}

func ExampleNeighbors() {
	r, err := sample.Neighbors(exampleGraph(), indexes(0, 2, 3), 2, sample.Options{Key: sample.Key{RandomSeed: 7}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("neighbors:", r.Neighbors)
	fmt.Println("count:    ", r.Count)
	// Output:
	// neighbors: [2 3 4]
	// count:     [2 1 0]
}

func ExampleSampler() {
	sampler, err := sample.NewSampler(exampleGraph(), sample.Hops{Fanout: []int{sample.All, 2}})
	if err != nil {
		log.Fatal(err)
	}
	b, err := sampler.Sample(sample.Seeds{Nodes: indexes(1)}, sample.Key{RandomSeed: 7})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("nodes:", b.Nodes, "by hop", b.NodesPerHop)
	fmt.Println("edges:", b.Src, "->", b.Dst, "by hop", b.EdgesPerHop)
	// Output:
	// nodes: [1 0 4 3] by hop [1 2 1]
	// edges: [1 2 0 3 3] -> [0 0 1 1 2] by hop [2 3]
}
