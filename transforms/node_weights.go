package transforms

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/columns"
	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/internal/ids"
	"github.com/hopmill/hopmill/io/table"
)

func init() { flow.Register(readNodeWeights{}) }

// These two kinds list nodes: "id", and then any weights, as int64 columns that
// are named by [weightColumn]. The weights go to the shards with the ids.
const (
	// kindFileNodes is a run of the nodes of a graph file.
	kindFileNodes flow.Kind = "file-nodes"
	// kindWeightRows is a run of a node table's rows.
	kindWeightRows flow.Kind = "weight-rows"
)

func weightColumn(i int) string { return "weight/" + strconv.Itoa(i) }

// weightsIn returns the weights that a list of nodes, or a question from one, has.
func weightsIn(b flow.Block) (weights []arrow.Array) {
	for a := b.Get(weightColumn(0)); a != nil; a = b.Get(weightColumn(len(weights))) {
		weights = append(weights, a)
	}
	return weights
}

// nodeWeighing says which weights the nodes get. The zero value gives them none.
type nodeWeighing struct {
	From  flow.Kind `json:",omitempty"`
	Names []string  `json:",omitempty"`
}

// weighingOfFile names the n weights of a graph file's nodes.
func weighingOfFile(n int) nodeWeighing {
	w := nodeWeighing{From: kindFileNodes}
	for i := range n {
		w.Names = append(w.Names, fmt.Sprint("weight_", i+1))
	}
	if n == 1 {
		w.Names[0] = "weight"
	}
	return w
}

// nodeWriter collects nodes and their weights into blocks.
type nodeWriter struct {
	task        *flow.Task
	kind        flow.Kind
	key         int64
	parts       [][]arrow.Array // of the ids, and of each weight
	rows, bytes int
}

// add copies nodes.
func (w *nodeWriter) add(known arrow.Array, weights []arrow.Array) {
	if w.parts == nil {
		w.parts = make([][]arrow.Array, 1+len(weights))
	}
	for i, a := range append([]arrow.Array{known}, weights...) {
		w.parts[i], w.bytes = append(w.parts[i], arr.Clone(a)), w.bytes+columns.Of("", a).Bytes()
	}
	if w.rows += known.Len(); w.rows >= blockRows || w.bytes >= blockFeatureBytes {
		w.flush()
	}
}

func (w *nodeWriter) flush() {
	if w.rows == 0 {
		return
	}
	b := flow.Block{Kind: w.kind, Key: w.key, Columns: columns.Of("id", ids.Concat(w.parts[0]))}
	for i, parts := range w.parts[1:] {
		b.Columns = b.Columns.With(weightColumn(i), arr.Concat(parts))
	}
	if w.kind == kindFileNodes { // a node table's ids are tallied where its other columns are read
		w.task.Emit(tallyOf(b, 0))
	}
	w.task.Emit(b)
	w.key, w.parts, w.rows, w.bytes = w.key+1, nil, 0, 0
}

// readNodeWeights turns a portion of a node table into blocks of kindWeightRows.
type readNodeWeights struct{ Names []string }

func (r readNodeWeights) Run(t *flow.Task) error {
	split, w := flow.MetaOf[table.Split](t.Block()), nodeWriter{task: t, kind: kindWeightRows, key: t.Block().Key}
	err := split.Read(t.Context(), func(c table.Chunk) error {
		for i, name := range r.Names {
			values := arr.Values[int64](c.Columns[1+i])
			if at := slices.IndexFunc(values, func(v int64) bool { return v < 0 }); at >= 0 {
				return fmt.Errorf("%s: column %q is %d, but a node's weight is not negative", split.Place(c.Row(at)), name, values[at])
			}
		}
		w.add(c.Columns[0], c.Columns[1:])
		t.Advance(phaseRead, c.Bytes)
		return nil
	})
	if err == nil {
		w.flush()
	}
	return err
}

// weigh returns a column for each weight of the known nodes. ranks gives the
// place among them of each id of each list, and kindOf the kind that a list comes from.
func (w nodeWeighing) weigh(known arrow.Array, lists []flow.Block, ranks []arrow.Array, kindOf func(flow.Block) flow.Kind) (set columns.Set, _ error) {
	for i, name := range w.Names {
		weights, listed := slices.Repeat([]int64{1}, known.Len()), make([]bool, known.Len())
		for l, list := range lists {
			if kindOf(list) != w.From {
				continue
			}
			given := arr.Values[int64](list.Get(weightColumn(i)))
			for row, rank := range arr.Values[int32](ranks[l]) {
				if listed[rank] && weights[rank] != given[row] {
					return nil, fmt.Errorf("the node table has several rows for id %q, and column %q is %d in one and %d in another (keep one)",
						ids.Format(known, int(rank)), name, weights[rank], given[row])
				}
				weights[rank], listed[rank] = given[row], true
			}
		}
		set = set.With(name, arr.Of(weights))
	}
	return set, nil
}
