package transforms

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/columns"
	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/internal/mem"
	"github.com/hopmill/hopmill/kernels/csc"
	"github.com/hopmill/hopmill/kernels/sample"
)

func init() { flow.Register(indexShard{}) }

// view is the edges over which a batch passes messages.
type view int64

const (
	viewAll   view = iota
	viewTrain      // for the links of train and valid
	viewValid      // train and valid, for those of test
)

const (
	// kindView holds what a view, its Seq, leaves of a shard, as kindShard does. viewAll has none.
	kindView flow.Kind = "view"
	// kindShardIndex holds the sample.Index of a shard, its Key, in a view, its Seq, in numbered
	// columns. If the shard's weights are integers, "weight" holds them as floats.
	kindShardIndex flow.Kind = "shard-index"
	// kindTrainDegrees holds the "colptr" (int64) of the training edges of a shard, its Key.
	kindTrainDegrees flow.Kind = "train-degrees"
)

// pickFor resolves the default.
func (p SampleParams) pickFor(weighted bool) sample.Pick {
	if weighted {
		return cmp.Or(p.Pick, sample.Weighted)
	}
	return cmp.Or(p.Pick, sample.Uniform)
}

// indexShard makes the views of a shard that will be drawn from, and their indexes.
type indexShard struct {
	Params SampleParams
	Links  bool // whether batches are of links, if the graph has any
}

func (x indexShard) Run(t *flow.Task) error {
	shard, key := shardOf(t.Block()), t.Block().Key
	if x.Links && x.Params.Negatives.By == negativesByDegree {
		t.Emit(flow.Block{Kind: kindTrainDegrees, Key: key, Columns: columns.Of("colptr", arr.Of(shard.upTo(edgeTrain, nil)))})
	}
	if !x.Links || shard.Split == nil || shard.Time != nil {
		return x.index(t, shard.Graph, viewAll)
	}
	for last, v := range []view{edgeTrain: viewTrain, edgeValid: viewValid} {
		kept := mem.Make[int64](shard.Row.Len())[:0]
		colPtr := shard.upTo(uint8(last), &kept)
		g := csc.Graph{
			First: shard.First, ColPtr: arr.Cast(arr.Of(colPtr), shard.ColPtr.DataType()), Row: arr.Take(shard.Row, kept),
			EdgeID: arr.Take(shard.EdgeID, kept), Weight: arr.Take(shard.Weight, kept), Relation: arr.Take(shard.Relation, kept),
		}
		b := Shard{Graph: g}.block(key)
		b.Kind, b.Seq = kindView, int64(v)
		t.Emit(b)
		if err := x.index(t, g, v); err != nil {
			return err
		}
	}
	return nil
}

// upTo returns the offsets of the edges whose split is at most last, and appends their places to kept unless that is nil.
func (s Shard) upTo(last uint8, kept *[]int64) []int64 {
	all, splits := arr.Int64s(s.ColPtr), arr.Values[uint8](s.Split)
	colPtr := mem.Make[int64](len(all))
	for node := range len(all) - 1 {
		colPtr[node+1] = colPtr[node]
		for e := all[node]; e < all[node+1]; e++ {
			if splits == nil || splits[e] <= last {
				if colPtr[node+1]++; kept != nil {
					*kept = append(*kept, e)
				}
			}
		}
	}
	return colPtr
}

func (x indexShard) index(t *flow.Task, g csc.Graph, v view) error {
	pick := x.Params.pickFor(g.Weight != nil)
	if pick == sample.Uniform && g.Relation == nil {
		return nil
	}
	if err := checkPick(pick, g.Weight != nil, g.Time != nil); err != nil {
		return err
	}
	var arrays columns.Set
	if arr.Is[int64](g.Weight) {
		g.Weight = arr.Of(arr.ValuesAs[float64](g.Weight))
		arrays = columns.Of("weight", g.Weight)
	}
	index, err := sample.NewIndex(g, pick)
	if err != nil {
		return fmt.Errorf("draws cannot follow the graph's weights: %w", err)
	}
	for i, a := range index {
		arrays = arrays.With(strconv.Itoa(i), a)
	}
	t.Emit(flow.Block{Kind: kindShardIndex, Key: t.Block().Key, Seq: int64(v), Columns: arrays})
	return nil
}

func weighs(pick sample.Pick) bool { return pick == sample.Weighted || pick == sample.Heaviest }

func checkPick(pick sample.Pick, weighted, timed bool) error {
	switch {
	case weighs(pick) && !weighted:
		return fmt.Errorf("--pick %s needs weights (name their column with --weight)", pick)
	case weighs(pick) && timed:
		return fmt.Errorf("with --time, edges are picked uniformly or latest first, not by weight (give --pick %s or %s)", sample.Uniform, sample.Latest)
	case pick == sample.Latest && !timed:
		return fmt.Errorf("--pick %s needs times (name their column with --time)", pick)
	}
	return nil
}

// sideOf returns the side blocks of a view's shards, and of their indexes if they have any.
func (v view) sideOf(t *flow.Task) (shards, indexes []flow.Block) {
	if v == viewAll {
		return t.Side(kindShard), v.among(t.Side(kindShardIndex))
	}
	return v.among(t.Side(kindView)), v.among(t.Side(kindShardIndex))
}

func (v view) among(blocks []flow.Block) (own []flow.Block) {
	for _, b := range blocks {
		if b.Seq == int64(v) {
			own = append(own, b)
		}
	}
	return own
}

// graphOf joins consecutive shards, with their indexes if they have any.
func graphOf(shardBlocks, indexBlocks []flow.Block, pick sample.Pick) (*sample.Graph, error) {
	var shards []csc.Graph
	for _, b := range shardBlocks {
		shards = append(shards, shardOf(b).Graph)
	}
	indexes := make([]sample.Index, len(indexBlocks))
	for i, b := range indexBlocks {
		for _, c := range b.Columns {
			if c.Name == "weight" {
				shards[i].Weight = c.Array
			} else {
				indexes[i] = append(indexes[i], c.Array)
			}
		}
	}
	g, err := sample.NewGraph(shards...)
	if err != nil || len(indexes) == 0 {
		return g, err
	}
	return g.By(pick, indexes...)
}
