package partition

import (
	"fmt"
	"sync/atomic"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/mem"
	"github.com/hopmill/hopmill/internal/multilevel/balance"
	"github.com/hopmill/hopmill/internal/par"
)

// Report holds the figures of a partition.
type Report struct {
	// Cut is the weight of the edges, or nets, that span parts.
	Cut int64 `json:"cut"`
	// Connectivity is connectivity−1: the sum, over the nets, of the number of
	// parts that each spans beyond its first. In a graph, net u is u with the
	// nodes that list it, and weighs 1, so this counts the one-hop halo copies.
	Connectivity int64 `json:"connectivity"`
	// ReplicationFactor is how many parts a net spans on average, by weight, or 1
	// without nets. In a graph that is (nodes + Connectivity) / nodes.
	ReplicationFactor float64 `json:"replication_factor"`
	// EmptyParts counts the parts that have no node.
	EmptyParts int `json:"empty_parts"`
	// Balanced says that no part is over the limit of any constraint.
	Balanced bool `json:"balanced"`
	// Weights has the figures of each balance constraint.
	Weights []Balance `json:"weights"`
}

// Balance says how evenly the parts share the weight of one constraint.
type Balance struct {
	// Total is the weight of all nodes.
	Total int64 `json:"total"`
	// Limit is (1 + imbalance) × ceil(Total / parts), rounded down.
	Limit int64 `json:"limit"`
	// Lightest is the weight of LightestPart, the first of the lightest.
	Lightest     int64 `json:"lightest"`
	LightestPart int   `json:"lightest_part"`
	// Heaviest is the weight of HeaviestPart, the first of the heaviest.
	Heaviest     int64 `json:"heaviest"`
	HeaviestPart int   `json:"heaviest_part"`
	// Average is Total / parts.
	Average float64 `json:"average"`
	// Balance is Heaviest / Average, or 1 if Total is 0.
	Balance float64 `json:"balance"`
}

// Evaluate returns the figures of any partition of g: part is int32 or int64,
// with values below o.Parts. It takes a few parallel passes over the edges.
func Evaluate(g Graph, part arrow.Array, o Options) (Report, error) {
	in, err := g.check(o)
	if err != nil {
		return Report{}, err
	}
	values, err := checkPart(part, in.nodes.Len(), o.Parts)
	if err != nil {
		return Report{}, fmt.Errorf("partition: %w", err)
	}
	return in.evaluate(values, o), nil
}

// newReport completes the figures of a partition whose costs are known. nets is the weight of those that have pins.
func newReport(nodes balance.Weights, part []int32, o Options, cut, connectivity int64, nets float64) Report {
	loads := balance.NewLoads(nodes, part, nodes.Limits(o.Parts, o.imbalance()))
	r := Report{Cut: cut, Connectivity: connectivity, ReplicationFactor: 1, Balanced: loads.Balanced()}
	if nets > 0 {
		r.ReplicationFactor = (nets + float64(connectivity)) / nets
	}
	for _, size := range loads.Sizes {
		if size == 0 {
			r.EmptyParts++
		}
	}
	for c, total := range loads.Parts.Totals() {
		first := loads.Parts.Values[c]
		b := Balance{Total: total, Limit: loads.Limits.Values[c], Lightest: first, Heaviest: first, Balance: 1}
		for p := range o.Parts {
			if w := loads.Parts.Of(int32(p))[c]; w < b.Lightest {
				b.Lightest, b.LightestPart = w, p
			} else if w > b.Heaviest {
				b.Heaviest, b.HeaviestPart = w, p
			}
		}
		if b.Average = float64(total) / float64(o.Parts); total > 0 {
			b.Balance = float64(b.Heaviest) / b.Average
		}
		r.Weights = append(r.Weights, b)
	}
	return r
}

func (in *checkedGraph) evaluate(part []int32, o Options) Report {
	cut, foreign := in.crossings(part, o.Parts)
	if in.symmetric {
		return newReport(in.nodes, part, o, cut/2, foreign, float64(len(part)))
	}
	return newReport(in.nodes, part, o, cut, in.haloCopies(part, o.Parts), float64(len(part)))
}

// crossings returns the weight of the entries that name a node of another
// part, and the sum over the lists of how many other parts each names.
func (in *checkedGraph) crossings(part []int32, k int) (cut, foreign int64) {
	var cuts, foreigns atomic.Int64
	_ = par.ForWith(len(in.runs)-1, func(seenBy *[]int32, run int) error {
		*seenBy = mem.Resize(*seenBy, k)
		var cut, foreign int64
		for u, seen := in.runs[run], *seenBy; u < in.runs[run+1]; u++ {
			own, first := part[u], in.offsets[u]
			seen[own] = u + 1
			for i, v := range in.neighbors[first:in.offsets[u+1]] {
				p, w := part[v], in.edgeWeights.at(first+int64(i))
				if p != own {
					cut += w
				}
				if seen[p] != u+1 {
					foreign++
				}
				seen[p] = u + 1
			}
		}
		cuts.Add(cut)
		foreigns.Add(foreign)
		return nil
	})
	return cuts.Load(), foreigns.Load()
}

// haloCopies returns the sum over the parts of how many nodes of other parts each lists.
func (in *checkedGraph) haloCopies(part []int32, k int) int64 {
	members, starts := arr.Order(part, k)
	var total atomic.Int64
	_ = par.ForWith(k, func(seenBy *[]int32, p int) error {
		*seenBy = mem.Resize(*seenBy, len(part))
		nodes, seen, stamp := members[starts[p]:starts[p+1]], *seenBy, int32(p+1)
		for _, u := range nodes {
			seen[u] = stamp
		}
		var copies int64
		for _, u := range nodes {
			for _, v := range in.neighbors[in.offsets[u]:in.offsets[u+1]] {
				if seen[v] != stamp {
					copies++
				}
				seen[v] = stamp
			}
		}
		total.Add(copies)
		return nil
	})
	return total.Load()
}
