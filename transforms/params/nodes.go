package params

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/input/table"
	"github.com/hopmill/hopmill/internal/input/times"
	"github.com/hopmill/hopmill/io/dataset"
)

// NodeParams choose the columns of a node table, each by its name or its 1-based position.
type NodeParams struct {
	// Type names the nodes' type in a typed graph. It may be empty where there is only one.
	Type string `json:"type,omitempty"`
	// ID holds the node ids. By default the usual names are recognized, and a
	// file without a header gives its first column.
	ID string `json:"id,omitempty"`
	// RowIDs is for a table without ids: its row i, counted from 0 over all its files, is
	// the node *RowIDs + i. A table whose header names a column of ids keeps those.
	RowIDs *int64 `json:"row_ids,omitempty"`
	// Join lists more tables for the same nodes. They are joined by id, and their columns follow those of
	// the first. The fields below choose among all of them: positions count on from table to table, and
	// "TABLE/" before a choice confines it to the table of that 1-based number or that file name.
	Join []JoinedTable `json:"join,omitempty"`
	// Files, if set, confines a folder, a glob or a Delta Lake table to these of its files. An update sets it to the new ones.
	Files []string `json:"files,omitempty"`
	// Features may also be globs, or ranges of positions such as "2-10", which
	// never select the id, a reference, the label or the split. Each may end in a reading:
	// ":number", ":missing=N", ":amount", ":date", ":date=FORMAT", ":days", ":days=FORMAT", ":category", ":categories",
	// ":categories=SEPARATOR", ":index", ":hash=N", ":text=N", ":vector", ":pad=N", ":multihot=N", ":log" or ":quantile".
	Features []string `json:"features,omitempty"`
	// Label holds class names, numbers or lists, and may be blank. It may end in a reading
	// too, and with ":number" whole numbers are quantities rather than classes. A glob, a range or a list
	// with commas chooses several columns of numbers in one table, which make a vector.
	Label string `json:"label,omitempty"`
	// SplitColumn names each node's split. A node for which it is blank is only ever a neighbor.
	SplitColumn string `json:"split_column,omitempty"`
	// Time holds the time from which each node exists, in any form that [EdgeParams].Time takes. No seed sees a node
	// before then: an edge has the latest of its own time and its two ends' times. The edges need no times of their own.
	Time string `json:"time,omitempty"`
	// TimeUnit and TimeFormat are as in [EdgeParams]. In a job, they default to those of [EdgeParams].
	TimeUnit   string `json:"time_unit,omitempty"`
	TimeFormat string `json:"time_format,omitempty"`
	// TimeOfDay holds times of day such as 17:45, which complete the dates in Time. Where it is blank the date stays one.
	TimeOfDay string `json:"time_of_day,omitempty"`
	// References are the table's foreign keys. [build.Graph] adds two relations for each, so a graph may need no edge
	// table. Each row must then have an id of its own, and RowIDs goes before a column with a usual name.
	// Of several tables that are joined, the first has them.
	References []Reference `json:"references,omitempty"`
	// TimeFrom, in place of Time, is the column of one of References. Each row has the time of the row that it refers
	// to there, which may have it from another. No seed sees a row whose key there is null or dangles.
	TimeFrom string `json:"time_from,omitempty"`
	// Weights hold what a node weighs in a partition: integers that are not
	// negative. A node without a row weighs 1. They take the place of a graph file's.
	Weights []string `json:"weights,omitempty"`
	// Like takes the place of Features and Label: they are read and encoded as
	// in that dataset, and nothing is fitted. The label's column may be absent.
	// Of a typed dataset, give [dataset.Manifest.OfNodeType].
	Like *dataset.Manifest `json:"-"`
	// Text describes delimited text. What is left empty is detected.
	Text table.Options `json:"text,omitzero"`
}

// JoinedTable is one of the tables in [NodeParams].Join.
type JoinedTable struct {
	// Path is a file, folder or glob.
	Path string `json:"path"`
	// Own, if set, says how to read this table. Otherwise it is read like the first.
	Own *NodeForm `json:"own,omitempty"`
}

// NodeForm says how a node table is read. Its fields are as in [NodeParams].
type NodeForm struct {
	ID     string        `json:"id,omitempty"`
	RowIDs *int64        `json:"row_ids,omitempty"`
	Text   table.Options `json:"text,omitzero"`
}

const (
	// maxJoined is the most tables that may be joined to the first.
	maxJoined = 255
	// maxFirstID leaves room in int64 for the ids of any table's rows.
	maxFirstID = 1 << 62
)

func (f NodeForm) validate() error {
	err := table.CheckOptions(f.Text, "NodeParams.Text")
	if f.RowIDs != nil && *f.RowIDs > maxFirstID {
		return errors.Join(err, wording.Errorf("{NodeParams.RowIDs} is %d, above the limit of 2^62", *f.RowIDs))
	}
	return err
}

// Validate names every field that is wrong.
func (p NodeParams) Validate() error {
	errs := []error{NodeForm{p.ID, p.RowIDs, p.Text}.validate(), checkName("NodeParams.Type", p.Type), p.validateReferences()}
	errs = append(errs, times.CheckUnit("NodeParams.TimeUnit", p.TimeUnit), table.CheckTimeFormat("NodeParams.TimeFormat", p.TimeFormat))
	if p.Time == "" && p.TimeUnit+p.TimeFormat != "" {
		errs = append(errs, wording.New("{NodeParams.TimeUnit} and {NodeParams.TimeFormat} need a column of times (name one with {NodeParams.Time})"))
	}
	if len(p.Join) > maxJoined {
		errs = append(errs, fmt.Errorf("there are %d node tables of one type, above the limit of %d", len(p.Join)+1, maxJoined+1))
	}
	for i, t := range p.Join {
		if t.Path == "" {
			errs = append(errs, fmt.Errorf("node table %d has no path", i+2))
		}
		if t.Own != nil {
			errs = append(errs, t.Own.validate())
		}
	}
	if p.Like != nil && (len(p.Features) > 0 || p.Label != "") {
		errs = append(errs, wording.New("{Job.Like} gives the features and the label, so {NodeParams.Features} and {NodeParams.Label} do not apply"))
	}
	if p.Like != nil && p.Like.NodeTypes != nil {
		errs = append(errs, errors.New("the manifest in Like is of a typed graph (give the result of its method OfNodeType)"))
	}
	if p.Type != "" && len(p.Weights) > 0 {
		errs = append(errs, wording.New("{NodeParams.Weights} are for a graph without node types ({PartitionParams.Balance} types balances each type)"))
	}
	if slices.Contains(p.Weights, "") || len(slices.Compact(slices.Sorted(slices.Values(p.Weights)))) < len(p.Weights) {
		errs = append(errs, wording.Errorf("{NodeParams.Weights} is %q; it names each column once", p.Weights))
	}
	return invalid(errs...)
}
