package update

import (
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/annotate"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
)

func init() { flow.Register(keepFeatures{}, noFeatures{}) }

// kindSomeFeatures says that some features stay of the edge table whose number it holds.
const kindSomeFeatures flow.Typed[int] = "some-features"

// addEdgeFeatures returns the new graph's table "edge_features": the old rows that stay, and then the new ones.
func (w *wiring) addEdgeFeatures() graph.TableSource {
	if !slices.ContainsFunc(w.Tables, func(t edgeTable) bool { return t.Featured }) {
		return graph.TableSource{}
	}
	w.old.EdgeFeatures = w.old.EdgeFeatureFiles()
	loaded, _ := annotate.LoadFeatures(w.old.Graph, w.Builder, core.TableEdgeFeatures)
	sources := []beam.PCollection{w.usedFeatures(loaded)}
	if w.changes.EdgeFeatures.Rows.IsValid() {
		sources = append(sources, w.changes.EdgeFeatures.Rows)
	}
	kept := w.Each(keepFeatures{w.job}, flow.Flatten(w.Scope, sources...), w.lostRows...)
	tables := []beam.PCollection{w.Once(noFeatures{w.job}, append([]beam.PCollection{kept.Only(kindSomeFeatures)}, w.old.Encodings...)...).Only(core.KindRows)}
	for _, table := range w.Tables {
		if !table.Featured {
			continue
		}
		rows := core.InScope(w.Builder, kept.Only(core.KindRows), table.Name)
		if table.EdgeID != "" { // The user's edge ids come in any order.
			rows = core.Relabel(w.Builder, annotate.SortEdgeFeatures(w.Builder, rows), core.RelabelFn{Scope: table.Name})
		}
		tables = append(tables, rows)
	}
	return graph.TableSource{Rows: flow.Flatten(w.Scope, tables...)}
}

// lostIDs has the sorted edge ids of the rows that go from each edge table of either source.
type lostIDs map[lostFrom][]int64

type lostFrom struct {
	old   bool
	table int64
}

func lostIDsOf(t *flow.Task) lostIDs {
	all, _ := flow.Shared(t, func() (lostIDs, error) {
		all := lostIDs{}
		for _, b := range t.Side(kindLostRows) {
			edgeIDs := arr.Values[int64](b.Get("edge_id"))
			for i, table := range arr.Values[int64](b.Get("table")) {
				from := lostFrom{b.Key>>core.TableShift == 0, table}
				all[from] = append(all[from], edgeIDs[i])
			}
		}
		for _, edgeIDs := range all {
			slices.Sort(edgeIDs)
		}
		return all, nil
	})
	return all
}

// keepFeatures leaves out the rows that go from a block of either source's edge features, and gives new rows their edge ids.
type keepFeatures struct{ job }

func (j keepFeatures) Run(t *flow.Task) error {
	b := t.Block()
	number, old, rows := j.tableNamed(b.Scope), !b.Is(core.KindRows), annotate.FeatureRowsOf(b)
	lost := lostIDsOf(t)[lostFrom{old, int64(number)}]
	kept := placesWhere(len(rows.IDs), func(row int) bool {
		_, gone := slices.BinarySearch(lost, rows.IDs[row])
		return !gone
	})
	if len(kept) == 0 {
		return nil
	}
	if len(kept) < len(rows.IDs) || !old {
		rows = rows.Take(kept)
	}
	key := b.Key & (1<<core.TableShift - 1)
	if !old {
		key |= 1 << (core.TableShift - 1)
	}
	for i := 0; !old && j.Tables[number].EdgeID == "" && i < len(rows.IDs); i++ {
		rows.IDs[i] += j.Tables[number].NextID
	}
	out := rows.Block(key)
	out.Scope = b.Scope
	t.Emit(out)
	t.Emit(kindSomeFeatures.Block(key, number, nil))
	return nil
}

// noFeatures gives each table that is left without rows one file, for its schema.
type noFeatures struct{ job }

func (j noFeatures) Run(t *flow.Task) error {
	for i, table := range j.Tables {
		if table.Featured && !slices.ContainsFunc(t.Side(kindSomeFeatures), func(b flow.Block) bool { return kindSomeFeatures.Meta(b) == i }) {
			empty := annotate.NewFeatureRows(annotate.FeaturesIn(t, core.TableEdgeFeatures, table.Name), nil).Block(-1)
			empty.Scope = table.Name
			t.Emit(empty)
		}
	}
	return nil
}
