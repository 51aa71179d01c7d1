// Package build turns blocks of edges into a graph: it plans the shards, maps ids to indexes, and sorts the edges.
package build

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/algo/edgesort"
	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/input/times"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/steps/read"
	"github.com/hopmill/hopmill/internal/storage/columns"
	"github.com/hopmill/hopmill/kernels/csc"
	"github.com/hopmill/hopmill/kernels/idmap"
	"github.com/hopmill/hopmill/transforms/params"
)

func init() { flow.Register(rankIDs{}, assembleShard{}) }

// Admit holds a shard, and all that will be done with it, to the budget.
func (assembleShard) Admit(t *flow.Task) error {
	d := flow.Told[graph.Demand](t)
	p, bounds, width := graph.PlanOf(t), graph.BoundsOf(t), int64(0)
	for _, c := range graph.PieceColumns(p.NoEdges(bounds)) {
		width += int64(arr.Width(c.Array))
	}
	pieces, idBytes := core.BytesOf(t.Input(graph.KindPiece)), core.BytesOf(t.Input(kindShardIDs))
	edges := pieces / width
	if bytes := d.ShardBytes(edges, width, idBytes); bytes > flow.Room(t.Memory()) {
		allEdges, heaviest := p.Edges, edges
		if p.Undirected || slices.ContainsFunc(p.Tables, func(s read.TableSpec) bool { return s.Reverse }) {
			allEdges *= 2
		}
		for _, space := range p.Spaces {
			heaviest = max(heaviest, min(space.Heaviest, allEdges))
		}
		// The heaviest shard is known from a sample, and under a larger budget a hub shares its own with more nodes.
		heaviest += heaviest/8 + min(heaviest, allEdges/32)
		whole := d.Node*bounds[len(bounds)-1] + d.Edge*allEdges
		return graph.RefuseShard(t, edges, bytes, max(whole, d.ShardBytes(heaviest, width, idBytes)))
	}
	t.Reserve(graph.Demand{}.ShardBytes(edges, width, idBytes))
	return nil
}

func (rankIDs) Admit(t *flow.Task) error {
	return t.Require(wording.Sprintf("sorts the ids of one of too few {Job.Shards}"), 5*core.BytesOf(t.Input(graph.KindQuestion)))
}

// KeepOf returns which parallel edges stay.
func KeepOf(p params.GraphParams) (edgesort.Keep, error) {
	switch {
	case !p.Dedupe && p.Prefer == "":
		return edgesort.KeepAll, nil
	case !p.Dedupe:
		return 0, errors.New("GraphParams.Prefer needs Dedupe")
	case p.Prefer == "":
		return edgesort.KeepFirst, nil
	case p.Prefer == "lightest":
		return edgesort.KeepLightest, nil
	case p.Prefer == "heaviest":
		return edgesort.KeepHeaviest, nil
	}
	return 0, fmt.Errorf("GraphParams.Prefer is %q, not lightest or heaviest", p.Prefer)
}

// Graph implements transforms.BuildGraph.
func Graph(s beam.Scope, edges read.Edges, p params.GraphParams) graph.Graph {
	g, _ := buildGraph(s, edges, p, false)
	return g
}

