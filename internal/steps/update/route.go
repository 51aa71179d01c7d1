package update

import (
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/algo/edgesort"
	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/weights"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/input/times"
	"github.com/hopmill/hopmill/internal/leak"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/steps/read"
	"github.com/hopmill/hopmill/kernels/patch"
)

func init() { flow.Register(routeEdges{}) }

// kindMoved is [graph.KindPiece] for the old edges into nodes that change their order. Their sources are still old indexes.
const kindMoved flow.Kind = "moved-piece"

// routeEdges sends the edges of a shard of the new rows to their ranges, and those of an old shard if no range is based on it.
type routeEdges struct{ job }

func (j routeEdges) Run(t *flow.Task) error {
	b := t.Block()
	if err := j.cutKeys(t, b); err != nil {
		return err
	}
	if b.Is(kindOldShard) && !planOf(t).reorders(j.typeOf(t, b)) {
		return nil
	}
	n, err := j.numberingOf(t)
	if err != nil {
		return err
	}
	s, err := j.openChecked(t, b)
	if err != nil {
		return err
	}
	defer s.release()
	t.SetPlace(b.Key & (1<<core.TableShift - 1))
	edges := s.InEdges(arrow.PrimitiveTypes.Int64)
	edges.ID = arr.Cast(s.EdgeID, n.edgeIDType())
	edges.Weight, _ = ownWeights(s.Shard)
	if s.old {
		j.move(t, s, edges, n)
		return nil
	}
	if edges, err = j.complete(takeEdges(edges, j.keptRows(t, s, n)), n); err != nil {
		return err
	}
	j.send(t, edges, n)
	return nil
}

func takeEdges(e edgesort.Edges, at []int32) edgesort.Edges {
	return graph.PieceOf(flow.Block{Columns: core.TakeRows(graph.PieceColumns(e), at)})
}

// placesWhere returns those below n that pass a test.
func placesWhere(n int, test func(at int) bool) []int32 {
	places := make([]int32, 0, n)
	for at := range n {
		if test(at) {
			places = append(places, int32(at))
		}
	}
	return places
}

// move sends an old shard's edges to the ranges of their destinations, if those stay.
func (j job) move(t *flow.Task, s source, edges edgesort.Edges, n *numbering) {
	edges.Dst = arr.Of(arr.Int64s(n.lookUp(edges.Dst, 0)))
	edges.Weight = weights.Convert(edges.Weight, n.Weight)
	if j.Graph.Undirected {
		edges.Reversed = arr.Of(unpackBits(s.Reversed, edges.Len()))
	}
	dst := arr.Values[int64](edges.Dst)
	edges = takeEdges(edges, placesWhere(len(dst), func(at int) bool { return dst[at] != patch.None }))
	for r, piece := range edgesort.Split(edges, n.bounds) {
		if piece.Len() > 0 {
			t.Emit(flow.Block{Kind: kindMoved, Key: int64(r), Seq: t.Block().Key, Columns: graph.PieceColumns(piece)})
		}
	}
}

// keptRows returns the places of the new edges that stay. Those that an undirected file has had reversed are reversed again later.
func (j job) keptRows(t *flow.Task, s source, n *numbering) []int32 {
	dropped, edges := j.sieveOf(t).given(n).droppedIn(s, n.TimeScale, nil), s.Reader()
	return placesWhere(s.Row.Len(), func(at int) bool {
		if len(dropped) > 0 && dropped[0] == int64(at) {
			dropped = dropped[1:]
			return false
		}
		return !edges.IsReversed(int64(at))
	})
}

