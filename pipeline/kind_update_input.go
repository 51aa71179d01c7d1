package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/input/layout"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/update"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/transforms"
)

// findUpdateInput opens the old graph, and fills in how the new tables are read, and which of their files.
func findUpdateInput(ctx context.Context, j *job) (err error) {
	if j.old, err = dataset.Open(ctx, j.Graph); err != nil {
		return err
	}
	whole := *j.Update
	whole.Annotate = j.AnnotateParams
	if err := update.Check(j.old, whole); err != nil {
		return err
	}
	recorded, err := core.StoredJobOf(j.old)
	if err != nil {
		return err
	}
	quiet := j.dropEmptyFolders(ctx)
	for i, p := range j.nodeParams() {
		if err := j.readNodesAlike(p, recorded); err != nil {
			return fmt.Errorf("%s: %w", j.nodeTables()[i].Path, err)
		}
	}
	quiet = j.dropOldFiles(ctx) || quiet
	var tables []EdgeTable
	for _, t := range j.edgeTables() {
		name, err := j.readEdgesAlike(ctx, &t, recorded)
		if err != nil {
			return fmt.Errorf("%s: %w", t.Path, err)
		}
		found, err := update.FindNewFiles(ctx, j.old, name, t.Path, j.Update.Reapply)
		if err != nil {
			return err
		}
		if found.None {
			quiet = true
			continue
		}
		t.Files = found.Paths
		tables = append(tables, t)
	}
	j.Edges, j.EdgeParams, j.EdgeTables = "", transforms.EdgeParams{}, tables
	if len(tables) > 0 {
		return nil
	}
	return j.findNothingNew(ctx, quiet)
}

// dropEmptyFolders leaves out the tables that have no files tonight, and reports whether there were any.
func (j *job) dropEmptyFolders(ctx context.Context) (dropped bool) {
	isEmpty := func(path string) bool {
		empty := update.IsEmptyFolder(ctx, j.old, path)
		dropped = dropped || empty
		return empty
	}
	j.EdgeTables = slices.DeleteFunc(slices.Clone(j.EdgeTables), func(t EdgeTable) bool { return isEmpty(t.Path) })
	if j.Edges != "" && isEmpty(j.Edges) {
		j.Edges, j.EdgeParams = "", transforms.EdgeParams{}
	}
	isEmptyTable := func(t NodeTable) bool { return len(t.Join) == 0 && isEmpty(t.Path) }
	j.NodeTables = slices.DeleteFunc(slices.Clone(j.NodeTables), isEmptyTable)
	if j.Nodes != "" && isEmptyTable(NodeTable{j.Nodes, j.NodeParams}) {
		j.Nodes, j.NodeParams = "", transforms.NodeParams{}
	}
	j.Update.Remove = slices.DeleteFunc(j.Update.Remove, func(r transforms.Removal) bool { return isEmpty(r.Path) })
	return dropped
}

// dropOldFiles confines the folders of nodes and of removals to their new files. It leaves out those without any, and reports whether there were some.
func (j *job) dropOldFiles(ctx context.Context) (dropped bool) {
	confine := func(files *[]string, found update.NewFiles) (none bool) {
		*files, dropped = found.Paths, dropped || found.None
		return found.None
	}
	var nodes []NodeTable
	for _, t := range j.nodeTables() {
		whole := len(t.Join) > 0 || t.RowIDs != nil // Its rows must meet those of other tables, or are counted from its start.
		if whole || !confine(&t.Files, update.FindNewNodes(ctx, j.old, t.Type, t.Path)) {
			nodes = append(nodes, t)
		}
	}
	j.Nodes, j.NodeParams, j.NodeTables = "", transforms.NodeParams{}, nodes
	var removals []transforms.Removal
	for _, r := range j.Update.Remove {
		if !confine(&r.Files, update.FindNewRemovals(ctx, j.old, r.Path)) {
			removals = append(removals, r)
		}
	}
	j.Update.Remove = removals
	return dropped
}