// buildGraph also returns the stage of [rankIDs]. changes says that it works for [Changes].
func buildGraph(s beam.Scope, edges read.Edges, p params.GraphParams, changes bool) (graph.Graph, flow.Output) {
	in, err := newGraphInput(edges, p, changes)
	keep, keepErr := KeepOf(p)
	b := core.NewBuilder(in.Env(), s, "BuildGraph", err, keepErr)
	l := numberTables(in, b)
	b.Resume = l.Env.Resume
	planning := planStep(in, p)
	planning.Changes = changes
	keyed := slices.ContainsFunc(in.Specs, read.TableSpec.HoldsKeys)
	findings := checkUntimed(in, b)
	if !changes || !keyed { // Only all the tables together show which lack times.
		findings = append(findings, checkUntimedRows(in, b)...)
	}
	planned := b.Once(planning, append(findings, in.Tallies...)...)
	plan := planned.Only(graph.KindPlan)
	in.Plan = plan
	asked := askForIDs(in, b, plan)
	route, schema := routeEdges{Params: p, OwnTimes: changes}, planned.Only(graph.KindSchema)
	routeSides := slices.Clip(in.Splits)
	timesNodes := !changes && slices.ContainsFunc(in.Params, graph.HasNodeTime)
	if timesNodes {
		dated := settleDates(in, b, l.Env.AllowLeak)
		l, schema = l.With(dated), dated.Only(graph.KindSchema)
		route.Allowed, route.Fitted = l.Env.AllowLeak, tablesWithFeatures(in)
		routeSides = append(routeSides, schema)
	}
	ranked := b.ByKey(rankIDs{Spans: numbersRows(in), Changes: changes}, []beam.PCollection{asked.Pieces(graph.KindQuestion)}, plan)
	shardStats := ranked.Only(graph.KindShardStats)
	routed := b.ByKey(route, append(slices.Concat(in.Blocks, foreignKeysOf(in)), asked.Only(graph.KindAsked), ranked.Pieces(graph.KindAnswer)), append(routeSides, plan, shardStats)...)
	assembled := b.ByKey(assembleShard{keep}, []beam.PCollection{ranked.Only(kindShardIDs), routed.Pieces(graph.KindPiece)}, plan, shardStats)
	var linkTimes []beam.PCollection
	if slices.ContainsFunc(in.Edges, func(e read.Edges) bool { return e.Spec.Time != "" && e.Spec.Splits && !e.Splits.IsValid() }) {
		linkTimes = append(linkTimes, routed.Only(graph.KindLinkTimes))
	}
	g := graph.New(b, l, assembled, schema, linkTimes...)
	if timesNodes {
		g.MayTimeNodes = true
		in.EdgeTimes = routed.Only(graph.KindEdgeTimes)
	}
	g.Input = in
	g.Plain = slices.Equal(in.Names, []string{""})
	g.PlannedBy(planned)
	g.Lineage = g.With(planned, routed, assembled)
	if !changes {
		g.Lineage = g.With(b.Once(reportGraph{p}, g.Stats))
	}
	if in.Nodes != nil && !changes {
		g.Lineage = g.With(b.Once(reportNodeRows{describedTypes(in), tablesByType(in)}, shardStats, plan, ranked.Only(kindIDSpans)))
	}
	if keyed && !changes {
		g.Dangling = &routed
		g.Lineage = g.With(b.Once(reportKeys{in.Specs, in.Params}, routed.Only(kindKeyCounts)))
	}
	if slices.ContainsFunc(in.Specs, func(s read.TableSpec) bool { return s.Links }) {
		g.Links = routed.Only(graph.KindLinks)
	}
	return g, ranked
}

// kindShardIDs holds the sorted ids ("id") of a shard, its Key, with any "node_time" and the columns of any weights of its nodes.
const kindShardIDs flow.Kind = "shard-ids"

// rankIDs sorts a shard's ids, weighs its nodes, and answers the blocks of edges.
type rankIDs struct {
	Spans   bool `json:",omitempty"` // whether it also emits kindIDSpans
	Changes bool `json:",omitempty"` // whether it works for [Changes]
}

func (r rankIDs) Run(t *flow.Task) error {
	shard, p := t.Block().Key, graph.PlanOf(t)
	var lookups []flow.Block
	questions := t.Input(graph.KindQuestion)
	if !r.Changes {
		questions, lookups = splitLookups(p, questions)
	}
	mapped, err := mapIDs(questions)
	if err != nil {
		return err
	}
	t.Emit(graph.KindShardStats.Block(shard, graph.ShardStats{Nodes: int64(mapped.IDs.Len()), Type: p.TypeOfShard(shard), Statistics: countNodeRows(questions, mapped)}, nil))
	if r.Spans {
		emitIDSpans(t, p.TypeOfShard(shard), questions)
	}
	if r.Changes {
		emitListed(t, p, questions, mapped)
	}
	weights, err := p.Weighing.Weigh(mapped.IDs, questions, mapped.Indexes, graph.KindQuestion.Meta)
	if err != nil {
		return err
	}
	var nodeTimes arrow.Array
	if p.Schema.HasNodeTimes() {
		nodeTimes = timesOfNodes(mapped.IDs.Len(), times.Always, questions, mapped.Indexes)
	}
	t.Emit(flow.Block{Kind: kindShardIDs, Key: shard, Columns: graph.KeptWeights{Nodes: weights}.AddTo(columns.Of("id", mapped.IDs).With("node_time", nodeTimes))})
	for i, q := range questions {
		if graph.KindQuestion.Meta(q) == read.KindEdges.Kind() {
			graph.Answer(t, q, columns.Of("rank", mapped.Indexes[i]).With("time", arr.Take(nodeTimes, arr.Values[int32](mapped.Indexes[i]))))
		}
	}
	t.Advance(core.PhaseBuild, 1)
	return shardNodes{mapped, nodeTimes}.answerReferences(t, p, questions, lookups)
}