// complete gives new edges their indexes, their ids, and the columns of the old ones.
func (j job) complete(e edgesort.Edges, n *numbering) (_ edgesort.Edges, err error) {
	e.Src, e.Dst = n.lookUp(e.Src, j.nodes()), n.lookUp(e.Dst, j.nodes())
	e.ID = arr.Cast(j.continuedIDs(e.ID, e.Relation), n.edgeIDType())
	e.Weight = n.weightsOf(e.Weight, e.Len())
	if e.Time, err = scaled(e.Time, n.TimeScale); err != nil {
		return e, err
	}
	if j.Time != nil && e.Time == nil {
		e.Time = arr.Of(slices.Repeat([]int64{times.Always}, e.Len()))
	}
	if len(n.times) > 0 {
		err = j.delay(e, n)
	}
	return e, err
}

// continuedIDs returns the edge ids of some new rows as int64. Their positions count on from the old rows of their tables.
func (j job) continuedIDs(given, relations arrow.Array) arrow.Array {
	edgeIDs, numbers := slices.Clone(arr.Int64s(given)), arr.Values[int32](relations)
	for i := range edgeIDs {
		if table := &j.Tables[j.Relations[core.ValueAt(numbers, int64(i))].Table]; table.EdgeID == "" {
			edgeIDs[i] += table.NextID
		}
	}
	return arr.Of(edgeIDs)
}

// weightsOf returns the weights of n new edges in the plan's type. Edges without any weigh 1, as in a table without weights.
func (p *plan) weightsOf(given arrow.Array, n int) arrow.Array {
	switch {
	case p.Weight == weights.None || n == 0:
		return p.Weight.Empty()
	case given != nil:
		return weights.Convert(given, p.Weight)
	case p.WeightOrigin == read.TableWeights:
		return arr.Of(slices.Repeat([]float64{math.NaN()}, n))
	case p.Weight == weights.Int64:
		return arr.Of(slices.Repeat([]int64{1}, n))
	case p.Weight == weights.Float32:
		return arr.Of(slices.Repeat([]float32{1}, n))
	}
	return arr.Of(slices.Repeat([]float64{1}, n))
}

// delay moves the times of some new edges, in place, to when both their ends exist. It refuses a link that is earlier than one of them.
func (j job) delay(e edgesort.Edges, n *numbering) error {
	src, dst, own, relations := arr.Int64s(e.Src), arr.Int64s(e.Dst), arr.Values[int64](e.Time), arr.Values[int32](e.Relation)
	for i, time := range own {
		table := &j.Tables[j.Relations[core.ValueAt(relations, int64(i))].Table]
		own[i] = leak.EdgeTime(time, n.times[src[i]], n.times[dst[i]], n.Days[table.Name])
		if own[i] != time && table.Links && !j.Allowed.Has(leak.EarlySeeds) {
			link := fmt.Sprintf("the new link with the edge id %d", arr.Int64s(e.ID)[i])
			return leak.Early(link, time, max(n.times[src[i]], n.times[dst[i]]), *j.Time)
		}
	}
	return nil
}

// send sends new edges to their ranges, with any reverses. The edges of generated relations are among them already.
func (j job) send(t *flow.Task, edges edgesort.Edges, n *numbering) {
	relations := arr.Values[int32](edges.Relation)
	for _, group := range []struct{ generated, undirected bool }{{false, false}, {false, true}, {true, false}} {
		at := placesWhere(edges.Len(), func(at int) bool {
			number := core.ValueAt(relations, int64(at))
			generated := j.Relations[number].Forward != number
			return generated == group.generated && j.Relations[number].Undirected == group.undirected
		})
		if len(at) == 0 {
			continue
		}
		some := edges
		if len(at) < edges.Len() {
			some = takeEdges(edges, at)
		}
		some, loops := edgesort.Orient(some, group.undirected, j.Graph.DropLoops)
		if j.Graph.Undirected && !group.undirected { // so that all pieces have the same columns
			some.Reversed = arr.Of(make([]uint8, some.Len()))
		}
		if !group.generated {
			core.EmitCounts(t, map[string]int64{"loop_rows": loops})
		}
		graph.EmitPieces(t, t.Block().Key, some, n.bounds)
	}
}
