package update

import (
	"math/bits"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/storage/columns"
)

// A node that only edges name goes with the last of them. A shard has only its nodes' in-edges, so
// each tells the others which of their nodes it still names, and which have lost an edge.

func init() { flow.Register(surveyShard{}) }

const (
	// kindEnds carries to a shard of either source, its Key, the places of the nodes that are "named" by an edge that stays, and that "lost" one.
	kindEnds flow.Kind = "surveyed-ends"
	// kindLosses sums up the edges that go from a shard, its Key. It has the "matched" rows of the removals.
	kindLosses flow.Typed[losses] = "losses"
	// kindLostRows has the "table" and the "edge_id" of the rows with features that go from a shard, its Key.
	kindLostRows flow.Kind = "lost-rows"
)

// losses counts the rows that go, for each edge table, and the loops among them all.
type losses struct {
	Old   bool
	Rows  []int64
	Loops int64
	// Unmatched counts the rows of the removals, without those that name a node which is there.
	Unmatched int
}

// addSurvey sets w.losses and w.lostRows, and returns the blocks of kindEnds.
func (w *wiring) addSurvey(shards, changesPlan beam.PCollection) beam.PCollection {
	surveyed := w.Spread(surveyShard{w.job}, shards, append(slices.Clip(w.removals), w.changes.Stats, changesPlan)...)
	w.losses = []beam.PCollection{surveyed.Only(kindLosses)}
	if slices.ContainsFunc(w.Tables, func(t edgeTable) bool { return t.Featured }) {
		w.lostRows = []beam.PCollection{surveyed.Only(kindLostRows)}
	}
	return surveyed.Pieces(kindEnds)
}

type surveyShard struct{ job }

func (j surveyShard) Run(t *flow.Task) error {
	b, sieve := t.Block(), j.sieveOf(t)
	if sieve.idle() {
		return nil
	}
	s, err := j.openChecked(t, b)
	if err != nil {
		return err
	}
	defer s.release()
	var matched bitmap
	dropped := sieve.droppedIn(s, j.timeScale(graph.PlanOf(t).Schema.Time), func(row int32) { matched.add(int64(row)) })
	sum := losses{Old: s.old, Rows: make([]int64, len(j.Tables)), Unmatched: len(sieve.tables) - len(sieve.foundNodes)}
	var (
		named, lost    bitmap
		tables, rowIDs []int64
	)
	edges, edgeIDs := s.Reader(), arr.Int64s(s.EdgeID)
	for at, dst := range s.EachEdge() {
		kept := len(dropped) == 0 || dropped[0] != at
		if !kept {
			dropped = dropped[1:]
		}
		if j.Tables[j.Relations[edges.Relation(at)].Table].HoldsKeys() {
			sieve.surveyKey(edge{src: edges.Src(at), dst: dst, relation: edges.Relation(at)}, s.offset, kept, &named, &lost, &sum)
			continue
		}
		if kept {
			named.add(edges.Src(at))
			named.add(dst)
			continue
		}
		lost.add(edges.Src(at))
		lost.add(dst)
		r := j.Relations[edges.Relation(at)]
		if r.Forward != edges.Relation(at) || edges.IsReversed(at) {
			continue
		}
		sum.Rows[r.Table]++
		if edges.Src(at) == dst {
			sum.Loops++
		}
		if j.Tables[r.Table].Featured {
			tables, rowIDs = append(tables, int64(r.Table)), append(rowIDs, edgeIDs[at])
		}
	}
	t.Emit(kindLosses.Block(b.Key, sum, columns.Of("matched", arr.Of(matched.within(0, 64*int64(len(matched)))))))
	t.Emit(flow.Block{Kind: kindLostRows, Key: b.Key, Columns: columns.Of("table", arr.Of(tables)).With("edge_id", arr.Of(rowIDs))})
	j.sendEnds(t, s.old, named, lost)
	return nil
}

func (j job) sendEnds(t *flow.Task, old bool, named, lost bitmap) {
	bounds, first := j.Bounds, int64(0)
	if !old {
		bounds, first = graph.BoundsOf(t), 1<<core.TableShift
	}
	t.SetPlace(t.Block().Key - first)
	for shard := range len(bounds) - 1 {
		kept, gone := named.within(bounds[shard], bounds[shard+1]), lost.within(bounds[shard], bounds[shard+1])
		if len(kept)+len(gone) > 0 {
			t.Emit(flow.Block{Kind: kindEnds, Key: first + int64(shard), Seq: t.Block().Key, Columns: columns.Of("named", arr.Of(kept)).With("lost", arr.Of(gone))})
		}
	}
}

// within returns the members from lo up to hi, counted from lo.
func (b bitmap) within(lo, hi int64) (places []int32) {
	for word := lo / 64; word < min(int64(len(b)), (hi+63)/64); word++ {
		for rest := b[word]; rest != 0; rest &= rest - 1 {
			if index := 64*word + int64(bits.TrailingZeros64(rest)); lo <= index && index < hi {
				places = append(places, int32(index-lo))
			}
		}
	}
	return places
}
