package times

import (
	"cmp"
	"fmt"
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
		switch stamp := c.stamp[i] != 0; {
		case unit == "" && stamp && !k.Graph.Dated:
			return nil, mixed("the graph's edges", c.example(i))
		case unit == "" && !stamp && k.Graph.Dated:
			return nil, mixed(c.example(i), "the graph's edges")
		case k.Graph.Unit != "":
			out[i], fits = c.scaled(i, scale)
		case stamp:
			out[i], fits = c.scaled(i, scale)
			out[i] = out[i]/scale + min(1, max(0, out[i]%scale))
		default:
			out[i], fits = c.whole[i]+int64(min(1, c.billionths[i])), c.whole[i] < math.MaxInt64 || c.billionths[i] == 0
		}
		if !fits {
			return nil, overflow(c.example(i))
		}
	}
	return out, nil
}
