package partition

import (
	"math"
	"math/bits"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/mem"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/input/table"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
)

// One exchange compares the hashes of the edges that the previous parts follow with today's. Its Keys are
// as many ranges of hashes as the graph has shards.

func init() { flow.Register(routeHashes{}, compareHashes{}) }

const (
	// These carry a "hash" for each edge to its range.
	kindWasCounted flow.Kind = "was-counted"
	kindIsCounted  flow.Kind = "is-counted"
	kindIsHeldOut  flow.Kind = "is-held-out"
	// kindLeftTrain counts in its meta the edges of a range that the previous parts follow, and that are now held out.
	kindLeftTrain flow.Typed[int64] = "left-train"
)

// compareWithPrevious returns the stage of [compareHashes]. files are those of the previous tableCountedEdges.
func compareWithPrevious(b flow.Builder, g graph.Graph, files beam.PCollection, hashed flow.Output) flow.Output {
	routed := b.Spread(routeHashes{}, files, g.Stats, g.Schema)
	return b.ByKey(compareHashes{}, []beam.PCollection{routed.Pieces(kindWasCounted), hashed.Pieces(kindIsCounted), hashed.Pieces(kindIsHeldOut)}, g.Stats)
}

func numRanges(t *flow.Task) int { return len(t.Side(graph.KindShardStats)) }

// sendHashes cuts hashes into their ranges, which ascend as the signed numbers do.
func sendHashes(t *flow.Task, kind flow.Kind, hashes []int64) {
	n, ranges := numRanges(t), mem.Make[int32](len(hashes))
	for i, hash := range hashes {
		at, _ := bits.Mul64(uint64(hash^math.MinInt64), uint64(n))
		ranges[i] = int32(at)
	}
	order, offsets := arr.Order(ranges, n)
	rows := core.TakeRows(hashRows(hashes), order)
	for key, hi := range offsets[1:] {
		if lo := offsets[key]; lo < hi {
			t.Emit(flow.Block{Kind: kind, Key: int64(key), Seq: t.Block().Key, Columns: core.SliceRows(rows, lo, hi)})
		}
	}
}

// routeHashes reads a file of the previous tableCountedEdges, unless the graph holds nothing out.
type routeHashes struct{}

func (routeHashes) Run(t *flow.Task) error {
	if !graph.SchemaOf(t).EdgeSplits {
		return nil
	}
	f := core.KindStoredFile.Meta(t.Block())
	if err := t.Require("reads the hashes of a shard of the previous partition", 32*f.Rows); err != nil {
		return err
	}
	hashes := mem.Make[int64](int(f.Rows))[:0]
	err := readPreviousFile(t, f, []table.Column{{Select: "hash", Kind: table.Integer}}, func(c table.Chunk) error {
		hashes = append(hashes, arr.Values[int64](c.Columns[0])...)
		return nil
	})
	if err == nil {
		sendHashes(t, kindWasCounted, hashes)
	}
	return err
}

// compareHashes finds the edges of a range that were counted and no longer are. The kept parts still follow
// those, so they become further rows of tableCountedEdges, and stop any later update that holds them out.
type compareHashes struct{}

func (compareHashes) Admit(t *flow.Task) error {
	all := slices.Concat(t.Input(kindWasCounted), t.Input(kindIsCounted), t.Input(kindIsHeldOut))
	return t.Require("compares a share of the edges with those of the previous partition", 2*core.BytesOf(all))
}

func (compareHashes) Run(t *flow.Task) error {
	gone := subtract(sortedHashes(t, kindWasCounted), sortedHashes(t, kindIsCounted))
	if len(gone) == 0 {
		return nil
	}
	key, left := t.Block().Key, len(gone)-len(subtract(slices.Clone(gone), sortedHashes(t, kindIsHeldOut)))
	t.Emit(kindLeftTrain.Block(key, int64(left), nil))
	t.Emit(flow.Block{Kind: core.KindRows, Key: int64(numRanges(t)) + key, Columns: hashRows(gone)})
	return nil
}

func sortedHashes(t *flow.Task, kind flow.Kind) []int64 {
	if len(t.Input(kind)) == 0 {
		return nil
	}
	hashes := arr.Values[int64](core.JoinColumns(t.Input(kind)).Get("hash"))
	slices.Sort(hashes)
	return hashes
}

// subtract removes from a, in place, one copy of a value for each that b has. Both are sorted.
func subtract(a, b []int64) []int64 {
	rest := a[:0]
	for _, value := range a {
		for len(b) > 0 && b[0] < value {
			b = b[1:]
		}
		if len(b) > 0 && b[0] == value {
			b = b[1:]
		} else {
			rest = append(rest, value)
		}
	}
	return rest
}

// leftTrain adds up the blocks of kindLeftTrain at a task's side.
func leftTrain(t *flow.Task) (edges int64) {
	for _, b := range t.Side(kindLeftTrain) {
		edges += kindLeftTrain.Meta(b)
	}
	return edges
}
