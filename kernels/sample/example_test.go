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

// Node 0 has three in-edges, and takes the two heaviest.
func ExampleGraph_By() {
	weights := array.NewFloat32Builder(memory.DefaultAllocator)
	weights.AppendValues([]float32{0.5, 0.1, 0.9}, nil)
	g, err := sample.NewGraph(csc.Graph{ColPtr: indexes(0, 3, 3, 3, 3), Row: indexes(1, 2, 3), Weight: weights.NewArray()})
	if err != nil {
		log.Fatal(err)
	}
	heaviest, err := g.By(sample.Heaviest)
	if err != nil {
		log.Fatal(err)
	}
	r, err := sample.Neighbors(heaviest, indexes(0), 2, sample.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Neighbors)
	// Output: [3 1]
}

// The batch of the [sample.Sampler] example, from hops that could be drawn on other machines.
func ExampleAssembler() {
	g, hops, key := exampleGraph(), sample.Hops{Fanout: []int{sample.All, 2}}, sample.Key{RandomSeed: 7}
	var assembler sample.Assembler
	b, err := assembler.Start(sample.Seeds{Nodes: indexes(1)})
	if err != nil {
		log.Fatal(err)
	}
	for hop, fanout := range hops.Fanout {
		frontier, _, _ := b.Frontier(hops.Expand)
		drawn, err := sample.Neighbors(g, frontier, fanout, hops.Options(key, hop))
		if err != nil {
			log.Fatal(err)
		}
		if b, err = assembler.Extend(b, drawn); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println("nodes:", b.Nodes)
	fmt.Println("edges:", b.Src, "->", b.Dst)
	// Output:
	// nodes: [1 0 4 3]
	// edges: [1 2 0 3 3] -> [0 0 1 1 2]
}
