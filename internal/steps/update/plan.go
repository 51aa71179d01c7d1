package update

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/ids"
	"github.com/hopmill/hopmill/internal/base/weights"
	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/steps/read"
	"github.com/hopmill/hopmill/internal/storage/columns"
	"github.com/hopmill/hopmill/io/dataset"
)

func init() { flow.Register(makePlan{}) }

// kindPlan holds a plan. Its columns are the splitters of each node type, under the type's number.
const kindPlan flow.Typed[plan] = "update-plan"

// plan is what is known once both sources have been looked at.
type plan struct {
	admission
	// Spaces has the ids of each node type. Its shards are the ranges.
	Spaces []graph.IDSpace
	// Bases has for each range the number of the old shard that it lies in, or -1 if the ids of its type change their order.
	Bases []int
	Files []core.StoredFile // of the old shards

	Weight       weights.Type      `json:",omitempty"`
	WeightOrigin read.WeightOrigin `json:",omitempty"`
	WideEdgeIDs  bool
	NodeColumns  []string `json:",omitempty"` // that the old shards have, besides the ids
	TimeScale    int64
	// Days is that of the new graph's times, and BlankSplits says that some rows of its links may have no split.
	Days        map[string]int64 `json:",omitempty"`
	BlankSplits bool             `json:",omitempty"`
	// Given counts the new rows of each edge table, and Rows those that the new graph has.
	Given, Rows []int64
	// NewNodes counts the nodes that the new rows name.
	NewNodes int64
	// Keys has the counts of each table of foreign keys, without the keys that are yet to lose their nodes.
	Keys []dataset.Reference `json:",omitempty"`
}

// planOf returns the plan among a task's side blocks.
func planOf(t *flow.Task) *plan {
	p, _ := flow.Shared(t, func() (*plan, error) {
		p := kindPlan.First(t)
		for i := range p.Spaces {
			p.Spaces[i].Splitters = t.Side(kindPlan)[0].Get(strconv.Itoa(i))
		}
		return &p, nil
	})
	return p
}

// typeOfRange returns the number of a range's node type.
func (p *plan) typeOfRange(r int) int {
	next := slices.IndexFunc(p.Spaces, func(s graph.IDSpace) bool { return s.FirstShard > r })
	if next < 0 {
		next = len(p.Spaces)
	}
	return next - 1
}

// reorders reports whether the nodes of a type change their order.
func (p *plan) reorders(nodeType int) bool { return p.Bases[p.Spaces[nodeType].FirstShard] < 0 }

func (p *plan) edgeIDType() arrow.DataType {
	return graph.Plan{WideEdgeIDs: p.WideEdgeIDs}.EdgeIDType()
}

// makePlan emits the plan, the new graph's schema without its counts, and a manifest entry.
type makePlan struct{ job }

func (j makePlan) Run(t *flow.Task) error {
	changes := graph.PlanOf(t)
	p := plan{admission: kindAdmitted.First(t), TimeScale: j.timeScale(changes.Schema.Time), Given: make([]int64, len(j.Tables))}
	if changes.Undirected && !j.Graph.Undirected {
		return wording.Errorf("the new edges say that they are undirected, and %s is not (give them as a table with a row for each direction)", j.Dir)
	}
	var (
		newWeights weights.Type
		timed      bool
	)
	for _, b := range t.Side(kindCensus) {
		c := kindCensus.Meta(b)
		p.WideEdgeIDs, timed = p.WideEdgeIDs || c.WideEdgeIDs, timed || c.Timed
		if c.Old {
			p.Files = append(p.Files, *c.File)
			p.Weight, p.WeightOrigin, p.NodeColumns = c.Weight, c.WeightOrigin, c.NodeColumns
		}
		if !c.Old {
			p.NewNodes += c.Nodes
			newWeights = newWeights.Join(c.Weight)
		}
		for table, rows := range c.Rows {
			p.Given[table] += rows
		}
	}
	if newWeights == weights.None && p.WeightOrigin == read.TableWeights && slices.Max(p.Given) > 0 {
		newWeights = weights.Float64 // which has NaN for the cells that hold no number
	}
	if p.Weight != weights.None {
		p.Weight = p.Weight.Join(newWeights)
	}
	if timed {
		if err := j.checkUnit(*changes.Schema.Time); err != nil {
			return err
		}
	}
	if err := j.checkDays(changes.Schema.Time); err != nil {
		return err
	}
	entry := core.ManifestEntry{Statistics: j.countRows(t, &p)}
	j.countKeys(t, &p, entry.Statistics)
	entry.Warnings = j.cutRanges(t, &p)
	schema := j.schemaOf(t, &p, changes.Schema)
	if schema.NodeTypes == nil {
		entry.IDType = string(p.Spaces[0].IDType)
	}
	var splitters columns.Set
	for i, space := range p.Spaces {
		splitters = splitters.With(strconv.Itoa(i), space.Splitters)
	}
	t.Emit(kindPlan.Block(0, p, splitters))
	schema.Emit(t)
	entry.Emit(t)
	return nil
}

