package transforms

import (
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/columns"
	"github.com/hopmill/hopmill/internal/features"
	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/internal/ids"
	"github.com/hopmill/hopmill/io/table"
)

func init() { flow.Register(readRows{}) }

// kindTableRows is a run of a table of nodes, seeds or edge features, with its table.Split as Meta.
//
//	id       of any id type; for edges, the sources and then the destinations
//	edge_id  if the user gave them
//	time     in the graph's unit, if it is read
//	--FLAG   any other key, which is text
//	row      the number by which the user knows the row
//	...      what features.View reads
//
// Keys are unique and follow row order.
const kindTableRows flow.Kind = "table-rows"

const blockFeatureBytes = 16 << 20

func (l listTable) read(b flow.Builder) rowTable { return readListed(b, b.Once(l)) }

// readListed reads the table that a [listTable] has opened.
func readListed(b flow.Builder, listed flow.Output) rowTable {
	schema := listed.Only(kindSchema)
	read := b.Spread(readRows{}, listed.Only(kindPortion), schema, listed.Only(kindKeys))
	return rowTable{listed, read.Only(kindTableRows), read.Only(kindTally), schema}
}

// readRows turns a portion into blocks of table rows, each with its tally.
type readRows struct{}

func (readRows) Run(t *flow.Task) error {
	split, keys := flow.MetaOf[table.Split](t.Block()), flow.MetaOf[tableKeys](t.Side(kindKeys)[0])
	w := rowWriter{task: t, key: t.Block().Key, kinds: keys.Columns, keys: make([][]arrow.Array, len(keys.Columns)), cells: features.NewBuilder(schemaOf(t))}
	timeAt := slices.IndexFunc(keys.Columns, func(c table.Column) bool { return c.Kind == table.Time })
	err := split.Read(t.Context(), func(c table.Chunk) error {
		if bad := w.cells.Add(c.Len(), c.Columns[len(w.kinds):]); bad != nil {
			return fmt.Errorf("%s: %w", split.Place(c.Row(bad.Row)), bad)
		}
		if timeAt >= 0 {
			converted, err := keys.Clock.Convert(c.Columns[timeAt], func(i int) string { return split.Place(c.Row(i)) })
			if err != nil {
				return err
			}
			c.Columns = slices.Clone(c.Columns)
			c.Columns[timeAt] = arr.Of(converted)
		}
		w.add(c)
		t.Advance(phaseRead, c.Bytes)
		return nil
	})
	if err == nil {
		w.flush()
	}
	return err
}

type rowWriter struct {
	task     *flow.Task
	key      int64
	kinds    []table.Column
	keys     [][]arrow.Array
	keyBytes int
	rows     []int64
	cells    *features.Builder
}

func (w *rowWriter) add(c table.Chunk) {
	for i := range w.keys {
		w.keys[i], w.keyBytes = append(w.keys[i], arr.Clone(c.Columns[i])), w.keyBytes+columns.Of("", c.Columns[i]).Bytes()
	}
	for i := range c.Len() {
		w.rows = append(w.rows, c.Row(i))
	}
	if len(w.rows) >= blockRows || w.keyBytes >= blockIDBytes || w.cells.Bytes() >= blockFeatureBytes {
		w.flush()
	}
}

func (w *rowWriter) flush() {
	if len(w.rows) == 0 {
		return
	}
	set, known, cellBytes := columns.Of("row", arr.Of(w.rows)), []arrow.Array(nil), w.cells.Bytes()
	for i, parts := range w.keys {
		switch w.keys[i] = nil; w.kinds[i].Kind {
		case table.ID:
			known = append(known, parts...)
		case table.Integer:
			set = set.With("edge_id", arr.Concat(parts))
		case table.Time:
			set = set.With("time", arr.Concat(parts))
		default:
			set = set.With(w.kinds[i].Flag, arr.Concat(parts))
		}
	}
	b := flow.Block{Kind: kindTableRows, Key: w.key, Meta: w.task.Block().Meta, Columns: w.cells.Flush(set.With("id", ids.Concat(known)))}
	w.task.Emit(tallyOf(b, cellBytes))
	w.task.Emit(b)
	w.key, w.rows, w.keyBytes = w.key+1, nil, 0
}

// rawOf returns the cells of a block of table rows.
func rawOf(b flow.Block, schema features.Schema) *features.Raw {
	return features.View(schema, b.Columns, b.Get("row").Len())
}

// placeOf words where row i of a block of table rows stands in its file.
func placeOf(b flow.Block, i int) string {
	return flow.MetaOf[table.Split](b).Place(arr.Values[int64](b.Get("row"))[i])
}
