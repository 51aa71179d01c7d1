package read

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/core"
)

func init() { flow.Register(digestPortions{}) }

// KindDigests holds the digest of some rows of each file, by its path. Its scope is the name of their table.
const KindDigests flow.Typed[map[string]uint64] = "row-digests"

// Digests returns blocks of [KindDigests] for all of a table that was read from files. It takes a pass of its own.
func (e Edges) Digests(b flow.Builder) beam.PCollection {
	listed := e.listed
	if e.Features != nil && !e.Features.sharesPortions() { // The portions of the edges then lack the features.
		list, cells := *e.Source, *e.Features
		cells.Confined = true
		list.Cells = &cells
		listed = b.Once(list, e.Ready...)
	}
	digests := b.Spread(digestPortions{}, listed.Only(kindEdgePortions)).Only(KindDigests)
	return core.Relabel(b, digests, core.RelabelFn{Scope: e.Spec.Name})
}

type digestPortions struct{}

func (digestPortions) Run(t *flow.Task) error {
	digests := map[string]uint64{}
	for _, portion := range kindEdgePortions.Meta(t.Block()) {
		digest, err := portion.Digest(t.Context())
		if err != nil {
			return NotSkipped(err, portion.Skip && portion.Split == nil, wholeFile())
		}
		digests[portion.Path()] += digest
	}
	t.Emit(KindDigests.Block(t.Block().Key, digests, nil))
	return nil
}
