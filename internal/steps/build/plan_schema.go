package build

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/input/times"
	"github.com/hopmill/hopmill/internal/leak"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/steps/read"
	"github.com/hopmill/hopmill/io/dataset"
)

// schema returns the graph's schema without its counts. rows are those of each table.
func (s PlanIDs) schema(t *flow.Task, spaces []graph.IDSpace, rows []int64) (g graph.Schema, err error) {
	g.Dedupe, g.Tables = s.Dedupe, map[string]graph.EdgeTable{}
	g.Timed = len(s.NodeTimes) > 0
	for _, table := range s.Tables {
		g.Links = g.Links || table.Links
		g.EdgeSplits = g.EdgeSplits || table.Splits
		g.Timed = g.Timed || table.Time != ""
		g.Tables[table.Name] = graph.DescribeTable(table)
	}
	if g.Timed {
		if g.Time, g.Findings, err = s.time(t); err != nil {
			return g, err
		}
	}
	if s.Tables[0].Name == "" {
		return g, nil
	}
	for _, space := range spaces {
		g.NodeTypes = append(g.NodeTypes, dataset.NodeType{Name: space.Type, IDType: string(space.IDType)})
	}
	g.SeedType = s.SeedType
	g.Relations, err = s.relations(t.Side(read.KindTally), rows)
	return g, err
}

// time returns the unit of the graph's times, and what makes them unsafe.
func (s PlanIDs) time(t *flow.Task) (_ *dataset.Time, findings []leak.Finding, _ error) {
	var (
		all   times.Survey
		units []string
	)
	surveys, days := make([]times.Survey, len(s.Tables)), map[string]int64{}
	surveys = append(surveys, make([]times.Survey, len(s.Lists))...)
	for _, b := range t.Side(read.KindTally) {
		m, at := read.KindTally.Meta(b), int(b.Key>>core.TableShift)
		if m.Edges == 0 && m.Times == (times.Survey{}) {
			continue
		}
		if m.Edges == 0 && s.Lists[0] == "" { // The keys of a plain graph's node tables number those that are joined.
			at = len(s.Tables)
		}
		surveys[at] = surveys[at].Join(m.Times)
	}
	for i, survey := range surveys {
		all = all.Join(survey)
		for at, table := range s.Tables {
			list := i - len(s.Tables)
			if survey.Dates && (at == i || list >= 0 && table.TimedBy(s.Lists[list])) {
				days[table.Name] = leak.NanosecondDay
			}
		}
		if example := survey.Rounded(); example != "" {
			findings = append(findings, leak.Rounded(example))
		}
	}
	for _, b := range t.Side(kindFinding) {
		findings = append(findings, kindFinding.Meta(b))
	}
	settled, err := all.Settle()
	settled.Days = days
	for _, n := range s.NodeTimes {
		settled.Nodes = append(settled.Nodes, n.Type)
	}
	slices.Sort(settled.Nodes)
	for _, table := range s.Tables {
		settled.Column = cmp.Or(settled.Column, table.Time)
		if table.TimeUnit != "" {
			units = append(units, table.TimeUnit)
		} else if table.Time == "" && !table.HoldsKeys() && !slices.Contains(settled.Nodes, table.Src) && !slices.Contains(settled.Nodes, table.Dst) {
			core.ManifestEntry{Warnings: []string{fmt.Sprintf("the edges of %q have no times, so every seed sees them", table.Name)}}.Emit(t)
		}
	}
	for _, n := range s.NodeTimes {
		settled.Column = cmp.Or(settled.Column, n.Column)
		if n.Unit != "" {
			units = append(units, n.Unit)
		}
	}
	if len(slices.Compact(units)) == 1 {
		settled.NumberUnit = units[0]
	}
	return &settled, findings, err
}

// relations returns those of all the tables, with the generated ones, by name.
func (s PlanIDs) relations(tallies []flow.Block, rows []int64) (all []dataset.Relation, _ error) {
	names, count := make([]map[string]bool, len(s.Tables)), 0
	for i, table := range s.Tables {
		names[i] = map[string]bool{}
		if !table.ByColumn {
			names[i][table.Name] = true
		}
		for _, name := range table.Relations {
			names[i][name] = true
			count++
		}
	}
	for _, b := range tallies {
		if b.Get("relation_name") == nil {
			continue
		}
		own := names[b.Key>>core.TableShift]
		count -= len(own)
		for _, name := range arr.Strings(b.Get("relation_name")) {
			own[name] = true
		}
		count += len(own)
		if count > read.MaxRelations {
			return nil, wording.Errorf("there are more than %d relations (is {EdgeParams.RelationColumn} the right column?)", read.MaxRelations)
		}
	}
	for i, table := range s.Tables {
		for _, name := range slices.Sorted(maps.Keys(names[i])) {
			all = append(all, dataset.Relation{Name: name, Src: table.Src, Dst: table.Dst, Table: table.Name, TableRows: rows[i], Links: table.Links})
			if table.Reverse {
				all = append(all, dataset.Relation{Name: read.ReversePrefix + name, Src: table.Dst, Dst: table.Src, ReverseOf: name, Table: table.Name, TableRows: rows[i]})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b dataset.Relation) int { return cmp.Compare(a.Name, b.Name) })
	for i := 1; i < len(all); i++ {
		if a, b := all[i-1], all[i]; a.Name == b.Name {
			return nil, fmt.Errorf("two relations are named %q: %s and %s (rename one)", a.Name, origin(a), origin(b))
		}
	}
	return all, nil
}

func origin(r dataset.Relation) string {
	if r.ReverseOf != "" {
		return fmt.Sprintf("the generated reverse of %q", r.ReverseOf)
	}
	return fmt.Sprintf("one in the edge table %q", r.Table)
}
