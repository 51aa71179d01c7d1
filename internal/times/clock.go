package times

import (
	"cmp"
	"fmt"
	"iter"
	"math"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/io/dataset"
)

// Clock converts times to the unit of a finished graph.
type Clock struct {
	Graph dataset.Time
	// Unit is that of bare numbers, the graph's among them. The default is the one that the graph was built with.
	Unit string
}

// Convert returns a column of the kind table.Time in the graph's unit.
//
// Where the graph has integers, a time between two becomes the later one: the
// edges strictly before it are then the same.
func (k Clock) Convert(column arrow.Array, place func(int) string) ([]int64, error) {
	c, unit := cellsOf(column, place), cmp.Or(k.Unit, k.Graph.NumberUnit)
	if k.Graph.Unit != "" && !k.Graph.Dated && cmp.Or(unit, "s") != "s" {
		return nil, fmt.Errorf("the graph's times have fractions and were read as seconds, not %s (build it with --time-unit %[1]s)", unit)
	}
	out, scale := make([]int64, len(c.whole)), cmp.Or(nanoseconds[unit], second)
	for i := range out {
		var fits bool
		if k.mixes(c, i) && k.Graph.Dated {
			return nil, mixed(c.example(i), "the graph's edges")
		} else if k.mixes(c, i) {
			return nil, mixed("the graph's edges", c.example(i))
		} else if out[i], fits = k.convert(c, i, scale); !fits {
			return nil, overflow(c.example(i))
		}
	}
	return out, nil
}

// Faults yields the cells that are too early or too late for [Clock.Convert], with the reason.
func (k Clock) Faults(column arrow.Array) iter.Seq2[int, string] {
	c, scale := cellsOf(column, nil), cmp.Or(nanoseconds[cmp.Or(k.Unit, k.Graph.NumberUnit)], second)
	return c.overflows(func(i int) bool {
		_, fits := k.convert(c, i, scale)
		return fits || k.mixes(c, i)
	})
}

// mixes reports whether only one of cell i and the graph's times is a bare number, whose unit is not known.
func (k Clock) mixes(c cells, i int) bool {
	return k.Unit == "" && k.Graph.NumberUnit == "" && (c.stamp[i] != 0) != k.Graph.Dated
}

func (k Clock) convert(c cells, i int, scale int64) (_ int64, fits bool) {
	switch {
	case k.Graph.Unit != "":
		return c.scaled(i, scale)
	case c.stamp[i] != 0:
		v, fits := c.scaled(i, scale)
		return v/scale + min(1, max(0, v%scale)), fits
	}
	return c.whole[i] + int64(min(1, c.billionths[i])), c.whole[i] < math.MaxInt64 || c.billionths[i] == 0
}
