package build

import (
	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/algo/edgesort"
	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/leak"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/steps/read"
	"github.com/hopmill/hopmill/transforms/params"
)

func init() { flow.Register(routeEdges{}) }

// routeEdges replaces a block's codes by indexes, and cuts it by destination. It also emits its links.
type routeEdges struct {
	Params params.GraphParams
	// These are set if nodes have times. Fitted names the tables whose features need to know their edges' times.
	Allowed leak.Allowed `json:",omitempty"`
	Fitted  []string     `json:",omitempty"`
	// OwnTimes leaves the edges their own times even then.
	OwnTimes bool `json:",omitempty"`
}

func (routeEdges) LazyKinds() []flow.Selector { return []flow.Selector{read.KindEdgeSplits} }

func (r routeEdges) Run(t *flow.Task) (err error) {
	p, bounds := graph.PlanOf(t), graph.BoundsOf(t)
	if keys := t.Input(read.KindForeignKeys); len(keys) > 0 {
		return r.routeKeys(t, keys[0], p, bounds)
	}
	b := t.Input(read.KindEdges)[0]
	p.SetPlace(t, b)
	rows := edgesort.Edges{ID: p.EdgeIDs(b, p.EdgeIDType()), Weight: p.Weights(b), Relation: p.Relations(b, ""), Time: p.Times(b)}
	rows.Src, rows.Dst = endsOf(t, b, bounds)
	if rows.Split, err = p.Splits(t, b, rows.ID); err != nil {
		return err
	}
	if p.TableOf(b).Links { // A link keeps its own time.
		emitLinks(t, b, rows, r.Params.DropLoops)
	}
	splits := arr.Values[uint8](rows.Split)
	rows.Split = seenWithTrain(rows.Split)
	if p.Schema.HasNodeTimes() && !r.OwnTimes {
		if rows.Time, err = r.timesWithEnds(t, b, arr.Values[int64](rows.Time), splits); err != nil {
			return err
		}
	}
	r.emit(t, b, p, rows)
	return nil
}

// emit sends the rows of a block to their shards, with any reverses.
func (r routeEdges) emit(t *flow.Task, b flow.Block, p graph.Plan, rows edgesort.Edges) {
	table, bounds := p.TableOf(b), graph.BoundsOf(t)
	edges, loops := edgesort.Orient(rows, p.Undirected && !table.Reverse, r.Params.DropLoops)
	if table.Reverse {
		if p.Undirected { // so that all pieces have the same columns
			edges.Reversed = arr.Of(make([]uint8, edges.Len()))
		}
		back := rows
		back.Src, back.Dst, back.Relation = rows.Dst, rows.Src, p.Relations(b, read.ReversePrefix)
		back, _ = edgesort.Orient(back, false, r.Params.DropLoops)
		back.Reversed = edges.Reversed
		graph.EmitPieces(t, b.Key, back, bounds)
	}
	graph.EmitPieces(t, b.Key, edges, bounds)
	core.ManifestEntry{Statistics: map[string]int64{"loop_rows": loops}}.Emit(t)
	t.Advance(core.PhaseBuild, 1)
}

// endsOf returns the ends of a block's edges as indexes. The answers for any dst_id follow those for id.
func endsOf(t *flow.Task, b flow.Block, bounds []int64) (src, dst arrow.Array) {
	indexes, dstFrom := graph.EdgeIndexes(t, bounds), 0
	if b.Get("dst_id") != nil {
		dstFrom = b.Get("id").Len()
	}
	return arr.Take(indexes, arr.Values[int32](b.Get("src"))), arr.Take(arr.Slice(indexes, dstFrom, indexes.Len()), arr.Values[int32](b.Get("dst")))
}