// mapIDs ranks the ids of some questions, of which there is one at least.
func mapIDs(questions []flow.Block) (idmap.Result, error) {
	asked := make([]arrow.Array, len(questions))
	for i, q := range questions {
		asked[i] = q.Get("id")
	}
	if mapped, ok := mapAscending(asked); ok {
		return mapped, nil
	}
	mapped, err := idmap.Map(asked...)
	if err != nil {
		return mapped, wording.Errorf("%w in one shard (raise {Job.Shards})", err)
	}
	return mapped, nil
}

// assembleShard sorts the pieces that reach a shard into CSC form.
type assembleShard struct{ Keep edgesort.Keep }

func (a assembleShard) Run(t *flow.Task) error {
	key := t.Block().Key
	known := t.Input(kindShardIDs)[0].Get("id")
	p := graph.PlanOf(t)
	bounds := graph.BoundsOf(t)
	var pieces []edgesort.Edges
	for _, b := range t.Input(graph.KindPiece) {
		pieces = append(pieces, graph.PieceOf(b))
	}
	if len(pieces) == 0 {
		pieces = append(pieces, p.NoEdges(bounds))
	}
	if p.Schema.NodeTypes != nil && !slices.ContainsFunc(p.Tables, func(s read.TableSpec) bool { return s.ByColumn }) {
		// Each piece is of one relation. In this order, a node with one edge of each needs no sorting.
		relationOf := func(e edgesort.Edges) int32 { return arr.Values[int32](e.Relation)[0] }
		slices.SortStableFunc(pieces, func(a, b edgesort.Edges) int { return cmp.Compare(relationOf(a), relationOf(b)) })
	}
	c := edgesort.Assemble(bounds[key], known.Len(), pieces)
	parallel := c.Tidy(a.Keep)
	colPtr := arr.Cast(arr.Of(c.ColPtr), arr.IntType(0, int64(c.Len()))) // narrow offsets stay in cache better
	shard := graph.Shard{IDs: known, Split: c.Split, Reversed: core.PackBits(arr.Values[uint8](c.Reversed)), Graph: csc.Graph{
		First: bounds[key], ColPtr: colPtr, Row: c.Src, EdgeID: c.ID, Weight: c.Weight, Relation: c.Relation, Time: c.Time,
	}}
	shard.NodeTime = t.Input(kindShardIDs)[0].Get("node_time")
	shard.Kept = graph.KeptWeightsOf(t.Input(kindShardIDs)[0].Columns)
	graph.PlaceWeights(p.WeightOrigin, &shard)
	statistics := map[string]int64{"duplicates_dropped": parallel.Dropped, "mirrored_rows": parallel.Mirrored, unevenEnds: parallel.Uneven}
	core.EmitCounts(t, map[string]int64{read.LighterDropped: parallel.Lighter, read.HeavierDropped: parallel.Heavier})
	shard.Describe(t, key, graph.ShardStats{
		Undirected: p.Undirected, Type: p.TypeOfShard(key), NodeTimes: p.Schema.TimesNodes(p.TypeOfShard(key)), Statistics: statistics,
		Timelines: p.Schema.OwnRelations(),
	})
	t.Emit(shard.Block(key))
	t.Count("nodes", known.Len())
	t.Count("edges", c.Len())
	t.Advance(core.PhaseBuild, 1)
	return nil
}
