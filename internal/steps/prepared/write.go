package prepared

import (
	"cmp"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/mem"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/input/splitname"
	"github.com/hopmill/hopmill/internal/steps/annotate"
	"github.com/hopmill/hopmill/internal/steps/audit"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/steps/read"
	"github.com/hopmill/hopmill/internal/storage/columns"
	"github.com/hopmill/hopmill/io/dataset"
)

func init() { flow.Register(listShardEdges{}, listSplitSeeds{}, reportSplits{}) }

// WriteEdgeFeatures implements transforms.WriteEdgeFeatures.
func WriteEdgeFeatures(s beam.Scope, g graph.Graph) core.Receipts {
	return g.EdgeFeatures.Write(core.NewBuilder(g.Env, s, "WriteEdgeFeatures"), g.Lineage, core.TableEdgeFeatures)
}

// WriteSeeds implements transforms.WriteSeeds.
func WriteSeeds(s beam.Scope, g graph.Graph) core.Receipts {
	b := core.NewBuilder(g.Env, s, "WriteSeeds")
	if g.Seeds == nil {
		return core.Receipts{Lineage: g.Lineage, Table: core.TableSeeds}
	}
	audited, _ := audit.Add(g, b, audit.Request{Seeds: g.Seeds})
	summary := cmp.Or(g.Seeds.Summary, g.Seeds.Splits)
	reported := b.Once(reportSplits{}, summary)
	listed := b.Each(listSplitSeeds{}, g.Seeds.Blocks, summary)
	return core.Write(b, g.With(audited, reported), core.TableSeeds, flow.Flatten(b.Scope, listed.Only(core.KindRows), reported.Only(core.KindRows)))
}

// WriteIndexedEdges implements transforms.WriteIndexedEdges.
func WriteIndexedEdges(s beam.Scope, g graph.Graph) core.Receipts {
	b := core.NewBuilder(g.Env, s, "WriteIndexedEdges")
	return core.Write(b, g.Lineage, core.TableIndexedEdges, b.Each(listShardEdges{}, g.Shards).Only(core.KindRows))
}

// WriteGraph implements transforms.WriteGraph.
func WriteGraph(s beam.Scope, g graph.Graph) core.Receipts {
	b := core.NewBuilder(g.Env, s, "WriteGraph")
	audited, _ := audit.Add(g, b, audit.Request{DecideRule: audit.DecideRule{Purpose: audit.StoresGraph}})
	if g.Dangling != nil {
		g.Lineage = core.Write(b, g.Lineage, graph.TableDangling, g.Dangling.Only(graph.KindDangling)).Lineage
	}
	return core.Receipts{Lineage: g.With(audited, b.Each(core.WriteShard{}, g.Shards)), Table: core.TableGraph}
}

// listShardEdges turns a shard into rows of indexed edges.
type listShardEdges struct{}

func (listShardEdges) Run(t *flow.Task) error {
	s := graph.ShardOf(t.Block())
	colPtr, dst := arr.Int64s(s.ColPtr), mem.Make[int64](s.Row.Len())
	for node := range s.IDs.Len() {
		for e := colPtr[node]; e < colPtr[node+1]; e++ {
			dst[e] = s.First + int64(node)
		}
	}
	t.Pass(flow.Block{Kind: core.KindRows, Key: t.Block().Key, Columns: columns.Of("edge_id", arr.Of(arr.Int64s(s.EdgeID))).
		With("src_index", arr.Of(arr.Int64s(s.Row))).With("dst_index", arr.Of(dst)).With("weight", s.Weight).
		With("relation", s.Relation).With("time", s.Time).With("split", read.EdgeSplitNames(s.Split))})
	return nil
}

// listSplitSeeds turns a run of seeds into rows, with a Key that puts split after split.
type listSplitSeeds struct{}

func (listSplitSeeds) Run(t *flow.Task) error {
	b := t.Block()
	name := graph.KindSeeds.Meta(b)
	place := int64(slices.Index(splitname.Of(graph.SplitsOf(t)), name))
	t.Pass(graph.SeedRows(place<<core.TableShift|b.Key&(1<<core.TableShift-1), name, annotate.StoredSeeds(graph.SeedFactsOf(t).SeedEncoding, b.Columns)))
	return nil
}

// reportSplits puts the splits in the manifest. If none has a seed, it gives the table one file, for its schema.
type reportSplits struct{}

func (reportSplits) Run(t *flow.Task) error {
	splits := graph.SplitsOf(t)
	if splits != nil && !slices.ContainsFunc(splits, func(s dataset.Split) bool { return s.Seeds > 0 }) {
		t.Pass(graph.SeedRows(-1, "", columns.Of("index", arr.Of[int64](nil))))
	}
	facts := graph.SeedFactsOf(t)
	core.ManifestEntry{Splits: splits, SeedLabel: facts.Label, SeedFeatures: facts.Features}.Emit(t)
	return nil
}
