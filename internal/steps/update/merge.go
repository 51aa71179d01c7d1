package update

import (
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/algo/edgesort"
	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/weights"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/steps/read"
	"github.com/hopmill/hopmill/internal/storage/columns"
	"github.com/hopmill/hopmill/kernels/csc"
	"github.com/hopmill/hopmill/kernels/patch"
)

func init() { flow.Register(mergeShard{}) }

// kindMerged has the "old" index of each node of a new shard, its Key, and flags those whose in-edges have "changed". Its meta is the number of its range.
const kindMerged flow.Typed[int] = "merged"

// mergeShard makes a shard of a range: the old edges that stay, and the new ones.
type mergeShard struct{ job }

func (j mergeShard) Admit(t *flow.Task) error {
	const leastWidth = 8 // of an edge
	p, key := planOf(t), t.Block().Key
	pieces := core.BytesOf(t.Input(graph.KindPiece)) + core.BytesOf(t.Input(kindMoved))
	var old int64
	if base := p.Bases[key]; base >= 0 {
		first, end := slices.Index(p.Bases, base), key+1
		for end < int64(len(p.Bases)) && p.Bases[end] == base {
			end++
		}
		old = p.Files[base].Bytes / (end - int64(first))
	}
	idBytes := core.BytesOf(t.Input(kindRange))
	edges := (old + pieces) / leastWidth
	bytes := 2*old + 3*pieces + 3*idBytes + edges*flow.Told[graph.Demand](t).ShardEdge/2
	if bytes > flow.Room(t.Memory()) {
		return graph.RefuseShard(t, edges, bytes, bytes+bytes/2) // other shards may be larger
	}
	t.Reserve(2*old + 3*pieces + 3*idBytes)
	return nil
}

func (j mergeShard) Run(t *flow.Task) error {
	n, err := j.numberingOf(t)
	if err != nil {
		return err
	}
	nodes := t.Input(kindRange)[0]
	key := n.shards[nodes.Key]
	if key < 0 {
		return nil
	}
	m := merger{job: j.job, numbering: n, first: n.bounds[nodes.Key], oldIndexes: arr.Values[int64](nodes.Get("old"))}
	if err := m.openBase(t); err != nil {
		return err
	}
	defer m.base.release()
	shard, err := m.merge(t)
	if err != nil {
		return err
	}
	shard.IDs, shard.Kept = nodes.Get("id"), graph.KeptWeightsOf(nodes.Columns)
	if shard.NodeTime, err = j.timesOfRange(n, nodes); err != nil {
		return err
	}
	graph.PlaceWeights(n.WeightOrigin, &shard)
	nodeType := n.Spaces[n.typeOfRange(int(nodes.Key))].Type
	stats := graph.ShardStats{Undirected: j.Graph.Undirected, Type: nodeType, Statistics: m.statistics(t, shard)}
	stats.NodeTimes = j.Time != nil && slices.Contains(j.Time.Nodes, nodeType)
	for number, r := range j.Relations {
		stats.Timelines = append(stats.Timelines, int(r.Forward) == number)
	}
	shard.Describe(t, key, stats)
	t.Emit(kindMerged.Block(key, int(nodes.Key), columns.Of("old", nodes.Get("old")).With("changed", arr.Of(m.changed))))
	t.Emit(shard.Block(key))
	t.Expect(core.PhaseBuild, 1)
	t.Advance(core.PhaseBuild, 1)
	return nil
}

// merger holds the work on one range.
type merger struct {
	job
	*numbering
	first      int64
	oldIndexes []int64
	// base has the old edges, with their own weights as Weight, and places has each node's place in it, or patch.None.
	base     source
	places   []int32
	reversed arrow.Array // a flag for each edge of base, in an undirected graph
	changed  []uint8
	parallel edgesort.Parallel
}

// openBase maps the old shard that the range lies in, or else makes one of the edges that were moved to it.
func (m *merger) openBase(t *flow.Task) (err error) {
	m.places = make([]int32, len(m.oldIndexes))
	number := m.Bases[t.Block().Key]
	if number < 0 {
		moved := edgesort.Assemble(m.first, len(m.places), m.piecesOf(t, kindMoved, arrow.PrimitiveTypes.Int64))
		m.base = source{Shard: graph.Shard{Graph: graphOf(m.first, moved), Split: moved.Split}, old: true, release: func() {}}
		m.places, m.reversed = arr.Values[int32](arr.Sequence(arrow.PrimitiveTypes.Int32, 0, len(m.places))), moved.Reversed
		return nil
	}
	if m.base, err = m.openChecked(t, kindOldShard.Block(int64(number), m.Files[number], nil)); err != nil {
		return err
	}
	for node, index := range m.oldIndexes {
		m.places[node] = patch.None
		if index != patch.None {
			m.places[node] = int32(index - m.base.First)
		}
	}
	own, _ := ownWeights(m.base.Shard)
	m.base.Weight = weights.Convert(own, m.Weight)
	m.base.EdgeID = arr.Cast(m.base.EdgeID, m.edgeIDType())
	m.base.ColPtr = arr.Of(arr.Int64s(m.base.ColPtr))
	if m.Graph.Undirected {
		m.reversed = arr.Of(unpackBits(m.base.Reversed, m.base.Row.Len()))
	}
	return nil
}

func graphOf(first int64, c edgesort.Columns) csc.Graph {
	return csc.Graph{First: first, ColPtr: arr.Of(c.ColPtr), Row: c.Src, EdgeID: c.ID, Weight: c.Weight, Relation: c.Relation, Time: c.Time}
}

// piecesOf returns a task's pieces of a kind, after one without edges that has the graph's columns, and indexes of that type.
func (m *merger) piecesOf(t *flow.Task, kind flow.Kind, index arrow.DataType) []edgesort.Edges {
	schema := graph.Schema{Timed: m.Time != nil, EdgeSplits: m.EdgeSplits}
	none := graph.Plan{WideEdgeIDs: m.WideEdgeIDs, Weight: m.Weight, Schema: schema}.NoEdges(m.bounds)
	none.Src, none.Dst = arr.New(index, 0), arr.New(index, 0)
	if m.Types[0].Name != "" {
		none.Relation = arr.Of[int32](nil)
	}
	if m.Graph.Undirected {
		none.Reversed = arr.Of[uint8](nil)
	}
	pieces := []edgesort.Edges{none}
	for _, b := range t.Input(kind) {
		pieces = append(pieces, graph.PieceOf(b))
	}
	return pieces
}

// statistics returns a shard's share of the rows whose reverse is a row, and emits the counts of the duplicates.
func (m *merger) statistics(t *flow.Task, s graph.Shard) map[string]int64 {
	core.EmitCounts(t, map[string]int64{"duplicates_dropped": m.parallel.Dropped, read.LighterDropped: m.parallel.Lighter, read.HeavierDropped: m.parallel.Heavier})
	if !m.Graph.Undirected || m.Graph.Dedupe {
		return map[string]int64{"mirrored_rows": m.parallel.Mirrored}
	}
	// Every other row but a loop has an edge that is its reverse, in this shard or another.
	var mirrored int64
	edges := s.Reader()
	for at, dst := range s.EachEdge() {
		if edges.IsReversed(at) {
			mirrored--
		} else if edges.Src(at) != dst && m.Relations[edges.Relation(at)].Undirected {
			mirrored++
		}
	}
	return map[string]int64{"mirrored_rows": mirrored}
}
