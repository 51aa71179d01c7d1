package update

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/ids"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/input/badrow"
	"github.com/hopmill/hopmill/internal/input/table"
	"github.com/hopmill/hopmill/internal/input/times"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/read"
	"github.com/hopmill/hopmill/internal/storage/columns"
	"github.com/hopmill/hopmill/internal/storage/store"
	"github.com/hopmill/hopmill/kernels/idmap"
)

// One task reads all that is to be removed, and gives each id a code. The shards then say which source index each code has.

func init() { flow.Register(readRemovals{}, findRemoved{}) }

const (
	// kindRemovals has a row for each row of the tables. Columns that do not apply to a row hold anyValue.
	//
	//	src, dst  codes of ids; a node has only src
	//	table     the number of an edge's table
	//	edge_id, relation, time
	kindRemovals flow.Kind = "removals"
	// kindRemovedIDs has the sorted "id" of the node type whose number is its Key, and the "code" of each.
	kindRemovedIDs flow.Kind = "removed-ids"
	// kindFound has each "code" whose id is in a shard, and its source "index".
	kindFound flow.Kind = "found-ids"
)

// anyValue stands for a column that a row of removals does not have. It is no edge's own time.
const anyValue = times.Always

// roleRemove is that of the tables among the manifest's inputs.
const roleRemove = "remove"

// addRemovals sets w.removals, w.named and w.nodesGo, and returns the manifest entries of the tables.
func (w *wiring) addRemovals(shards beam.PCollection) beam.PCollection {
	listed := w.Once(readRemovals{w.job})
	found := w.Each(findRemoved{w.job}, shards, listed.Only(kindRemovedIDs), w.changes.Stats)
	w.removals = []beam.PCollection{listed.Only(kindRemovals), found.Only(kindFound)}
	w.named, w.nodesGo = []beam.PCollection{listed.Only(kindRemovedIDs)}, []beam.PCollection{listed.Only(kindNodesGo)}
	w.counted = append(w.counted, w.Once(checkSpellings{}, listed.Only(kindRespellings), found.Only(kindFound)))
	return listed.Only(core.KindEntry)
}

type readRemovals struct{ job }

// removalRows collects the columns of kindRemovals.
type removalRows struct {
	job
	known       []ids.Dictionary // for each node type
	columns     map[string][]int64
	rows        int
	respellings []respelling
}

var removalColumns = []string{"src", "dst", "table", "edge_id", "relation", "time"}

func (r readRemovals) Run(t *flow.Task) error {
	all := removalRows{job: r.job, known: make([]ids.Dictionary, len(r.Types)), columns: map[string][]int64{}}
	for _, removal := range r.Params.Remove {
		ctx := store.WithOnly(t.Context(), removal.Path, removal.Files)
		form, err := r.formOf(ctx, removal)
		if err != nil {
			return err
		}
		if err := all.read(ctx, t, removal.Path, form); err != nil {
			return err
		}
	}
	var set columns.Set
	for _, name := range removalColumns {
		set = set.With(name, arr.Of(all.columns[name]))
	}
	t.Emit(flow.Block{Kind: kindRemovals, Columns: set})
	kindRespellings.Emit(t, all.respellings)
	if slices.Contains(all.columns["table"], anyValue) {
		kindNodesGo.Emit(t, true)
	}
	for number := range all.known {
		mapped, err := idmap.Map(all.known[number].IDs())
		if err != nil {
			return err
		}
		codes := make([]int64, mapped.IDs.Len())
		for code, rank := range arr.Values[int32](mapped.Indexes[0]) {
			codes[rank] = codeOf(number, int32(code))
		}
		t.Emit(flow.Block{Kind: kindRemovedIDs, Key: int64(number), Columns: columns.Of("id", mapped.IDs).With("code", arr.Of(codes))})
	}
	return nil
}

func codeOf(nodeType int, code int32) int64 { return int64(nodeType)<<32 | int64(code) }

