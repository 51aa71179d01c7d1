package build

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/base/ids"
	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/input/features"
	"github.com/hopmill/hopmill/internal/input/nodetables"
	"github.com/hopmill/hopmill/internal/input/table"
	"github.com/hopmill/hopmill/internal/input/times"
	"github.com/hopmill/hopmill/internal/leak"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/steps/read"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/transforms/params"
)

func init() { flow.Register(reportKeys{}, findUntimedRows{}) }

// kindKeyCounts holds the keyCounts of a block of foreign keys as its meta, and has its Key.
const kindKeyCounts flow.Typed[keyCounts] = "key-counts"

// keyCounts counts rows by what their foreign key gave.
type keyCounts struct {
	Found, Null, Dangling int64
	// Later counts the rows that refer to a later one.
	Later         int64  `json:",omitempty"`
	FirstDangling string `json:",omitempty"`
}

func (c *keyCounts) addDangling(keys arrow.Array, at int) {
	if c.Dangling == 0 {
		c.FirstDangling = ids.Format(keys, at)
	}
	c.Dangling++
}

// reportKeys adds up the counts of each reference for the manifest, and refuses one that names no node at all.
type reportKeys struct {
	Tables []read.TableSpec
	Nodes  []params.NodeParams
}

func (r reportKeys) Run(t *flow.Task) error {
	all := make([]keyCounts, len(r.Tables))
	for _, b := range t.Side(kindKeyCounts) {
		sum, c := &all[b.Key>>core.TableShift], kindKeyCounts.Meta(b)
		*sum = keyCounts{sum.Found + c.Found, sum.Null + c.Null, sum.Dangling + c.Dangling, sum.Later + c.Later, cmp.Or(sum.FirstDangling, c.FirstDangling)}
	}
	for i, s := range r.Tables {
		if !s.HoldsKeys() {
			continue
		}
		c := all[i]
		if c.Found == 0 && c.Dangling > 0 {
			return wording.Errorf("no key in column %q of %s is the id of a node of %s; the first is %.60q, and ids match by their spelling "+
				"(check {NodeParams.ID} of that table, and {NodeParams.References} of this one)", s.Reference, s.Src, s.Dst, c.FirstDangling)
		}
		core.ManifestEntry{Scope: s.Name, Reference: &dataset.Reference{Column: s.Reference, NullKeys: c.Null, DanglingKeys: c.Dangling}}.Emit(t)
		core.ManifestEntry{Statistics: map[string]int64{"null_keys": c.Null, "dangling_keys": c.Dangling}, Warnings: r.warnings(s, c)}.Emit(t)
	}
	return nil
}

func (r reportKeys) warnings(s read.TableSpec, c keyCounts) (warnings []string) {
	if c.Dangling > 0 {
		warnings = append(warnings, fmt.Sprintf("some keys in column %q of %s name no node of %s, and give no edge; the first is %.60q; such rows: %d",
			s.Reference, s.Src, s.Dst, c.FirstDangling, c.Dangling))
	}
	givesTimes := slices.ContainsFunc(r.Nodes, func(n params.NodeParams) bool { return n.Type == s.Src && n.TimeFrom == s.Reference })
	if givesTimes && c.Null+c.Dangling > 0 {
		warnings = append(warnings, fmt.Sprintf("some rows of %s have no row of %s to take their time from, so no seed sees them; such rows: %d", s.Src, s.Dst, c.Null+c.Dangling))
	}
	borrows := slices.ContainsFunc(r.Nodes, func(n params.NodeParams) bool { return n.Type == s.Src && n.TimeFrom != "" })
	if borrows && 2*c.Later > c.Found+c.Null+c.Dangling {
		warnings = append(warnings, wording.Sprintf("most rows of %s take a time that is earlier than the row that their column %q names, so seeds see them before that row exists "+
			"(unless the column was filled in later, give {NodeParams.TimeFrom} %s)", s.Src, s.Reference, s.Reference))
	}
	return warnings
}

// checkUntimedRows looks into the node tables without times: all where other nodes have some, and
// those with references where only edges do. It returns blocks of kindFinding.
func checkUntimedRows(in *graph.Input, b flow.Builder) []beam.PCollection {
	step := findUntimedRows{Tables: in.Specs, Timed: in.Having(in.Params, graph.HasNodeTime)}
	for _, s := range in.Specs {
		step.Named = append(step.Named, s.Time)
	}
	for _, n := range in.Nodes {
		step.Named = append(step.Named, n.Params.Time)
		if (len(n.Params.References) > 0 || step.Timed != nil) && !graph.HasNodeTime(n.Params) {
			step.Untimed = append(step.Untimed, untimedRows{n.Joined[0], n.Params})
		}
	}
	step.Named = slices.DeleteFunc(step.Named, func(name string) bool { return name == "" })
	if len(step.Named) == 0 || step.Untimed == nil {
		return nil
	}
	var ready []beam.PCollection
	for _, n := range in.Nodes {
		ready = append(ready, n.Ready...)
	}
	return []beam.PCollection{b.Once(step, ready...).Only(kindFinding)}
}

// findUntimedRows finds the tables whose rows seem to come about over time, and that every seed would see whole.
type findUntimedRows struct {
	Untimed []untimedRows
	Tables  []read.TableSpec
	Timed   []string // the node types with times
	Named   []string // the columns of all times
}

type untimedRows struct {
	Table  nodetables.Table
	Params params.NodeParams
}

func (f findUntimedRows) Run(t *flow.Task) error {
	for i, u := range f.Untimed {
		keys := u.Table.Keys(read.ReferenceColumns(u.Params))
		fields, chosen, _ := table.Describe(t.Context(), u.Table.Path, keys, u.Table.Text) // Reading the table reports any fault.
		_, asFeatures, _ := features.Select(fields, u.Params.Features, chosen)
		var column string
		for place, field := range fields {
			matches := func(name string) bool { return strings.EqualFold(strings.TrimSpace(field.Name), name) }
			isPosition := field.Name == fmt.Sprint(field.Position) && slices.Contains(asFeatures, place)
			if !slices.Contains(chosen, place) && !isPosition && slices.ContainsFunc(slices.Concat(f.Named, times.UsualNames), matches) {
				column = cmp.Or(column, field.Name)
			}
		}
		if r, ok := f.timedReference(u.Params); ok {
			t.Emit(kindFinding.Block(int64(i), leak.UntimedReferrer(u.Table.Path, r.Column, r.Type), nil).WithSeq(1))
		} else if column != "" {
			t.Emit(kindFinding.Block(int64(i), leak.UntimedRows(u.Table.Path, column), nil).WithSeq(1))
		}
	}
	return nil
}

// timedReference returns a reference to a type with times, if the table's rows can also be reached by edges that have none.
func (f findUntimedRows) timedReference(p params.NodeParams) (params.Reference, bool) {
	isTimed := func(nodeType string) bool { return slices.Contains(f.Timed, nodeType) }
	exposed := slices.ContainsFunc(f.Tables, func(s read.TableSpec) bool {
		return s.Src == p.Type && s.Time == "" && !isTimed(s.Dst) || s.Dst == p.Type && s.Time == "" && !isTimed(s.Src)
	})
	at := slices.IndexFunc(p.References, func(r params.Reference) bool { return isTimed(r.Type) })
	if at < 0 || !exposed {
		return params.Reference{}, false
	}
	return p.References[at], true
}
