package links_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/links"
	"github.com/hopmill/hopmill/internal/rng"
	"github.com/hopmill/hopmill/internal/testutil"
)

func TestKnownHoldsEachPairFromItsEarliestTime(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(1, 0)), make([]links.Pairs, 3)
	earliest := map[[3]int64]int64{}
	for range 300 {
		p, pair, time := &pieces[random.IntN(3)], [3]int64{10 + random.Int64N(6), random.Int64N(8), random.Int64N(3)}, random.Int64N(9)-4
		p.Src, p.Dst, p.Relation, p.Time = append(p.Src, pair[0]), append(p.Dst, pair[1]), append(p.Relation, pair[2]), append(p.Time, time)
		if since, ok := earliest[pair]; !ok || time < since {
			earliest[pair] = time
		}
	}
	known := links.NewKnown(10, 7, pieces)
	for i := range int64(7 * 8 * 3 * 11) {
		pair, time := [3]int64{10 + i%7, i / 7 % 8, i / 56 % 3}, i/168-5
		since, ok := earliest[pair]
		testutil.Equal(t, "whether a pair is known", known.Has(pair[0], pair[1], pair[2], time), ok && since <= time)
	}
}

// draws counts the negatives of node 2, which is linked to the given nodes.
func draws(n links.Negatives, linked ...int64) map[int64]int {
	p := links.Pairs{Src: slices.Repeat([]int64{2}, len(linked)), Dst: linked}
	known, counts, out := links.NewKnown(2, 1, []links.Pairs{p}), map[int64]int{}, make([]int64, 4)
	for place := range 2000 {
		n.Draw(out, &known, p, 0, rng.Root(0, "test"), place)
		for _, dst := range out {
			counts[dst]++
		}
	}
	return counts
}

func TestNegativesAreUniformOrByDegreeAmongTheRest(t *testing.T) {
	n := links.Negatives{Relations: []links.Relation{{First: 1, End: 7}}, Splits: 1}
	testutil.NoError(t, testutil.ChiSquare(draws(n, 4), map[int64]float64{1: 0.25, 3: 0.25, 5: 0.25, 6: 0.25}))
	n.Degrees = links.NewDegrees([][]int64{{0, 9, 10, 15}, {0}, {0, 0, 7, 10, 16}, {0, 50}})
	testutil.NoError(t, testutil.ChiSquare(draws(n, 4), map[int64]float64{1: 0.1, 5: 0.3, 6: 0.6}))
}

func TestANodeThatIsLinkedToAllGetsNone(t *testing.T) {
	n := links.Negatives{Relations: []links.Relation{{End: 4}}, Splits: 1}
	testutil.Equal(t, "negatives", draws(n, 0, 1, 3), map[int64]int{links.NoEdge: 8000})
	n.Degrees = links.NewDegrees([][]int64{{0, 0, 0, 0, 0}})
	testutil.Equal(t, "negatives where no node has a degree", draws(n, 0), map[int64]int{links.NoEdge: 8000})
}

func TestEachNegativeBelongsToOneSplit(t *testing.T) {
	splitsOf := map[int64]int{}
	for split := range 3 {
		for dst := range draws(links.Negatives{Relations: []links.Relation{{End: 60}}, Split: split, Splits: 3}, 0) {
			splitsOf[dst]++
		}
	}
	testutil.Equal(t, "destinations", len(splitsOf), 58)
	for _, n := range splitsOf {
		testutil.Equal(t, "splits of a pair", n, 1)
	}
}

func TestSeedsAreTheDistinctEnds(t *testing.T) {
	p := links.Pairs{Src: []int64{7, 7}, Dst: []int64{8, 9}, EdgeID: []int64{30, 31}}
	seeds, b := p.With([]int64{9, links.NoEdge, 5, 8}).Seeds(2)
	testutil.Equal(t, "seeds", arr.Values[int64](seeds.Nodes), []int64{7, 8, 9, 5})
	testutil.Equal(t, "pairs", b, links.Batch{Src: []int32{0, 0, 0, 0, 0}, Dst: []int32{1, 2, 2, 3, 1}, Label: []int32{1, 1, 0, 0, 0}, EdgeID: []int64{30, 31, -1, -1, -1}})

	p.Time = []int64{100, 200}
	seeds, b = p.With([]int64{9, 9}).Seeds(2)
	testutil.Equal(t, "timed seeds", [][]int64{arr.Values[int64](seeds.Nodes), arr.Values[int64](seeds.Times)}, [][]int64{{7, 7, 8, 9, 9}, {100, 200, 100, 200, 100}})
	testutil.Equal(t, "their pairs", [][]int32{b.Src, b.Dst}, [][]int32{{0, 1, 0, 1}, {2, 3, 4, 3}})
}
