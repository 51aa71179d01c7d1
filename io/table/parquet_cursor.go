package table

import (
	"errors"
	"fmt"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/parquet-go/parquet-go"
)

// maxPagedColumns is the most columns that are all read in place. With more,
// their page ends would cut chunks too short.
const maxPagedColumns = 16

var (
	errFewValues  = errors.New("fewer values than the row group has rows")
	errManyValues = errors.New("more values than the row group has rows")
	errShortPage  = errors.New("a page has fewer values than its header says")
)

// A cursor walks the pages of one column, a row group at a time.
type cursor interface {
	start(parquet.RowGroup)
	// ready returns how many rows take can give, up to most. If none, the next
	// row has the problem.
	ready(most int) (n int, problem string, err error)
	// take returns the next n rows, which are valid until ready is called.
	take(n int) (arrow.Array, *badCell)
	stop()
}

// newCursors refuses a column whose type does not suit its field.
func newCursors(f *parquet.File, fields []field) ([]cursor, error) {
	columns, shapes, cursors := f.Root().Columns(), shapesOf(f), make([]cursor, len(fields))
	varying := 0
	for _, field := range fields {
		if field.Kind >= Text {
			varying++
		}
	}
	for i, field := range fields {
		if field.Index >= len(columns) {
			return nil, fmt.Errorf("no %s", field)
		}
		c := columns[field.Index]
		if d := pageDecoder(c, field); d != nil && (field.Kind == ID || field.Exact || len(fields) <= maxPagedColumns) {
			cursors[i] = &pageCursor{leaf: c.Index(), decoder: d}
		} else if s := shapes[field.Index]; s.suits(field) {
			cursors[i] = newCellCursor(s, field, chunkBytes/max(1, varying))
		} else {
			return nil, unsuitable(c, field)
		}
	}
	return cursors, nil
}

// pageDecoder returns nil unless a [pageCursor] can read c as f.
func pageDecoder(c *parquet.Column, f field) decoder {
	if !c.Leaf() || c.Repeated() || f.Optional || f.Kind >= Time {
		return nil
	}
	if class, _ := classOf(c.Type()); f.Exact && class.isInteger() {
		return leafDecoder(c.Type(), Integer)
	} else if f.Exact && c.Type().Kind() == parquet.Float {
		return &numberDecoder[float32, float32]{}
	}
	return leafDecoder(c.Type(), f.Kind)
}

func unsuitable(c *parquet.Column, f field) error {
	name := "type " + typeName(c)
	if !c.Leaf() || c.Repeated() {
		name = "a nested type (" + typeName(c) + ")"
	}
	wanted := [...]string{
		ID: "integers or strings", Integer: "integers", Number: "integers or floats", Time: "timestamps, dates, numbers or strings",
		Text: "strings, integers or booleans", Numbers: "lists of numbers", Texts: "lists of strings or integers",
	}[f.Kind]
	return fmt.Errorf("%s has %s, but must hold %s (cast it, or choose another column)", f, name, wanted)
}
