package transforms

import (
	"fmt"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/columns"
	"github.com/hopmill/hopmill/internal/edgesort"
	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/kernels/csc"
	"github.com/hopmill/hopmill/kernels/idmap"
)

func init() { flow.Register(openShards{}, rankIDs{}, routeEdges{}, assembleShard{}) }

// GraphParams say how edges become a graph. The zero value keeps them as they are.
type GraphParams struct {
	// Undirected adds each edge's reverse, with the same edge id. A loop is not doubled.
	// An undirected graph file sets it.
	Undirected bool `json:"undirected"`
	// Dedupe keeps the lowest edge id of each ordered pair of nodes, after reversal.
	Dedupe bool `json:"dedupe"`
	// DropLoops leaves out edges from a node to itself. The node stays.
	DropLoops bool `json:"drop_loops"`
	// BothEnds cuts the shards so that they have equal shares of the edges that start
	// in them too, as [ColorGraph] needs. It changes no row.
	BothEnds bool `json:"-"`
	// Nodes, if set, adds the nodes of a node table.
	Nodes *Nodes `json:"-"`
}

// BuildGraph gives each node its index, its rank among the sorted ids, and
// sorts the edges into shards in CSC form.
//
// No task holds more than a block or a shard. It takes three exchanges: each
// block's distinct ids go to their shards, their ranks come back, and then the
// edges go to the shards of their destinations.
func BuildGraph(s beam.Scope, edges Edges, p GraphParams) Graph {
	b := edges.env.stages(s, "BuildGraph")
	l, tables, tallies := edges.lineage, []beam.PCollection{edges.blocks, edges.nodes}, []beam.PCollection{edges.tallies}
	planning := planIDs{Shards: l.env.Shards, Memory: b.Memory, Undirected: p.Undirected, BothEnds: p.BothEnds}
	if p.Nodes != nil {
		l, tables, tallies = l.join(p.Nodes.lineage), append(tables, p.Nodes.lists()...), append(tallies, p.Nodes.tallies)
		planning.Weighing = p.Nodes.weighing()
	}
	planned := b.Once(planning, tallies...)
	plan := planned.Only(kindPlan)
	questions := []beam.PCollection{b.Once(openShards{}, plan).Only(kindQuestion)}
	for _, blocks := range tables {
		questions = append(questions, b.Each(askShards{}, blocks, plan).Only(kindQuestion))
	}
	ranked := b.ByKey(rankIDs{}, questions, plan)
	extents := ranked.Only(kindExtent)
	routed := b.ByKey(routeEdges{p}, []beam.PCollection{edges.blocks, ranked.Only(kindAnswer)}, plan, extents)
	assembled := b.ByKey(assembleShard{p}, []beam.PCollection{ranked.Only(kindShardIDs), routed.Only(kindPiece)}, plan, extents)
	g := newGraph(b, l, assembled)
	g.nodeWeights = ranked.Only(kindNodeWeights)
	g.lineage = l.and(planned, routed, b.Once(reportGraph{p}, g.extents))
	if p.Nodes != nil {
		g.lineage = g.and(b.Once(reportNodeRows{}, extents, plan))
	}
	g.nodeRows, g.edgeRows, g.undirected = p.Nodes, edges.features, p.Undirected
	return g
}

const (
	// kindShardIDs holds the sorted ids ("id") of a shard, its Key.
	kindShardIDs flow.Kind = "shard-ids"
	// kindPiece carries edges, as indexes, to the shard of their destinations,
	// its Key. Seq is the Key of the block that they come from.
	kindPiece flow.Kind = "piece"
)

// openShards asks shard 0 about no ids, so that even an empty graph has a shard.
type openShards struct{}

func (openShards) Run(t *flow.Task) error {
	p := planOf(t)
	t.Expect(phaseBuild, int64(len(p.blockKeys)+2*p.shards()))
	t.Emit(flow.Block{Kind: kindQuestion, Meta: flow.JSON(kindPlan), Columns: columns.Of("id", p.IDType.Empty())})
	return nil
}

// rankIDs sorts a shard's ids, weighs its nodes, and answers the blocks of edges.
type rankIDs struct{}

