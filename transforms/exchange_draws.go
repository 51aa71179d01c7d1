package transforms

import (
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/columns"
	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/internal/mem"
	"github.com/hopmill/hopmill/kernels/sample"
)

func init() { flow.Register(drawInShard{}) }

// askForDraws sends each shard its part of the frontiers: "node", "at" (the place
// among all the run's), and where each batch's part "ends". The run is the Meta,
// and the Key is the wave and the shard.
func askForDraws(t *flow.Task, r run, batches []growing) {
	var nodes []int64
	ends := make([]int32, len(batches))
	for i, b := range batches {
		nodes = mem.Append(nodes, b.frontier(r))
		ends[i] = int32(len(nodes))
	}
	eachRange(nodes, boundsOf(t), func(shard int, at []int32) {
		within := make([]int32, len(ends))
		for i, end := range ends {
			place, _ := slices.BinarySearch(at, end)
			within[i] = int32(place)
		}
		set := columns.Of("node", arr.Take(arr.Of(nodes), at)).With("at", arr.Of(at)).With("ends", arr.Of(within))
		t.Emit(flow.Block{Kind: kindQuestion, Key: r.Wave*maxShards + int64(shard), Seq: t.Block().Key, Meta: flow.JSON(r), Columns: set})
	})
}

// drawInShard answers with each node's "count", its "neighbors" and perhaps their "edge_id".
type drawInShard struct{ Hop int }

func (drawInShard) LoadsItself() []flow.Kind { return []flow.Kind{kindShard, kindWeightIndex} }

func (d drawInShard) Run(t *flow.Task) error {
	g, err := loadOneShard(t, int(t.Block().Key%maxShards))
	if err != nil {
		return err
	}
	for _, q := range t.Input(kindQuestion) {
		var counts, neighbors, edgeIDs []arrow.Array
		r, lo := flow.MetaOf[run](q), 0
		for i, hi := range arr.Values[int32](q.Get("ends")) {
			if int(hi) == lo {
				continue
			}
			opts := sample.Options{Replace: r.Replace, EdgeIDs: r.EdgeIDs, Key: r.key(int64(i)), Hop: d.Hop}
			drawn, err := sample.Neighbors(g, arr.Slice(q.Get("node"), lo, int(hi)), r.Fanout[d.Hop], opts)
			if err != nil {
				return r.failed(int64(i), err)
			}
			counts, neighbors, edgeIDs, lo = append(counts, drawn.Count), append(neighbors, drawn.Neighbors), append(edgeIDs, drawn.EdgeIDs), int(hi)
		}
		answer(t, q, columns.Of("count", arr.Concat(counts)).With("neighbors", arr.Concat(neighbors)).With("edge_id", arr.Concat(edgeIDs)))
	}
	return nil
}

func loadOneShard(t *flow.Task, shard int) (*sample.Graph, error) {
	var loaded [2][]flow.Block
	for i, kind := range (drawInShard{}).LoadsItself() {
		if all := t.Side(kind); len(all) > 0 {
			b, err := all[shard].Load(t.Context())
			if err != nil {
				return nil, err
			}
			loaded[i] = []flow.Block{b}
		}
	}
	return graphOf(loaded[0], loaded[1])
}

// draws is the shards' answers, back in the order of the frontiers.
type draws struct {
	counts             []int32
	starts             []int
	neighbors, edgeIDs []int64
}

func joinDraws(answers []flow.Block, asked int, withEdgeIDs bool) (draws, error) {
	d := draws{counts: make([]int32, asked), starts: make([]int, asked+1)}
	for _, a := range answers {
		arr.Scatter(arr.Of(d.counts), a.Get("count"), arr.Values[int32](a.Get("at")))
	}
	for i, n := range d.counts {
		d.starts[i+1] = d.starts[i] + int(n)
	}
	if d.starts[asked] >= math.MaxInt32 {
		return d, fmt.Errorf("a hop draws %d edges (lower the fan-out or the batch size)", d.starts[asked])
	}
	if d.neighbors = d.join(answers, "neighbors"); withEdgeIDs {
		d.edgeIDs = d.join(answers, "edge_id")
	}
	return d, nil
}

func (d draws) join(answers []flow.Block, name string) []int64 {
	out := mem.Make[int64](d.starts[len(d.counts)])
	for _, a := range answers {
		values := arr.Int64s(a.Get(name))
		for _, at := range arr.Values[int32](a.Get("at")) {
			values = values[copy(out[d.starts[at]:d.starts[at+1]], values):]
		}
	}
	return out
}
