package sample

import (
	"slices"

	"github.com/hopmill/hopmill/internal/mem"
)

// sorter is the scratch space for putting a hop's edges in order of relation.
type sorter struct {
	stretches []stretch
	next      []int
	narrow    []int32
	wide      []int64
}

// stretch is consecutive edges of one relation, and where they go.
type stretch struct{ from, to, n int32 }

// sortHop is a stable counting sort of the edges from first on. It moves
// stretches, since a node's edges of one relation stand together.
func (g *growth) sortHop(first int) {
	relations := g.relations[first:]
	g.next = mem.Resize(g.next[:0], int(slices.Max(relations))+2)
	clear(g.next)
	g.stretches = g.stretches[:0]
	for lo, hi := 0, 0; lo < len(relations); lo = hi {
		for hi = lo + 1; hi < len(relations) && relations[hi] == relations[lo]; {
			hi++
		}
		g.stretches = append(g.stretches, stretch{from: int32(lo), n: int32(hi - lo)})
		g.next[relations[lo]+1] += hi - lo
	}
	for r := range len(g.next) - 1 {
		g.next[r+1] += g.next[r]
	}
	for i := range g.stretches {
		s := &g.stretches[i]
		next := &g.next[relations[s.from]]
		s.to, *next = int32(*next), *next+int(s.n)
	}
	move(g.neighbors, &g.wide, g.stretches)
	move(g.dst[first:], &g.narrow, g.stretches)
	if g.has.edgeIDs {
		move(g.edgeIDs[first:], &g.wide, g.stretches)
	}
	if g.has.times {
		move(g.edgeTimes[first:], &g.wide, g.stretches)
	}
	at := 0
	for r, end := range g.next[:len(g.next)-1] {
		for ; at < end; at++ {
			relations[at] = int32(r)
		}
	}
}

func move[T any](values []T, scratch *[]T, stretches []stretch) {
	*scratch = mem.Append((*scratch)[:0], values)
	for _, s := range stretches {
		copy(values[s.to:], (*scratch)[s.from:s.from+s.n])
	}
}