// findNothingNew leaves a job without changes if it has no new edges, the graph has had all its other files, and some are those of a
// folder. quiet says that a folder has been left out already. Files that are all named by themselves are left for the update to refuse.
func (j *job) findNothingNew(ctx context.Context, quiet bool) error {
	nodes := map[string][]string{}
	for _, t := range j.nodeTables() {
		nodes[t.Type] = append(nodes[t.Type], t.Path)
		for _, joined := range t.Join {
			nodes[t.Type] = append(nodes[t.Type], joined.Path)
		}
	}
	repeats, err := update.FindRepeats(ctx, j.old, *j.Update, nodes)
	if j.nothingNew = repeats.All && (quiet || repeats.Folders); j.nothingNew {
		j.Nodes, j.NodeParams, j.NodeTables, j.Update.Remove = "", transforms.NodeParams{}, nil, nil
	}
	return err
}

// readEdgesAlike fills in how a table of new edges is read, and returns the name of the graph's table that it adds to.
func (j job) readEdgesAlike(ctx context.Context, t *EdgeTable, recorded core.StoredJob) (name string, err error) {
	if j.old.Relations != nil {
		if name, err = matchEdgeTable(t.EdgeParams, edgeTablesOf(j.old, recorded)); err != nil {
			return "", fmt.Errorf("%s %w", j.Graph, err)
		}
	} else if t.Typed() {
		return "", fmt.Errorf("%s has no node types or relations, so its new edges have none either", j.Graph)
	}
	was, err := transforms.EdgeParamsOf(j.old, name)
	if err != nil {
		return "", err
	}
	given, p := t.EdgeParams, &t.EdgeParams
	*p = was
	if special := recorded.Edges[name].Layout; given.Layout == "" && given.Src+given.Dst == "" && layout.Special(special) && j.peek(ctx, EdgeTable{t.Path, given}).Suits(ctx, special) {
		given.Layout = special
	}
	if given.Splits != "" {
		p.SplitColumn = ""
	}
	for field, value := range map[*string]string{
		&p.Src: given.Src, &p.Dst: given.Dst, &p.Weight: given.Weight, &p.EdgeID: given.EdgeID, &p.Layout: given.Layout,
		&p.Time: given.Time, &p.TimeUnit: given.TimeUnit, &p.TimeFormat: given.TimeFormat, &p.SplitColumn: given.SplitColumn, &p.Splits: given.Splits,
		&p.SrcType: given.SrcType, &p.DstType: given.DstType, &p.RelationColumn: given.RelationColumn,
	} {
		*field = cmp.Or(value, *field)
	}
	p.Reverse, p.Links, p.Join = p.Reverse || given.Reverse, p.Links || given.Links, given.Join
	p.Text = cmp.Or(given.Text, p.Text)
	return name, cmp.Or(p.Validate(), update.CheckEdges(j.old, *p))
}

// readNodesAlike fills in how a node table is read.
func (j job) readNodesAlike(p *transforms.NodeParams, recorded core.StoredJob) error {
	was, err := transforms.NodeParamsOf(j.old, p.Type)
	if err != nil {
		return err
	}
	given := *p
	if earlier := cmp.Or(recorded.Nodes[was.Type], recorded.Nodes[""]); earlier != nil && earlier.RowIDs != nil && given.RowIDs == nil && given.ID == "" {
		return wording.Errorf("the nodes of %s were numbered by their rows (say which node the first new row is with {NodeParams.RowIDs}, or name a column of ids with {NodeParams.ID})", j.Graph)
	}
	*p = was
	for field, value := range map[*string]string{
		&p.ID: given.ID, &p.SplitColumn: given.SplitColumn, &p.Time: given.Time, &p.TimeUnit: given.TimeUnit, &p.TimeFormat: given.TimeFormat, &p.TimeOfDay: given.TimeOfDay,
		&p.TimeFrom: given.TimeFrom,
	} {
		*field = cmp.Or(value, *field)
	}
	p.RowIDs, p.Join = given.RowIDs, given.Join
	if given.References != nil {
		p.References = given.References
	}
	p.Text = cmp.Or(given.Text, p.Text)
	return update.CheckNodes(j.old, *p)
}
