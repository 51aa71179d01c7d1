package update

import (
	"maps"
	"slices"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/ids"
	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/input/table"
	"github.com/hopmill/hopmill/internal/input/times"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/storage/columns"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/kernels/patch"
)

// A graph keeps a digest of each key that dangles, and not its row. So it cannot give such a key an edge, but it can tell when one is due.

// kindCutKeys has the columns of [graph.KindDangling] for the keys that name a node of a shard, its Key, which
// the new graph lacks, unless they become null. Its meta counts the rows of both sorts for each edge table.
const kindCutKeys flow.Typed[[]dataset.Reference] = "cut-keys"

// digestSets has the digests of some keys for each relation, by number.
type digestSets map[int32]map[int64]bool

func (d digestSets) add(relation int32, digest int64) {
	if d[relation] == nil {
		d[relation] = map[int64]bool{}
	}
	d[relation][digest] = true
}

// rows returns the sets as rows of the table of dangling keys.
func (d digestSets) rows() columns.Set {
	var (
		relations []int32
		digests   []int64
	)
	for _, relation := range slices.Sorted(maps.Keys(d)) {
		relations = append(relations, slices.Repeat([]int32{relation}, len(d[relation]))...)
		digests = append(digests, slices.Sorted(maps.Keys(d[relation]))...)
	}
	return columns.Of("relation", arr.Of(relations)).With("digest", arr.Of(digests))
}

// readDangling returns the keys that dangle in the old graph.
func (j job) readDangling(t *flow.Task) (digestSets, error) {
	all, wanted := digestSets{}, []table.Column{{Select: "relation", Kind: table.Integer}, {Select: "digest", Kind: table.Integer}}
	for _, f := range j.Dangling {
		err := f.Read(t, wanted, func(c table.Chunk) error {
			digests := arr.Values[int64](c.Columns[1])
			for i, relation := range arr.Values[int64](c.Columns[0]) {
				all.add(int32(relation), digests[i])
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// checkNewNodes refuses a new node, among some of kindRange, that an old key names.
func (j job) checkNewNodes(t *flow.Task, nodeType int, nodes columns.Set) error {
	old := arr.Values[int64](nodes.Get("old"))
	for _, keys := range j.Tables {
		if keys.Keys.DanglingKeys == 0 || keys.Dst != j.Types[nodeType].Name {
			continue
		}
		dangling, err := flow.Shared(t, func() (digestSets, error) { return j.readDangling(t) })
		if err != nil {
			return err
		}
		own := dangling[int32(j.relationNamed(keys.Name))]
		added := arr.Take(nodes.Get("id"), placesWhere(len(old), func(node int) bool { return old[node] == patch.None }))
		for i, digest := range graph.DigestsOf(added) {
			if own == nil || own[digest] { // A graph without its table cannot tell.
				return wording.Errorf("the new node %q of %s has an id that dangled in column %q of %s, and %s does not keep which rows have that key (%s)",
					ids.Format(added, i), keys.Dst, keys.Reference, keys.Src, j.Dir, rebuildHint())
			}
		}
	}
	return nil
}

// cutKeys emits the block of kindCutKeys for a shard of either source. It refuses to remove a node that an old row takes its time from.
// The keys that name a removed node become null, since a digest would give its id away. So do implied ones, which cannot dangle.
func (j job) cutKeys(t *flow.Task, b flow.Block) error {
	if !slices.ContainsFunc(j.Tables, edgeTable.HoldsKeys) || b.Is(kindOldShard) && j.sieveOf(t).idle() {
		return nil
	}
	n, err := j.numberingOf(t)
	if err != nil {
		return err
	}
	s, err := j.open(t, b) // The survey has checked it.
	if err != nil {
		return err
	}
	defer s.release()
	sieve, edges, colPtr := j.sieveOf(t), s.Reader(), arr.Int64s(s.ColPtr)
	gone := placesWhere(s.IDs.Len(), func(node int) bool { return n.indexOf(s.offset+s.First+int64(node)) == patch.None })
	rows, cut := make([]dataset.Reference, len(j.Tables)), digestSets{}
	for i, digest := range graph.DigestsOf(arr.Take(s.IDs, gone)) {
		for at := colPtr[gone[i]]; at < colPtr[gone[i]+1]; at++ {
			r, row := j.Relations[edges.Relation(at)], s.offset+edges.Src(at)
			keys := &j.Tables[r.Table]
			if !keys.HoldsKeys() || r.Forward != edges.Relation(at) || sieve.losesRow(row) {
				continue
			}
			if j.Types[j.typeNamed(keys.Src)].TimeFrom == keys.Name && n.times[n.indexOf(row)] != times.Never {
				return wording.Errorf("node %q of %s goes, and rows of %s that stay take their times from it (remove those too, or %s)", ids.Format(s.IDs, int(gone[i])), keys.Dst, keys.Src, rebuildHint())
			}
			if keys.Implied || sieve.removed.has(s.offset+s.First+int64(gone[i])) {
				rows[r.Table].NullKeys++
				continue
			}
			rows[r.Table].DanglingKeys++
			cut.add(r.Forward, digest)
		}
	}
	t.Emit(kindCutKeys.Block(b.Key, rows, cut.rows()))
	return nil
}
