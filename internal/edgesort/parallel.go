package edgesort

import (
	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/intern"
	"github.com/hopmill/hopmill/internal/mem"
)

// Parallel counts the edges that share both their ends with another.
type Parallel struct {
	// Dropped is how many edges deduplication removed.
	Dropped int64
	// Mirrored is how many input edges had their reverse in the input too.
	Mirrored int64
}

// Tidy looks at the edges between each pair of nodes, for each relation, time and
// split. It counts mirrored edges if c.Reversed is set,
// and with dedupe keeps only the first edge of each pair.
func (c *Columns) Tidy(dedupe bool) Parallel {
	switch {
	case !dedupe && c.Reversed == nil:
		return Parallel{}
	case c.Split != nil:
		keys := mem.Append(nil, arr.Int64s(c.Src))
		for i, split := range arr.Values[uint8](c.Split) {
			keys[i] = keys[i]<<2 | int64(split)
		}
		return tidy(c, keys, dedupe)
	case arr.Is[int32](c.Src):
		return tidy(c, arr.Values[int32](c.Src), dedupe)
	default:
		return tidy(c, arr.Values[int64](c.Src), dedupe)
	}
}

func tidy[T arr.Int](c *Columns, src []T, dedupe bool) (p Parallel) {
	var (
		table    intern.Ints[T]
		pairs    []int32 // which of the node's distinct sources each edge has
		mirrored []uint8
		keep     []int64
	)
	reversed := arr.Values[uint8](c.Reversed)
	if dedupe {
		keep = mem.Make[int64](len(src))[:0]
	}
	lo, byRun := int64(0), runsOf(c.Edges)
	for node, end := range c.ColPtr[1:] {
		for lo < end {
			hi := byRun.end(lo, end)
			table.Reset()
			pairs = mem.Resize(pairs[:0], int(hi-lo))
			table.Add(pairs, src[lo:hi])
			if distinct := len(table.Keys()); reversed != nil && distinct < len(pairs) {
				mirrored = mem.Resize(mirrored[:0], distinct)
				p.Mirrored += countMirrored(pairs, reversed[lo:hi], mirrored)
			}
			if dedupe {
				keep = appendFirsts(keep, pairs, lo)
			}
			lo = hi
		}
		if dedupe {
			c.ColPtr[node+1] = int64(len(keep))
		}
	}
	if dedupe && len(keep) < len(src) {
		p.Dropped = int64(len(src) - len(keep))
		c.Edges = take(c.Edges, keep)
	}
	return p
}

// countMirrored counts the input edges whose pair also has an added reverse.
func countMirrored(pairs []int32, reversed, hasReverse []uint8) (n int64) {
	clear(hasReverse)
	for i, pair := range pairs {
		hasReverse[pair] |= reversed[i]
	}
	for i, pair := range pairs {
		n += int64(hasReverse[pair] &^ reversed[i])
	}
	return n
}

// appendFirsts appends the place of each pair's first edge. Pairs are numbered as first seen.
func appendFirsts(keep []int64, pairs []int32, offset int64) []int64 {
	next := int32(0)
	for i, pair := range pairs {
		if pair == next {
			keep = append(keep, offset+int64(i))
			next++
		}
	}
	return keep
}
