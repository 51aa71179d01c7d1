package mst_test

import (
	"fmt"
	"log"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/hopmill/hopmill/kernels/mst"
)

func ints(values ...int32) arrow.Array {
	b := array.NewInt32Builder(memory.DefaultAllocator)
	b.AppendValues(values, nil)
	return b.NewArray()
}

func ExampleBuild() {
	// Which roads to plow, so that all towns that were connected still are? Town 4 is on an island.
	roads := mst.Edges{Src: ints(0, 0, 1, 1, 2), Dst: ints(1, 2, 2, 3, 3), Weight: ints(7, 3, 2, 8, 8)}
	forest, err := mst.Build(5, roads, mst.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("roads:     ", forest.Edges)
	fmt.Println("components:", forest.Component)
	fmt.Println("error:     ", mst.Verify(5, roads, mst.Options{}, forest))
	// Output:
	// roads:      [1 2 3]
	// components: [0 0 0 0 4]
	// error:      <nil>
}

func ExampleBest() {
	// Each item keeps the one that it is most similar to.
	pairs := mst.Edges{Src: ints(0, 0, 1, 2), Dst: ints(1, 2, 3, 3), Weight: ints(90, 40, 10, 80)}
	best, err := mst.Best(4, pairs, 1, mst.Options{Maximum: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(best)
	// Output: [0 3]
}
