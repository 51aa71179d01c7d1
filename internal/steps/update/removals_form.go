package update

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/input/edgecols"
	"github.com/hopmill/hopmill/internal/input/table"
	"github.com/hopmill/hopmill/internal/steps/read"
	"github.com/hopmill/hopmill/transforms/params"
)

// removalForm says how a table of removals is read. A table without columns has no rows either.
type removalForm struct {
	// columns have the names of those of kindRemovals as their roles. types has the node type of each that holds ids.
	columns []table.Column
	types   []int
	// table and relation are the numbers that all its rows have, or -1.
	table, relation int
}

// formOf decides by its name and its columns whether a table names edges or nodes.
func (j job) formOf(ctx context.Context, r params.Removal) (removalForm, error) {
	form := removalForm{table: -1, relation: -1}
	nodeType, edges, relation := j.meaningsOf(r.Name)
	if nodeType < 0 && edges < 0 {
		return form, j.unnamedError(r)
	}
	if edges >= 0 && j.Tables[edges].HoldsKeys() {
		if nodeType < 0 {
			return form, j.keyRemovalError(r.Path, j.Tables[edges])
		}
		edges = -1
	}
	fields, err := j.fieldsOf(ctx, r.Path, nodeType, edges)
	if err != nil && edges >= 0 && nodeType >= 0 && j.Params.RemoveForm.Src == "" && !errors.Is(err, fs.ErrNotExist) {
		return form, wording.Errorf("%w; if its rows are edges, name their ends with {RemovalForm.Src} and {RemovalForm.Dst}", err)
	}
	if err != nil || len(fields) == 0 {
		return form, err
	}
	if edges >= 0 {
		form.table, form.relation = edges, relation
		if found, err := j.findEdgeColumns(ctx, r, fields, &form, nodeType >= 0); found || err != nil {
			return form, err
		}
	}
	if nodeType < 0 {
		return form, j.unnamedError(r)
	}
	if edges >= 0 && j.Params.RemoveForm.ID == "" && j.hasOneEnd(fields, nodeType, edges) {
		return form, wording.Errorf("%s: the column %q may hold the ids of nodes, or one end of edges (say that they are nodes with {RemovalForm.ID}, or name both ends with {RemovalForm.Src} and {RemovalForm.Dst})",
			r.Path, fields[0].Name)
	}
	return removalForm{[]table.Column{j.idColumn(nodeType)}, []int{nodeType}, -1, -1}, nil
}

// hasOneEnd reports whether a table has no column that is named for nodes, and begins with one that is named for an end of the edges.
// A lone column with a name of the graph's own, such as "user", is a list of nodes.
func (j job) hasOneEnd(fields []table.Field, nodeType, edges int) bool {
	if slices.ContainsFunc(j.idColumn(nodeType).Usual, func(name string) bool { return fieldNamed(fields, name) != "" }) {
		return false
	}
	ends := endColumns("", "")
	names := slices.Concat(ends[0].Usual, ends[1].Usual)
	if len(fields) > 1 {
		names = append(names, j.Tables[edges].Ends[:]...)
	}
	return slices.ContainsFunc(names, func(name string) bool { return len(name) > 1 && isAlike(fields[0].Name, name) })
}

func (j job) unnamedError(r params.Removal) error {
	return wording.Errorf("%s: say what its rows are, by a name before its path in {UpdateParams.Remove}: %s", r.Path, j.removable())
}

// fieldsOf returns the columns of a table of removals. A header of text is known by the names that it has, so it tries those of each form.
func (j job) fieldsOf(ctx context.Context, path string, nodeType, edges int) (fields []table.Field, err error) {
	given, of := j.Params.RemoveForm, j.Tables[max(edges, 0)]
	named := j.idColumn(max(nodeType, 0))
	named.Position = 0
	ends := endColumns(cmp.Or(given.Src, of.Ends[0]), cmp.Or(given.Dst, of.Ends[1]))
	edgeID := table.Column{Usual: read.UsualAfter(of.EdgeID, []string{"edge_id", "edge id", "edge-id", "edgeid"})}
	forms := [][]table.Column{{edgeID}, {named}, ends, endColumns("", ""), ends}
	if nodeType >= 0 { // The last form gives the error.
		forms[len(forms)-1] = []table.Column{j.idColumn(nodeType)}
	}
	for _, columns := range forms {
		if fields, _, err = table.Describe(ctx, path, columns, given.Text); err == nil {
			break
		}
	}
	return fields, err
}

// idColumn asks for the ids of nodes to remove.
func (j job) idColumn(nodeType int) table.Column {
	return table.Column{Select: j.Params.RemoveForm.ID, Usual: read.UsualAfter(j.Types[nodeType].ID, read.UsualIDs), Position: 1, Field: "RemovalForm.ID", Role: "src"}
}

