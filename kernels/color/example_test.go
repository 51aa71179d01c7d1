package color_test

import (
	"fmt"
	"log"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/hopmill/hopmill/kernels/color"
)

func ints(values ...int32) arrow.Array {
	b := array.NewInt32Builder(memory.DefaultAllocator)
	b.AppendValues(values, nil)
	return b.NewArray()
}

func ExampleNodes() {
	// A tridiagonal matrix from Fortran. Gauss-Seidel can update the unknowns of one color at once.
	m := color.Matrix{RowPtr: ints(1, 3, 6, 8), ColInd: ints(1, 2, 1, 2, 3, 2, 3), Base: 1}
	c, err := color.Nodes(m, color.Options{Reorder: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.NumColors, "colors: ", c.Colors)
	fmt.Println("reordered:", c.Reordering)
	fmt.Println("error:    ", color.Verify(m, c))
	// Output:
	// 2 colors:  [1 0 1]
	// reordered: [1 0 2]
	// error:     <nil>
}
