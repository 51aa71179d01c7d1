package update

import (
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/transforms/params"
)

func init() { flow.Register(report{}) }

// report gives the manifest the new graph's counts, and the record that the next update needs.
type report struct{ job }

func (j report) Run(t *flow.Task) error {
	p, whole := planOf(t), graph.TotalStats(t)
	entry := core.ManifestEntry{NumNodes: whole.Nodes, NextRows: map[string]int64{}, Statistics: map[string]int64{
		"graph_edges": whole.Edges, "max_in_degree": whole.MaxDegree, "shards": int64(len(t.Side(graph.KindShardStats))), "loop_rows": 0,
	}}
	if j.Graph.Undirected {
		entry.Statistics["mirrored_rows"] = whole.Statistics["mirrored_rows"]
	}
	if whole.Edges == 0 {
		entry.Warnings = append(entry.Warnings, "the graph has no edges")
	}
	r := record{UpdateParams: j.Params, NextEdgeIDs: map[string]int64{}, Listings: map[string]listing{}, HadRows: kindHadRows.First(t)}
	for i, table := range j.Tables {
		entry.NumEdges += p.Rows[i]
		if table.EdgeID == "" {
			r.NextEdgeIDs[table.Name] = table.NextID + p.Given[i] + p.Rejected[i]
		}
	}
	sums := make([]rangeCounts, len(j.Types))
	for _, b := range t.Side(kindRangeCounts) {
		sum, c := &sums[p.typeOfRange(int(b.Key))], kindRangeCounts.Meta(b)
		*sum = rangeCounts{sum.Nodes + c.Nodes, sum.New + c.New, sum.Unlisted + c.Unlisted, sum.Listed + c.Listed}
	}
	for i, of := range j.Types {
		entry.NextRows[of.Name] = of.NextRow + sums[i].New
		entry.Statistics["added_nodes"] += sums[i].New
		if of.Described && sums[i].Unlisted > 0 {
			entry.Statistics["nodes_without_rows"] += sums[i].Unlisted
		}
		r.Listings[of.Name] = j.listingAfter(of.Listing, sums[i])
		if of.Strings {
			r.StringIDs = append(r.StringIDs, of.Name)
		}
	}
	entry.Statistics["removed_nodes"] = j.nodes() + entry.Statistics["added_nodes"] - whole.Nodes
	entry.Job = core.JobOf("update", r)
	entry.Emit(t)
	return nil
}

// listingAfter returns which nodes of a type have a row once these have come. Nodes that were kept without edges count as having one.
func (j job) listingAfter(before listing, c rangeCounts) listing {
	switch {
	case c.Listed == c.Nodes && c.Nodes > 0 || before == allListed && c.Unlisted == 0:
		return allListed
	case before == noneListed && c.Listed == 0 && (j.Params.IsolatedNodes != params.KeepIsolated || !j.removes()):
		return noneListed
	}
	return someListed
}
