// Package walk takes random walks over a graph.
//
// Shards hold in-edges, so one exchange first brings each edge that walks may see to the shard of its source. If
// a worker can map all of those, it takes a file's walks from start to end. Otherwise see sweep.go.
package walk

import (
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/annotate"
	"github.com/hopmill/hopmill/internal/steps/audit"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/transforms/params"
)

// The tables of a job, and its phase in reports of progress.
const (
	tableWalks  = "walks"
	tableVisits = "edges"
	phaseWalk   = "walking"
)

// Walks is a handle on walks that are yet to be taken.
type Walks struct {
	core.Lineage
	// Graph is the one that they are taken on, and Rule the audit's.
	Graph  graph.Graph
	Rule   beam.PCollection
	Params params.WalkParams

	// These are of kindJob, kindOutEdges and kindLayout.
	job, outEdges, sizes beam.PCollection
	// starts says where each walk begins. It is the job, and any seeds.
	starts []beam.PCollection
}

// New implements transforms.WalkGraph.
func New(s beam.Scope, g graph.Graph, p params.WalkParams) Walks {
	g = g.ReadingSeeds(p.Seeds)
	b := core.NewBuilder(g.Env, s, "WalkGraph", p.Validate())
	g.Needs(graph.Demand{ShardEdge: 80})
	request := audit.Request{DecideRule: audit.DecideRule{Purpose: audit.SamplesNodes, Visible: p.Visible}, Seeds: g.Seeds}
	if own := graph.SeedsOf(p.Seeds); own != nil {
		request.Seeds, request.SeedType = own, own.NodeType
		request.NewSeeds = g.Seeds == nil || g.Seeds.Blocks != own.Blocks
	}
	audited, _ := audit.Add(g, b, request)
	w := Walks{Lineage: g.With(audited), Graph: g, Rule: audited.Only(audit.KindRule), Params: p.WithDefaults()}
	forJob := []beam.PCollection{g.Stats, g.Schema, w.Rule}
	if seeds := request.Seeds; seeds != nil {
		w.Lineage = w.Join(seeds.Lineage)
		surveys := b.Each(annotate.SurveySeeds{}, seeds.Blocks, seeds.Order()).Only(annotate.KindSeedSurvey)
		forJob = append(forJob, seeds.Splits, surveys)
		w.starts = append(w.starts, seeds.Blocks)
	}
	settled := b.Once(settleJob{Params: w.Params, OwnSeeds: p.Seeds != nil}, forJob...)
	w.Lineage = w.With(settled)
	w.job = settled.Only(kindJob)
	turned := b.Each(turnEdges{}, g.Shards, w.job)
	laidOut := b.ByKey(layOut{}, []beam.PCollection{turned.Pieces(graph.KindPiece), g.Stats}, w.job)
	w.sizes = laidOut.Only(kindLayout)
	w.outEdges = laidOut.Only(kindOutEdges)
	w.starts = append(w.starts, w.job)
	return w
}

// sides returns what a task needs to walk.
func (w Walks) sides() []beam.PCollection { return append(slices.Clip(w.starts), w.outEdges) }

// Write implements transforms.WriteWalks. The pipeline contains both strategies.
// The planner picks one at run time, and the other receives no input.
func Write(s beam.Scope, w Walks) []core.Receipts {
	b := core.NewBuilder(w.Env, s, "WriteWalks", w.Params.ValidateForDataset())
	planned := b.Once(planWalks{Workers: b.Workers}, w.job, w.sizes)
	mapped := b.Spread(walkMapped{}, planned.Only(kindFile), w.sides()...)
	swept := b.Spread(sweep{}, planned.Only(kindCrowd), w.sides()...)
	joined := b.ByKey(joinSteps{}, []beam.PCollection{swept.Pieces(kindSteps)}, w.starts...)
	walks := core.Receipts{Lineage: w.With(planned, mapped, joined), Table: tableWalks}
	if w.Params.TopK == 0 {
		return []core.Receipts{walks}
	}
	visits := flow.Flatten(b.Scope, mapped.Only(kindVisits), joined.Only(kindVisits))
	return []core.Receipts{walks, {Lineage: walks.With(b.Each(writeVisits{}, visits, w.job, w.Graph.Nodes)), Table: tableVisits}}
}
