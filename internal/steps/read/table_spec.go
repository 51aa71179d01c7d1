package read

import (
	"cmp"
	"slices"

	"github.com/hopmill/hopmill/transforms/params"
)

// The names that a typed graph uses by itself, and its limit.
const (
	SoleType      = "node" // the type of the nodes where edges have relations, and no type is named
	soleRelation  = "edge"
	ReversePrefix = "rev_"
	MaxTables     = 1000 // of edges, and of nodes
)

// TableSpec is what is known of an edge table when the pipeline is built.
type TableSpec struct {
	// Name, Src and Dst are empty unless the graph is typed. Name is its relation's, unless ByColumn.
	Name, Src, Dst    string `json:",omitempty"`
	ByColumn, Reverse bool   `json:",omitempty"`
	Links, Splits     bool   `json:",omitempty"`
	Labeled           bool   `json:",omitempty"` // whether it may have a label
	Time, TimeUnit    string `json:",omitempty"`
	// Ends has the columns of the ends, as they were chosen.
	Ends [2]string `json:",omitzero"`
	// Relations has those of a table ByColumn that need no rows.
	Relations []string `json:",omitempty"`
	// Reference is set if the edges are a column of foreign keys in the table of Src, and names it. Implied is as in params.Reference.
	Reference string `json:",omitempty"`
	Implied   bool   `json:",omitempty"`
	// TimesFrom has the other node types from which Src and Dst take their times.
	TimesFrom []string `json:",omitempty"`
}

// TimedBy reports whether the times in the table of a node type become those of either end.
func (s TableSpec) TimedBy(nodeType string) bool {
	return s.Src == nodeType || s.Dst == nodeType || slices.Contains(s.TimesFrom, nodeType)
}

// SpecOf returns what the parameters of an edge table tell of it.
func SpecOf(p params.EdgeParams) TableSpec {
	s := TableSpec{ByColumn: p.RelationColumn != "", Reverse: p.Reverse, Splits: p.SplitColumn != "" || p.Splits != "", Time: p.Time, TimeUnit: p.TimeUnit}
	s.Ends = [2]string{p.Src, p.Dst}
	s.Links = p.Links || s.Splits || p.Label != ""
	s.Labeled = p.Label != "" || s.Links && p.Like != nil && p.Like.EdgeLabel != nil
	s.Relations = p.Relations
	if p.SrcType != "" {
		s.Name = cmp.Or(p.Relation, p.SrcType+"_to_"+p.DstType)
		s.Src = p.SrcType
		s.Dst = p.DstType
	} else if p.Typed() {
		s.Name, s.Src, s.Dst = cmp.Or(p.Relation, soleRelation), SoleType, SoleType
	}
	return s
}

// HoldsKeys reports whether the edges are a column of foreign keys.
func (s TableSpec) HoldsKeys() bool { return s.Reference != "" }

// HoldsKeysOf reports whether they are such a column in the table of a node type.
func (s TableSpec) HoldsKeysOf(nodeType string) bool { return s.HoldsKeys() && s.Src == nodeType }
