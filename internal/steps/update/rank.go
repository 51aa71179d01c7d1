package update

import (
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/ids"
	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/input/times"
	"github.com/hopmill/hopmill/internal/leak"
	"github.com/hopmill/hopmill/internal/steps/build"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/storage/columns"
	"github.com/hopmill/hopmill/kernels/idmap"
	"github.com/hopmill/hopmill/kernels/patch"
)

func init() { flow.Register(sendIDs{}, rankIDs{}) }

const (
	// kindIDPiece carries rows of kindIDs to their range, its Key, with ids of the plan's type.
	kindIDPiece flow.Typed[idPiece] = "source-id-piece"
	// kindRange has the nodes of a range, its Key: their "id", their "old" index or patch.None, and the plan's columns of nodes.
	kindRange flow.Kind = "range"
	// kindOrigins has the "old" index and the "new" source index of each of those nodes, or patch.None, any "node_time", and any [borrowedTimes].
	kindOrigins flow.Typed[rangeCounts] = "origins"
	// kindRangeCounts has only the meta of that.
	kindRangeCounts flow.Typed[rangeCounts] = "range-counts"
)

type idPiece struct {
	Old bool
	// Converted says that the ids had another type, and so may not ascend.
	Converted bool `json:",omitempty"`
}

// rangeCounts counts the nodes of a range: all, those that are new, the new ones without a row in a node table, and all with such a row.
type rangeCounts struct {
	Nodes, New, Unlisted, Listed int64
}

// sendIDs cuts a block of kindIDs by range.
type sendIDs struct{}

func (sendIDs) Run(t *flow.Task) error {
	b := t.Block()
	from := kindIDs.Meta(b)
	space, rows := planOf(t).Spaces[from.Type], b.Columns
	known, kept := ids.Convert(b.Get("id"), space.IDType) // Only ids that go can be left out.
	if kept != nil {
		rows = core.TakeRows(rows, kept)
	}
	rows = core.Replaced(rows, "id", known)
	piece := idPiece{Old: from.Old, Converted: ids.TypeOf(b.Get("id")) != space.IDType}
	send := func(r int, rows columns.Set) {
		t.Emit(kindIDPiece.Block(int64(space.FirstShard+r), piece, rows).WithSeq(b.Key))
	}
	t.SetPlace(b.Key & (1<<core.TableShift - 1))
	if from.Old && (b.Key == 0 || planOf(t).Files[b.Key-1].Scope != space.Type) {
		send(0, core.SliceRows(rows, 0, 0)) // so that even a type without nodes has a shard
	}
	if n := known.Len(); n > 0 && !piece.Converted {
		if ends := ids.Ranges(space.Splitters, arr.Take(known, []int32{0, int32(n - 1)})); ends[0] == ends[1] {
			send(int(ends[0]), rows)
			return nil
		}
	}
	order, offsets := arr.Order(ids.Ranges(space.Splitters, known), space.Shards())
	for r := range space.Shards() {
		if at := order[offsets[r]:offsets[r+1]]; len(at) > 0 {
			send(r, core.TakeRows(rows, at))
		}
	}
	return nil
}

// rankIDs merges the ids that reach a range from both sources, and leaves out the nodes that go.
type rankIDs struct{ job }

// pair is a node's place among the old rows and among the new ones. Either may be patch.None.
type pair struct{ old, added int32 }

func (j rankIDs) Run(t *flow.Task) error {
	key, p := t.Block().Key, planOf(t)
	nodeType := p.typeOfRange(int(key))
	old, err := sortedRows(t, true, p.Spaces[nodeType].IDType)
	if err != nil {
		return err
	}
	added, err := sortedRows(t, false, p.Spaces[nodeType].IDType)
	if err != nil {
		return err
	}
	pairs, counts, err := j.keepStaying(pairUp(old.Get("id"), added.Get("id")), old, added, j.Types[nodeType])
	if err != nil {
		return err
	}
	at := make([]int32, len(pairs))
	oldIndexes, newIndexes := slices.Repeat([]int64{patch.None}, len(pairs)), slices.Repeat([]int64{patch.None}, len(pairs))
	fromOld, fromNew := arr.Values[int64](old.Get("index")), arr.Values[int64](added.Get("index"))
	for i, node := range pairs {
		if node.added != patch.None {
			at[i], newIndexes[i] = int32(len(fromOld))+node.added, fromNew[node.added]
		}
		if node.old != patch.None {
			at[i], oldIndexes[i] = node.old, fromOld[node.old]
		}
	}
	nodes := columns.Of("id", arr.Take(arr.Concat([]arrow.Array{old.Get("id"), added.Get("id")}), at)).With("old", arr.Of(oldIndexes))
	if err := j.checkNewNodes(t, nodeType, nodes); err != nil {
		return err
	}
	var borrowed columns.Set
	if j.Types[nodeType].TimeFrom != "" {
		borrowed, added = borrowedTimes(pairs, added), slices.DeleteFunc(slices.Clone(added), func(c columns.Column) bool { return c.Name == "node_time" })
	}
	for _, name := range p.NodeColumns {
		values, err := j.mergeValues(name, pairs, old, added, p.TimeScale)
		if err != nil {
			return err
		}
		nodes = nodes.With(name, values)
	}
	t.Emit(flow.Block{Kind: kindRange, Key: key, Columns: nodes})
	origins := columns.Of("old", nodes.Get("old")).With("new", arr.Of(newIndexes)).With("node_time", nodes.Get("node_time"))
	t.Emit(kindOrigins.Block(key, counts, append(borrowed, origins...)))
	t.Emit(kindRangeCounts.Block(key, counts, nil))
	return nil
}

