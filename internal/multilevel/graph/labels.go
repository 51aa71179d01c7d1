package graph

import (
	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/mem"
)

// Sequence returns 0 to n-1.
func Sequence(n int) []int32 {
	s := mem.Make[int32](n)
	for i := range s {
		s[i] = int32(i)
	}
	return s
}

// Project returns for each node the value of the coarse node that it goes to.
func Project(coarse, to []int32) []int32 {
	values := mem.Make[int32](len(to))
	arr.Gather(values, coarse, to)
	return values
}
