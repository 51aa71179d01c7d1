package transforms

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/io/table"
)

// kindLinks is a run of the rows that are targets of link prediction, before
// reversal and without dropped loops. Keys are unique and follow row order. No block is empty.
//
//	src, dst  int64 indexes
//	edge_id   int64; -1 for the user's own pairs
//	split     uint8: edgeTrain, edgeValid or edgeTest
//	relation  int32, if the graph has relations
//	time      int64, if the graph is timed
const kindLinks flow.Kind = "links"

// The splits of edges, which ratioSplits names.
const (
	edgeTrain uint8 = iota
	edgeValid
	edgeTest
)

// PairParams choose the columns of a table of pairs of nodes, each by its name or its 1-based position.
type PairParams struct {
	// Src and Dst are as in [EdgeParams].
	Src string `json:"src,omitempty"`
	Dst string `json:"dst,omitempty"`
	// SplitColumn holds train, valid or test. The default is the column "split",
	// which a graph without edge splits does not need.
	SplitColumn string `json:"split_column,omitempty"`
	// Time is read if the graph is timed. By default the usual names are recognized.
	Time string `json:"time,omitempty"`
	// RelationColumn is read if the graph's links have several relations. The default is the column "relation".
	RelationColumn string `json:"relation_column,omitempty"`
	// Text describes delimited text. What is left empty is detected.
	Text table.Options `json:"text,omitzero"`
}

// readPairs reads a table of pairs in the user's ids as blocks of kindLinks.
// The lineage holds only its own facts.
func (g Graph) readPairs(_ flow.Builder, _ string, _ PairParams) (beam.PCollection, lineage) {
	panic("hopmill: tables of pairs cannot be read yet")
}