func (rankIDs) Run(t *flow.Task) error {
	questions := t.Input(kindQuestion)
	asked := make([]arrow.Array, len(questions))
	for i, q := range questions {
		asked[i] = q.Get("id")
	}
	mapped, err := idmap.Map(asked...)
	if err != nil {
		return fmt.Errorf("%w in one shard (raise --shards)", err)
	}
	shard := t.Block().Key
	t.Emit(flow.Block{Kind: kindExtent, Key: shard, Meta: flow.JSON(extent{Nodes: int64(mapped.IDs.Len()), Statistics: countNodeRows(questions, mapped)})})
	t.Emit(flow.Block{Kind: kindShardIDs, Key: shard, Columns: columns.Of("id", mapped.IDs)})
	if weights, err := planOf(t).Weighing.weigh(mapped.IDs, questions, mapped.Indexes, flow.MetaOf[flow.Kind]); err != nil {
		return err
	} else if weights != nil {
		t.Emit(flow.Block{Kind: kindNodeWeights, Key: shard, Columns: weights})
	}
	for i, q := range questions {
		if flow.MetaOf[flow.Kind](q) == kindEdges {
			answer(t, q, columns.Of("rank", mapped.Indexes[i]))
		}
	}
	t.Advance(phaseBuild, 1)
	return nil
}

// routeEdges replaces a block's codes by indexes, and cuts it by destination.
type routeEdges struct{ Params GraphParams }

func (r routeEdges) Run(t *flow.Task) error {
	b, p, bounds := t.Input(kindEdges)[0], planOf(t), boundsOf(t)
	indexes := arr.Cast(arr.Of(indexesOf(t, b.Get("id").Len(), bounds)), indexType(bounds))
	edges, loops := edgesort.Orient(edgesort.Edges{
		Src: arr.Take(indexes, arr.Values[int32](b.Get("src"))),
		Dst: arr.Take(indexes, arr.Values[int32](b.Get("dst"))),
		ID:  p.edgeIDs(b, p.edgeIDType()), Weight: p.weights(b),
	}, p.Undirected, r.Params.DropLoops)
	for shard, e := range edgesort.Split(edges, bounds) {
		if e.Len() > 0 {
			t.Emit(flow.Block{Kind: kindPiece, Key: int64(shard), Seq: b.Key, Columns: columns.Of("src", e.Src).
				With("dst", e.Dst).With("edge_id", e.ID).With("weight", e.Weight).With("reversed", e.Reversed)})
		}
	}
	fact{Statistics: map[string]int64{"loop_rows": loops}}.emit(t)
	t.Advance(phaseBuild, 1)
	return nil
}

func indexType(bounds []int64) arrow.DataType { return arr.IntType(0, bounds[len(bounds)-1]) }

// assembleShard sorts the pieces that reach a shard into CSC form.
type assembleShard struct{ Params GraphParams }

func (a assembleShard) Run(t *flow.Task) error {
	key, known, p, bounds := t.Block().Key, t.Input(kindShardIDs)[0].Get("id"), planOf(t), boundsOf(t)
	var pieces []edgesort.Edges
	for _, b := range t.Input(kindPiece) {
		pieces = append(pieces, edgesort.Edges{Src: b.Get("src"), Dst: b.Get("dst"), ID: b.Get("edge_id"), Weight: b.Get("weight"), Reversed: b.Get("reversed")})
	}
	if len(pieces) == 0 {
		none := arr.New(indexType(bounds), 0)
		pieces = append(pieces, edgesort.Edges{Src: none, Dst: none, ID: arr.New(p.edgeIDType(), 0), Weight: p.Weight.Empty()})
	}
	c := edgesort.Assemble(bounds[key], known.Len(), pieces)
	parallel := c.Tidy(a.Params.Dedupe)
	colPtr := arr.Cast(arr.Of(c.ColPtr), arr.IntType(0, int64(c.Len()))) // narrow offsets stay in cache better
	shard := Shard{IDs: known, Graph: csc.Graph{First: bounds[key], ColPtr: colPtr, Row: c.Src, EdgeID: c.ID, Weight: c.Weight}}
	shard.reversed = packBits(arr.Values[uint8](c.Reversed))
	shard.describe(t, key, extent{Undirected: p.Undirected, Statistics: map[string]int64{"duplicates_dropped": parallel.Dropped, "mirrored_rows": parallel.Mirrored}})
	t.Emit(shard.block(key))
	t.Count("nodes", known.Len())
	t.Count("edges", c.Len())
	t.Advance(phaseBuild, 1)
	return nil
}
