package update

import (
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/annotate"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/storage/columns"
)

// A duplicate or a loop that was dropped has features and no edge, so nothing shows whose they are.
// An update that removes anything therefore keeps only the old features that an edge or a link still uses.

func init() { flow.Register(listUsedRows{}, keepUsedRows{}) }

// kindUsedRows carries the "edge_id" of some edges or links that stay to the block of old features that has its Key.
const kindUsedRows flow.Kind = "used-rows"

var (
	kindOldFeatures = annotate.KindFeaturesOf(core.TableEdgeFeatures)
	kindFeatureSpan = annotate.KindFeatureSpansOf(core.TableEdgeFeatures)
)

// usedFeatures returns the blocks that a stage has loaded of the old features, without the rows that must go though no edge of theirs does.
func (w *wiring) usedFeatures(loaded flow.Output) beam.PCollection {
	features := loaded.Only(kindOldFeatures)
	if !w.removes() || !w.Graph.Dedupe && !w.Graph.DropLoops {
		return features
	}
	users := w.old.Shards
	if slices.ContainsFunc(w.Tables, func(t edgeTable) bool { return t.Links }) {
		users = flow.Flatten(w.Scope, users, core.Relabel(w.Builder, w.old.LoadLinks(), core.RelabelFn{Table: 1}))
	}
	used := w.Spread(listUsedRows{w.job}, users, append(slices.Clip(w.removals), loaded.Only(kindFeatureSpan))...)
	return w.ByKey(keepUsedRows{}, []beam.PCollection{features, used.Pieces(kindUsedRows)}).Only(kindOldFeatures)
}

// listUsedRows sends the ids of what stays of an old shard, or of a block of old links, to their features.
type listUsedRows struct{ job }

func (j listUsedRows) Run(t *flow.Task) error {
	b, sieve, used := t.Block(), j.sieveOf(t), make([][]int64, len(j.Tables))
	note := func(e edge) {
		if table := j.Relations[e.relation].Table; j.Tables[table].Featured && !sieve.drops(e, j.Expire, nil) {
			used[table] = append(used[table], e.id)
		}
	}
	if !b.Is(kindOldShard) {
		eachLink(b, note)
	} else if err := j.eachOldEdge(t, note); err != nil {
		return err
	}
	for _, edgeIDs := range used {
		slices.Sort(edgeIDs)
	}
	t.SetPlace(b.Key & (1<<core.TableShift - 1))
	for _, block := range slices.Backward(t.Side(kindFeatureSpan)) {
		span := kindFeatureSpan.Meta(block)
		edgeIDs := &used[j.tableNamed(span.Scope)]
		if at, _ := slices.BinarySearch(*edgeIDs, span.First); at < len(*edgeIDs) {
			t.Emit(flow.Block{Kind: kindUsedRows, Key: block.Key, Seq: b.Key, Columns: columns.Of("edge_id", core.CopyOf((*edgeIDs)[at:]))})
			*edgeIDs = (*edgeIDs)[:at]
		}
	}
	return nil
}

func eachLink(b flow.Block, use func(edge)) {
	links := graph.PieceOf(b)
	src, dst, edgeIDs := arr.Values[int64](links.Src), arr.Values[int64](links.Dst), arr.Values[int64](links.ID)
	times, relations := arr.Values[int64](links.Time), arr.Values[int32](links.Relation)
	for i := range int64(len(src)) {
		use(edge{src[i], dst[i], edgeIDs[i], core.ValueAt(times, i), core.ValueAt(relations, i)})
	}
}

func (j job) eachOldEdge(t *flow.Task, use func(edge)) error {
	s, err := j.openChecked(t, t.Block())
	if err != nil {
		return err
	}
	defer s.release()
	edges, edgeIDs := s.Reader(), arr.Int64s(s.EdgeID)
	for at, dst := range s.EachEdge() {
		use(edge{edges.Src(at), dst, edgeIDs[at], edges.Time(at), edges.Relation(at)})
	}
	return nil
}

type keepUsedRows struct{}

func (keepUsedRows) Run(t *flow.Task) error {
	b := t.Input(kindOldFeatures)[0]
	rows := annotate.FeatureRowsOf(b)
	used := make([]bool, len(rows.IDs))
	for _, piece := range t.Input(kindUsedRows) {
		for _, id := range arr.Values[int64](piece.Get("edge_id")) {
			if row, found := slices.BinarySearch(rows.IDs, id); found {
				used[row] = true
			}
		}
	}
	if kept := placesWhere(len(used), func(row int) bool { return used[row] }); len(kept) > 0 {
		t.Emit(flow.Block{Kind: b.Kind, Key: b.Key, Scope: b.Scope, Columns: rows.Take(kept).Block(b.Key).Columns})
	}
	return nil
}
