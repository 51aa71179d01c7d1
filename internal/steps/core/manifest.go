package core

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"

	"github.com/hopmill/hopmill/internal/base/version"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/io/dataset"
)

// ManifestOf merges the manifest entries among a task's side blocks. The files are left for [NameFiles].
func ManifestOf(t *flow.Task) (m dataset.Manifest, files []StagedFile, err error) {
	m = dataset.Manifest{
		FormatVersion: dataset.FormatVersion, HopmillVersion: version.Number, Job: map[string]json.RawMessage{},
		Inputs: []dataset.Input{}, InputRows: map[string]dataset.InputRows{},
		Statistics: map[string]int64{}, Warnings: []string{}, Tables: map[string]dataset.Table{},
	}
	var scopedFacts []ManifestEntry
	var kinds kindSet
	nextRows := map[string]int64{}
	for _, b := range t.Side(KindEntry) {
		f := KindEntry.Meta(b)
		kinds.add(f)
		for name, next := range f.NextRows {
			nextRows[name] = max(nextRows[name], next)
		}
		if f.Scope != "" {
			scopedFacts = append(scopedFacts, f)
			continue
		}
		if f.Staged != nil {
			files = append(files, *f.Staged)
		}
		if err := f.addTo(&m); err != nil {
			return m, nil, err
		}
	}
	kinds.addTo(&m)
	m.NextRow = nextRows[""]
	for i, nodes := range m.NodeTypes {
		m.NodeTypes[i].NextRow = nextRows[nodes.Name]
	}
	for _, f := range scopedFacts {
		f.addToScope(&m)
	}
	slices.SortFunc(m.Inputs, func(a, b dataset.Input) int { return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Path, b.Path)) })
	for name, warning := range warnedStatistics() {
		if n := m.Statistics[name]; n > 0 {
			m.Warnings = append(m.Warnings, fmt.Sprintf(warning, n))
		}
	}
	slices.SortFunc(m.Parts, func(a, b dataset.Part) int { return cmp.Compare(a.Number, b.Number) })
	m.Warnings = append(m.Warnings, rejectionWarnings(m.InputRows)...)
	slices.Sort(m.Warnings)
	m.Warnings = slices.Compact(m.Warnings)
	return m, files, nil
}

func (f ManifestEntry) addTo(m *dataset.Manifest) error {
	for name := range f.Job {
		if m.Job[name] != nil {
			return fmt.Errorf("the tables of one dataset come from one graph, but these come from two %q steps", name)
		}
	}
	maps.Copy(m.Job, f.Job)
	for role, rows := range f.InputRows {
		m.InputRows[role] = AddRows(m.InputRows[role], rows)
	}
	m.Inputs = append(m.Inputs, f.Inputs...)
	m.Warnings = append(m.Warnings, f.Warnings...)
	m.Parent = cmp.Or(m.Parent, f.Parent)
	m.IDType = cmp.Or(m.IDType, f.IDType)
	m.NumNodes = max(m.NumNodes, f.NumNodes)
	m.NumEdges = max(m.NumEdges, f.NumEdges)
	m.NodeFeatures = cmp.Or(m.NodeFeatures, f.NodeFeatures)
	m.EdgeFeatures = cmp.Or(m.EdgeFeatures, f.EdgeFeatures)
	m.Label = cmp.Or(m.Label, f.Label)
	m.SeedLabel = cmp.Or(m.SeedLabel, f.SeedLabel)
	m.SeedFeatures = cmp.Or(m.SeedFeatures, f.SeedFeatures)
	m.EdgeLabel = cmp.Or(m.EdgeLabel, f.EdgeLabel)
	m.Graphs = cmp.Or(m.Graphs, f.Graphs)
	m.Partition = cmp.Or(m.Partition, f.Partition)
	m.Parts = append(m.Parts, f.Parts...)
	m.Part = cmp.Or(m.Part, f.Part)
	m.Execution.Strategy = cmp.Or(m.Execution.Strategy, f.Strategy)
	m.ForestWeight = cmp.Or(m.ForestWeight, f.ForestWeight)
	m.LeakRule = max(m.LeakRule, f.LeakRule)
	m.FittedUntil = cmp.Or(m.FittedUntil, f.FittedUntil)
	m.BatchColumns = append(m.BatchColumns, f.BatchColumns...)
	m.NodeTypes = append(m.NodeTypes, f.NodeTypes...)
	m.Relations = append(m.Relations, f.Relations...)
	m.AllowLeak = append(m.AllowLeak, f.AllowLeak...)
	m.Time = cmp.Or(m.Time, f.Time)
	m.EdgeSplits = m.EdgeSplits || f.EdgeSplits
	if f.Splits != nil && (m.Splits == nil || f.Job["sample"] != nil) {
		m.Splits = f.Splits
	}
	for name, n := range f.Statistics {
		m.Statistics[name] += n
	}
	return nil
}

