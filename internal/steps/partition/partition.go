// Package partition divides a graph or a hypergraph into parts, and writes them with their halos.
package partition

import (
	"cmp"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/storage/columns"
	"github.com/hopmill/hopmill/kernels/partition"
	"github.com/hopmill/hopmill/transforms/params"
)

func withDefaults(p params.PartitionParams, method string) params.PartitionParams {
	p.Method = cmp.Or(p.Method, method)
	p.Preset = cmp.Or(p.Preset, partition.Default)
	p.Imbalance = cmp.Or(p.Imbalance, new(partition.DefaultImbalance))
	return p
}

func kernelOptions(p params.PartitionParams) partition.Options {
	return partition.Options{Parts: p.Parts, Imbalance: p.Imbalance, Preset: p.Preset, RandomSeed: p.RandomSeed}
}

// Partition is a handle on the part of each node.
type Partition struct {
	core.Lineage
	params              params.PartitionParams
	parts, loads, nodes beam.PCollection
	graph               *graph.Graph // nil for a hypergraph
	// counted has the rows of tableCountedEdges, if the graph may have splits, and origin is valid in an update.
	counted []beam.PCollection
	origin  beam.PCollection
}

// kindParts holds the "part" (int32) of each node of a shard, its Key, and in an update its "previous_part".
const kindParts flow.Kind = "parts"

// emitParts cuts the parts of all nodes by shard.
func emitParts(t *flow.Task, parts []int32, bounds []int64) {
	for shard := range len(bounds) - 1 {
		set := columns.Of("part", arr.Of(parts[bounds[shard]:bounds[shard+1]]))
		if previous := t.Side(kindPrevious); len(previous) > 0 {
			set = set.With("previous_part", arr.Clone(previous[shard].Get("part")))
		}
		t.Emit(flow.Block{Kind: kindParts, Key: int64(shard), Columns: set})
	}
}

// Graph implements transforms.PartitionGraph.
func Graph(s beam.Scope, g graph.Graph, p params.PartitionParams) Partition {
	b := core.NewBuilder(g.Env, s, "PartitionGraph", p.Validate())
	g.Needs(graph.Demand{ShardEdge: 56, Node: movingNodeBytes(p, max(1, len(p.Balance)))})
	p = withDefaults(p, params.MethodGraph)
	weighed := addLoads(g, b, p)
	loads := weighed.Only(kindLoads)
	planned := b.Once(planPartition{p}, g.Stats, weighed.Only(kindSurvey))
	var (
		previous previousBlocks
		hashed   *flow.Output
		counted  []beam.PCollection
	)
	if g.Links.IsValid() {
		hashed = new(addHashes(b, g, planned.Only(kindHashPlan), p.Previous != ""))
		counted = append(counted, hashed.Only(core.KindRows))
	}
	sides := []beam.PCollection{g.Stats, g.Shards, loads}
	if p.Previous != "" {
		previous = readPrevious(b, g, p, hashed)
		counted = append(counted, previous.counted...)
		sides = append(sides, previous.parts, previous.evidence)
	}
	whole := b.Each(partitionWhole{g.Env.AllowLeak}, planned.Only(kindWholePlan), sides...)
	sharded := partitionInShards(b, g, p.Method, planned.Only(kindShardedPlan), loads, previous)
	parts := flow.Flatten(b.Scope, whole.Only(kindParts), sharded[0].Only(kindParts))
	return Partition{
		Lineage: g.With(planned, whole).With(sharded...), params: p, parts: parts, loads: loads, nodes: g.Nodes, graph: &g,
		counted: counted, origin: previous.origin,
	}
}