// countRows fills in the rows of each table, and returns the statistics of those that come and go.
func (j job) countRows(t *flow.Task, p *plan) map[string]int64 {
	counts := map[string]int64{"added_rows": 0, "removed_rows": 0}
	for i, table := range j.Tables {
		p.Rows = append(p.Rows, table.Rows+p.Given[i])
		p.WideEdgeIDs = p.WideEdgeIDs || table.EdgeID == "" && table.NextID+p.Given[i]+p.Rejected[i] > math.MaxInt32
		counts["added_rows"] += p.Given[i]
	}
	matched, unmatched := map[int32]bool{}, 0
	for _, b := range t.Side(kindLosses) {
		lost := kindLosses.Meta(b)
		for table, rows := range lost.Rows {
			p.Rows[table] -= rows
			if lost.Old {
				counts["removed_rows"] += rows
			} else {
				counts["added_rows"] -= rows
			}
		}
		if lost.Old {
			counts["loop_rows"] -= lost.Loops
		}
		for _, row := range arr.Values[int32](b.Get("matched")) {
			matched[row] = true
		}
		unmatched = lost.Unmatched
	}
	if unmatched > len(matched) {
		counts["unmatched_removals"] = int64(unmatched - len(matched))
	}
	return counts
}

// schemaOf returns the old graph's schema as it is after the update, and fills in what the plan says of times.
func (j job) schemaOf(t *flow.Task, p *plan, changes graph.Schema) graph.Schema {
	g := graph.SchemaOf(t)
	g.Findings, g.Audited, g.Doubled = changes.Findings, false, false
	if !g.Dedupe { // The shards count them anew.
		g.MirroredRows = 0
	}
	for i := range g.NodeTypes {
		g.NodeTypes[i].IDType = string(p.Spaces[i].IDType)
	}
	for i := range g.Relations {
		g.Relations[i].TableRows = p.Rows[j.Relations[i].Table]
		g.Relations[i].Reference = nil // reportKeys counts anew.
	}
	if g.Time == nil {
		return g
	}
	p.Days = map[string]int64{}
	maps.Copy(p.Days, g.Time.Days)
	if changes.Time != nil {
		maps.Copy(p.Days, changes.Time.Days)
		p.GuessedDays = slices.DeleteFunc(p.GuessedDays, func(name string) bool { return changes.Time.Days[name] != 0 })
	}
	if !j.timesNodes() { // The schema guesses again, from all the times.
		maps.DeleteFunc(p.Days, func(name string, _ int64) bool { return slices.Contains(p.GuessedDays, name) })
	}
	p.BlankSplits = g.Time.Links != nil || p.BlankRows
	g.Time.Days, g.Time.Links = p.Days, nil
	return g
}

// idTypeOf returns the type of the ids that stay. Strings turn back into integers, as in a
// rebuild, once the ids that made them strings are gone.
func (j job) idTypeOf(nodeType int, censuses []flow.Block) ids.Type {
	var traits ids.Traits
	for _, old := range []bool{true, false} {
		var sum census
		for _, b := range censuses {
			if c := kindCensus.Meta(b); c.Old == old {
				sum.Traits, sum.Spelled, sum.Staying = sum.Traits|c.Traits, sum.Spelled|c.Spelled, sum.Staying|c.Staying
			}
		}
		if sum.Traits.Type() == ids.String && (j.Types[nodeType].Strings || sum.Spelled.Type() != ids.String) {
			sum.Staying = sum.Traits
		}
		traits |= sum.Staying
	}
	return traits.Type()
}
