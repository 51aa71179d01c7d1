package edgecolor_test

import (
	"context"
	"fmt"
	"log"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/hopmill/hopmill/kernels/edgecolor"
)

func ints(values ...int32) arrow.Array {
	b := array.NewInt32Builder(memory.DefaultAllocator)
	b.AppendValues(values, nil)
	return b.NewArray()
}

func ExampleEdges() {
	// Each of three machines has a message for both others. None can send two at once, or receive two.
	from, to := ints(0, 0, 1, 1, 2, 2), ints(1, 2, 0, 2, 0, 1)
	c, err := edgecolor.Edges(context.Background(), 3, from, to)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.NumColors, "rounds:", c.Colors)
	fmt.Println("error:", edgecolor.Verify(3, from, to, c))
	// Output:
	// 2 rounds: [0 1 1 0 0 1]
	// error: <nil>
}
