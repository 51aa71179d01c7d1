package transforms

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/columns"
	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/internal/inputs"
	"github.com/hopmill/hopmill/internal/mem"
	"github.com/hopmill/hopmill/internal/store"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/io/table"
)

// A dataset of splits has a row for each row of an edge table. Workers map
// them, at a byte a row, and each block of edges finds its own by position.

func init() { flow.Register(loadEdgeSplits{}) }

const (
	// kindSplitsFile holds a storedFile of the table "splits" as its Meta. Its Key is its first row.
	kindSplitsFile flow.Kind = "splits-file"
	// kindEdgeSplits holds that file's "split" as uint8, and its "edge_id" unless
	// those are the rows' positions. It has the same Key, and the file's path as Meta.
	kindEdgeSplits flow.Kind = "edge-splits"
)

// listEdgeSplits emits the files of the dataset in dir, if that was made from these files. It returns their rows.
func listEdgeSplits(t *flow.Task, dir string, edges []dataset.Input) (rows int64, _ error) {
	d, err := dataset.Open(t.Context(), dir)
	if err != nil {
		return 0, err
	}
	splits, ok := d.Tables["splits"]
	if !ok {
		return 0, fmt.Errorf("%s: the dataset holds no splits of edges (hopmill split writes them)", dir)
	}
	if !madeFrom(d, edges) {
		return 0, fmt.Errorf("%s: the splits were made from another table than %s, or it has changed since (run hopmill split on this one)", dir, edges[0].Path)
	}
	for _, file := range splits.Files {
		if file.Path = store.Join(dir, file.Path); file.Rows > 0 {
			t.Emit(flow.Block{Kind: kindSplitsFile, Key: rows, Meta: flow.JSON(storedFile{File: file})})
		}
		rows += file.Rows
	}
	return rows, nil
}

// madeFrom reports whether one of a dataset's inputs is these files, wherever they lay.
func madeFrom(d *dataset.Dataset, files []dataset.Input) bool {
	files = slices.SortedFunc(slices.Values(files), func(a, b dataset.Input) int { return cmp.Compare(a.Path, b.Path) })
	byRole := map[string][]dataset.Input{}
	for _, input := range d.Inputs {
		byRole[input.Role] = append(byRole[input.Role], input)
	}
	for _, recorded := range byRole {
		if slices.EqualFunc(recorded, files, func(a, b dataset.Input) bool { return a.Fingerprint == b.Fingerprint }) {
			return true
		}
	}
	return false
}

type loadEdgeSplits struct{}

func (loadEdgeSplits) Run(t *flow.Task) error {
	var (
		splits  []uint8
		edgeIDs []int64
	)
	first, f := t.Block().Key, flow.MetaOf[storedFile](t.Block())
	err := f.read(t, []table.Column{{Select: "edge_id", Kind: table.Integer}, {Select: "split", Kind: table.Text}}, func(c table.Chunk) error {
		more, err := inputs.Splits(c.Columns[1], f.places(c))
		splits, edgeIDs = append(splits, more...), mem.Append(edgeIDs, arr.Values[int64](c.Columns[0]))
		return err
	})
	if err != nil {
		return err
	} else if int64(len(splits)) != f.Rows {
		return fmt.Errorf("%s: the file has %d rows, and the manifest says %d", f.Path, len(splits), f.Rows)
	}
	set := columns.Of("split", arr.Of(splits))
	for i, id := range edgeIDs {
		if id != first+int64(i) {
			set = set.With("edge_id", arr.Of(edgeIDs))
			break
		}
	}
	t.Emit(flow.Block{Kind: kindEdgeSplits, Key: first, Meta: flow.JSON(f.Path), Columns: set})
	return nil
}

// storedSplits returns from a task's side blocks the splits of a table's rows from first on, which have these edge ids.
func storedSplits(t *flow.Task, table, first int64, edgeIDs []int64) ([]uint8, error) {
	blocks, key, out := t.Side(kindEdgeSplits), table<<tableShift|first, make([]uint8, 0, len(edgeIDs))
	for _, b := range blocks[max(0, sort.Search(len(blocks), func(i int) bool { return blocks[i].Key > key })-1):] {
		splits, stored := arr.Values[uint8](b.Get("split")), arr.Values[int64](b.Get("edge_id"))
		for at := key + int64(len(out)) - b.Key; len(out) < len(edgeIDs) && at < int64(len(splits)); at++ {
			id := first + int64(len(out))
			if stored != nil {
				id = stored[at]
			}
			if id != edgeIDs[len(out)] {
				return nil, fmt.Errorf("%s: row %d: the edge id is %d, and that row of the edge table has %d (give hopmill split the same table and --edge-id-column)",
					flow.MetaOf[string](b), at+1, id, edgeIDs[len(out)])
			}
			out = append(out, splits[at])
		}
		if len(out) == len(edgeIDs) {
			break
		}
	}
	return out[:len(edgeIDs)], nil // the plan refuses a dataset that is short of rows
}

// edgeSplitNames spells the splits of edges. Nil stays nil.
func edgeSplitNames(splits arrow.Array) arrow.Array {
	if splits == nil {
		return nil
	}
	return arr.Take(arr.OfStrings(ratioSplits), arr.Convert[int32](arr.Values[uint8](splits)))
}
