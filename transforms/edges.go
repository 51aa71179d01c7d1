package transforms

import (
	"reflect"
	"slices"
	"sync"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/columns"
	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/internal/ids"
	"github.com/hopmill/hopmill/internal/mem"
	"github.com/hopmill/hopmill/internal/weights"
)

func init() {
	flow.Register(decodeEdges{}, outline{})
	beam.RegisterDoFn(toEdgeBlock)
	beam.RegisterCoder(reflect.TypeFor[EdgeBlock](), encodeEdgeBlock, decodeEdgeBlock)
}

// Edges is a handle on an edge table.
type Edges struct {
	lineage
	blocks   beam.PCollection
	tallies  beam.PCollection // and the outline
	nodes    beam.PCollection // of kindFileNodes
	features *listTable       // nil without edge features
}

func newEdges(b flow.Builder, l lineage, outlined, written flow.Output) Edges {
	tallies := flow.Flatten(b.Scope, outlined.Only(kindOutline), written.Only(kindTally))
	return Edges{lineage: l, blocks: written.Only(kindEdges), tallies: tallies, nodes: written.Only(kindFileNodes)}
}

// kindOutline holds an outline as its Meta.
const kindOutline flow.Kind = "outline"

// outline is what is known of the edges before a row is read.
type outline struct {
	Weight      weights.Type // that they have if there are no rows
	Undirected  bool
	NodeWeights int
}

func (o outline) emit(t *flow.Task) { t.Emit(flow.Block{Kind: kindOutline, Meta: flow.JSON(o)}) }

// Run makes an outline a step, which emits itself.
func (o outline) Run(t *flow.Task) error {
	o.emit(t)
	return nil
}

// outlineOf returns the outline among a task's side blocks, if there is one.
func outlineOf(t *flow.Task) outline {
	for _, b := range t.Side(kindOutline) {
		return flow.MetaOf[outline](b)
	}
	return outline{}
}

// EdgeBlock is a run of an edge table's rows. Its arrays must not be changed.
type EdgeBlock struct {
	// Src and Dst hold the user's ids: int64, uint64 or string, alike in all blocks.
	Src, Dst arrow.Array
	// ID holds the edge ids, as int64.
	ID arrow.Array
	// Weight is float64, or nil. Exact weights may also be int64 or float32, alike in all blocks.
	Weight arrow.Array
}

// PCollection returns the edges as a PCollection<EdgeBlock>.
func (e Edges) PCollection(s beam.Scope) beam.PCollection {
	b := e.env.stages(s, "Edges")
	return beam.ParDo(b.Scope, toEdgeBlock, e.rows(b))
}

// rows returns the edges as blocks of kindRows.
func (e Edges) rows(b flow.Builder) beam.PCollection {
	return b.Each(decodeEdges{}, e.blocks, b.Once(planIDs{Shards: 1}, e.tallies).Only(kindPlan)).Only(kindRows)
}

func (e EdgeBlock) columns() columns.Set {
	return columns.Of("edge_id", e.ID).With("src", e.Src).With("dst", e.Dst).With("weight", e.Weight)
}

func toEdgeBlock(b flow.Block) EdgeBlock {
	return EdgeBlock{Src: b.Get("src"), Dst: b.Get("dst"), ID: b.Get("edge_id"), Weight: b.Get("weight")}
}

func encodeEdgeBlock(e EdgeBlock) ([]byte, error) {
	return flow.Encode(flow.Block{Columns: e.columns()})
}

func decodeEdgeBlock(data []byte) (EdgeBlock, error) {
	b, err := flow.Decode(data)
	return toEdgeBlock(b), err
}

// kindEdges is a run of edges whose ends are codes, so that all work on edges
// is on int32 and only the distinct ids are ever compared or exchanged.
//
//	id        the block's distinct ids, of any id type
//	src, dst  places in id
//	edge_id   if the user gave them
//	weight    if the user gave them, of any type of weights
//
// Keys are unique and follow row order.
const kindEdges flow.Kind = "edges"

