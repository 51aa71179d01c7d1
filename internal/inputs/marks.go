package inputs

import (
	"fmt"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/times"
	"github.com/hopmill/hopmill/io/table"
)

// Marks names the columns that set an edge apart from others between the same nodes. Any may be empty.
type Marks struct {
	Time           string `json:"time,omitempty"`
	TimeUnit       string `json:"time_unit,omitempty"`
	SplitColumn    string `json:"split_column,omitempty"`
	RelationColumn string `json:"relation_column,omitempty"`
}

// SplitColumn returns the column of edge splits of that name or position.
func SplitColumn(name string) table.Column {
	return table.Column{Select: name, Flag: "--edge-split-column", Kind: table.Text}
}

func (m Marks) columns() (columns []table.Column) {
	for _, c := range []table.Column{
		{Select: m.Time, Flag: "--time", Kind: table.Time},
		SplitColumn(m.SplitColumn),
		{Select: m.RelationColumn, Flag: "--relation-column", Kind: table.Text},
	} {
		if c.Select != "" {
			columns = append(columns, c)
		}
	}
	return columns
}

// read fills in r from the arrays that start with those of [Marks.columns].
func (m Marks) read(r *Rows, arrays []arrow.Array) (err error) {
	if m.Time != "" {
		if r.Time, err = times.Read(arrays[0], m.TimeUnit, r.Place); err != nil {
			return err
		}
		arrays = arrays[1:]
	}
	if m.SplitColumn != "" {
		r.Split, err = Splits(arrays[0], r.Place)
		arrays = arrays[1:]
	}
	if m.RelationColumn != "" {
		r.Relation = arrays[0]
	}
	return err
}

var splitNumbers = map[string]uint8{"train": 0, "valid": 1, "val": 1, "validation": 1, "test": 2}

// Splits returns 0 for each cell that says train, 1 for valid and 2 for test.
func Splits(cells arrow.Array, place func(int) string) ([]uint8, error) {
	splits := make([]uint8, cells.Len())
	for i, cell := range arr.Strings(cells) {
		split, ok := splitNumbers[strings.ToLower(cell)]
		if !ok {
			return nil, fmt.Errorf("%s: the split is %.60q, not train, valid or test", place(i), cell)
		}
		splits[i] = split
	}
	return splits, nil
}
