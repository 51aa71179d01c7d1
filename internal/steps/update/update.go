// Package update changes a prepared graph: it adds edges and nodes, replaces nodes' values, and removes edges and nodes.
// It imports the package prepared, which opens the old graph.
//
// The new rows are first built into a small graph of their own, by the steps that build any other. The two graphs are then
// the update's sources, and their nodes are numbered end to end by a source index, with the old ones first:
//
//	shards of both -> edges that go -> ids that stay -> plan -> ids to ranges -> ranks -> new edges to ranges -> shards -> nodes
//
// A range is a run of ids that becomes a shard. It lies within one old shard, which is then mapped and patched in
// one pass. Old edges are exchanged only if the ids of their node type change type, and so their order.
package update

import (
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/annotate"
	"github.com/hopmill/hopmill/internal/steps/build"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/steps/prepared"
	"github.com/hopmill/hopmill/internal/steps/read"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/transforms/params"
)

// Changed is a handle on the nodes whose in-edges or features an update changed.
type Changed struct {
	core.Lineage
	rows beam.PCollection
}

// Write implements transforms.WriteChanged.
func (c Changed) Write(s beam.Scope) core.Receipts {
	return core.Write(core.NewBuilder(c.Env, s, "WriteChanged"), c.Lineage, core.TableChanged, c.rows)
}

// wiring holds what the stages of an update take from one another.
type wiring struct {
	job
	flow.Builder
	old     prepared.Stored
	changes graph.Graph
	// removals are the side blocks of [sieveOf], and numbering those of [numberingOf], among which is the plan.
	removals, numbering []beam.PCollection
	// named has the blocks of kindRemovedIDs, and nodesGo any of kindNodesGo. Both are empty without removals.
	named, nodesGo []beam.PCollection
	// losses is of kindLosses and lostRows of kindLostRows. Both are empty if nothing goes.
	losses, lostRows []beam.PCollection
	// counted are the stages that emit manifest entries.
	counted []flow.Output
}

// Graph implements transforms.UpdateGraph.
func Graph(s beam.Scope, env params.Env, old *dataset.Dataset, edges read.Edges, p params.UpdateParams) (graph.Graph, Changed) {
	j, err := newJob(old, env, p)
	if err == nil {
		err = checkHandles(old, edges, read.NodesOf(p.Nodes))
	}
	j.Replaces = slices.ContainsFunc(read.NodesOf(p.Nodes).Tables(), func(n read.Nodes) bool { return len(n.Params.References) > 0 })
	w := &wiring{job: j, Builder: core.NewBuilder(env, s, "UpdateGraph", p.Validate(), err)}
	w.old = prepared.Open(w.Builder, env, old.Dir)
	changes, ranks := build.Changes(s, w.withEmptyTables(env, old, edges, read.NodesOf(p.Nodes)), p.Nodes)
	changesPlan := changes.Input.Plan
	w.changes = annotate.Changes(s, changes, j.Annotate)
	w.Resume = w.changes.Env.Resume

	shards := flow.Flatten(w.Scope, w.old.Shards, asNew(w.Builder, w.changes.Shards))
	entries := slices.Clip(w.changes.Entries)
	known := []beam.PCollection{shards, asNew(w.Builder, ranks.Only(build.KindListed))}
	if len(p.Remove) > 0 {
		entries = append(entries, w.addRemovals(shards))
	}
	if w.Replaces {
		w.removals = append(w.removals, w.Each(findReplaced{}, w.old.Shards, ranks.Only(build.KindReferring)).Only(kindReplaced))
	}
	if w.removes() {
		known = append(known, w.addSurvey(shards, changesPlan))
	}
	admitted := w.Once(admit{j}, slices.Concat(entries, []beam.PCollection{changesPlan}, w.named, w.nodesGo, digestsOf(w.Builder, edges))...)
	census := w.ByKey(takeCensus{j}, known, append(slices.Clip(w.removals), w.changes.Stats)...)
	planned := w.Once(makePlan{j}, append([]beam.PCollection{census.Only(kindCensus), admitted.Only(kindAdmitted), w.old.Schema, changesPlan}, w.losses...)...)
	plan := planned.Only(kindPlan)
	ranked := w.ByKey(rankIDs{j}, []beam.PCollection{w.Each(sendIDs{}, census.Only(kindIDs), plan).Pieces(kindIDPiece)}, plan)
	w.numbering = []beam.PCollection{plan, ranked.Only(kindOrigins)}

	sides := slices.Concat(w.numbering, w.removals)
	routed := w.Each(routeEdges{j}, shards, sides...)
	merged := w.ByKey(mergeShard{j}, []beam.PCollection{ranked.Only(kindRange), routed.Pieces(graph.KindPiece), routed.Pieces(kindMoved)}, sides...)
	if j.timesNodes() {
		w.addMidnights(shards)
	}
	links, linkTimes := w.addLinks()
	g := graph.New(w.Builder, core.Lineage{Env: w.changes.Env, Rejects: w.rejects()}, merged, planned.Only(graph.KindSchema), linkTimes...)
	g.Links, g.Encodings = links, w.old.Encodings
	g.MayTimeNodes = j.timesNodes()
	g.Plain = j.Types[0].Name == ""
	nodes := w.addNodeTable(merged)
	g.NodeTable = graph.TableSource{Rows: nodes.Only(core.KindRows)}
	g.Seeds = w.addSeeds(nodes, g.Env)
	g.EdgeFeatures = w.addEdgeFeatures()
	reported := w.Once(report{j}, g.Stats, plan, ranked.Only(kindRangeCounts), admitted.Only(kindHadRows))
	if slices.ContainsFunc(w.Tables, edgeTable.HoldsKeys) {
		g.Dangling = new(w.Once(reportKeys{j}, plan, routed.Only(kindCutKeys)))
		w.counted = append(w.counted, *g.Dangling)
	}
	g.Lineage = g.With(append(w.counted, admitted, planned, routed, merged, nodes, reported)...)
	return g, Changed{g.Lineage, w.Each(listChanged{}, nodes.Only(kindChanged)).Only(core.KindRows)}
}

// asNew sets the keys of the new rows' shards apart from those of the old graph's.
func asNew(b flow.Builder, blocks beam.PCollection) beam.PCollection {
	return core.Relabel(b, blocks, core.RelabelFn{Table: 1})
}

// withEmptyTables adds an edge table without rows for each of the graph's that is not given. Both sources then number types and relations alike.
func (w *wiring) withEmptyTables(env params.Env, old *dataset.Dataset, edges read.Edges, nodes *read.Nodes) read.Edges {
	for _, table := range w.Tables {
		if slices.ContainsFunc(edges.Tables(), func(e read.Edges) bool { return e.Spec.Name == table.Name }) {
			continue
		}
		if table.HoldsKeys() && slices.ContainsFunc(nodes.Tables(), func(n read.Nodes) bool { return n.Params.Type == table.Src }) {
			continue
		}
		p, _ := EdgeParamsOf(old, table.Name) // The job has decoded the manifest already.
		outlined := w.Once(read.Outline{Path: table.Name})
		empty := read.NewEdges(w.Builder, core.Lineage{Env: env}, outlined, outlined)
		empty.Spec = read.SpecOf(p)
		empty.Spec.Splits = table.Splits
		if table.HoldsKeys() {
			empty.Spec = table.TableSpec
		}
		edges = edges.Merge(empty)
	}
	return edges
}
