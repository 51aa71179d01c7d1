package edgesort

import (
	"cmp"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/mem"
	"github.com/hopmill/hopmill/internal/weights"
)

// Columns holds the in-edges of a range of nodes. Those of its node i are edges
// ColPtr[i] to ColPtr[i+1], and Dst is nil.
type Columns struct {
	ColPtr []int64
	Edges
}

// Assemble groups by destination the edges that end at nodes first to
// first+nodes-1. There is at least one piece, and all have the same types.
//
// A node's in-edges come out by edge id. Equal ids are ordered by source and
// then weight, so the result never depends on how the edges were cut up.
func Assemble(first int64, nodes int, pieces []Edges) Columns {
	var c Columns
	if arr.Is[int32](pieces[0].Dst) {
		c = countIntoPlace(int32(first), nodes, pieces)
	} else {
		c = countIntoPlace(first, nodes, pieces)
	}
	if arr.Is[int32](c.ID) {
		sortByID(&c, arr.Values[int32](c.ID))
	} else {
		sortByID(&c, arr.Values[int64](c.ID))
	}
	return c
}

// countIntoPlace is a stable counting sort.
func countIntoPlace[T arr.Int](first T, nodes int, pieces []Edges) Columns {
	ptr := mem.Make[int64](nodes + 2)
	for _, p := range pieces {
		for _, d := range arr.Values[T](p.Dst) {
			ptr[int(d-first)+2]++
		}
	}
	for i := range nodes {
		ptr[i+2] += ptr[i+1]
	}
	shape := pieces[0]
	shape.Dst = nil
	out := shape.like(int(ptr[nodes+1]))
	next, at := ptr[1:], make([]int64, window)
	for _, p := range pieces {
		dst := arr.Values[T](p.Dst)
		for lo := 0; lo < len(dst); lo += window {
			hi := min(lo+window, len(dst))
			for i, d := range dst[lo:hi] {
				at[i] = next[d-first]
				next[d-first]++
			}
			scatter(out, p.Slice(lo, hi), at[:hi-lo])
		}
	}
	return Columns{ColPtr: ptr[:nodes+1], Edges: out}
}

// sortByID sorts each node's edges, unless their ids ascend already, as row numbers do.
func sortByID[E arr.Int](c *Columns, ids []E) {
	if ascendsWithin(ids, c.ColPtr) {
		return
	}
	src, byWeight := arr.Int64s(c.Src), weights.Comparer(c.Weight)
	order := arr.Values[int64](arr.Sequence(arrow.PrimitiveTypes.Int64, 0, len(ids)))
	for i := range len(c.ColPtr) - 1 {
		slices.SortFunc(order[c.ColPtr[i]:c.ColPtr[i+1]], func(a, b int64) int {
			if ids[a] != ids[b] {
				return cmp.Compare(ids[a], ids[b])
			}
			return cmp.Or(cmp.Compare(src[a], src[b]), byWeight(a, b))
		})
	}
	c.Edges = take(c.Edges, order)
}

// ascendsWithin reports whether ids rise strictly, except where a node's edges start.
func ascendsWithin[E arr.Int](ids []E, colPtr []int64) bool {
	falls := 0
	for i := 1; i < len(ids); i++ {
		if ids[i] <= ids[i-1] {
			falls++
		}
	}
	for i := 1; i < len(colPtr); i++ {
		if p := colPtr[i]; p > colPtr[i-1] && p < int64(len(ids)) && ids[p] <= ids[p-1] {
			falls--
		}
	}
	return falls == 0
}
