package graph

import (
	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/base/rng"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/read"
)

// TableDangling has the foreign keys that name no node, so that an update can tell whether one names a new node.
const TableDangling = "dangling_keys"

// KindDangling has rows of that table: the number of a key's "relation", and its "digest". A key may be in several.
const KindDangling flow.Kind = "dangling-keys"

// DigestsOf returns a digest of each id, which does not depend on the ids' type. Datasets store them, so they must never change.
func DigestsOf(known arrow.Array) []int64 {
	key, digests := rng.Root(0, TableDangling), make([]int64, known.Len())
	for i, hash := range read.HashCells(known) {
		digests[i] = int64(key.With(hash))
	}
	return digests
}
