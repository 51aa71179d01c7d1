package update

import (
	"slices"
	"sort"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/ids"
	"github.com/hopmill/hopmill/internal/base/weights"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/input/times"
	"github.com/hopmill/hopmill/internal/steps/build"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/steps/read"
	"github.com/hopmill/hopmill/internal/storage/columns"
	"github.com/hopmill/hopmill/transforms/params"
)

func init() { flow.Register(takeCensus{}) }

const (
	// kindIDs has the nodes of a shard of either source, its Key, without those that are removed by name. It has
	// their "id", source "index" and "fate", the shard's "node_time" and weights of nodes, and any "time_from" of [job.timeSourcesOf].
	kindIDs flow.Typed[origin] = "source-ids"
	// kindCensus sums up that shard. It has its "first" id, and a "sample" of the ids that stay, at even steps of their load.
	kindCensus flow.Typed[census] = "source-census"
)

// The fate of a node in one source. One that both have gets the higher of its two.
const (
	// goes is that of a node that has lost its last edge, and has no row in a node table. It is also that of a new foreign key.
	goes uint8 = iota
	// doubtful is that of such a node if it may have a row, or may be named by a loop that was dropped.
	doubtful
	stays
	// listed is that of a node with a row in one of the update's node tables.
	listed
)

// origin says where some ids come from.
type origin struct {
	Old  bool
	Type int
}

type census struct {
	origin
	Nodes int64
	// Load is that of building a shard of its nodes and edges.
	Load int64
	// Traits are those of its ids. Spelled and Staying are those of all, and of the ones that stay, if digits count as integers.
	Traits, Spelled, Staying ids.Traits
	// File is set for an old shard.
	File         *core.StoredFile  `json:",omitempty"`
	Weight       weights.Type      `json:",omitempty"`
	WeightOrigin read.WeightOrigin `json:",omitempty"`
	WideEdgeIDs  bool              `json:",omitempty"`
	NodeColumns  []string          `json:",omitempty"`
	// Rows counts the new rows of each edge table, and Timed says that some new row has a time.
	Rows  []int64 `json:",omitempty"`
	Timed bool    `json:",omitempty"`
	// GoneRows counts the nodes that are removed or replaced. Among the new ones, it counts only those with a row.
	GoneRows int64 `json:",omitempty"`
}

type takeCensus struct{ job }

func (j takeCensus) Run(t *flow.Task) error {
	b := slices.Concat(t.Input(kindOldShard), t.Input(graph.KindShard))[0]
	s, err := j.open(t, b)
	if err != nil {
		return err
	}
	defer s.release()
	c := census{origin: origin{s.old, j.typeOf(t, b)}, Nodes: int64(s.IDs.Len()), WideEdgeIDs: arr.Is[int64](s.EdgeID)}
	fates, sieve := j.fatesOf(t, s, c.Type), j.sieveOf(t)
	present, staying := make([]int32, 0, len(fates)), make([]int32, 0, len(fates))
	for node, fate := range fates {
		if sieve.losesRow(s.offset+s.First+int64(node)) && (s.old || fate == listed) {
			c.GoneRows++
		}
		if sieve.removed.has(s.offset + s.First + int64(node)) {
			continue
		}
		present = append(present, int32(node))
		if fate != goes {
			staying = append(staying, int32(node))
		}
	}
	values := graph.KeptWeights{Nodes: s.Kept.Nodes}.AddTo(columns.Set(nil).With("node_time", s.NodeTime))
	for _, column := range values {
		c.NodeColumns = append(c.NodeColumns, column.Name)
	}
	nodes := append(columns.Of("id", s.IDs).With("index", arr.Sequence(arrow.PrimitiveTypes.Int64, s.offset+s.First, len(fates))).With("fate", arr.Of(fates)), values...)
	t.Emit(kindIDs.Block(b.Key, c.origin, copyRows(nodes.With("time_from", j.timeSourcesOf(s, c.Type)), present)))

	j.describe(t, &c, s, staying)
	if s.old {
		c.File = new(kindOldShard.Meta(b))
	}
	t.Emit(kindCensus.Block(b.Key, c, columns.Of("first", arr.Clone(arr.Slice(s.IDs, 0, min(1, len(fates))))).With("sample", j.sample(&c, s, staying))))
	return nil
}

