package route_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/hopmill/hopmill/kernels/route"
)

func ints(json string) arrow.Array {
	a, _, _ := array.FromJSON(memory.DefaultAllocator, arrow.PrimitiveTypes.Int32, strings.NewReader(json))
	return a
}

func ExamplePermutation() {
	// Eight hosts exchange data as an FFT does: each sends to its own number with the bits reversed.
	tree := route.Network{Radix: 2, Height: 3}
	from, to := ints("[0, 1, 2, 3, 4, 5, 6, 7]"), ints("[0, 4, 2, 6, 1, 5, 3, 7]")
	links, err := route.Permutation(tree, from, to)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("up-links:", links)
	fmt.Println("error:", route.Verify(tree, from, to, links))
	// Output:
	// up-links: [[0 1 0 1 1 0 1 0] [0 0 1 1 0 0 1 1]]
	// error: <nil>
}
