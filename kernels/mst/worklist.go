package mst

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/hopmill/hopmill/internal/mem"
	"github.com/hopmill/hopmill/internal/par"
)

// chunkLen is how many edges, or components, a core takes at a time.
const chunkLen = 1 << 15

// item is an edge between the components u and v.
type item struct {
	u, v  int32
	grade uint32
	at    int32 // its position in the input
}

// worklist holds edges in order of position. Each chunk shrinks in place.
type worklist [][]item

func (w worklist) find(edge word) *item { return &w[uint32(edge)/chunkLen][uint32(edge)%chunkLen] }

// sieve lists the edges that keep accepts. It is given the words of a batch
// that starts at position lo, and returns those of them that it keeps.
func (g graph) sieve(keep func(batch []word, lo int) []word) worklist {
	type scratch struct {
		batch [batchLen]word
		items []item
	}
	list := make(worklist, par.Chunks(len(g.src), chunkLen))
	_ = par.ForWith(len(list), func(s *scratch, c int) error {
		lo, hi := par.Chunk(len(g.src), chunkLen, c)
		s.items = mem.Resize(s.items, hi-lo)
		n := 0
		for ; lo < hi; lo += batchLen {
			batch := s.batch[:min(batchLen, hi-lo)]
			g.words(batch, lo)
			n += fill(s.items[n:], keep(batch, lo), g.src, g.dst)
		}
		list[c] = slices.Clone(s.items[:n])
		return nil
	})
	return list
}

func fill(items []item, edges []word, src, dst []int32) int {
	items = items[:len(edges)]
	for i, edge := range edges {
		at := int32(edge)
		items[i] = item{src[at], dst[at], uint32(edge >> 32), at}
	}
	return len(edges)
}

// upTo lists the edges that do not come after last, between their own nodes.
func (g graph) upTo(last word) (worklist, []int32) {
	return g.sieve(func(batch []word, _ int) []word {
		if last == none {
			return batch
		}
		return g.keepUpTo(batch, last)
	}), nil
}

func (o *order) keepUpTo(batch []word, last word) []word {
	n, bound := 0, last|o.tie
	for _, edge := range batch {
		batch[n] = edge
		n += bit(edge <= bound)
	}
	if o.tie == 0 {
		return batch[:n]
	}
	return slices.DeleteFunc(batch[:n], func(edge word) bool { return o.before(last, edge) })
}

// between lists the edges that may join two components. It leaves out those within
// the largest one, which are nearly all, by a bitmap that stays in a core's cache.
func (g graph) between(component []int32) (worklist, []int32) {
	outside, largest := make([]uint64, par.Chunks(len(component), 64)), commonest(component)
	for v, c := range component {
		outside[v/64] |= uint64(bit(c != largest)) << (v % 64)
	}
	return g.sieve(func(batch []word, lo int) []word { return keepTouching(batch, g.src[lo:], g.dst[lo:], outside) }), component
}

func keepTouching(batch []word, src, dst []int32, nodes []uint64) []word {
	n := 0
	src, dst = src[:len(batch)], dst[:len(batch)]
	for i, edge := range batch {
		u, v := uint32(src[i]), uint32(dst[i])
		batch[n] = edge
		n += int((nodes[u/64]>>(u%64) | nodes[v/64]>>(v%64)) & 1)
	}
	return batch[:n]
}

// commonest returns the value that an even sample holds most often.
func commonest(values []int32) (top int32) {
	counts := map[int32]int{}
	for i := 0; i < len(values); i += len(values)/256 + 1 {
		if counts[values[i]]++; counts[values[i]] > counts[top] {
			top = values[i]
		}
	}
	return top
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// positions is a set that goroutines may add to at once.
type positions []uint64

func newPositions(n int) positions { return mem.Make[uint64](par.Chunks(n, 64)) }

func (p positions) add(at int32) { atomic.OrUint64(&p[uint32(at)/64], 1<<(uint32(at)%64)) }

func (p positions) list() []int32 {
	n := 0
	for _, w := range p {
		n += bits.OnesCount64(w)
	}
	out := mem.Make[int32](n)[:0]
	for i, w := range p {
		for ; w != 0; w &= w - 1 {
			out = append(out, int32(64*i+bits.TrailingZeros64(w)))
		}
	}
	return out
}
