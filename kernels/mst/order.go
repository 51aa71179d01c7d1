package mst

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/par"
	"github.com/hopmill/hopmill/internal/rng"
)

// A word stands for an edge in one comparison and one atomic operation. Its
// high half is the edge's grade: the leading 32 bits in which weights differ.
// Its low half finds the edge, and rises with its position.
type word = uint64

// none comes after every edge.
const none word = math.MaxUint64

func wordOf(grade uint32, place int) word { return word(grade)<<32 | word(place) }

// order compares edges.
type order struct {
	// keys sets out to numbers that are ordered as the weights from position lo on.
	keys func(out []uint64, lo int)
	// compareWeights compares two edges' weights.
	compareWeights func(i, j int32) int
	// ids is nil where they are ordered as the positions are.
	ids []int64
	// A grade is ((key ^ flip) - least) >> shift.
	flip, least uint64
	shift       uint
	// tie is the most by which two words' bits can differ while they are in the wrong order.
	tie word
}

// batchLen is how many edges' keys are held at a time.
const batchLen = 1 << 10

func newOrder(e Edges, opts Options) (*order, error) {
	o := &order{keys: func(out []uint64, _ int) { clear(out) }, compareWeights: func(_, _ int32) int { return 0 }}
	if e.Weight != nil {
		o.readWeights(e.Weight)
		least, most, err := keyRange(e.Weight)
		if err != nil {
			return nil, err
		}
		o.least, o.shift = least, uint(max(0, bits.Len64(most-least)-32))
		if opts.Maximum {
			o.flip, o.least = math.MaxUint64, ^most
		}
	}
	if arr.Is[int32](e.ID) && !slices.IsSorted(arr.Values[int32](e.ID)) || arr.Is[int64](e.ID) && !slices.IsSorted(arr.Values[int64](e.ID)) {
		o.ids = arr.Int64s(e.ID)
	}
	if o.shift > 0 || o.ids != nil {
		o.tie = math.MaxUint32
	}
	return o, nil
}

func (o *order) readWeights(a arrow.Array) {
	switch a.DataType().ID() {
	case arrow.INT32:
		use(o, arr.Values[int32](a), signedKeys)
	case arrow.INT64:
		use(o, arr.Values[int64](a), signedKeys)
	case arrow.UINT64:
		use(o, arr.Values[uint64](a), func(out, in []uint64) { copy(out, in) })
	case arrow.FLOAT32:
		use(o, arr.Values[float32](a), float32Keys)
	default:
		use(o, arr.Values[float64](a), float64Keys)
	}
}

func use[W arr.Number](o *order, weights []W, keys func([]uint64, []W)) {
	o.keys = func(out []uint64, lo int) { keys(out, weights[lo:lo+len(out)]) }
	o.compareWeights = func(i, j int32) int { return cmp.Compare(weights[i], weights[j]) }
}

func signedKeys[W arr.Int](out []uint64, in []W) {
	for i, w := range in[:len(out)] {
		out[i] = uint64(w) ^ 1<<63
	}
}

// A float's key is the middle of the range, plus or minus its magnitude's bits, so the zeros are one.
func float32Keys(out []uint64, in []float32) {
	for i, w := range in[:len(out)] {
		b := int64(int32(math.Float32bits(w)))
		out[i] = uint64((b&math.MaxInt32^b>>63)-b>>63) ^ 1<<63
	}
}

func float64Keys(out []uint64, in []float64) {
	for i, w := range in[:len(out)] {
		b := int64(math.Float64bits(w))
		out[i] = uint64((b&math.MaxInt64^b>>63)-b>>63) ^ 1<<63
	}
}

// keyRange returns bounds on the keys, or an error for the first NaN.
func keyRange(weights arrow.Array) (least, most uint64, err error) {
	var ends [2]uint64
	switch weights.DataType().ID() {
	case arrow.INT32:
		signedKeys(ends[:], []int32{math.MinInt32, math.MaxInt32})
	case arrow.FLOAT32:
		float32Keys(ends[:], []float32{float32(math.Inf(-1)), float32(math.Inf(1))})
		err = refuseNaN(arr.Values[float32](weights))
	case arrow.FLOAT64:
		float64Keys(ends[:], extremes(arr.Values[float64](weights)))
		err = refuseNaN(arr.Values[float64](weights))
	case arrow.INT64:
		signedKeys(ends[:], extremes(arr.Values[int64](weights)))
	default:
		copy(ends[:], extremes(arr.Values[uint64](weights)))
	}
	return ends[0], ends[1], err
}

func extremes[W arr.Number](weights []W) []W {
	if len(weights) == 0 {
		return []W{0, 0}
	}
	found := make([]W, 2*par.Chunks(len(weights), chunkLen))
	par.Do(len(found)/2, func(c int) {
		lo, hi := par.Chunk(len(weights), chunkLen, c)
		least, most := weights[lo], weights[lo]
		for _, w := range weights[lo:hi] {
			if w < least {
				least = w
			} else if w > most {
				most = w
			}
		}
		found[2*c], found[2*c+1] = least, most
	})
	return []W{slices.Min(found), slices.Max(found)}
}

func refuseNaN[W float32 | float64](weights []W) error {
	return par.For(par.Chunks(len(weights), chunkLen), func(c int) error {
		lo, hi := par.Chunk(len(weights), chunkLen, c)
		for i, w := range weights[lo:hi] {
			if w != w {
				return fmt.Errorf("weight[%d] is NaN, which has no place in an order (leave that edge out)", lo+i)
			}
		}
		return nil
	})
}

// words sets out to the words of the edges from position lo on.
func (o *order) words(out []word, lo int) {
	o.keys(out, lo)
	flip, least, shift := o.flip, o.least, o.shift&63
	for i, key := range out {
		out[i] = ((key^flip)-least)>>shift<<32 | word(lo+i)
	}
}

// compare compares the edges at two positions, in full.
func (o *order) compare(i, j int32) int {
	if c := o.compareWeights(i, j); c != 0 {
		return c * (1 | int(o.flip))
	}
	if o.ids != nil && o.ids[i] != o.ids[j] {
		return cmp.Compare(o.ids[i], o.ids[j])
	}
	return cmp.Compare(i, j)
}

// before reports whether a comes before b. Both hold positions, and neither is none.
func (o *order) before(a, b word) bool {
	if a^b > o.tie {
		return a < b
	}
	return o.compare(int32(a), int32(b)) < 0
}

// quantile returns an edge that about n others come before. Which one affects only the speed.
func (g graph) quantile(n int) word {
	sample, random := make([]word, min(len(g.src), 1<<12)), rng.Stream(0)
	for i := range sample {
		g.words(sample[i:i+1], int(random.Below(uint64(len(g.src)))))
	}
	slices.SortFunc(sample, func(a, b word) int { return g.compare(int32(a), int32(b)) })
	return sample[n*len(sample)/len(g.src)]
}
