package build

import (
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/algo/edgesort"
	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/ids"
	"github.com/hopmill/hopmill/internal/base/mem"
	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/leak"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/steps/read"
	"github.com/hopmill/hopmill/internal/storage/columns"
	"github.com/hopmill/hopmill/kernels/idmap"
)

// A block of foreign keys becomes edges in the exchanges that other edges take. It asks for its distinct keys, which
// make no nodes. It does not ask for its sources: the shards answer it when the node table's block brings them.

// ownAnswers sets the Seq of the answers about a block's own rows apart from that of the answers about its keys.
const ownAnswers = 1 << 32

// inTableOf returns the Key of a block within the table of that number.
func inTableOf(table int, key int64) int64 {
	return int64(table)<<core.TableShift | key&(1<<core.TableShift-1)
}

// foreignKeysOf returns those of all the node tables.
func foreignKeysOf(in *graph.Input) (all []beam.PCollection) {
	for _, nodeType := range in.Lists {
		if keys, ok := in.ForeignKeys[nodeType]; ok {
			all = append(all, keys)
		}
	}
	return all
}

// splitLookups returns the questions that make nodes, and those that only look keys up.
func splitLookups(p graph.Plan, all []flow.Block) (questions, lookups []flow.Block) {
	for _, q := range all {
		if mayDangle(p, q) {
			lookups = append(lookups, q)
		} else {
			questions = append(questions, q)
		}
	}
	return questions, lookups
}

// mayDangle reports whether a question is about foreign keys that imply no nodes.
func mayDangle(p graph.Plan, question flow.Block) bool {
	return graph.KindQuestion.Meta(question) == read.KindForeignKeys && !p.Tables[question.Seq>>core.TableShift].Implied
}

// shardNodes are the nodes of a shard, with the ranks of the ids in the questions that made them. times may be nil.
type shardNodes struct {
	idmap.Result
	times arrow.Array
}

// answer returns some ranks, which may be unknown, with the times of their nodes.
func (n shardNodes) answer(ranks arrow.Array) columns.Set {
	if n.times == nil {
		return columns.Of("rank", ranks)
	}
	all, times := arr.Values[int64](n.times), mem.Make[int64](ranks.Len())
	for i, rank := range arr.Values[int32](ranks) {
		if rank >= 0 {
			times[i] = all[rank]
		}
	}
	return columns.Of("rank", ranks).With("time", arr.Of(times))
}

// answerReferences tells each block of foreign keys the ranks of its keys and of its rows.
func (n shardNodes) answerReferences(t *flow.Task, p graph.Plan, questions, lookups []flow.Block) error {
	for _, q := range lookups {
		graph.Answer(t, q, n.answer(arr.Of(ids.Find(n.IDs, q.Get("id")))))
	}
	shard := t.Block().Key
	var references []int
	for table, s := range p.Tables {
		if s.HoldsKeysOf(p.TypeOfShard(shard)) {
			references = append(references, table)
		}
	}
	var hasRow []bool
	if references != nil {
		hasRow = make([]bool, n.IDs.Len())
	}
	for i, q := range questions {
		from := graph.KindQuestion.Meta(q)
		if from == read.KindForeignKeys {
			graph.Answer(t, q, n.answer(n.Indexes[i]))
		}
		if from != read.KindTableRows.Kind() || references == nil || q.Seq>>core.TableShift > 0 { // Only a type's first table has references.
			continue
		}
		for _, rank := range arr.Values[int32](n.Indexes[i]) {
			if hasRow[rank] {
				return wording.Errorf("the table of %s has the key %q in two rows, but each row with {NodeParams.References} is a node of its own "+
					"(remove the repeats, or name a column without any with {NodeParams.ID}; if no other table names its rows, {NodeParams.RowIDs} 0 in place of that numbers them)", p.TypeOfShard(shard), ids.Format(n.IDs, int(rank)))
			}
			hasRow[rank] = true
		}
		own := n.answer(n.Indexes[i]).With("at", q.Get("at"))
		for _, table := range references {
			t.Emit(flow.Block{Kind: graph.KindAnswer, Key: inTableOf(table, q.Seq), Seq: ownAnswers + shard, Columns: own})
		}
	}
	return nil
}

// answeredEnds holds what the shards said of some ids. A key that dangles has the index graph.UnknownID.
type answeredEnds[T arr.Int] struct {
	indexes []T
	times   []int64 // nil unless nodes have times
}