// endColumns asks for the ends of edges to remove.
func endColumns(src, dst string) []table.Column {
	ends := edgecols.Keys(src, dst, "")
	ends[0].Field, ends[0].Role = "RemovalForm.Src", "src"
	ends[1].Field, ends[1].Role = "RemovalForm.Dst", "dst"
	return ends
}

// meaningsOf returns the node type, the edge table and the relation that a name may stand for, or -1.
func (j job) meaningsOf(name string) (nodeType, edges, relation int) {
	nodeType, edges, relation = -1, -1, -1
	if len(j.Types) == 1 && (name == "" || name == "nodes") {
		nodeType = 0
	}
	if len(j.Tables) == 1 && (name == "" || name == "edges") {
		edges = 0
	}
	if name == "" {
		return nodeType, edges, relation
	}
	nodeType, edges = max(nodeType, j.typeNamed(name)), max(edges, j.tableNamed(name))
	if at := j.relationNamed(name); edges < 0 && at >= 0 && int(j.Relations[at].Forward) == at {
		edges, relation = j.Relations[at].Table, at
	}
	return nodeType, edges, relation
}

// removable words the names that a table of removals may have.
func (j job) removable() string {
	var names []string
	for _, t := range j.Types {
		names = append(names, cmp.Or(t.Name, "nodes")+"=")
	}
	for _, t := range j.Tables {
		if !t.HoldsKeys() {
			names = append(names, cmp.Or(t.Name, "edges")+"=")
		}
	}
	return "one of " + strings.Join(names, ", ")
}

// findEdgeColumns fills in the columns of a table that names edges. If it may name nodes instead, one without such columns is no fault.
func (j job) findEdgeColumns(ctx context.Context, r params.Removal, fields []table.Field, form *removalForm, mayBeNodes bool) (found bool, _ error) {
	edges, given := j.Tables[form.table], j.Params.RemoveForm
	_, byPosition := strconv.Atoi(edges.EdgeID)
	for _, name := range []string{edges.EdgeID, "edge_id"} {
		if name != "edge_id" && (byPosition == nil || given.Src != "") {
			continue
		}
		if name = fieldNamed(fields, name); name == "" || slices.ContainsFunc(given.Ignore, func(ignored string) bool { return isAlike(ignored, name) }) {
			continue
		}
		if mayBeNodes && len(fields) == 1 && slices.Contains(read.UsualAfter(j.Types[0].ID, read.UsualIDs), strings.ToLower(name)) {
			return false, wording.Errorf("%s: the column %q may hold the ids of nodes or of edges (say which, by a name before its path in {UpdateParams.Remove}: %s)", r.Path, name, j.removable())
		}
		if j.LostTwins {
			return false, wording.Errorf("%s names edges by their ids, but %s keeps one edge for several rows between two nodes, and cannot tell what takes its place "+
				"(name the edges by their two ends and give {RemovalForm.Ignore} %q, which removes all the rows between them)", r.Path, j.Dir, name)
		}
		form.columns = []table.Column{{Select: name, Kind: table.Integer, Role: "edge_id"}}
		return true, nil
	}
	src, dst := given.Src, given.Dst
	if from, to := fieldNamed(fields, edges.Ends[0]), fieldNamed(fields, edges.Ends[1]); from != "" && to != "" {
		src, dst = cmp.Or(src, from), cmp.Or(dst, to)
	}
	form.columns = endColumns(src, dst)
	form.types = []int{j.typeNamed(edges.Src), j.typeNamed(edges.Dst)}
	asEdges, _, err := table.Describe(ctx, r.Path, form.columns, given.Text)
	if err != nil && (src+dst != "" || !mayBeNodes && (r.Name != "" || len(fields) > 1)) {
		return false, err
	}
	if err != nil || mayBeNodes && len(asEdges) > 0 && asEdges[0].Name != fields[0].Name { // The latter would take a header of nodes for a row.
		return false, nil
	}
	return true, j.narrowPairs(ctx, r, form)
}

// fieldNamed returns what selects a table's column of that name or position, or "" if it has none.
func fieldNamed(fields []table.Field, choice string) string {
	if choice == "" {
		return ""
	}
	if slices.ContainsFunc(fields, func(f table.Field) bool {
		return strings.EqualFold(strings.TrimSpace(f.Name), choice) || strconv.Itoa(f.Position) == choice
	}) {
		return choice
	}
	if at := slices.IndexFunc(fields, func(f table.Field) bool { return isAlike(f.Name, choice) }); at >= 0 {
		return fields[at].Name
	}
	return ""
}

var withoutWordBreaks = strings.NewReplacer(" ", "", "_", "", "-", "", ".", "")

// isAlike reports whether two names have the same words, as "edge_id", "Edge Id" and "edgeId" do.
func isAlike(a, b string) bool {
	return strings.EqualFold(withoutWordBreaks.Replace(a), withoutWordBreaks.Replace(b))
}
