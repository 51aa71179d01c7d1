package transforms

import (
	"errors"
	"math"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/columns"
	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/internal/mem"
	"github.com/hopmill/hopmill/internal/pqwrite"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/kernels/sample"
)

func init() { beam.RegisterDoFn(toBatches) }

// Batches is a handle on sampled batches.
type Batches struct {
	lineage
	graph              Graph
	params             SampleParams
	topology, features []beam.PCollection
	// The seeds, in the order that their places refer to. Without them, a place is an index.
	seeds, seedCounts beam.PCollection
	grouping          *grouping // nil without groups
}

// PCollection returns the batches as a PCollection<dataset.Batch>. Their slices must not be changed.
func (s Batches) PCollection(scope beam.Scope) beam.PCollection {
	b := s.env.stages(scope, "Batches")
	_, sampled := s.sample(b, toBlocks)
	var batches []beam.PCollection
	for _, o := range sampled {
		batches = append(batches, beam.ParDo(b.Scope, toBatches, o.Only(kindRows)))
	}
	return beam.Flatten(b.Scope, batches...) // nothing else consumes these, as flow.Flatten would see to
}

func toBatches(b flow.Block, emit func(dataset.Batch)) {
	r := flow.MetaOf[run](b)
	for i := range b.Get("batch").Len() {
		emit(dataset.Batch{
			Split: r.Split.Name, Epoch: int32(r.Epoch), Batch: r.batch(int64(i)),
			SampleIndex:  listAt[int64](b.Get("sample_index"), i),
			EdgeSrc:      listAt[int32](b.Get("edge_src"), i),
			EdgeDst:      listAt[int32](b.Get("edge_dst"), i),
			NodesPerHop:  listAt[int32](b.Get("nodes_per_hop"), i),
			EdgesPerHop:  listAt[int32](b.Get("edges_per_hop"), i),
			EdgeID:       listAt[int64](b.Get("edge_id"), i),
			Features:     listAt[float32](b.Get("features"), i),
			EdgeFeatures: listAt[float32](b.Get("edge_features"), i),
		})
	}
}

func listAt[T arr.Number](lists arrow.Array, i int) []T {
	if lists == nil {
		return nil
	}
	lo, hi := lists.(*array.List).ValueOffsets(i)
	return arr.Values[T](lists.(*array.List).ListValues())[lo:hi:hi]
}

// batchRows collects the batches of a run as rows of the table "batches".
type batchRows struct {
	run                                run
	numbers                            []int64
	nodes, edgeIDs                     lists[int64]
	src, dst, nodesPerHop, edgesPerHop lists[int32]
	features, edgeFeatures             lists[float32]
}

func (r *batchRows) add(b sample.Batch, from inlineFeatures) error {
	if max(len(r.features.values)+b.Nodes.Len()*r.run.NodeWidth, len(r.edgeFeatures.values)+b.Src.Len()*r.run.EdgeWidth) > math.MaxInt32/4 {
		return errors.New("its inline features exceed 2 GiB (lower the fan-out or the batch size)")
	}
	if max(len(r.nodes.values)+b.Nodes.Len(), len(r.src.values)+b.Src.Len()) > math.MaxInt32 {
		return errors.New("with the batches before it in its file, it has 2^31 nodes or edges (make the batches smaller)")
	}
	n := int(r.run.Slots)
	r.numbers = append(r.numbers, r.run.batch(int64(len(r.numbers))))
	r.nodes.add(b.Nodes, n)
	r.src.add(b.Src, n)
	r.dst.add(b.Dst, n)
	r.nodesPerHop.add(b.NodesPerHop, n)
	r.edgesPerHop.add(b.EdgesPerHop, n)
	if r.run.EdgeIDs {
		r.edgeIDs.add(b.EdgeIDs, n)
	}
	if width := r.run.NodeWidth; width > 0 {
		gatherFeatures(r.features.next(b.Nodes.Len()*width, n), from.nodes, b.Nodes)
	}
	if width := r.run.EdgeWidth; width > 0 {
		gatherFeatures(r.edgeFeatures.next(b.Src.Len()*width, n), from.edges, b.EdgeIDs)
	}
	return nil
}

// finish hands the batches of a whole run over.
func (r *batchRows) finish(t *flow.Task, to sink) error {
	fact{Statistics: map[string]int64{"sampled_nodes": int64(len(r.nodes.values)), "sampled_edges": int64(len(r.src.values))}}.emit(t)
	t.Count("batches", len(r.numbers))
	t.Count("sampled_edges", len(r.src.values))
	if to != toFiles {
		t.Pass(flow.Block{Kind: kindRows, Key: t.Block().Key, Meta: flow.JSON(r.run), Columns: r.columns()})
		return nil
	}
	place := &dataset.BatchRange{Split: r.run.Split.Name, Epoch: r.run.Epoch, First: r.run.First}
	// Compression would take longer than sampling, and trainers read a row group at a time.
	return stagedFile{Table: tableBatches, File: dataset.File{Batches: place}}.writeRecord(t, r.columns().Record(), pqwrite.Options{RowGroupBytes: 2 << 20})
}

func (r *batchRows) columns() columns.Set {
	n := len(r.numbers)
	set := columns.Of("split", arr.OfStrings(slices.Repeat([]string{r.run.Split.Name}, n))).
		With("epoch", arr.Of(slices.Repeat([]int32{int32(r.run.Epoch)}, n))).With("batch", arr.Of(r.numbers)).
		With("sample_index", r.nodes.array()).With("edge_src", r.src.array()).With("edge_dst", r.dst.array()).
		With("nodes_per_hop", r.nodesPerHop.array()).With("edges_per_hop", r.edgesPerHop.array())
	if r.run.EdgeIDs {
		set = set.With("edge_id", r.edgeIDs.array())
	}
	if r.run.NodeWidth > 0 {
		set = set.With("features", r.features.array())
	}
	if r.run.EdgeWidth > 0 {
		set = set.With("edge_features", r.edgeFeatures.array())
	}
	return set
}

// lists builds a column of lists.
type lists[T arr.Number] struct {
	ends   []int32
	values []T
}

// next adds a list of n values, to be filled in. The first reserves room for the expected number of lists like it.
func (l *lists[T]) next(n, expected int) []T {
	if l.ends == nil {
		l.values = mem.Make[T](n + n*(expected-1)*9/8)[:0]
	}
	l.values = mem.Resize(l.values, len(l.values)+n)
	l.ends = append(l.ends, int32(len(l.values)))
	return l.values[len(l.values)-n:]
}

func (l *lists[T]) add(list arrow.Array, expected int) {
	copy(l.next(list.Len(), expected), arr.Values[T](list))
}

func (l *lists[T]) array() arrow.Array {
	return arr.List(append([]int32{0}, l.ends...), arr.Of(l.values))
}
