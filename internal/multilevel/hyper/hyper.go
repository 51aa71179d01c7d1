// Package hyper partitions a hypergraph so that its connectivity−1 is low.
//
// It is a multilevel partitioner in the manner of Mt-KaHyPar (Gottesbüren,
// Heuer, Maas, Sanders and Schlag, 2024). Nodes are clustered and contracted
// level by level, the coarsest level is divided by recursive bisection, and
// each level is refined on the way back.
//
// Every parallel step only reads what the steps before it wrote, and its
// results are applied in a fixed order. So threads never change the outcome.
package hyper

import (
	"context"
	"math"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/mem"
	"github.com/hopmill/hopmill/internal/multilevel/balance"
	"github.com/hopmill/hopmill/internal/par"
	"github.com/hopmill/hopmill/internal/rng"
)

// Effort says how hard the partitioner tries.
type Effort struct {
	shrink   int // by how much a level may cut the number of nodes, in tenths
	attempts int // initial bisections from the portfolio
	passes   int // of FM on one bisection
	rounds   int // of refining all pairs of parts
	tries    int // whole partitions to choose from
	tryPins  int // the pins that all tries may have together
}

// Default returns the effort of the default preset.
func Default() Effort {
	return Effort{shrink: 25, attempts: 10, passes: 6, rounds: 4, tries: 4, tryPins: 1 << 19}
}

// Fast returns the effort of the fast preset.
func Fast() Effort {
	e := Default()
	e.shrink, e.attempts, e.passes, e.rounds, e.tries = 40, 5, 2, 1, 1
	return e
}

// Quality returns the effort of the quality preset.
func Quality() Effort {
	e := Default()
	e.rounds, e.tries, e.tryPins = 8, 16, 1<<22
	return e
}

// A solver holds what all levels of one run share.
type solver struct {
	Effort
	ctx    context.Context
	limits balance.Weights
	shops  pool[workshop]
}

// Partition returns the part of each node of h. There are as many parts as
// limits, which must all be the same. It guarantees what [balance.Repair] does.
func Partition(ctx context.Context, h *Hypergraph, limits balance.Weights, e Effort, key rng.Key) ([]int32, error) {
	n, k := h.numNodes(), limits.Len()
	if k == 1 {
		return make([]int32, n), ctx.Err()
	}
	if k >= n {
		return sequence(n), ctx.Err()
	}
	s := solver{Effort: e, ctx: ctx, limits: limits}
	h = h.contract(sequence(n), h.weights, math.MaxInt, key)
	a := s.solve(h, e.tries, key)
	if ctx.Err() == nil {
		balance.Repair(ctx, a.loads, a.part, balance.Objective{Gain: a.gain, Moved: a.recount})
	}
	return a.part, ctx.Err()
}

// solve partitions h. It is the best of so many tries from the first level that is small enough.
func (s *solver) solve(h *Hypergraph, tries int, key rng.Key) *assignment {
	if tries > 1 && h.size() <= s.tryPins/tries {
		results, grades := make([]*assignment, tries), make([]grade, tries)
		par.Do(tries, func(i int) {
			results[i] = s.solve(h, 1, key.With(int64(4+i)))
			grades[i] = results[i].grade()
		})
		return results[bestOf(grades)]
	}
	var part []int32
	if coarse, to := s.coarsen(h, nil, 160*s.limits.Len(), key.With(0)); coarse != nil {
		part = project(s.solve(coarse, tries, key.With(1)).part, to)
	} else {
		part = s.divide(h, s.limits.Len(), key.With(2))
	}
	return s.refine(h, part, key.With(3))
}

// coarsen returns the next level on the way to the given number of nodes, and
// where each node goes in it. There is none if h is small enough or will not shrink.
func (s *solver) coarsen(h *Hypergraph, group []int32, goal int, key rng.Key) (*Hypergraph, []int32) {
	n := h.numNodes()
	if n <= goal+goal/4 || s.ctx.Err() != nil {
		return nil, nil
	}
	heaviest := h.weights.Totals()
	for c, total := range heaviest {
		heaviest[c] = (total/int64(goal) + 1) * int64(2)
	}
	to, count := h.cluster(s.ctx, group, heaviest, max(goal, n*10/s.shrink), key)
	if count > n-n/10 {
		return nil, nil
	}
	return h.contract(to, h.weights.Group(to, count), max(100000, count*128), key), to
}

// project returns the parts of the nodes that went to the given nodes of the next level.
func project(coarse, to []int32) []int32 {
	part := mem.Make[int32](len(to))
	arr.Gather(part, coarse, to)
	return part
}

// refine improves the partition of one level.
func (s *solver) refine(h *Hypergraph, part []int32, key rng.Key) *assignment {
	a := h.assign(part, s.limits)
	a.rebalance(s.ctx, new(journal))
	a.propagate(s.ctx, 5)
	a.refinePairs(s.ctx, &s.shops, s.rounds, key, func(w *workshop, p pair, random *rng.Stream) []move {
		r := &w.region
		r.extract(a, p, reach{pins: p.pins * 4})
		w.bisection.reset(&r.Hypergraph, r.side, r.limits, terminals)
		w.bisection.improve(s.ctx, s.passes, 1 == 1, random)
		return r.changes(a)
	})
	return a
}
