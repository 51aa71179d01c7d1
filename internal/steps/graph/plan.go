package graph

import (
	"slices"
	"strconv"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/ids"
	"github.com/hopmill/hopmill/internal/base/weights"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/read"
	"github.com/hopmill/hopmill/internal/storage/columns"
)

// KindPlan holds a plan: what is only known once all the input has been read.
const KindPlan flow.Typed[Plan] = "plan"

// Plan says how ids find their shards, and how blocks of edges become the graph's columns.
type Plan struct {
	IDSpace      `json:"-"` // the first of Spaces, and in a plain graph the only one
	Spaces       []IDSpace
	Tables       []read.TableSpec
	Schema       Schema // without its counts
	Edges        int64
	AllRows      []int64 // of each table, with the bad ones
	WideEdgeIDs  bool
	Weight       weights.Type
	WeightOrigin read.WeightOrigin `json:",omitempty"`
	Undirected   bool              // as asked, or as the graph file is
	Weighing     read.NodeWeighing

	BlockKeys, FirstRows []int64 `json:"-"` // of the blocks of edges; rows count within their table, with the bad ones
}

// PlanOf returns the plan among a task's side blocks.
func PlanOf(t *flow.Task) Plan {
	b := t.Side(KindPlan)[0]
	p := KindPlan.Meta(b)
	for i := range p.Spaces {
		p.Spaces[i].Splitters = b.Get(strconv.Itoa(i))
	}
	p.IDSpace = p.Spaces[0]
	p.BlockKeys = arr.Values[int64](b.Get("key"))
	p.FirstRows = arr.Values[int64](b.Get("first_row"))
	return p
}

// Emit outputs the plan as a block of [KindPlan].
func (p Plan) Emit(t *flow.Task) {
	set := columns.Of("key", arr.Of(p.BlockKeys)).With("first_row", arr.Of(p.FirstRows))
	for i, space := range p.Spaces {
		set = set.With(strconv.Itoa(i), space.Splitters)
	}
	t.Emit(KindPlan.Block(0, p, set))
}

// SpaceNamed returns the ids of a node type, or nil.
func (p Plan) SpaceNamed(name string) *IDSpace {
	if at := slices.IndexFunc(p.Spaces, func(s IDSpace) bool { return s.Type == name }); at >= 0 {
		return &p.Spaces[at]
	}
	return nil
}

// TypeOfShard returns the name of a shard's node type.
func (p Plan) TypeOfShard(shard int64) (name string) {
	for _, s := range p.Spaces {
		if int64(s.FirstShard) <= shard {
			name = s.Type
		}
	}
	return name
}

// TableOf returns the table that a block of edges comes from.
func (p Plan) TableOf(b flow.Block) read.TableSpec { return p.Tables[b.Key>>core.TableShift] }

// firstRow returns the position in its table at which a block of edges starts.
func (p Plan) firstRow(b flow.Block) int64 {
	at, _ := slices.BinarySearch(p.BlockKeys, b.Key)
	return p.FirstRows[at]
}

// placeOf numbers a block among those of its table, for [flow.Task.SetPlace]. Only for edges is the number exact.
func (p Plan) placeOf(b flow.Block) int64 {
	if at, found := slices.BinarySearch(p.BlockKeys, b.Key); found && (b.Is(read.KindEdges) || b.Is(read.KindForeignKeys)) {
		return int64(at)
	}
	return core.PlaceOf(b.Key)
}

// SetPlace numbers a task that sends pieces of a block of edges.
func (p Plan) SetPlace(t *flow.Task, b flow.Block) { t.SetPlace(p.placeOf(b)) }

// shards returns how many the graph has.
func (p Plan) shards() int {
	last := p.Spaces[len(p.Spaces)-1]
	return last.FirstShard + last.Shards()
}

// EdgeIDType returns the narrowest type that holds all edge ids.
func (p Plan) EdgeIDType() arrow.DataType {
	if p.WideEdgeIDs {
		return arrow.PrimitiveTypes.Int64
	}
	return arrow.PrimitiveTypes.Int32
}

// IDSpace is the ids of a node type. Shards are numbered across the types; each
// type has one at least, and none spans two.
type IDSpace struct {
	Type       string `json:",omitempty"` // empty in a plain graph
	IDType     ids.Type
	FirstShard int
	// Heaviest estimates the edges and ids of its largest shard, from the samples.
	Heaviest int64 `json:",omitempty"`
	// Traits are those of the ids, without any foreign keys that may dangle.
	Traits ids.Traits `json:",omitempty"`

	Splitters arrow.Array `json:"-"` // the lowest id of each of its shards but the first
}

// Shards returns how many the node type has.
func (s IDSpace) Shards() int { return s.Splitters.Len() + 1 }
