package partition

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/ids"
	"github.com/hopmill/hopmill/internal/base/mem"
	"github.com/hopmill/hopmill/internal/base/rng"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/leak"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/steps/read"
	"github.com/hopmill/hopmill/internal/storage/columns"
)

// A partition of a graph with splits stores a hash of each edge that it counts, so that an update can tell whether any
// has since been held out. The hashes are of types and ids, which outlast indexes. Without splits these stages have no tasks.

func init() { flow.Register(hashNodes{}, hashEdges{}) }

// tableCountedEdges has the column "hash".
const tableCountedEdges = "counted_edges"

const (
	// kindHashPlan asks for the hashes of a shard, its Key.
	kindHashPlan flow.Typed[counting] = "hash-plan"
	// kindNodeHashes holds the "hash" of each node of a shard, its Key.
	kindNodeHashes flow.Kind = "node-hashes"
)

// addHashes returns the stage that emits the rows of tableCountedEdges, and in an update the pieces for [compareHashes].
func addHashes(b flow.Builder, g graph.Graph, plans beam.PCollection, updates bool) flow.Output {
	nodes := b.Spread(hashNodes{}, plans, g.Nodes).Only(kindNodeHashes)
	return b.Spread(hashEdges{updates}, plans, g.Shards, g.Stats, nodes)
}

// hashNodes hashes the ids of a shard as text, since an integer matches its decimal string.
type hashNodes struct{}

func (hashNodes) LazyKinds() []flow.Selector { return []flow.Selector{graph.KindNodes} }

func (hashNodes) Run(t *flow.Task) error {
	nodes, err := t.Side(graph.KindNodes)[t.Block().Key].Load(t.Context())
	if err != nil {
		return err
	}
	ofType, names := rng.Root(0, hashedType(nodes.Scope)), nodes.Get("id")
	hashes := mem.Make[int64](names.Len())
	for i := range hashes {
		hashes[i] = int64(ofType.WithText(ids.Format(names, i)))
	}
	t.Emit(flow.Block{Kind: kindNodeHashes, Key: t.Block().Key, Columns: hashRows(hashes)})
	return nil
}

// hashedType returns the name under which the nodes of a type are hashed. It is empty unless the user named the type.
func hashedType(name string) string {
	if name == read.SoleType {
		return ""
	}
	return name
}

func hashRows(hashes []int64) columns.Set { return columns.Of("hash", arr.Of(hashes)) }

// hashEdges hashes the edges of a shard, whatever their direction. An edge of an undirected graph is hashed once.
type hashEdges struct{ Updates bool }

func (hashEdges) LazyKinds() []flow.Selector { return []flow.Selector{graph.KindShard} }

func (h hashEdges) Run(t *flow.Task) error {
	key := t.Block().Key
	b, err := t.Side(graph.KindShard)[key].Load(t.Context())
	if err != nil {
		return err
	}
	nodes, _ := flow.Shared(t, func() ([]int64, error) {
		return arr.Values[int64](core.JoinColumns(t.Side(kindNodeHashes)).Get("hash")), nil
	})
	counted, heldOut := kindHashPlan.Meta(t.Block()).hashes(graph.ShardOf(b), nodes, graph.TotalStats(t).Undirected)
	if h.Updates {
		sendHashes(t, kindIsCounted, counted)
		sendHashes(t, kindIsHeldOut, heldOut)
	}
	t.Emit(flow.Block{Kind: core.KindRows, Key: key, Columns: hashRows(counted)})
	return nil
}

// hashes returns those of a shard's edges that count, and of those that are held out. Loops are in neither, since no cut has them.
// Where links have times, an edge between the same nodes at another time is another event, and has another hash.
func (c counting) hashes(s graph.Shard, nodes []int64, undirected bool) (counted, heldOut []int64) {
	colPtr, row := arr.Int64s(s.ColPtr), arr.Int32s(s.Row)
	splits, times := arr.Values[uint8](s.Split), arr.Values[int64](s.Time)
	counted = mem.Make[int64](len(row))[:0]
	heldOut = mem.Make[int64](len(row))[:0]
	for rank := range len(colPtr) - 1 {
		dst := s.First + int64(rank)
		for e := colPtr[rank]; e < colPtr[rank+1]; e++ {
			src := int64(row[e])
			if src == dst || undirected && src > dst {
				continue
			}
			hash := rng.Key(min(nodes[src], nodes[dst])).With(max(nodes[src], nodes[dst]))
			if c.Until != nil {
				hash = hash.With(times[e])
			}
			if splits[e] != leak.Train {
				heldOut = append(heldOut, int64(hash))
			} else if c.Until == nil || times[e] <= *c.Until {
				counted = append(counted, int64(hash))
			}
		}
	}
	return counted, heldOut
}
