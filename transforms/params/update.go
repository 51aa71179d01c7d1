package params

import (
	"errors"
	"fmt"

	"github.com/hopmill/hopmill/internal/base/handle"
	"github.com/hopmill/hopmill/internal/input/table"
	"github.com/hopmill/hopmill/internal/input/times"
)

// The values of [UpdateParams].IsolatedNodes.
const (
	KeepIsolated = "keep"
	DropIsolated = "drop"
)

// UpdateParams say how a prepared graph changes, besides getting new edges.
type UpdateParams struct {
	// Nodes, if set, are node tables. Each row adds a node, or replaces its features, label and split.
	Nodes *handle.Nodes `json:"-"`
	// Remove lists tables of edges or nodes that go. Edges go from the old graph before
	// the new ones come. A node goes with all its edges, old and new.
	Remove []Removal `json:"remove,omitempty"`
	// RemoveForm says how those tables are read, where that is not as the graph's own were.
	RemoveForm RemovalForm `json:"remove_form,omitzero"`
	// Expire is a time, as a number or an ISO date or timestamp. The edges that are older go, in the tables that have times.
	Expire string `json:"expire,omitempty"`
	// IsolatedNodes says what becomes of a node that loses its last edge: [KeepIsolated] or [DropIsolated]. By default it stays
	// if it has a row in a node table, as in a rebuild, and the update fails where the graph does not show whether it has.
	IsolatedNodes string `json:"isolated_nodes,omitempty"`
	// Reapply accepts files with the same contents or rows as some that the graph has had already, and the new files of a table that has lost old ones.
	Reapply bool `json:"reapply,omitempty"`
	// Annotate may set MissingNodes, DuplicateNodes and Fill. All else is as the graph was prepared, and so are the first two by default.
	Annotate AnnotateParams `json:"-"`
}

// Removal is a table of edges or of nodes to remove. Its columns say which.
//
// A column of edge ids, named as the graph's was or "edge_id", names edges. Otherwise two columns of ends do: a row then stands
// for all the edges between them, also those the other way in an undirected graph. If the table has the graph's column of times or of
// relations, the row stands only for the edges with that value. The update fails if those could be in a column that it does not know.
// Any other table names nodes by their ids.
type Removal struct {
	// Name is a node type, an edge table or a relation, or in a graph without types "nodes" or "edges". It may be empty where only one fits.
	Name string `json:"name,omitempty"`
	// Path is a file, folder or glob.
	Path string `json:"path"`
	// Files, if set, confines a folder or a glob to these of its files. A job sets it to the new ones.
	Files []string `json:"files,omitempty"`
}

// RemovalForm says how the tables of a [Removal] are read.
type RemovalForm struct {
	// Src and Dst are as in [EdgeParams], and ID as in [NodeParams].
	Src string `json:"src,omitempty"`
	Dst string `json:"dst,omitempty"`
	ID  string `json:"id,omitempty"`
	// Time and RelationColumn choose among the edges between two ends, in the tables that have such a column.
	Time           string `json:"time,omitempty"`
	RelationColumn string `json:"relation_column,omitempty"`
	// Ignore lists columns that say nothing of which edges go.
	Ignore []string `json:"ignore,omitempty"`
	// TimeUnit and TimeFormat are as in [EdgeParams]. In a job, they default to those of [EdgeParams], and otherwise to the graph's.
	TimeUnit   string `json:"time_unit,omitempty"`
	TimeFormat string `json:"time_format,omitempty"`
	// Text describes delimited text. What is left empty is detected.
	Text table.Options `json:"text,omitzero"`
}

// Validate names every field that is wrong.
func (p UpdateParams) Validate() error {
	errs := []error{times.CheckMoment("UpdateParams.Expire", p.Expire), table.CheckOptions(p.RemoveForm.Text, "RemovalForm.Text"), p.Annotate.Validate()}
	errs = append(errs, times.CheckUnit("RemovalForm.TimeUnit", p.RemoveForm.TimeUnit), table.CheckTimeFormat("RemovalForm.TimeFormat", p.RemoveForm.TimeFormat))
	if p.IsolatedNodes != "" && p.IsolatedNodes != KeepIsolated && p.IsolatedNodes != DropIsolated {
		errs = append(errs, fmt.Errorf("isolated nodes is %q, not %s or %s", p.IsolatedNodes, KeepIsolated, DropIsolated))
	}
	for _, r := range p.Remove {
		if r.Path == "" {
			errs = append(errs, errors.New("a table of what to remove has no path"))
		}
	}
	return invalid(errs...)
}
