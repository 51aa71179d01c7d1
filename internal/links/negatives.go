package links

import (
	"sort"

	"github.com/hopmill/hopmill/internal/rng"
)

// Negatives draws other destinations for the sources of positives. A draw is a
// function of its key and the positive's place in its batch.
type Negatives struct {
	Relations []Relation
	// Degrees, if set, makes destinations follow them. By default all of the right type are alike.
	Degrees *Degrees
	// A hash gives each unordered pair of nodes to one of Splits, and only those of Split are drawn.
	Split, Splits int
}

// tries bounds the search for one negative. With three splits, a source that is
// linked to half of all nodes goes without once in 10^20 times.
const tries = 256

// Draw fills out with negatives for positive i of p, which has the given
// place in its batch. known holds its source. One that is not found is NoEdge.
func (n Negatives) Draw(out []int64, known *Known, p Pairs, i int, key rng.Key, place int) {
	src, relation, time := p.Src[i], valueOr0(p.Relation, i), valueOr0(p.Time, i)
	random, r := rng.Stream(key.With(int64(place))), n.Relations[relation]
	lo, hi := r.First, r.End
	if n.Degrees != nil {
		lo, hi = n.Degrees.before(lo), n.Degrees.before(hi)
	}
	for j := range out {
		out[j] = NoEdge
		for try := 0; try < tries && lo < hi; try++ {
			dst := lo + int64(random.Below(uint64(hi-lo)))
			if n.Degrees != nil {
				dst = n.Degrees.holder(dst)
			}
			if dst != src && splitOf(src, dst, n.Splits) == n.Split && !known.Has(src, dst, relation, time) {
				out[j] = dst
				break
			}
		}
	}
}

// splitOf takes no random seed, so that splits which are sampled by separate jobs stay disjoint.
func splitOf(u, v int64, splits int) int {
	return int(uint64(rng.Key(0).With(min(u, v)).With(max(u, v))) >> 32 * uint64(splits) >> 32)
}

// Degrees numbers the edges of a graph, node after node, so that a random edge gives a node by its degree.
type Degrees struct {
	colPtrs      [][]int64
	nodes, edges []int64 // before each shard, and then of all
}

// NewDegrees takes the offsets of consecutive shards.
func NewDegrees(colPtrs [][]int64) *Degrees {
	d := &Degrees{colPtrs, []int64{0}, []int64{0}}
	for s, colPtr := range colPtrs {
		d.nodes, d.edges = append(d.nodes, d.nodes[s]+int64(len(colPtr)-1)), append(d.edges, d.edges[s]+colPtr[len(colPtr)-1])
	}
	return d
}

// before returns how many edges the nodes below an index have.
func (d *Degrees) before(node int64) int64 {
	s := min(rangeOf(d.nodes, node), len(d.colPtrs)-1)
	return d.edges[s] + d.colPtrs[s][node-d.nodes[s]]
}

func (d *Degrees) holder(edge int64) int64 {
	s := rangeOf(d.edges, edge)
	return d.nodes[s] + int64(rangeOf(d.colPtrs[s], edge-d.edges[s]))
}

// rangeOf returns the last place whose start is at most v.
func rangeOf(starts []int64, v int64) int {
	return sort.Search(len(starts), func(i int) bool { return starts[i] > v }) - 1
}
