package core

import (
	"errors"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/io/errs"
	"github.com/hopmill/hopmill/transforms/params"
)

// RowsPerBlock returns how many rows of that many float32 make a block.
func RowsPerBlock(width int) int { return max(1, min(BlockRows, BlockFeatureBytes/(4*max(1, width)))) }

// A block of edges ends at either of these limits.
const (
	BlockRows    = 1 << 20
	BlockIDBytes = 80 << 20 // ends a block early whose strings are longer than UUIDs
	// EdgeWriterBytes is about what the columns of a block take, in the writer and in their copy.
	EdgeWriterBytes = 48 << 20
)

// NewBuilder names a transform's scope, after checking its parameters.
func NewBuilder(e params.Env, s beam.Scope, transform string, faults ...error) flow.Builder {
	if err := errors.Join(append(faults, e.Validate())...); err != nil {
		panic(fmt.Errorf("hopmill.%s: %w", transform, wording.Tag(err, errs.ErrBadParams)))
	}
	return flow.Builder{
		Scope: s.Scope("hopmill." + transform), Transform: transform, WorkDir: e.WorkDir, Memory: e.Memory, Resume: e.Resume,
		OneLevel: e.Small, Workers: e.Workers, NoPrism: e.NoPrism,
	}
}

// The phases in which progress is reported.
const (
	PhaseRead      = "reading"
	PhaseBuild     = "building"
	PhaseSample    = "sampling"
	PhasePartition = "dividing"
	PhaseSpan      = "spanning"
	PhaseColor     = "coloring"
	PhaseWrite     = "writing"
)

// BlockFeatureBytes is the most that the features in a block take.
const BlockFeatureBytes = 16 << 20

// A block's Key is: its table, among several | its portion | its place in that.
const (
	PortionShift = 24
	TableShift   = 52
)

// PlaceOf numbers a block by its Key, for [flow.Task.SetPlace].
func PlaceOf(key int64) int64 {
	return key&(1<<TableShift-1)>>PortionShift + key&(1<<(PortionShift-2)-1)
}
