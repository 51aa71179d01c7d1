package read

import (
	"encoding/json"
	"slices"

	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/input/nodetables"
	"github.com/hopmill/hopmill/internal/input/table"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/storage/store"
	"github.com/hopmill/hopmill/transforms/params"
)

func init() { flow.Register(listNodes{}, countPortionRows{}, numberPortions{}) }

const (
	// kindShare holds what one of a type's node tables gives. Its Key is the table's number.
	kindShare flow.Typed[nodetables.Share] = "share"
	// kindFirstID holds the id of the first row of a table whose rows are numbered. Its Key is the table's number.
	kindFirstID flow.Typed[int64] = "first-id"
	// kindNodePortions holds as its meta some portions that follow one another, which one task reads. Its Key is as in KindPortion.
	kindNodePortions flow.Typed[[]table.Split] = "node-portions"
	// kindPortionToCount is such a run of a numbered table, whose length matters. kindPortionRows has its Key, and the rows of each portion.
	kindPortionToCount flow.Typed[[]table.Split] = "portion-to-count"
	kindPortionRows    flow.Typed[[]int64]       = "portion-rows"
)

// NodeTables returns the table at path, and then those that are joined to it.
func NodeTables(path string, p params.NodeParams) []nodetables.Table {
	tables := []nodetables.Table{{Path: path, ID: p.ID, RowIDs: p.RowIDs, Text: p.Text}}
	for _, joined := range p.Join {
		t := tables[0]
		if own := joined.Own; own != nil {
			t = nodetables.Table{ID: own.ID, RowIDs: own.RowIDs, Text: own.Text}
		}
		t.Path = joined.Path
		tables = append(tables, t)
	}
	return tables
}

// listNodes is [ListTable] for the tables of one node type. The keys of their blocks hold
// the table's number, and also count the portions on from table to table.
type listNodes struct {
	Role       string
	Tables     []nodetables.Table
	Files      []string `json:",omitempty"` // as in params.NodeParams
	Request    nodetables.Request
	Job        map[string]json.RawMessage // for the manifest
	Filled     bool                       // whether missing numbers will be filled in
	TimeUnit   string                     `json:",omitempty"`
	References []TableSpec                `json:",omitempty"`
}

func (l listNodes) Run(t *flow.Task) error {
	ctx := store.WithOnly(t.Context(), l.Tables[0].Path, l.Files)
	sources, err := nodetables.FindIDs(ctx, l.Tables, l.Request)
	if err != nil {
		return err
	}
	whole, shares, err := nodetables.Choose(ctx, sources, l.Request)
	if err != nil {
		return err
	}
	kindSchema.Emit(t, whole)
	kindKeys.Emit(t, tableKeys{
		Columns: sources[0].Keys[:1], NodeTimeUnit: l.TimeUnit, TimeOfDay: l.Request.TimeOfDay, References: l.References,
		Skip: l.Request.Skip, Filled: l.Filled, Weights: len(l.Request.Weights),
	})
	entry := core.ManifestEntry{Job: l.Job}
	var portions int64
	compared := nodetables.CountNumbered(sources) > 1
	for i, share := range shares {
		if err := sources[i].CheckIndex(ctx); err != nil {
			return err
		}
		opened, err := table.Open(ctx, share.Path, slices.Concat(share.Columns, weightColumns(share.Weights)), sources[i].Text)
		if err == nil {
			opened.Splits, err = table.Divide(ctx, opened.Splits)
		}
		if err != nil {
			return err
		}
		entry.Inputs = append(entry.Inputs, InputsOf(l.Role, opened.Files)...)
		entry.Warnings = append(entry.Warnings, opened.Warnings...)
		share.Timed = sources[i].Timed()
		t.Emit(kindShare.Block(int64(i), share, nil))
		if sources[i].Numbered() {
			t.Emit(kindFirstID.Block(int64(i), sources[i].FirstID, nil))
		}
		for _, split := range opened.Splits {
			t.Expect(core.PhaseRead, split.Bytes)
		}
		runs := packSplits(opened.Splits)
		for at, run := range runs {
			key := int64(i)<<core.TableShift | portions<<core.PortionShift
			portions++
			t.Emit(kindNodePortions.Block(key, run, nil))
			if sources[i].Numbered() && (compared || at+1 < len(runs) || len(run) > 1) {
				t.Emit(kindPortionToCount.Block(key, run, nil))
			}
		}
	}
	entry.Emit(t)
	return nil
}

// countPortionRows counts the rows of some portions, so that those of the next can be numbered, and tables compared.
type countPortionRows struct{}

func (countPortionRows) Run(t *flow.Task) error {
	var lengths []int64
	for _, split := range kindPortionToCount.Meta(t.Block()) {
		rows, err := split.CountRows(t.Context())
		if err != nil {
			return err
		}
		lengths = append(lengths, rows)
	}
	t.Emit(kindPortionRows.Block(t.Block().Key, lengths, nil))
	return nil
}

// numberPortions emits the portions again. Those whose rows are numbered get their first ids.
type numberPortions struct {
	Tables   []nodetables.Table
	OfGraphs bool `json:",omitempty"` // whether their rows are whole graphs
}

func (n numberPortions) Run(t *flow.Task) error {
	next, rows, lengths := map[int64]int64{}, map[int64][]int64{}, map[int]int64{}
	for _, b := range t.Side(kindFirstID) {
		next[b.Key] = kindFirstID.Meta(b)
		lengths[int(b.Key)] = 0
	}
	for _, b := range t.Side(kindPortionRows) {
		rows[b.Key] = kindPortionRows.Meta(b)
		for _, n := range rows[b.Key] {
			lengths[int(b.Key>>core.TableShift)] += n
		}
	}
	if err := nodetables.CheckLengths(t.Context(), n.Tables, lengths, n.OfGraphs); err != nil {
		return err
	}
	for _, b := range t.Side(kindNodePortions) {
		run, number := kindNodePortions.Meta(b), b.Key>>core.TableShift
		if _, numbered := next[number]; numbered {
			for i, split := range run {
				run[i] = split.NumberedFrom(next[number])
				next[number] += core.ValueAt(rows[b.Key], int64(i))
			}
		}
		t.Emit(kindNodePortions.Block(b.Key, run, nil))
	}
	return nil
}

// ShareOf returns what the table of the block with that key gives, by the task's side blocks.
func ShareOf(t *flow.Task, key int64) nodetables.Share {
	shares := SharesOf(t)
	return shares[min(int(key>>core.TableShift), len(shares)-1)]
}

// SharesOf is [ShareOf] for each table. Where there is no node table, one gives nothing. The tasks of a bundle share the result.
func SharesOf(t *flow.Task) []nodetables.Share {
	shares, _ := flow.Shared(t, func() (shares []nodetables.Share, _ error) {
		for _, b := range t.Side(kindShare) {
			shares = append(shares, kindShare.Meta(b))
		}
		if shares == nil {
			shares = append(shares, nodetables.WholeShare(SchemaOf(t), nil))
		}
		return shares, nil
	})
	return shares
}
