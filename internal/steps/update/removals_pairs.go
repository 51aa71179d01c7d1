package update

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/input/table"
	"github.com/hopmill/hopmill/transforms/params"
)

// A row with two ends removes all the edges between them. If another of its columns was meant to choose among those,
// and were passed over, edges would be lost. So no column is passed over that the graph could have under another name.

// pairTable is a table of removals that names edges by their ends.
type pairTable struct {
	path string
	// others are its columns besides the ends, as far as they are neither used nor ignored.
	others []table.Field
}

// take returns what selects the first of some names that the table has among its other columns, or "". That column then counts as used.
func (p *pairTable) take(names ...string) string {
	for _, name := range names {
		if name = fieldNamed(p.others, name); name != "" {
			p.others = slices.DeleteFunc(p.others, func(f table.Field) bool { return fieldNamed([]table.Field{f}, name) != "" })
			return name
		}
	}
	return ""
}

// openPairs looks at all the files of a table, since a later one may have more columns than the first.
func (j job) openPairs(ctx context.Context, path string, ends []table.Column) (*pairTable, error) {
	given := j.Params.RemoveForm
	catalog, err := table.DescribeAll(ctx, path, ends, given.Text)
	if err != nil {
		return nil, err
	}
	if err := catalog.Complete(ctx); err != nil {
		return nil, err
	}
	p := &pairTable{path: path}
	for i, f := range catalog.Fields {
		if !f.Index && !slices.Contains(catalog.Chosen, i) && (!f.Blank || f.Position > 1) {
			p.others = append(p.others, f)
		}
	}
	for _, name := range given.Ignore {
		p.take(name)
	}
	return p, nil
}

// narrowPairs adds to the ends in a form the columns that choose among the edges between them.
func (j job) narrowPairs(ctx context.Context, r params.Removal, form *removalForm) error {
	p, err := j.openPairs(ctx, r.Path, form.columns)
	if err != nil {
		return err
	}
	edges, given := j.Tables[form.table], j.Params.RemoveForm
	var hints []string
	if edges.ByColumn {
		if name := p.take(given.RelationColumn, edges.RelationColumn); name != "" {
			form.columns = append(form.columns, table.Column{Select: name, Kind: table.Text, Role: "relation"})
		} else if form.relation < 0 {
			hints = append(hints, wording.Sprintf("name a column of their relations with {RemovalForm.RelationColumn}"))
		}
	}
	name := ""
	if edges.Time != "" {
		name = p.take(given.Time, edges.Time)
	}
	movedTimes := edges.Time != "" && len(j.Time.Nodes) > 0 && !edges.Links
	switch {
	case name != "" && movedTimes:
		return wording.Errorf("%s names edges by their times, but those in %s may have been moved to the times of their nodes "+
			"(name the edges by their ids, or remove all those between each row's ends with {RemovalForm.Ignore} %q)", r.Path, j.Dir, name)
	case name != "":
		notation := table.Notation{TimeFormat: cmp.Or(given.TimeFormat, edges.TimeFormat), FormatField: "RemovalForm.TimeFormat"}
		form.columns = append(form.columns, table.Column{Select: name, Kind: table.Time, Role: "time", Notation: notation})
	case edges.Time != "" && !movedTimes:
		hints = append(hints, wording.Sprintf("name a column of their times with {RemovalForm.Time}"))
	}
	if name == "" && (movedTimes || edges.EdgeID != "" && !j.LostTwins) {
		hints = append(hints, `call a column of their ids "edge_id"`)
	}
	return cmp.Or(j.checkChoices(r, *form), p.refuseOthers(edges, hints))
}

// checkChoices refuses a choice of a column that the only table of removals does not use. Of several tables, some may lack it.
func (j job) checkChoices(r params.Removal, form removalForm) error {
	given := j.Params.RemoveForm
	for _, c := range []struct {
		name, role string
		field      wording.Field
	}{{given.Time, "time", "RemovalForm.Time"}, {given.RelationColumn, "relation", "RemovalForm.RelationColumn"}} {
		used := slices.ContainsFunc(form.columns, func(column table.Column) bool { return column.Role == c.role })
		if c.name != "" && !used && len(j.Params.Remove) == 1 {
			return wording.Errorf("%s has no column %q, or its edges in %s have no %ss from a column (correct %s, or leave it out)", r.Path, c.name, j.Dir, c.role, c.field)
		}
	}
	return nil
}

// refuseOthers fails if there are hints at what a column could hold, and one is left that the graph's table does not explain.
func (p *pairTable) refuseOthers(edges edgeTable, hints []string) error {
	for _, name := range edges.Values {
		if _, err := strconv.Atoi(name); err != nil { // A position says nothing of another table.
			p.take(name)
		}
	}
	if len(hints) == 0 || len(p.others) == 0 {
		return nil
	}
	var names []string
	for _, f := range p.others {
		names = append(names, f.Name)
	}
	return wording.Errorf("%s: the column %q may say which of the edges between a row's ends are to go (%s, or remove them all with {RemovalForm.Ignore} %q)",
		p.path, names[0], strings.Join(hints, ", "), strings.Join(names, ","))
}
