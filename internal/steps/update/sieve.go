package update

import (
	"math"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/core"
)

// sieve decides which edges go. It names nodes by their source indexes.
type sieve struct {
	job
	// removed flags the nodes that go, and ends those that a removed edge has.
	removed, ends bitmap
	// pairs and ids lead to the rows of the removals that name edges.
	pairs            map[[2]int64][]int32
	ids              map[[2]int64][]int32 // by table and edge id
	tables           []int64
	relations, times []int64
	// foundNodes has the rows that name a node which is there.
	foundNodes []int32
	// replaced flags the old nodes that get a new row, with other foreign keys. final is nil until the nodes are numbered.
	replaced bitmap
	final    *numbering
}

// bitmap is a set of indexes.
type bitmap []uint64

func (b *bitmap) add(index int64) {
	if missing := int(index/64) + 1 - len(*b); missing > 0 {
		*b = append(*b, make([]uint64, missing)...)
	}
	(*b)[index/64] |= 1 << (index % 64)
}

func (b bitmap) has(index int64) bool {
	word := uint64(index) / 64
	return word < uint64(len(b)) && b[word]>>(uint64(index)%64)&1 != 0
}

// sieveOf returns the sieve for any removals at a task's side.
func (j job) sieveOf(t *flow.Task) *sieve {
	s, _ := flow.Shared(t, func() (*sieve, error) {
		s := &sieve{job: j, pairs: map[[2]int64][]int32{}, ids: map[[2]int64][]int32{}}
		indexes := map[int64][]int64{} // of each code, the old one first
		for _, b := range t.Side(kindFound) {
			found := arr.Values[int64](b.Get("index"))
			for i, code := range arr.Values[int64](b.Get("code")) {
				indexes[code] = append(indexes[code], found[i])
			}
		}
		for _, b := range t.Side(kindReplaced) {
			for _, index := range arr.Values[int64](b.Get("index")) {
				s.replaced.add(index)
			}
		}
		for _, b := range t.Side(kindRemovals) {
			s.add(b, indexes)
		}
		return s, nil
	})
	return s
}

func (s *sieve) add(b flow.Block, indexes map[int64][]int64) {
	column := func(name string) []int64 { return arr.Values[int64](b.Get(name)) }
	src, dst, edgeIDs := column("src"), column("dst"), column("edge_id")
	s.tables, s.relations, s.times = column("table"), column("relation"), column("time")
	for row, table := range s.tables {
		from, to := indexes[src[row]], indexes[dst[row]]
		switch {
		case src[row] == anyValue:
			key := [2]int64{table, edgeIDs[row]}
			s.ids[key] = append(s.ids[key], int32(row))
		case from == nil:
		case table == anyValue:
			s.foundNodes = append(s.foundNodes, int32(row))
			for _, index := range from {
				s.removed.add(index)
			}
		case to != nil:
			s.ends.add(from[0])
			s.ends.add(to[0])
			key := [2]int64{from[0], to[0]}
			s.pairs[key] = append(s.pairs[key], int32(row))
		}
	}
}

// edge is one of either source, or one of their links.
type edge struct {
	src, dst, id, time int64
	relation           int32
}

// drops reports whether an edge goes. If matched is not nil, it is called with each row of the removals that names the edge.
// expire is the time of the oldest edges that stay, in the unit of the edge's source.
func (s *sieve) drops(e edge, expire int64, matched func(row int32)) bool {
	r := &s.Relations[e.relation]
	if s.Tables[r.Table].HoldsKeys() {
		return s.dropsKey(e)
	}
	dropped := s.removed.has(e.src) || s.removed.has(e.dst) || e.time < expire && s.Tables[r.Table].Time != ""
	if e.src >= s.Bounds[len(s.Bounds)-1] { // Edges are removed before the new ones come.
		return dropped
	}
	if len(s.ids) > 0 {
		dropped = s.matches(s.ids[[2]int64{int64(r.Table), e.id}], e, matched) || dropped
	}
	if !s.ends.has(e.dst) || !s.ends.has(e.src) {
		return dropped
	}
	if r.Forward == e.relation {
		dropped = s.matches(s.pairs[[2]int64{e.src, e.dst}], e, matched) || dropped
	}
	if r.Forward != e.relation || r.Undirected {
		dropped = s.matches(s.pairs[[2]int64{e.dst, e.src}], e, matched) || dropped
	}
	return dropped
}

// matches reports whether any of some rows has the edge's table, relation and time.
func (s *sieve) matches(rows []int32, e edge, matched func(row int32)) (found bool) {
	r := &s.Relations[e.relation]
	for _, row := range rows {
		if s.tables[row] != int64(r.Table) || s.relations[row] != anyValue && s.relations[row] != int64(r.Forward) || s.times[row] != anyValue && s.times[row] != e.time {
			continue
		}
		found = true
		if matched != nil {
			matched(row)
		}
	}
	return found
}

// expiryFor returns the time of the oldest edges that stay, for times that are yet to be multiplied by scale.
func (j job) expiryFor(scale int64) int64 {
	if j.Expire == math.MinInt64 {
		return j.Expire
	}
	return j.Expire/scale + min(1, max(0, j.Expire%scale))
}

// sifter returns a function that appends the places of the edges that go, among those into a shard's node, which has the source index dst.
// The shard's times are yet to be multiplied by scale, and matched is as for [sieve.drops].
func (s *sieve) sifter(from source, scale int64, matched func(row int32)) func(places []int64, node int, dst int64) []int64 {
	colPtr, edges, expire := arr.Int64s(from.ColPtr), from.Reader(), s.expiryFor(scale)
	var edgeIDs []int64
	if len(s.ids) > 0 {
		edgeIDs = arr.Int64s(from.EdgeID)
	}
	return func(places []int64, node int, dst int64) []int64 {
		for at := colPtr[node]; at < colPtr[node+1]; at++ {
			if s.drops(edge{from.offset + edges.Src(at), dst, core.ValueAt(edgeIDs, at), edges.Time(at), edges.Relation(at)}, expire, matched) {
				places = append(places, at)
			}
		}
		return places
	}
}

// droppedIn returns the places of a shard's edges that go. scale is that of the new rows' times.
func (s *sieve) droppedIn(from source, scale int64, matched func(row int32)) (places []int64) {
	if !s.removes() {
		return nil
	}
	if from.old {
		scale = 1
	}
	sift := s.sifter(from, scale, matched)
	for node := range from.IDs.Len() {
		places = sift(places, node, from.offset+from.First+int64(node))
	}
	return places
}
