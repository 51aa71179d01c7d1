package read

import (
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/ids"
	"github.com/hopmill/hopmill/internal/base/mem"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/storage/columns"
	"github.com/hopmill/hopmill/transforms/params"
)

// A table's foreign keys are read in the same pass as its nodes, so a bad row gives neither a node nor an edge.
// To the rest of a job, each column of them is an edge table of its own.

// KindForeignKeys holds one column of foreign keys of a block of KindTableRows. It has that block's Key. Like its tallies, it has its relation as scope.
//
//	id    the distinct keys, of any id type
//	code  for each row its key's place in those, or NullKey
//	gaps  as in KindEdges
const KindForeignKeys flow.Kind = "foreign-keys"

// NullKey is the code of a row that refers to nothing.
const NullKey = -1

// ReferenceSpecs returns an edge table for each reference of a node table.
func ReferenceSpecs(p params.NodeParams) (specs []TableSpec) {
	for _, r := range p.References {
		specs = append(specs, TableSpec{Name: p.RelationOf(r), Src: p.Type, Dst: r.Type, Reverse: true, Reference: r.Column, Implied: r.Implied})
	}
	return specs
}

// ReferenceColumns returns the columns of a node table's references.
func ReferenceColumns(p params.NodeParams) (names []string) {
	for _, r := range p.References {
		names = append(names, r.Column)
	}
	return names
}

// keyWriter collects one column of foreign keys, for the block that a [rowWriter] is filling.
type keyWriter struct {
	spec  TableSpec
	keys  ids.Dictionary
	codes []int32
}

// add copies a column of optional ids.
func (w *keyWriter) add(keys arrow.Array) {
	from := len(w.codes)
	w.codes = mem.Resize(w.codes, from+keys.Len())
	codes := w.codes[from:]
	if keys.NullN() == 0 {
		w.keys.Encode(codes, keys)
		return
	}
	var rows []int32
	for i := range codes {
		codes[i] = NullKey
		if keys.IsValid(i) {
			rows = append(rows, int32(i))
		}
	}
	if rows == nil {
		return
	}
	given := make([]int32, len(rows))
	w.keys.Encode(given, arr.Take(keys, rows))
	for i, row := range rows {
		codes[row] = given[i]
	}
}

// flush emits the keys with their tallies, which are those of a block of edges between two types. own are the ids
// of the rows, or nil if there are none, and skipped the bad rows among them.
func (w *keyWriter) flush(t *flow.Task, key int64, own arrow.Array, skipped gaps) {
	emit := func(b flow.Block) {
		b.Scope = w.spec.Name
		t.Emit(b)
	}
	if len(skipped) > 0 {
		emit(KindTally.Block(key, Tally{Skipped: int64(len(skipped))}, nil).WithSeq(2))
	}
	if own == nil {
		return
	}
	keys, rows := w.keys.IDs(), int64(len(w.codes))
	emit(KindTally.Block(key, Tally{Edges: rows}, columns.Of("src", evenSample(own, sampleSize(own)))))
	emit(w.tally(key, keys).WithSeq(1))
	emit(flow.Block{Kind: KindForeignKeys, Key: key, Columns: columns.Of("id", keys).With("code", arr.Of(w.codes)).With("gaps", core.CopyOf(skipped))})
	w.keys.Reset()
	w.codes = nil
}

// tally sums up the keys. Unless they make nodes, they have no say in the type of the ids, and may dangle.
func (w *keyWriter) tally(key int64, keys arrow.Array) flow.Block {
	sampled := arr.Values[int32](evenSample(arr.Of(w.codes), sampleSize(keys)))
	given := slices.DeleteFunc(slices.Clone(sampled), func(code int32) bool { return code == NullKey })
	var (
		m       Tally
		samples columns.Set
	)
	if w.spec.Implied && keys.Len() > 0 {
		m = tallyIDs(keys)
		samples = columns.Of("id", evenSample(keys, sampleSize(keys)))
	}
	if len(given) > 0 {
		m.Edges = int64(len(w.codes) * len(given) / len(sampled))
		m.MayDangle, m.Traits = !w.spec.Implied, ids.TraitsOf(keys)
		samples = samples.With("dst", arr.Take(keys, given))
	}
	return KindTally.Block(key, m, samples)
}