// sortedRows joins a task's pieces from one source, in order of id.
func sortedRows(t *flow.Task, old bool, idType ids.Type) (columns.Set, error) {
	var (
		pieces    []flow.Block
		converted bool
	)
	for _, b := range t.Input(kindIDPiece) {
		if from := kindIDPiece.Meta(b); from.Old == old && b.Get("id").Len() > 0 {
			pieces, converted = append(pieces, b), converted || from.Converted
		}
	}
	switch {
	case pieces == nil:
		return columns.Of("id", idType.Empty()), nil
	case len(pieces) == 1 && !converted:
		return pieces[0].Columns, nil
	case !converted:
		return core.JoinColumns(pieces), nil
	}
	rows := core.JoinColumns(pieces)
	mapped, err := idmap.Map(rows.Get("id"))
	if err != nil {
		return nil, wording.Errorf("%w in one shard (raise {Job.Shards})", err)
	}
	order, _ := arr.Order(arr.Values[int32](mapped.Indexes[0]), mapped.IDs.Len())
	return core.TakeRows(rows, order), nil
}

// pairUp merges two arrays of ascending ids. It searches for the new ones, which are few.
func pairUp(old, added arrow.Array) []pair {
	pairs, next := make([]pair, 0, old.Len()+added.Len()), int32(0)
	compare := ids.Comparer(old, added)
	for i, upTo := range ids.Ranges(old, added) {
		for ; next < upTo; next++ {
			pairs = append(pairs, pair{next, patch.None})
		}
		if upTo > 0 && compare(int(upTo-1), i) == 0 {
			pairs[len(pairs)-1].added = int32(i)
		} else {
			pairs = append(pairs, pair{patch.None, int32(i)})
		}
	}
	for ; int(next) < old.Len(); next++ {
		pairs = append(pairs, pair{next, patch.None})
	}
	return pairs
}

// keepStaying removes the nodes that go. It refuses one whose fate is not known, and a new one that lacks a row.
func (j job) keepStaying(pairs []pair, old, added columns.Set, of nodeType) (kept []pair, counts rangeCounts, _ error) {
	oldFates, newFates := arr.Values[uint8](old.Get("fate")), arr.Values[uint8](added.Get("fate"))
	kept = pairs[:0]
	for _, node := range pairs {
		if node.added == patch.None && oldFates[node.old] == stays { // as nearly all do
			kept = append(kept, node)
			continue
		}
		fate := goes
		if node.old != patch.None {
			fate = oldFates[node.old]
		}
		if node.added != patch.None {
			fate = max(fate, newFates[node.added])
		}
		switch {
		case fate == goes:
			continue
		case fate == doubtful:
			return nil, counts, j.doubtError(ids.Format(old.Get("id"), int(node.old)), of)
		case fate == listed:
			counts.Listed++
		case node.old == patch.None && of.Described && j.Annotate.MissingNodes != "fill":
			return nil, counts, wording.Errorf("the new node %q has edges but no row in %s, and so no features or time (give it one in {Job.Nodes}, or have them filled in with {AnnotateParams.MissingNodes} fill)",
				ids.Format(added.Get("id"), int(node.added)), build.NodeTableOf(of.Name))
		case node.old == patch.None:
			counts.Unlisted++
		}
		if node.old == patch.None {
			counts.New++
		}
		kept = append(kept, node)
	}
	counts.Nodes = int64(len(kept))
	return kept, counts, nil
}

func (j job) doubtError(id string, of nodeType) error {
	cause := "whether its input lists the node by itself"
	if of.Listing == noneListed {
		cause = "whether the node had one of the loops that were dropped"
	}
	return wording.Errorf("node %q is left without edges, and %s does not record %s, which would keep it in a rebuild "+
		"(say what becomes of such nodes with {UpdateParams.IsolatedNodes} keep or drop)", id, j.Dir, cause)
}

// mergeValues returns the times of some nodes, or one of their weights. A row in a node table replaces the old value.
func (j job) mergeValues(name string, pairs []pair, old, added columns.Set, scale int64) (arrow.Array, error) {
	given, withoutRow := added.Get(name), int64(1)
	if name == "node_time" {
		var err error
		if given, err = scaled(given, scale); err != nil {
			return nil, err
		}
		withoutRow = times.Always
	}
	oldValues, newValues, fates := arr.Values[int64](old.Get(name)), arr.Values[int64](given), arr.Values[uint8](added.Get("fate"))
	values := slices.Repeat([]int64{withoutRow}, len(pairs))
	for i, node := range pairs {
		if node.old != patch.None {
			values[i] = oldValues[node.old]
		}
		if node.added == patch.None || newValues == nil || fates[node.added] != listed {
			continue
		}
		if name == "node_time" && node.old != patch.None && values[i] != newValues[node.added] {
			return nil, wording.Errorf("node %q gets the time %s, which is not the one that it has in %s, and its edges there do not keep their own times "+
				"(leave a node's time as it is, or remove the node in an update before this one)", ids.Format(old.Get("id"), int(node.old)), leak.FormatTime(newValues[node.added], *j.Time), j.Dir)
		}
		values[i] = newValues[node.added]
	}
	return arr.Of(values), nil
}
