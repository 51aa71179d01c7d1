package update

import (
	"bytes"
	"slices"

	"github.com/hopmill/hopmill/internal/algo/edgesort"
	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/build"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/kernels/patch"
)

// An old edge that shares both ends with a new one is its rival: deduplication may drop either, and a new row may take the place of
// an old reverse. Rivals are taken out of the old shard, and are sorted and cleaned together with the new edges.

// merge returns the range's edges as a shard without its nodes' columns, and flags the nodes whose edges change.
func (m *merger) merge(t *flow.Task) (graph.Shard, error) {
	pieces := m.piecesOf(t, graph.KindPiece, m.index.DataType())
	added := edgesort.Assemble(m.first, len(m.places), pieces)
	changes := patch.Changes{Index: m.index, Nodes: arr.Of(m.places), Dropped: arr.Of(m.dropEdges(t)), Added: graphOf(m.first, added)}
	places, err := m.rivalsOf(changes)
	if err != nil {
		return graph.Shard{}, err
	}
	rivals := edgesort.Columns{ColPtr: make([]int64, len(m.places)+1)}
	if len(places) > 0 {
		rivals = m.oldEdges(places)
		pieces[0] = rivals.Edges
		added = edgesort.Assemble(m.first, len(m.places), pieces)
		changes.Dropped = arr.Of(slices.Sorted(slices.Values(slices.Concat(arr.Values[int64](changes.Dropped), places))))
	}
	keep, _ := build.KeepOf(m.Graph) // The old graph was built with it.
	m.parallel = added.Tidy(keep)
	m.flagDifferences(rivals, added)
	changes.Added = graphOf(m.first, added)
	result, err := patch.Apply(m.base.Graph, changes)
	if err != nil {
		return graph.Shard{}, err
	}
	shard := graph.Shard{Graph: result.Graph, Split: result.Column(m.base.Split, added.Split)}
	shard.Reversed = core.PackBits(arr.Values[uint8](result.Column(m.reversed, added.Reversed)))
	shard.ColPtr = arr.Cast(shard.ColPtr, arr.IntType(0, int64(shard.Row.Len())))
	return shard, nil
}

// dropEdges returns the places of the old edges that go, and flags the nodes that lose any.
func (m *merger) dropEdges(t *flow.Task) (dropped []int64) {
	m.changed = make([]uint8, len(m.places))
	sieve := m.sieveOf(t)
	if sieve.idle() {
		return nil
	}
	sift := sieve.given(m.numbering).sifter(m.base, 1, nil)
	for node, place := range m.places {
		if before := len(dropped); place != patch.None {
			dropped = sift(dropped, int(place), m.oldIndexes[node])
			m.changed[node] = uint8(min(1, len(dropped)-before))
		}
	}
	return dropped
}

// rivalsOf returns the places of the old edges that are sorted and cleaned again, together with the new ones.
func (m *merger) rivalsOf(c patch.Changes) ([]int64, error) {
	ownIDs := slices.ContainsFunc(m.Tables, func(t edgeTable) bool { return t.EdgeID != "" })
	if ownIDs && slices.Contains(m.Bases, -1) { // Edges with one id are in the order of their sources, which has changed.
		var places []int64
		colPtr, dropped := arr.Values[int64](m.base.ColPtr), arr.Values[int64](c.Dropped)
		for _, place := range m.places {
			for at := colPtr[max(place, 0)]; place != patch.None && at < colPtr[place+1]; at++ {
				if _, gone := slices.BinarySearch(dropped, at); !gone {
					places = append(places, at)
				}
			}
		}
		return places, nil
	}
	if !ownIDs && !m.Graph.Dedupe && !m.Graph.Undirected {
		return nil, nil
	}
	places, err := patch.Parallel(m.base.Graph, c)
	return arr.Values[int64](places), err
}

// oldEdges returns the old edges at some ascending places, with new indexes, grouped by destination.
func (m *merger) oldEdges(places []int64) edgesort.Columns {
	colPtr, oldPtr, next := make([]int64, len(m.places)+1), arr.Values[int64](m.base.ColPtr), 0
	for node, place := range m.places {
		for place != patch.None && next < len(places) && places[next] < oldPtr[place+1] {
			next++
		}
		colPtr[node+1] = int64(next)
	}
	e := edgesort.Expand(m.first, colPtr, m.lookUp(arr.Take(m.base.Row, places), 0))
	e.ID, e.Weight, e.Reversed = arr.Take(m.base.EdgeID, places), arr.Take(m.base.Weight, places), arr.Take(m.reversed, places)
	e.Relation, e.Time, e.Split = arr.Take(m.base.Relation, places), arr.Take(m.base.Time, places), arr.Take(m.base.Split, places)
	return edgesort.Columns{ColPtr: colPtr, Edges: e}
}

// flagDifferences flags the nodes that get other edges than those that were taken from them. A new duplicate that is dropped changes nothing.
func (m *merger) flagDifferences(taken, given edgesort.Columns) {
	taken.Dst = nil
	before, after := graph.PieceColumns(taken.Edges), graph.PieceColumns(given.Edges)
	for node := range m.changed {
		lo, hi := taken.ColPtr[node], taken.ColPtr[node+1]
		same := hi-lo == given.ColPtr[node+1]-given.ColPtr[node]
		for i := 0; same && lo < hi && i < len(before); i++ {
			width := int64(arr.Width(before[i].Array))
			same = bytes.Equal(arr.Raw(before[i].Array)[lo*width:hi*width], arr.Raw(after[i].Array)[given.ColPtr[node]*width:][:(hi-lo)*width])
		}
		if !same {
			m.changed[node] = 1
		}
	}
}
