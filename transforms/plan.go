package transforms

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/columns"
	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/internal/ids"
	"github.com/hopmill/hopmill/internal/weights"
)

func init() { flow.Register(planIDs{}) }

// kindTally sums up a block of edges or table rows, and has its Key. Its Meta is
// a tally, and its columns are even samples of the block's id, src and dst.
const kindTally flow.Kind = "tally"

type tally struct {
	Edges, IDs           int64
	CellBytes            int64 // of the features that come with the ids
	Traits               ids.Traits
	Weight               weights.Type
	MinEdgeID, MaxEdgeID int64 // of those that the user gave
	// Of ids read as strings: how many are integers, and one that is not.
	Integers   int64
	NotInteger string
}

const tallySample = 512

func tallyOf(b flow.Block, cellBytes int) flow.Block {
	known := b.Get("id")
	m := tally{CellBytes: int64(cellBytes), IDs: int64(known.Len()), Traits: ids.TraitsOf(known), Integers: int64(known.Len())}
	if ids.TypeOf(known) == ids.String {
		for _, id := range slices.Backward(arr.Strings(known)) {
			_, signed := ids.Parse(id, ids.Int64)
			if _, unsigned := ids.Parse(id, ids.Uint64); !signed && !unsigned {
				m.Integers, m.NotInteger = m.Integers-1, id
			}
		}
	}
	if given := arr.Values[int64](b.Get("edge_id")); given != nil {
		m.MinEdgeID, m.MaxEdgeID = slices.Min(given), slices.Max(given)
	}
	samples := columns.Of("id", evenSample(known))
	if b.Kind == kindEdges {
		m.Edges, m.Weight = int64(b.Get("src").Len()), weights.TypeOf(b.Get("weight"))
		for _, end := range []string{"src", "dst"} {
			samples = samples.With(end, arr.Take(known, arr.Values[int32](evenSample(b.Get(end)))))
		}
	}
	return flow.Block{Kind: kindTally, Key: b.Key, Meta: flow.JSON(m), Columns: samples}
}

func evenSample(a arrow.Array) arrow.Array {
	at := make([]int64, min(a.Len(), tallySample))
	for i := range at {
		at[i] = int64(i) * int64(a.Len()) / int64(len(at))
	}
	return arr.Take(a, at)
}

// kindPlan holds a plan: what is only known once all the input has been read.
const kindPlan flow.Kind = "plan"

type plan struct {
	IDType      ids.Type
	Edges       int64
	WideEdgeIDs bool
	Weight      weights.Type
	Undirected  bool // as asked, or as the graph file is
	Weighing    nodeWeighing

	splitters            arrow.Array // the lowest id of each shard but the first
	blockKeys, firstRows []int64     // of the blocks of edges
}

func planOf(t *flow.Task) plan {
	b := t.Side(kindPlan)[0]
	p := flow.MetaOf[plan](b)
	p.splitters, p.blockKeys, p.firstRows = b.Get("splitter"), arr.Values[int64](b.Get("key")), arr.Values[int64](b.Get("first_row"))
	return p
}

func (p plan) emit(t *flow.Task) {
	t.Emit(flow.Block{Kind: kindPlan, Meta: flow.JSON(p), Columns: columns.Of("splitter", p.splitters).
		With("key", arr.Of(p.blockKeys)).With("first_row", arr.Of(p.firstRows))})
}

func (p plan) shards() int { return p.splitters.Len() + 1 }

func (p plan) edgeIDType() arrow.DataType {
	if p.WideEdgeIDs {
		return arrow.PrimitiveTypes.Int64
	}
	return arrow.PrimitiveTypes.Int32
}

// planIDs turns tallies into a plan, and a fact.
type planIDs struct {
	Shards     int
	Memory     int64
	Undirected bool
	BothEnds   bool
	Weighing   nodeWeighing // that takes the place of a graph file's
}

func (s planIDs) Run(t *flow.Task) error {
	var (
		p   plan
		all tally
	)
	for _, b := range t.Side(kindTally) {
		m := flow.MetaOf[tally](b)
		if m.Edges > 0 {
			p.blockKeys, p.firstRows = append(p.blockKeys, b.Key), append(p.firstRows, p.Edges)
		}
		p.Edges, p.Weight = p.Edges+m.Edges, p.Weight.Join(m.Weight)
		p.WideEdgeIDs = p.WideEdgeIDs || m.MinEdgeID < math.MinInt32 || max(m.MaxEdgeID, p.Edges) > math.MaxInt32
		all.IDs, all.Integers, all.Traits = all.IDs+m.IDs, all.Integers+m.Integers, all.Traits|m.Traits
		if all.NotInteger == "" {
			all.NotInteger = m.NotInteger
		}
	}
	o := outlineOf(t)
	if s.Undirected = s.Undirected || o.Undirected; len(s.Weighing.Names) == 0 {
		s.Weighing = weighingOfFile(o.NodeWeights)
	}
	p.IDType, p.Weight, p.Undirected, p.Weighing = all.Traits.Type(), cmp.Or(p.Weight, o.Weight), s.Undirected, s.Weighing
	p.splitters = s.splitters(t.Side(kindTally), p.IDType)
	p.emit(t)
	f := fact{IDType: string(p.IDType), NumEdges: p.Edges}
	if all.NotInteger != "" && all.Integers >= (all.IDs+3)/4 {
		f.Warnings = []string{fmt.Sprintf("ids are read as strings, because %q is not a plain integer although many others are; "+
			"1, 01 and 1.0 are then different nodes", all.NotInteger)}
	} else if p.IDType == ids.String && all.NotInteger == "" && all.Traits.Conflict() {
		f.Warnings = []string{"ids are read as strings, because no integer type holds both the negative ones and those from 2^63 on"}
	}
	f.emit(t)
	return nil
}

// splitters cuts the ids so that shards receive about equal numbers of edges and ids.
func (s planIDs) splitters(tallies []flow.Block, idType ids.Type) arrow.Array {
	samples, shares, load := []arrow.Array{idType.Empty()}, []float64{}, int64(0)
	add := func(sample arrow.Array, standsFor int64) {
		sample, _ = ids.Convert(sample, idType)
		samples, load = append(samples, sample), load+standsFor
		shares = append(shares, slices.Repeat([]float64{float64(standsFor) / float64(sample.Len())}, sample.Len())...)
	}
	for _, b := range tallies {
		m := flow.MetaOf[tally](b)
		add(b.Get("id"), m.IDs+m.CellBytes/32)
		if m.Edges > 0 {
			add(b.Get("dst"), m.Edges)
		}
		if m.Edges > 0 && (s.Undirected || s.BothEnds) {
			add(b.Get("src"), m.Edges)
		}
	}
	shards := s.Shards
	if shards == 0 {
		// Pieces number blocks times shards, so large graphs get larger shards. Building
		// one takes about 50 bytes an edge, and a worker should have room for a few.
		largest := min(max(s.Memory/256, 1<<16), 1<<26)
		shards = int(min(max(min(load>>20, 63), load/largest)+1, maxShards))
	}
	return ids.Splitters(arr.Concat(samples), shares, shards)
}
