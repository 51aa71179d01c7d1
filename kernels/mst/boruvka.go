package mst

import (
	"math/bits"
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

// The loops below first test 64 edges into a mask, and then act on its bits. A
// loop that does both has stores whose addresses wait for its cache misses, and
// some processors hold back every later load until they are known.

// crossing renames the ends of the items, and keeps those whose ends differ.
func crossing(items []item, renamed []int32) []item {
	if renamed == nil {
		return slices.DeleteFunc(items, func(e item) bool { return e.u == e.v })
	}
	n := 0
	for lo := 0; lo < len(items); lo += 64 {
		for mask := renameEnds(items[lo:min(lo+64, len(items))], renamed); mask != 0; mask &= mask - 1 {
			items[n] = items[lo+bits.TrailingZeros64(mask)]
			n++
		}
	}
	return items[:n]
}

//go:noinline
func renameEnds(items []item, renamed []int32) (differ uint64) {
	for i := range items {
		e := &items[i]
		u, v := renamed[e.u], renamed[e.v]
		e.u, e.v, differ = u, v, 2*differ+bit(u != v)
	}
	return firstLowest(differ, len(items))
}

// offer lowers the best edge of both ends of each item.
func (b *boruvka) offer(items []item, place int) {
	for ; len(items) > 0; items, place = items[min(64, len(items)):], place+64 {
		atU, atV := screen(items[:min(64, len(items))], b.best)
		for ; atU != 0; atU &= atU - 1 {
			i := bits.TrailingZeros64(atU)
			b.lower(&b.best[items[i].u], wordOf(items[i].grade, place+i))
		}
		for ; atV != 0; atV &= atV - 1 {
			i := bits.TrailingZeros64(atV)
			b.lower(&b.best[items[i].v], wordOf(items[i].grade, place+i))
		}
	}
}

// screen finds the items that stand a chance at each of their ends.
//
//go:noinline
func screen(items []item, best []word) (atU, atV uint64) {
	for i := range items {
		e := &items[i]
		least := wordOf(e.grade, 0)
		atU = 2*atU + bit(least <= atomic.LoadUint64(&best[e.u]))
		atV = 2*atV + bit(least <= atomic.LoadUint64(&best[e.v]))
	}
	return firstLowest(atU, len(items)), firstLowest(atV, len(items))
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
	var buffer, edges [batchLen]int32
	for ; lo < hi; lo += min(batchLen, hi-lo) {
		best := b.best[lo:][:min(batchLen, hi-lo)]
		others, n := buffer[:len(best)], 0
		for i, edge := range best {
			if others[i] = lo + int32(i); edge != none {
				e := b.work.find(edge)
				others[i], edges[n] = others[i]^e.u^e.v, e.at
				n++
			}
		}
		b.chosen.addAll(edges[:n])
		roots = point(b.parent, b.best, lo, others, roots)
	}
	return roots
}

// point sets the parents of the components from c on, and counts on the roots. One without an edge is its own other.
//
//go:noinline
func point(parent []int32, best []word, c int32, others []int32, roots int32) int32 {
	for _, other := range others {
		root := int32(bit(best[other] == best[c]) & bit(c <= other))
		parent[c] = other ^ (other^^roots)&-root
		c, roots = c+1, roots+root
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
