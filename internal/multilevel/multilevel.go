// Package multilevel partitions a graph so that few edges are cut.
package multilevel

import (
	"context"

	"github.com/hopmill/hopmill/internal/multilevel/balance"
	"github.com/hopmill/hopmill/internal/multilevel/graph"
)

// Partition fills the parts one after another in breadth-first order.
func Partition(ctx context.Context, g *graph.Graph, limits balance.Weights) ([]int32, error) {
	part, seen := make([]int32, g.N()), make([]bool, g.N())
	var order []int32
	for root, next := int32(0), 0; int(root) < g.N(); root++ {
		if !seen[root] {
			order, seen[root] = append(order, root), true
		}
		for ; next < len(order); next++ {
			neighbors, _ := g.Edges(order[next])
			for _, v := range neighbors {
				if !seen[v] {
					order, seen[v] = append(order, v), true
				}
			}
		}
	}
	for i, u := range order {
		part[u] = int32(i * limits.Len() / g.N())
	}
	gain := func(u, to int32) int64 { return g.Gain(part, u, to) }
	balance.Repair(ctx, balance.NewLoads(g.Weights, part, limits), part, balance.Objective{Gain: gain})
	return part, ctx.Err()
}
