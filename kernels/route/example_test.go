package route_test

import (
	"context"
	"fmt"
	"log"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/hopmill/hopmill/kernels/route"
)

func ints(values ...int32) arrow.Array {
	b := array.NewInt32Builder(memory.DefaultAllocator)
	b.AppendValues(values, nil)
	return b.NewArray()
}

func ExamplePermutation() {
	// Eight hosts exchange data as an FFT does: each sends to its own number with the bits reversed.
	tree := route.Network{Radix: 2, Height: 3}
	from, to := ints(0, 1, 2, 3, 4, 5, 6, 7), ints(0, 4, 2, 6, 1, 5, 3, 7)
	links, err := route.Permutation(context.Background(), tree, from, to)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("up-links:", links)
	fmt.Println("error:", route.Verify(tree, from, to, links))
	// Output:
	// up-links: [[0 1 0 1 1 0 1 0] [0 0 1 1 0 0 1 1]]
	// error: <nil>
}
