package hyper

import (
	"cmp"
	"context"
	"slices"

	"github.com/hopmill/hopmill/internal/multilevel/queue"
)

// A journal lists moves, each with the part that its node left.
type journal []struct{ node, from int32 }

func (a *assignment) record(j *journal, v, to int32) {
	*j = append(*j, struct{ node, from int32 }{v, a.part[v]})
	a.move(v, to)
}

func (a *assignment) undo(j journal) {
	for _, entry := range slices.Backward(j) {
		a.move(entry.node, entry.from)
	}
}

// propagate is label propagation. In each round all active nodes find their
// best moves at once, and the moves that still pay are then made one by one.
//
// The first rounds overfill parts and rebalance afterward, which lets a node
// push its way into a full part (Maas, Gottesbüren and Seemaier, 2024). Once
// that stops paying, moves respect the limits.
func (a *assignment) propagate(ctx context.Context, rounds int) {
	active, fitting := a.boundary(), 0 == 1
	for ; rounds > 0 && len(active) > 0 && ctx.Err() == nil; rounds-- {
		before := a.grade()
		moves := a.bestMoves(active, fitting, func(m move) bool { return m.to != none && m.gain >= 0 })
		slices.SortFunc(moves, func(x, y move) int { return cmp.Or(cmp.Compare(y.gain, x.gain), cmp.Compare(x.node, y.node)) })
		var made journal
		for _, m := range moves {
			if a.worthMaking(m, fitting) {
				a.record(&made, m.node, m.to)
			}
		}
		if !fitting {
			a.rebalance(ctx, &made)
			if before.beats(a.grade()) {
				a.undo(made)
				fitting = true
				continue
			}
		}
		if before.cost-a.cost <= a.cost/int64(2000) {
			return
		}
		active = a.stirredBy(made)
	}
}

// worthMaking rechecks a move after others were made. One that gains nothing must even out the parts.
func (a *assignment) worthMaking(m move, fitting bool) bool {
	fits := a.loads.Fits(m.node, m.to)
	if !fits && (fitting || m.gain == 0) {
		return false
	}
	gain := a.gain(m.node, m.to)
	return gain > 0 || gain == 0 && fits && a.loads.Room(m.to)-a.loads.Share(m.node) > a.loads.Room(a.part[m.node])
}

// stirredBy returns the nodes whose gains the moves may have raised.
func (a *assignment) stirredBy(made journal) []int32 {
	seen, marked := make([]bool, a.numNets()), make([]bool, a.numNodes())
	for _, entry := range made {
		for _, e := range a.netsOf(entry.node) {
			if s := a.spans[e]; !seen[e] && (a.pinsIn(s, entry.from) == 1 || a.pinsIn(s, a.part[entry.node]) == 1) {
				seen[e] = true
				for _, v := range a.pinsOf(e) {
					marked[v] = true
				}
			}
		}
	}
	return indexesOf(marked)
}

// rebalance moves nodes out of the parts that are over a limit, first those
// that cost least for the weight that they take away. It may not succeed.
func (a *assignment) rebalance(ctx context.Context, made *journal) {
	for round := 0; round < 4 && !a.loads.Balanced() && ctx.Err() == nil; round++ {
		if before := len(*made); a.shed(made) == before {
			return
		}
	}
}

// shed is one round of rebalance. It returns the length of the journal.
func (a *assignment) shed(made *journal) int {
	var nodes []int32
	for v, p := range a.part {
		if a.loads.Burden(int32(v), p) > 0 {
			nodes = append(nodes, int32(v))
		}
	}
	var cheapest, roomiest queue.Max[float64]
	cheapest.Grow(a.numNodes())
	roomiest.Grow(int(a.k))
	for p := range a.k {
		roomiest.Set(p, a.loads.Room(p))
	}
	for _, m := range a.bestMoves(nodes, true, func(move) bool { return true }) {
		cheapest.Set(m.node, a.worth(m))
	}
	var r rater
	r.ties.Grow(int(a.k))
	for over := a.countOver(); over > 0 && cheapest.Len() > 0; {
		v, expected := cheapest.Pop()
		from := a.part[v]
		if a.loads.Burden(v, from) == 0 {
			continue
		}
		m := a.bestMove(v, true, &r)
		if worth := a.worth(m); worth < expected {
			cheapest.Set(v, worth)
			continue
		}
		if m.to == none {
			if m.to, _ = roomiest.Top(); !a.loads.Fits(v, m.to) {
				continue
			}
		}
		a.record(made, v, m.to)
		roomiest.Set(from, a.loads.Room(from))
		roomiest.Set(m.to, a.loads.Room(m.to))
		if !a.loads.Over(from) {
			over--
		}
		a.rerate(v, from, &cheapest, &r)
	}
	return len(*made)
}

// rerate updates the close neighbors of a node that has left their part, so that they tend to follow it.
func (a *assignment) rerate(v, from int32, cheapest *queue.Max[float64], r *rater) {
	budget := ratedPins
	for _, e := range a.netsOf(v) {
		pins := a.pinsOf(e)
		if len(pins) > windowPins {
			return
		}
		if s := a.spans[e]; a.pinsIn(s, from) > 1 && a.pinsIn(s, a.part[v]) > 1 {
			continue
		}
		for _, u := range pins {
			if a.part[u] == from && cheapest.Has(u) && a.degree(u) <= budget && a.loads.Burden(u, from) > 0 {
				budget -= a.degree(u)
				cheapest.Set(u, a.worth(a.bestMove(u, true, r)))
			}
		}
	}
}

// worth ranks the moves out of a part that is over: a loss counts for less, and a gain for more, in a heavy node.
func (a *assignment) worth(m move) float64 {
	burden := a.loads.Burden(m.node, a.part[m.node])
	if m.gain < 0 {
		return float64(m.gain) / burden
	}
	return float64(m.gain) * burden
}

func (a *assignment) countOver() (over int) {
	for p := range a.k {
		if a.loads.Over(p) {
			over++
		}
	}
	return over
}