// copyRows is [core.TakeRows] for places that ascend.
func copyRows(rows columns.Set, at []int32) (copied columns.Set) {
	if len(at) < core.RowCount(rows) {
		return core.TakeRows(rows, at)
	}
	for _, c := range rows {
		copied = copied.With(c.Name, arr.Clone(c.Array))
	}
	return copied
}

// fatesOf returns that of each of a shard's nodes.
func (j job) fatesOf(t *flow.Task, s source, nodeType int) []uint8 {
	fates, isolated := slices.Repeat([]uint8{stays}, s.IDs.Len()), goes
	if s.old {
		isolated = j.fateOfIsolated(j.Types[nodeType].Listing)
	}
	if s.old && j.LostLoops && j.Params.Expire != "" && j.Types[nodeType].Listing != allListed { // A node that only dropped loops name may lose those.
		fates = slices.Repeat([]uint8{isolated}, len(fates))
	}
	for _, step := range []struct {
		column string
		fate   uint8
	}{{"lost", isolated}, {"named", stays}} {
		for _, b := range t.Input(kindEnds) {
			for _, node := range arr.Values[int32](b.Get(step.column)) {
				fates[node] = step.fate
			}
		}
	}
	for _, b := range t.Input(build.KindListed) {
		for node, flag := range arr.Values[uint8](b.Get("listed")) {
			fates[node] = max(fates[node], flag*listed)
		}
		for node, flag := range arr.Values[uint8](b.Get("named")) {
			if flag == 0 {
				fates[node] = goes
			}
		}
	}
	return fates
}

// fateOfIsolated returns that of an old node that has lost its last edge.
func (j job) fateOfIsolated(l listing) uint8 {
	switch choice := j.Params.IsolatedNodes; {
	case choice == params.KeepIsolated || choice == "" && l == allListed:
		return stays
	case choice == params.DropIsolated || l == noneListed && !j.LostLoops:
		return goes
	}
	return doubtful
}

// describe fills in what the plan needs to know of a shard's ids, weights and rows.
func (j job) describe(t *flow.Task, c *census, s source, staying []int32) {
	known := s.IDs
	if known.Len() > 0 {
		c.Traits = ids.TraitsOf(known)
	}
	for _, b := range t.Input(build.KindListed) { // Keys that may dangle have no say.
		named := arr.Values[uint8](b.Get("named"))
		known, c.Traits = arr.Take(known, placesWhere(len(named), func(node int) bool { return named[node] != 0 })), build.KindListed.Meta(b)
	}
	c.Spelled, c.Staying = c.Traits, c.Traits
	if j.removes() {
		c.Spelled, c.Staying = spelledTraits(known), spelledTraits(arr.Take(s.IDs, staying))
	}
	if own, from := ownWeights(s.Shard); s.old || s.Row.Len() > 0 {
		c.Weight, c.WeightOrigin = weights.TypeOf(own), from
	}
	if s.old {
		return
	}
	isTime := func(time int64) bool { return time != times.Always }
	c.Timed = slices.ContainsFunc(arr.Values[int64](s.Time), isTime) || slices.ContainsFunc(arr.Values[int64](s.NodeTime), isTime)
	c.Rows = make([]int64, len(j.Tables))
	edges := s.Reader()
	for at := range int64(s.Row.Len()) {
		if r := j.Relations[edges.Relation(at)]; r.Forward == edges.Relation(at) && !edges.IsReversed(at) {
			c.Rows[r.Table]++
		}
	}
}

// spelledTraits returns the traits that ids would have as text.
func spelledTraits(known arrow.Array) ids.Traits { return ids.TraitsOf(ids.Narrow(known)) }

// sample sets a shard's load, and returns a sample of the ids at some places. A hub may be in it several times.
func (j job) sample(c *census, s source, staying []int32) arrow.Array {
	const sampleSize = 64
	colPtr, loads := arr.Int64s(s.ColPtr), make([]int64, len(staying))
	nodeLoad, edgeLoad := int64(1+j.Types[c.Type].Width/8), int64(1)
	if j.Graph.Undirected && !s.old {
		edgeLoad = 2
	}
	for i, node := range staying {
		c.Load += nodeLoad + edgeLoad*(colPtr[node+1]-colPtr[node])
		loads[i] = c.Load
	}
	at := make([]int32, min(sampleSize, c.Load))
	for i := range at {
		before := c.Load * int64(i) / int64(len(at))
		at[i] = staying[sort.Search(len(loads), func(k int) bool { return loads[k] > before })]
	}
	return arr.Take(s.IDs, at)
}
