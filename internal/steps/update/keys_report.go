package update

import (
	"fmt"
	"math"
	"slices"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/steps/read"
	"github.com/hopmill/hopmill/io/dataset"
)

func init() { flow.Register(reportKeys{}) }

// countKeys adds the rows without an edge to the plan's counts for the tables of foreign keys, and to the statistics.
// The old graph does not show whether such a row that goes had a null key or a dangling one. It counts as
// null while there are any, so the dangling keys are never counted too low.
func (j job) countKeys(t *flow.Task, p *plan, statistics map[string]int64) {
	changes := graph.PlanOf(t)
	p.Keys = make([]dataset.Reference, len(j.Tables))
	for i, table := range j.Tables {
		if !table.HoldsKeys() {
			continue
		}
		keys, rowType := table.Keys, j.typeNamed(table.Src)
		oldGone, newGone := goneWithoutEdge(t, true, rowType, i), goneWithoutEdge(t, false, rowType, i)
		if j.Types[rowType].Listing != allListed || j.LostLoops && table.Src == table.Dst { // The nodes may have had no rows, or loops.
			oldGone = 0
		}
		keys.DanglingKeys -= max(0, oldGone-keys.NullKeys)
		keys.NullKeys = max(0, keys.NullKeys-oldGone)

		relation, _ := changes.Schema.RelationNumber(table.Name)
		given := changes.Schema.Relations[relation].TableRows
		null := given - p.Given[i] - newGone
		keys.NullKeys += null
		p.Keys[i], p.Given[i] = keys, given
		p.Rows[i] += null - oldGone
		p.Rejected[i] = changes.AllRows[slices.IndexFunc(changes.Tables, func(s read.TableSpec) bool { return s.Name == table.Name })] - given
		p.WideEdgeIDs = p.WideEdgeIDs || table.NextID+given+p.Rejected[i] > math.MaxInt32
		statistics["added_rows"] += null
		statistics["removed_rows"] += oldGone
	}
}

// goneWithoutEdge counts the rows of a node type that go from one source, and have no edge in a table of keys.
func goneWithoutEdge(t *flow.Task, old bool, nodeType, table int) (rows int64) {
	for _, b := range t.Side(kindCensus) {
		if c := kindCensus.Meta(b); c.origin == (origin{old, nodeType}) {
			rows += c.GoneRows
		}
	}
	for _, b := range t.Side(kindLosses) {
		if lost := kindLosses.Meta(b); lost.Old == old {
			rows -= lost.Rows[table]
		}
	}
	return rows
}

// reportKeys gives the manifest the counts of each reference, and emits the new graph's table of dangling keys.
type reportKeys struct{ job }

func (j reportKeys) Run(t *flow.Task) error {
	dangling, err := j.readDangling(t)
	if err != nil {
		return err
	}
	cut := make([]dataset.Reference, len(j.Tables))
	for _, b := range t.Side(kindCutKeys) {
		for table, rows := range kindCutKeys.Meta(b) {
			cut[table].NullKeys += rows.NullKeys
			cut[table].DanglingKeys += rows.DanglingKeys
		}
	}
	for i, table := range j.Tables {
		if !table.HoldsKeys() {
			continue
		}
		keys := planOf(t).Keys[i]
		if keys.DanglingKeys == 0 {
			delete(dangling, int32(j.relationNamed(table.Name)))
		}
		reportReference(t, table, keys, cut[i])
	}
	for _, b := range t.Side(kindCutKeys) {
		digests := arr.Values[int64](b.Get("digest"))
		for i, relation := range arr.Values[int32](b.Get("relation")) {
			dangling.add(relation, digests[i])
		}
	}
	if len(dangling) > 0 {
		core.EmitRuns(t, dangling.rows(), func(run int64) flow.Block { return flow.Block{Kind: graph.KindDangling, Key: run} })
	}
	return nil
}

// reportReference emits the counts of a table of keys, with those that are cut from their nodes. No warning quotes a key.
func reportReference(t *flow.Task, table edgeTable, keys, cut dataset.Reference) {
	var warnings []string
	keys.NullKeys += cut.NullKeys
	keys.DanglingKeys += cut.DanglingKeys
	if cut.DanglingKeys > 0 {
		warnings = append(warnings, fmt.Sprintf("more keys in column %q of %s name no node of %s, and give no edge; such rows: %d", table.Reference, table.Src, table.Dst, cut.DanglingKeys))
	}
	core.ManifestEntry{Scope: table.Name, Reference: &keys}.Emit(t)
	core.ManifestEntry{Statistics: map[string]int64{"null_keys": keys.NullKeys, "dangling_keys": keys.DanglingKeys}, Warnings: warnings}.Emit(t)
}