// gatherEnds joins a task's answers about the n rows of its block, or else about its n keys.
func gatherEnds[T arr.Int](t *flow.Task, bounds []int64, own bool, n int, timed bool) answeredEnds[T] {
	e := answeredEnds[T]{indexes: slices.Repeat([]T{graph.UnknownID}, n)}
	if timed {
		e.times = mem.Make[int64](n)
	}
	for _, a := range t.Input(graph.KindAnswer) {
		if own != (a.Seq >= ownAnswers) {
			continue
		}
		first, at := T(bounds[a.Seq%ownAnswers]), arr.Values[int32](a.Get("at"))
		for i, rank := range arr.Values[int32](a.Get("rank")) {
			if rank >= 0 {
				e.indexes[at[i]] = first + T(rank)
			}
		}
		for i, time := range arr.Values[int64](a.Get("time")) {
			e.times[at[i]] = time
		}
	}
	return e
}

// routeKeys routes the edges that a block of foreign keys gives.
func (r routeEdges) routeKeys(t *flow.Task, b flow.Block, p graph.Plan, bounds []int64) (err error) {
	p.SetPlace(t, b)
	join := joinEnds[int64]
	if arrow.TypeEqual(graph.IndexType(bounds), arrow.PrimitiveTypes.Int32) {
		join = joinEnds[int32]
	}
	rows := join(t, b, p, bounds, r.OwnTimes)
	b.Columns = columns.Of("src", rows.Src) // The plan takes the number of edges from this.
	rows.Weight = p.Weights(b)
	rows.Relation = p.Relations(b, "")
	if rows.Time == nil {
		rows.Time = p.Times(b)
	}
	if rows.Split, err = p.Splits(t, b, rows.ID); err != nil {
		return err
	}
	r.emit(t, b, p, rows)
	return nil
}

// joinEnds returns the ends, the ids and any times of the edges of a block of foreign keys, and counts the keys that give none.
func joinEnds[T arr.Int](t *flow.Task, b flow.Block, p graph.Plan, bounds []int64, ownTimes bool) (rows edgesort.Edges) {
	codes, timed := arr.Values[int32](b.Get("code")), p.Schema.HasNodeTimes()
	own := gatherEnds[T](t, bounds, true, len(codes), timed)
	keys := gatherEnds[T](t, bounds, false, b.Get("id").Len(), timed)
	dst := mem.Make[T](len(codes))
	var counts keyCounts
	for i, code := range codes {
		dst[i] = graph.UnknownID
		if code == read.NullKey {
			counts.Null++
			continue
		}
		dst[i] = keys.indexes[code]
		if dst[i] < 0 {
			counts.addDangling(b.Get("id"), int(code))
		}
	}
	counts.Found = int64(len(codes)) - counts.Null - counts.Dangling
	rows = edgesort.Edges{Src: arr.Of(own.indexes), Dst: arr.Of(dst), ID: p.RowPositions(b, p.EdgeIDType(), len(codes))}
	if timed && !ownTimes {
		day := graph.SchemaOf(t).Time.Days[p.TableOf(b).Name]
		for i, code := range codes {
			if code != read.NullKey {
				if dst[i] >= 0 && keys.times[code] > own.times[i] {
					counts.Later++
				}
				own.times[i] = leak.ReferenceTime(own.times[i], keys.times[code], day)
			}
		}
		rows.Time = arr.Of(own.times)
	}
	t.Emit(kindKeyCounts.Block(b.Key, counts, nil))
	if counts.Dangling > 0 {
		emitDangling(t, b, p, keys.indexes)
	}
	if counts.Found < int64(len(codes)) {
		found := placesOfFound(dst)
		rows = edgesort.Edges{Src: arr.Take(rows.Src, found), Dst: arr.Take(rows.Dst, found), ID: arr.Take(rows.ID, found), Time: arr.Take(rows.Time, found)}
	}
	return rows
}

// emitDangling outputs the block of [graph.KindDangling] for a block of foreign keys, whose distinct keys have these indexes.
func emitDangling[T arr.Int](t *flow.Task, b flow.Block, p graph.Plan, indexes []T) {
	var places []int32
	for i, index := range indexes {
		if index < 0 {
			places = append(places, int32(i))
		}
	}
	relation, _ := p.Schema.RelationNumber(p.TableOf(b).Name)
	relations, digests := slices.Repeat([]int32{relation}, len(places)), graph.DigestsOf(arr.Take(b.Get("id"), places))
	t.Emit(flow.Block{Kind: graph.KindDangling, Key: b.Key, Columns: columns.Of("relation", arr.Of(relations)).With("digest", arr.Of(digests))})
}

func placesOfFound[T arr.Int](indexes []T) []int32 {
	places := make([]int32, 0, len(indexes))
	for i, index := range indexes {
		if index >= 0 {
			places = append(places, int32(i))
		}
	}
	return places
}