const (
	blockRows    = 1 << 20
	blockIDBytes = 64 << 20 // ends a block of long strings early
)

// edgeWriter collects edges into blocks, and emits each with its tally.
type edgeWriter struct {
	task     *flow.Task
	key      int64
	ids      ids.Dictionary
	idBytes  int
	src, dst []int32
	edgeID   []int64
	weight   []arrow.Array
}

var edgeWriters = sync.Pool{New: func() any { return new(edgeWriter) }}

func newEdgeWriter(t *flow.Task, firstKey int64) *edgeWriter {
	w := edgeWriters.Get().(*edgeWriter)
	w.task, w.key = t, firstKey
	return w
}

// add copies edges. Their ids may have any mix of types.
func (w *edgeWriter) add(e EdgeBlock) {
	from, to := len(w.src), len(w.src)+e.Src.Len()
	w.src, w.dst = mem.Resize(w.src, to), mem.Resize(w.dst, to)
	w.ids.Encode(w.src[from:], e.Src)
	w.ids.Encode(w.dst[from:], e.Dst)
	w.edgeID = mem.Append(w.edgeID, arr.Values[int64](e.ID))
	if e.Weight != nil {
		w.weight = append(w.weight, arr.Clone(e.Weight))
	}
	w.idBytes += columns.Of("", e.Src).With("", e.Dst).Bytes()
	if to >= blockRows || w.idBytes >= blockIDBytes {
		w.flush()
	}
}

func (w *edgeWriter) flush() {
	if len(w.src) == 0 {
		return
	}
	b := flow.Block{Kind: kindEdges, Key: w.key, Columns: columns.Of("id", w.ids.IDs()).
		With("src", copyOf(w.src)).With("dst", copyOf(w.dst)).With("edge_id", copyOf(w.edgeID)).With("weight", weights.Concat(w.weight))}
	w.task.Emit(tallyOf(b, 0))
	w.task.Emit(b)
	w.ids.Reset()
	w.key, w.idBytes = w.key+1, 0
	w.src, w.dst, w.edgeID, w.weight = w.src[:0], w.dst[:0], w.edgeID[:0], nil
}

// close emits the last block, and gives the writer's memory to the next task.
func (w *edgeWriter) close() {
	w.flush()
	w.task = nil
	edgeWriters.Put(w)
}

// copyOf returns a copy of values, or nil if there are none.
func copyOf[T arr.Number](values []T) arrow.Array {
	if len(values) == 0 {
		return nil
	}
	return arr.Of(mem.Append(nil, values))
}

// decodeEdges turns codes back into ids of the plan's type, and fills in edge ids.
type decodeEdges struct{}

func (decodeEdges) Run(t *flow.Task) error {
	b, p := t.Block(), planOf(t)
	rows := p.decode(b)
	rows.ID = p.edgeIDs(b, arrow.PrimitiveTypes.Int64)
	t.Pass(flow.Block{Kind: kindRows, Key: b.Key, Columns: rows.columns()})
	return nil
}

// decode returns the edges of a block with their ids, and with edge ids only if the user gave them.
func (p plan) decode(b flow.Block) EdgeBlock {
	known, _ := ids.Convert(b.Get("id"), p.IDType)
	end := func(name string) arrow.Array { return arr.Take(known, arr.Values[int32](b.Get(name))) }
	return EdgeBlock{Src: end("src"), Dst: end("dst"), ID: b.Get("edge_id"), Weight: p.weights(b)}
}

// weights returns the weights of a block in the type that all have together.
func (p plan) weights(b flow.Block) arrow.Array { return weights.Convert(b.Get("weight"), p.Weight) }

// edgeIDs returns the edge ids of a block, as type t.
func (p plan) edgeIDs(b flow.Block, t arrow.DataType) arrow.Array {
	if given := b.Get("edge_id"); given != nil {
		return arr.Cast(given, t)
	}
	at, _ := slices.BinarySearch(p.blockKeys, b.Key)
	return arr.Sequence(t, p.firstRows[at], b.Get("src").Len())
}
