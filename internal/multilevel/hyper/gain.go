package hyper

import (
	"slices"

	"github.com/hopmill/hopmill/internal/multilevel/tally"
)

const (
	// A node lists the parts of its nets until it has read ratedSlots of them.
	// After that it sets aside the nets that span more than fewParts, and looks
	// up only its best few targets in them. So a hub costs O(degree), at any k.
	ratedSlots = 192
	fewParts   = 8
	finalists  = 3
)

// A move takes a node to a part, and lowers the cost by gain.
type move struct {
	node, to int32
	gain     int64
}

// A rater is the scratch space for finding a node's best move.
type rater struct {
	ties  tally.Tally[int64] // for each part, the weight of the node's nets that touch it
	aside []int32
}

// gain returns by how much the cost would fall if v moved to another part.
func (a *assignment) gain(v, to int32) (gain int64) {
	from := a.part[v]
	for _, e := range a.netsOf(v) {
		s := a.spans[e]
		if s.parts == 1 || a.pinsIn(s, from) > 1 {
			gain -= a.netWeight[e]
		}
		if s.parts > 1 && a.pinsIn(s, to) > 0 {
			gain += a.netWeight[e]
		}
	}
	return gain
}

// rate fills r for node v, and returns the share of the gain that all its moves have in common.
func (a *assignment) rate(v int32, r *rater) (base int64) {
	from, budget := a.part[v], ratedSlots
	for _, e := range a.netsOf(v) {
		s, w := a.spans[e], a.netWeight[e]
		if s.parts == 1 {
			base -= w
			continue
		}
		if a.pinsIn(s, from) > 1 {
			base -= w
		}
		switch {
		case s.parts == a.k && len(r.ties.Keys()) == int(a.k):
			base += w
		case s.parts > fewParts && budget <= 0:
			r.aside = append(r.aside, e)
		default:
			slots := a.partsOf(s)
			for _, slot := range slots {
				r.ties.Add(slot.part, w)
			}
			budget -= len(slots)
		}
	}
	return base
}

// bestMove returns the best move of v to a part that one of its nets touches
// and, if fitting is set, that has room for it. If there is no such part, to is
// none, and the gain is that of going to a part that none of its nets touches.
func (a *assignment) bestMove(v int32, fitting bool, r *rater) move {
	best := move{v, none, a.rate(v, r)}
	var top [finalists]move
	n := 0
	for _, p := range r.ties.Keys() {
		m := move{v, p, best.gain + r.ties.Get(p)}
		if p == a.part[v] || n > 0 && len(r.aside) == 0 && m.gain < top[0].gain || fitting && !a.loads.Fits(v, p) {
			continue
		}
		i := n
		for ; i > 0 && a.prefer(m, top[i-1]); i-- {
			if i < finalists {
				top[i] = top[i-1]
			}
		}
		if i < finalists {
			top[i], n = m, min(n+1, finalists)
		}
	}
	for _, e := range r.aside {
		for i := range n {
			if a.pinsIn(a.spans[e], top[i].to) > 0 {
				top[i].gain += a.netWeight[e]
			}
		}
	}
	for _, m := range top[:n] {
		if best.to == none || a.prefer(m, best) {
			best = m
		}
	}
	r.ties.Clear()
	r.aside = r.aside[:0]
	return best
}

// prefer orders the moves of a node by gain, and then by the room that they find.
func (a *assignment) prefer(m, other move) bool {
	return m.gain > other.gain || m.gain == other.gain && a.loads.Room(m.to) > a.loads.Room(other.to)
}

// bestMoves is bestMove for each of the nodes, in parallel. It returns the moves that keep accepts.
func (a *assignment) bestMoves(nodes []int32, fitting bool, keep func(move) bool) []move {
	moves, runs := make([]move, len(nodes)), a.runsOf(nodes)
	a.tallies.do(len(runs)-1, func(r *rater, run int) {
		r.ties.Grow(int(a.k))
		for i := runs[run]; i < runs[run+1]; i++ {
			moves[i] = a.bestMove(nodes[i], fitting, r)
		}
	})
	return slices.DeleteFunc(moves, func(m move) bool { return !keep(m) })
}
