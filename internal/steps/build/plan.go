package build

import (
	"cmp"
	"math"

	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/steps/read"
)

func init() { flow.Register(PlanIDs{}) }

// admitPieces refuses more pieces, of blocks for shards, than a process that runs the whole job can keep track of.
func (s PlanIDs) admitPieces(t *flow.Task, p graph.Plan) error {
	const pieceBytes = 1 << 10 // a question and its answer, or an answer and its edges
	last, bytes := p.Spaces[len(p.Spaces)-1], int64(0)
	for _, b := range t.Side(read.KindTally) {
		m := read.KindTally.Meta(b)
		pieces := min(m.IDs, int64(last.FirstShard+last.Shards()))
		if !s.OneLevel { // small ones travel in parcels
			pieces = min(pieces, flow.MostElements(12*m.Edges+8*m.IDs))
		}
		bytes += pieceBytes * pieces
	}
	if !t.InProcess() || bytes <= flow.Room(t.Memory()) {
		return nil
	}
	enough := flow.BudgetFor(bytes)
	if s.Shards == 0 { // each doubling of the budget halves the shards, until they have their largest size
		enough = flow.BudgetFor(flow.Room(t.Memory()))
		for bytes/(largestShard(enough)/largestShard(t.Memory())) > flow.Room(enough) {
			enough *= 2
		}
	}
	return flow.OverBudget("keeps track of each block's piece for each shard", bytes, t.Memory(), enough)
}

// admitAllEdges refuses more rows than a later task can hold, if it needs them all. Where
// rows may be dropped, that is left to the task itself, since only the built graph tells how many stay.
func (s PlanIDs) admitAllEdges(t *flow.Task, p graph.Plan) error {
	work := flow.Told[graph.AllEdges](t)
	if work.Work == "" || s.Dedupe || s.DropLoops {
		return nil
	}
	mostNodes, mostEdges := int64(0), p.Edges
	for _, b := range t.Side(read.KindTally) {
		mostNodes += read.KindTally.Meta(b).IDs
	}
	if p.Undirected {
		mostEdges *= 2
	}
	return work.Allow(t, 0, p.Edges, work.Bytes(mostNodes, mostEdges))
}

// PlanIDs turns tallies and outlines into a plan, a first schema and a manifest entry. The
// zero value is for one plain table.
type PlanIDs struct {
	Shards     int
	Workers    int  `json:",omitempty"`
	OneLevel   bool `json:",omitempty"` // as in flow.Builder
	Undirected bool
	Dedupe     bool
	DropLoops  bool `json:",omitempty"`
	BothEnds   bool
	// Changes says that the rows are those of [Changes]. The rest of the job waits for them, so their shards are small, to keep all cores busy.
	Changes  bool              `json:",omitempty"`
	Weighing read.NodeWeighing // that takes the place of a graph file's
	// The keys of the tallies number the Tables, and then the node tables, whose types are Lists.
	Tables    []read.TableSpec
	Lists     []string
	SeedType  string
	NodeTimes []NodeTimes `json:",omitempty"`
}

// NodeTimes says how the nodes of a type get their times.
type NodeTimes struct{ Type, Column, Unit string }

// Run implements [flow.Step].
func (s PlanIDs) Run(t *flow.Task) error {
	if s.Tables == nil {
		s.Tables = []read.TableSpec{{}}
	}
	if err := read.CheckEnds(t, s.Undirected); err != nil {
		return err
	}
	o := read.OutlineOf(t)
	s.Undirected = s.Undirected || o.Undirected
	if len(s.Weighing.Names) == 0 {
		s.Weighing = read.WeighingOfFile(o.NodeWeights)
	}
	p := graph.Plan{Tables: s.Tables, Undirected: s.Undirected, Weighing: s.Weighing, WeightOrigin: o.WeightOrigin}
	rows, allRows := countEdges(&p, t)
	p.AllRows = allRows
	for _, b := range t.Side(read.KindOutline) {
		o := read.KindOutline.Meta(b)
		p.Weight = cmp.Or(p.Weight, o.Weight)
		if o.Splits != "" && o.SplitRows != allRows[b.Key>>core.TableShift] {
			return wording.Errorf("%s: it has splits for %d rows, and the edge table has %d (run {Job.Split} on this table)", o.Splits, o.SplitRows, allRows[b.Key>>core.TableShift])
		}
	}
	var (
		f   = core.ManifestEntry{NumEdges: p.Edges}
		err error
	)
	p.Spaces, f.Warnings = s.spaces(t.Side(read.KindTally), t.Memory())
	if err := cmp.Or(s.admitAllEdges(t, p), s.admitPieces(t, p)); err != nil {
		return err
	}
	if p.Schema, err = s.schema(t, p.Spaces, rows); err != nil {
		return err
	}
	if p.Schema.NodeTypes == nil {
		f.IDType = string(p.Spaces[0].IDType)
	}
	p.Emit(t)
	p.Schema.Emit(t)
	f.Emit(t)
	return nil
}

// countEdges fills in what the blocks of edges have together, and returns the rows of each table: those used, and all.
func countEdges(p *graph.Plan, t *flow.Task) (rows, allRows []int64) {
	rows = make([]int64, len(p.Tables))
	allRows = make([]int64, len(p.Tables))
	for _, b := range t.Side(read.KindTally) {
		m, table := read.KindTally.Meta(b), b.Key>>core.TableShift
		if m.Edges+m.Skipped == 0 { // of nodes, whose keys lie beyond the edge tables
			continue
		}
		allRows[table] += m.Skipped
		if b.Seq == 0 {
			p.BlockKeys = append(p.BlockKeys, b.Key)
			p.FirstRows = append(p.FirstRows, allRows[table])
			p.Edges, p.Weight = p.Edges+m.Edges, p.Weight.Join(m.Weight)
			rows[table] += m.Edges
			allRows[table] += m.Edges
			p.WideEdgeIDs = p.WideEdgeIDs || m.MinEdgeID < math.MinInt32 || m.MaxEdgeID > math.MaxInt32
		}
		p.WideEdgeIDs = p.WideEdgeIDs || allRows[table] > math.MaxInt32
	}
	return rows, allRows
}