// addToScope gives features and a label to their node type, or to the relations of their edge table.
func (f ManifestEntry) addToScope(m *dataset.Manifest) {
	for i, t := range m.NodeTypes {
		if t.Name == f.Scope {
			m.NodeTypes[i].Features, m.NodeTypes[i].Label = cmp.Or(t.Features, f.NodeFeatures), cmp.Or(t.Label, f.Label)
		}
	}
	for i, r := range m.Relations {
		if r.Table == f.Scope {
			m.Relations[i].Features = cmp.Or(r.Features, f.EdgeFeatures)
		}
		if r.Table == f.Scope && r.ReverseOf == "" {
			m.Relations[i].Label = cmp.Or(r.Label, f.EdgeLabel)
			m.Relations[i].Reference = cmp.Or(r.Reference, f.Reference)
		}
	}
}

// NameFiles adds the files to the manifest, those of a table under names that
// sort as their rows do, and that have the number of any updates. It returns where each is staged.
func NameFiles(m *dataset.Manifest, files []StagedFile, updates int) map[string]string {
	slices.SortFunc(files, func(a, b StagedFile) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Group, b.Group), cmp.Compare(a.Key, b.Key))
	})
	staged, counts, suffix := map[string]string{}, map[string]int{}, ""
	if updates > 0 { // The files can then stand beside their parent's until the manifest is replaced.
		suffix = fmt.Sprintf("-u%d", updates)
	}
	for _, f := range files {
		counts[f.Table]++
	}
	for _, f := range files {
		table := m.Tables[f.Table]
		name := cmp.Or(f.Name, f.Table+"/"+FileName(len(table.Files), counts[f.Table])+suffix+path.Ext(f.Path))
		staged[name], f.Path = f.Path, name
		if f.Name != "" {
			m.Files = append(m.Files, f.File)
		} else {
			m.Tables[f.Table] = dataset.Table{Rows: table.Rows + f.Rows, Files: append(table.Files, f.File)}
		}
	}
	return staged
}

// FileName returns the name of number i among n, without an extension.
func FileName(i, n int) string { return fmt.Sprintf("part-%0*d", max(5, len(strconv.Itoa(n-1))), i) }

// AddRows adds up the counts of two runs of rows, of which a is the earlier.
func AddRows(a, b dataset.InputRows) dataset.InputRows {
	return dataset.InputRows{Read: a.Read + b.Read, Used: a.Used + b.Used, Rejected: a.Rejected + b.Rejected, FirstRejected: cmp.Or(a.FirstRejected, b.FirstRejected)}
}

func rejectionWarnings(all map[string]dataset.InputRows) (warnings []string) {
	for role, rows := range all {
		if rows.Rejected > 0 {
			warnings = append(warnings, fmt.Sprintf("bad rows of %s are set aside: %d of %d; the first is %s", role, rows.Rejected, rows.Read, rows.FirstRejected))
		}
	}
	return warnings
}
