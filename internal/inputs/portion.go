package inputs

import (
	"context"
	"fmt"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/times"
	"github.com/hopmill/hopmill/internal/weights"
	"github.com/hopmill/hopmill/io/graphfile"
	"github.com/hopmill/hopmill/io/table"
)

// Portion is a unit of reading: a table's split, or a graph file. It survives a trip through JSON.
type Portion struct {
	Split *table.Split    `json:",omitempty"`
	Graph *graphfile.File `json:",omitempty"`
	Bytes int64

	Weight               string // the column, if weights are read
	Exact, EdgeIDs, Pins bool
	Marks                Marks `json:",omitzero"`
}

// Rows is a run of edges. Its memory is reused once the function that received it returns.
type Rows struct {
	// Src and Dst are ids, whose types may differ from each other and from run to run.
	Src, Dst arrow.Array
	// ID is int64, or nil if edges go by their positions.
	ID arrow.Array
	// Weight is nil or float64. Exact weights may also be int64 or float32, and differ in that from run to run.
	Weight arrow.Array
	// Time, Split (as from [Splits]) and Relation (strings) are empty unless [Marks] ask for them.
	Time     times.Run
	Split    []uint8
	Relation arrow.Array
	// Bytes is the share of the portion that the rows stand for.
	Bytes int64
	// Place words where row i stands, for a message.
	Place func(i int) string
}

// typeOf returns the type in which weights of type t are read.
func (p Portion) typeOf(t weights.Type) weights.Type {
	if p.Exact {
		return t
	}
	return weights.Float64
}

// Read calls rows with each run of rows, and nodes, unless it is nil, with each
// run of a graph file's nodes. A weight that is not allowed is an error.
func (p Portion) Read(ctx context.Context, rows func(Rows) error, nodes func(graphfile.Nodes) error) error {
	deliver := func(r Rows, weight arrow.Array) error {
		if p.Weight != "" {
			r.Weight = weights.Convert(weight, p.typeOf(weights.TypeOf(weight)))
		}
		for i, w := range arr.ValuesAs[float64](r.Weight) {
			if err := weights.Check(w, p.Exact && !p.Pins); err != nil {
				return fmt.Errorf("%s: column %q %w", r.Place(i), p.Weight, err)
			}
		}
		return rows(r)
	}
	if f := p.Graph; f != nil {
		return f.Read(ctx, func(e graphfile.Edges) error {
			return deliver(Rows{Src: e.Src, Dst: e.Dst, Bytes: e.Bytes, Place: func(i int) string { return f.Place(e.Places[i]) }}, e.Weight)
		}, nodes)
	}
	return p.Split.Read(ctx, func(c table.Chunk) error {
		r := Rows{Src: c.Columns[0], Dst: c.Columns[1], Bytes: c.Bytes, Place: func(i int) string { return p.Split.Place(c.Row(i)) }}
		rest := c.Columns[2:]
		if p.EdgeIDs {
			r.ID, rest = rest[0], rest[1:]
		}
		if err := p.Marks.read(&r, rest); err != nil {
			return err
		}
		return deliver(r, c.Columns[len(c.Columns)-1])
	})
}