func (r *removalRows) read(ctx context.Context, t *flow.Task, path string, form removalForm) error {
	const rowBytes = 256 // with the maps that a task makes of the rows
	if form.columns == nil {
		return nil
	}
	opened, err := table.Open(ctx, path, form.columns, r.Params.RemoveForm.Text)
	if err != nil {
		return err
	}
	core.ManifestEntry{Inputs: read.InputsOf(roleRemove, opened.Files), Warnings: opened.Warnings}.Emit(t)
	for _, split := range opened.Splits {
		err := split.ReadSkipping(ctx, func(c table.Chunk) error {
			if len(c.Bad) > 0 {
				return fmt.Errorf("%s: %s (correct the row, since nothing that is to be removed is ever skipped)", split.Place(c.Bad[0].Row), c.Bad[0].Reason)
			}
			if err := t.Require("holds the rows to remove", rowBytes*int64(r.rows+c.Len())); err != nil {
				return err
			}
			return r.add(form, c, func(i int) badrow.Place { return split.Place(c.Row(i)) })
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *removalRows) add(form removalForm, c table.Chunk, place func(int) badrow.Place) (err error) {
	values := map[string][]int64{}
	if form.table >= 0 {
		values["table"] = slices.Repeat([]int64{int64(form.table)}, c.Len())
	}
	if form.relation >= 0 {
		values["relation"] = slices.Repeat([]int64{int64(form.relation)}, c.Len())
	}
	for i, column := range form.columns {
		switch cells := c.Columns[i]; column.Role {
		case "src", "dst":
			codes := make([]int32, c.Len())
			r.known[form.types[i]].Encode(codes, cells)
			r.respell(form.types[i], cells, codes, place)
			for _, code := range codes {
				values[column.Role] = append(values[column.Role], codeOf(form.types[i], code))
			}
		case "edge_id":
			values[column.Role] = arr.Values[int64](cells)
		case "relation":
			values[column.Role] = r.relationNumbers(arr.Strings(cells), form.relation)
		case "time":
			clock := times.Clock{Graph: *r.Time, Unit: r.Params.RemoveForm.TimeUnit, UnitField: "RemovalForm.TimeUnit"}
			if values[column.Role], err = clock.Convert(cells, place); err != nil {
				return err
			}
		}
	}
	for _, name := range removalColumns {
		if values[name] == nil {
			values[name] = slices.Repeat([]int64{anyValue}, c.Len())
		}
		r.columns[name] = append(r.columns[name], values[name]...)
	}
	r.rows += c.Len()
	return nil
}

// relationNumbers returns those of some names. A name that the graph lacks gets -1, which no edge has.
// So does any other than that of the relation only, unless that is -1.
func (j job) relationNumbers(names []string, only int) []int64 {
	numbers := slices.Repeat([]int64{-1}, len(names))
	for i, name := range names {
		if number := j.relationNamed(name); only < 0 || number == only {
			numbers[i] = int64(number)
		}
	}
	return numbers
}

func (j job) relationNamed(name string) int {
	return slices.IndexFunc(j.Relations, func(r relation) bool { return r.Name == name })
}

// findRemoved looks a shard's ids up among those that the removals name.
type findRemoved struct{ job }

func (f findRemoved) Run(t *flow.Task) error {
	named := t.Side(kindRemovedIDs)[f.typeOf(t, t.Block())]
	if named.Get("id").Len() == 0 {
		return nil
	}
	s, err := f.open(t, t.Block())
	if err != nil {
		return err
	}
	defer s.release()
	var codes, indexes []int64
	known, kept := ids.Convert(s.IDs, ids.TypeOf(named.Get("id")))
	for i, place := range ids.Find(named.Get("id"), known) {
		if place < 0 {
			continue
		}
		if kept != nil {
			i = int(kept[i])
		}
		codes = append(codes, arr.Values[int64](named.Get("code"))[place])
		indexes = append(indexes, s.offset+s.First+int64(i))
	}
	t.Emit(flow.Block{Kind: kindFound, Key: t.Block().Key, Columns: columns.Of("code", arr.Of(codes)).With("index", arr.Of(indexes))})
	return nil
}
