package hyper

import (
	"context"
	"math"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/mem"
	"github.com/hopmill/hopmill/internal/multilevel/balance"
	"github.com/hopmill/hopmill/internal/multilevel/tally"
	"github.com/hopmill/hopmill/internal/rng"
)

const (
	// waves is how many turns the nodes take to choose clusters. Those of one
	// wave choose at once, and see what the waves before them did.
	waves = 16
	// A node rates at most windowPins pins of one net, and ratedPins in all.
	// Its nets come smallest first, and those say most about where it belongs.
	windowPins = 32
)

var ratedPins = 512
var penalty = 1

// A clustering gathers the nodes of a hypergraph into the nodes of the next level.
type clustering struct {
	*Hypergraph
	key      rng.Key
	group    []int32 // if not nil, a cluster keeps within one group
	heaviest []int64 // the most that a cluster may weigh
	leader   []int32 // of each node's cluster
	members  []int32 // by leader
	load     balance.Weights
	count    int
}

// cluster returns the cluster of each node, and how many there are: no fewer than atLeast.
func (h *Hypergraph) cluster(ctx context.Context, group []int32, heaviest []int64, atLeast int, key rng.Key) ([]int32, int) {
	n := h.numNodes()
	c := clustering{h, key, group, heaviest, sequence(n), mem.Make[int32](n), balance.NewWeights(n, h.weights.C), n}
	copy(c.load.Values, h.weights.Values)
	wave, favorite := mem.Make[int32](n), mem.Make[int32](n)
	for v := range wave {
		wave[v], c.members[v] = int32(key.With(int64(v))%waves), 1
	}
	order, starts := arr.Order(wave, waves)
	var tallies pool[tally.Tally[float32]]
	for i := 0; i < waves && c.count > atLeast && ctx.Err() == nil; i++ {
		nodes := order[starts[i]:starts[i+1]]
		choice, runs := wave[:len(nodes)], h.runsOf(nodes)
		tallies.do(len(runs)-1, func(t *tally.Tally[float32], run int) {
			t.Grow(n)
			for j := runs[run]; j < runs[run+1]; j++ {
				if choice[j] = none; c.alone(nodes[j]) {
					choice[j], favorite[nodes[j]] = c.choose(nodes[j], t)
				}
			}
		})
		for j, v := range nodes {
			if choice[j] != none && c.count > atLeast {
				c.join(v, c.leader[choice[j]])
			}
		}
	}
	if enough := max(atLeast, n*2/3); c.count > enough {
		c.gatherStrays(favorite, enough)
	}
	return c.number(), c.count
}

func (c *clustering) alone(v int32) bool { return c.members[v] == 1 }

func (c *clustering) together(u, v int32) bool { return c.group == nil || c.group[u] == c.group[v] }

func (c *clustering) fits(v, leader int32) bool {
	load := c.load.Of(leader)
	for i, w := range c.weights.Of(v) {
		if load[i]+w > c.heaviest[i] {
			return false
		}
	}
	return true
}

// join puts v into a cluster if it is still alone and fits.
func (c *clustering) join(v, leader int32) bool {
	if leader == v || !c.alone(v) || !c.fits(v, leader) {
		return false
	}
	c.leader[v], c.members[v] = leader, 0
	c.members[leader]++
	c.load.Add(leader, c.weights.Of(v))
	c.count--
	return true
}

// rate adds up what ties v to each cluster: for each pin, its net's weight over the net's other pins.
func (c *clustering) rate(v int32, t *tally.Tally[float32]) {
	budget, leader := ratedPins, c.leader
	for _, e := range c.netsOf(v) {
		pins := c.pinsOf(e)
		rating := float32(c.netWeight[e]) / float32(len(pins)-1)
		if spare := len(pins) - windowPins; spare > 0 {
			pins = pins[uint64(c.key.With(int64(v)<<32+int64(e)))%uint64(spare+1):][:windowPins]
		}
		for _, u := range pins {
			t.Add(leader[u], rating)
		}
		if budget -= len(pins); budget <= 0 {
			return
		}
	}
}

// choose returns the best cluster that has room for v, and the best of all. Either may be none.
func (c *clustering) choose(v int32, t *tally.Tally[float32]) (choice, favorite int32) {
	c.rate(v, t)
	choice, favorite = none, none
	var best, top float32
	var luck uint64
	for _, u := range t.Keys() {
		rating := t.Get(u)
		if rating < best || u == v || !c.together(u, v) {
			continue
		}
		if rating > top {
			favorite, top = u, rating
		}
		switch penalty {
		case 1:
			rating /= float32(math.Sqrt(float64(c.members[u])))
		case 2:
			rating /= float32(c.members[u])
		case 3:
			rating /= float32(math.Sqrt(float64(c.load.Values[u] + 1)))
		case 4:
			rating /= float32(c.load.Values[u] + 1)
		}
		if rating < best {
			continue
		}
		if draw := rng.Mix(uint64(c.key) + uint64(v)<<32 + uint64(u)); (rating > best || draw > luck) && c.fits(v, u) {
			choice, best, luck = u, rating, draw
		}
	}
	t.Clear()
	return choice, favorite
}

// gatherStrays clusters the nodes that are still alone with others that have
// the same favorite: the leaves of a star, say, or nodes without nets.
func (c *clustering) gatherStrays(favorite []int32, enough int) {
	open := map[[2]int32]int32{}
	for v := int32(0); int(v) < len(favorite) && c.count > enough; v++ {
		if !c.alone(v) {
			continue
		}
		kind := [2]int32{favorite[v], 0}
		if favorite[v] != none {
			kind[0] = c.leader[favorite[v]]
		} else if c.degree(v) > 0 {
			continue
		}
		if c.group != nil {
			kind[1] = c.group[v]
		}
		if leader, ok := open[kind]; !ok || !c.join(v, leader) {
			open[kind] = v
		}
	}
}

// number names the clusters in the order of their leaders, which keeps the locality of the nodes.
func (c *clustering) number() []int32 {
	name, next := c.members, int32(0)
	for v, members := range c.members {
		if members > 0 {
			name[v] = next
			next++
		}
	}
	arr.Gather(c.leader, name, c.leader)
	return c.leader
}
