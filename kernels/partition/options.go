package partition

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hopmill/hopmill/internal/multilevel/balance"
)

const (
	// MaxParts is the most parts that a partition may have.
	MaxParts = 1 << 20
	// MaxNodes is the most nodes that can be partitioned.
	MaxNodes = math.MaxInt32
	// MaxConstraints is the most balance constraints that can be met at once.
	MaxConstraints = 64
	// MaxTotalWeight is the most that the edge weights, or the node weights of one constraint, may add up to.
	MaxTotalWeight = balance.MaxTotal
	// DefaultImbalance applies where [Options] sets none.
	DefaultImbalance = 0.03
)

// Preset trades time for quality.
type Preset int

// The presets. Fast refines less, and Quality refines more and tries more often.
const (
	Default Preset = iota
	Fast
	Quality
)

var presetNames = []string{"default", "fast", "quality"}

// ParsePreset returns the preset that [Preset.String] calls name.
func ParsePreset(name string) (Preset, error) {
	if i := slices.Index(presetNames, name); i >= 0 {
		return Preset(i), nil
	}
	return 0, fmt.Errorf("no preset %q; use fast, default or quality", name)
}

// String returns "default", "fast" or "quality".
func (p Preset) String() string {
	if p < Default || p > Quality {
		return fmt.Sprintf("Preset(%d)", int(p))
	}
	return presetNames[p]
}

// Options say what partition is wanted. Only Parts is required.
type Options struct {
	// Parts is from 1 to [MaxParts]. With more parts than nodes, some stay empty.
	Parts int
	// Imbalance is the share by which a part may exceed ceil(total / Parts),
	// such as new(0.1). It may be 0; nil means [DefaultImbalance].
	Imbalance *float64
	// Preset trades time for quality.
	Preset Preset
	// RandomSeed chooses among partitions of like quality.
	RandomSeed uint64
}

// Validate returns an error that names each bad field.
func (o Options) Validate() error {
	var errs []error
	if o.Parts < 1 || o.Parts > MaxParts {
		errs = append(errs, fmt.Errorf("partition: parts is %d; it must be from 1 to %d", o.Parts, MaxParts))
	}
	if e := o.imbalance(); e < 0 || math.IsNaN(e) || math.IsInf(e, 0) {
		errs = append(errs, fmt.Errorf("partition: imbalance is %v; it must be finite and at least 0", e))
	}
	if o.Preset < Default || o.Preset > Quality {
		errs = append(errs, fmt.Errorf("partition: preset is %d; it must be Default, Fast or Quality", o.Preset))
	}
	return errors.Join(errs...)
}

func (o Options) imbalance() float64 {
	if o.Imbalance == nil {
		return DefaultImbalance
	}
	return *o.Imbalance
}
