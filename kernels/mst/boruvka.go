package mst

import (
	"slices"
	"sync/atomic"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/mem"
	"github.com/hopmill/hopmill/internal/par"
)

// boruvka joins components, which are numbered from 0 without gaps.
type boruvka struct {
	*order
	components int
	chosen     positions
	work       worklist
	// best is the best edge of each component, by its place in the worklist.
	best []word
	// parent is the union-find. A root holds the complement of its rank among its chunk's roots.
	parent []int32
}

func newBoruvka(g graph) *boruvka {
	return &boruvka{
		order: g.order, components: g.nodes, chosen: newPositions(len(g.src)),
		best: mem.Make[word](g.nodes), parent: mem.Make[int32](g.nodes),
	}
}

// contract runs rounds until no edge of work is left, and returns what each
// component has become. The ends of the edges are first renamed, if renamed is set.
func (b *boruvka) contract(work worklist, renamed []int32) []int32 {
	b.work = work
	var rounds [][]int32
	for b.propose(renamed) {
		renamed = b.rename(b.hook())
		rounds = append(rounds, renamed)
	}
	if rounds == nil {
		return arr.Values[int32](arr.Sequence(arrow.PrimitiveTypes.Int32, 0, b.components))
	}
	for _, earlier := range slices.Backward(rounds[:len(rounds)-1]) {
		renamed = compose(earlier, renamed)
	}
	return renamed
}

// compose replaces each value v of first by then[v].
func compose(first, then []int32) []int32 {
	eachChunk(len(first), func(_, lo, hi int) { arr.Gather(first[lo:hi], then, first[lo:hi]) })
	return first
}

func eachChunk(n int, fn func(c, lo, hi int)) {
	par.Do(par.Chunks(n, chunkLen), func(c int) {
		lo, hi := par.Chunk(n, chunkLen, c)
		fn(c, lo, hi)
	})
}

// propose drops the edges within a component, and finds the best edge of each. It reports whether any is left.
func (b *boruvka) propose(renamed []int32) bool {
	eachChunk(b.components, func(_, lo, hi int) {
		best := b.best[lo:hi]
		for i := range best {
			best[i] = none
		}
	})
	// Cores start far apart, since nearby edges often share their nodes.
	stretches := min(len(b.work), 16*par.Idle())
	par.Do(stretches, func(s int) {
		for c := s * len(b.work) / stretches; c < (s+1)*len(b.work)/stretches; c++ {
			b.work[c] = crossing(b.work[c], renamed)
			b.offer(b.work[c], c*chunkLen)
		}
	})
	return slices.ContainsFunc(b.work, func(items []item) bool { return len(items) > 0 })
}

func crossing(items []item, renamed []int32) []item {
	if renamed == nil {
		return slices.DeleteFunc(items, func(e item) bool { return e.u == e.v })
	}
	n := 0
	for _, e := range items {
		e.u, e.v = renamed[e.u], renamed[e.v]
		items[n] = e
		n += bit(e.u != e.v)
	}
	return items[:n]
}

// offer lowers the best edge of both ends of each item. A first loop, without
// branches, so that its cache misses overlap, finds the offers that stand a chance.
func (b *boruvka) offer(items []item, place int) {
	const step = 128
	var hopeful [2 * step]offer
	for ; len(items) > 0; place += step {
		batch := items[:min(step, len(items))]
		for _, o := range hopeful[:screen(&hopeful, batch, place, b.best, b.tie)] {
			b.lower(&b.best[o.to], o.edge)
		}
		items = items[len(batch):]
	}
}

type offer struct {
	to   int32
	edge word
}

func screen(out *[256]offer, items []item, place int, best []word, tie word) (n int) {
	for i, e := range items {
		edge := wordOf(e.grade, place+i)
		out[uint8(n)] = offer{e.u, edge}
		n += bit(edge&^tie <= atomic.LoadUint64(&best[e.u]))
		out[uint8(n)] = offer{e.v, edge}
		n += bit(edge&^tie <= atomic.LoadUint64(&best[e.v]))
	}
	return n
}

// lower is the atomic minimum.
func (b *boruvka) lower(best *word, edge word) {
	for {
		old := atomic.LoadUint64(best)
		least := min(old, edge)
		if old^edge <= b.tie && old != none {
			if least = old; b.compare(b.work.find(edge).at, b.work.find(old).at) < 0 {
				least = edge
			}
		}
		if atomic.CompareAndSwapUint64(best, old, least) {
			return
		}
	}
}

// hook points each component at the other end of its best edge. Of two that
// chose the same edge, the lower is a root. It returns the roots before each chunk.
func (b *boruvka) hook() []int32 {
	before := make([]int32, par.Chunks(b.components, chunkLen)+1)
	eachChunk(b.components, func(chunk, lo, hi int) { before[chunk+1] = b.hookRange(int32(lo), int32(hi)) })
	for i := 1; i < len(before); i++ {
		before[i] += before[i-1]
	}
	return before
}

func (b *boruvka) hookRange(lo, hi int32) (roots int32) {
	best, parent := b.best, b.parent
	for c := lo; c < hi; c++ {
		to, root := c, 1
		if edge := best[c]; edge != none {
			e := b.work.find(edge)
			to = e.u ^ e.v ^ c
			root = bit(best[to] == edge) & bit(c < to)
			b.chosen.add(e.at)
		}
		parent[c] = to ^ (to^^roots)&int32(-root)
		roots += int32(root)
	}
	return roots
}

// rename returns the number that each component's root has among the roots.
func (b *boruvka) rename(rootsBefore []int32) []int32 {
	renamed := mem.Make[int32](b.components)
	eachChunk(b.components, func(_, lo, hi int) {
		for c := lo; c < hi; c++ {
			root, rank := find(b.parent, int32(c))
			renamed[c] = rootsBefore[uint32(root)/chunkLen] + rank
		}
	})
	b.components = int(rootsBefore[len(rootsBefore)-1])
	return renamed
}

// find returns the root of c, and its rank. Most paths are short and are only
// read. Beyond a few steps it halves the path: any ancestor is a valid parent, so no lock is needed.
func find(parent []int32, c int32) (root, rank int32) {
	for steps := 0; ; steps++ {
		up := atomic.LoadInt32(&parent[c])
		if up < 0 {
			return c, ^up
		}
		if steps >= 4 {
			if above := atomic.LoadInt32(&parent[up]); above >= 0 {
				atomic.StoreInt32(&parent[c], above)
				up = above
			}
		}
		c = up
	}
}
