package build

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/ids"
	"github.com/hopmill/hopmill/internal/base/mem"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/input/inputs"
	"github.com/hopmill/hopmill/internal/leak"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/storage/columns"
)

// The times of nodes go to their shards with the ids, and come back to the blocks of
// edges with the ranks. So the edges get their times without an exchange of their own.

// timesOfNodes returns the time of each of a shard's n nodes, from the first row that has its id. ranks are those of the questions' ids.
func timesOfNodes(n int, withoutRow int64, questions []flow.Block, ranks []arrow.Array) arrow.Array {
	all := slices.Repeat([]int64{withoutRow}, n)
	for i, q := range slices.Backward(questions) {
		own := arr.Values[int32](ranks[i])
		for row, time := range slices.Backward(arr.Values[int64](q.Get("time"))) {
			all[own[row]] = time
		}
	}
	return arr.Of(all)
}

// timesWithEnds returns the times of a block's edges, given their own, as [leak.EdgeTime] has them. It refuses a link that is
// earlier than one of its ends. A row whose split is blank is no link.
func (r routeEdges) timesWithEnds(t *flow.Task, b flow.Block, own []int64, splits []uint8) (arrow.Array, error) {
	p, unit := graph.PlanOf(t), *graph.SchemaOf(t).Time
	table := p.TableOf(b)
	srcTimes := graph.EndTimes(t, len(graph.BoundsOf(t))-1)
	dstTimes := srcTimes
	if b.Get("dst_id") != nil {
		dstTimes = srcTimes[b.Get("id").Len():]
	}
	src, dst := arr.Values[int32](b.Get("src")), arr.Values[int32](b.Get("dst"))
	day, strict := unit.Days[table.Name], table.Links && !r.Allowed.Has(leak.EarlySeeds)
	all := mem.Make[int64](len(own))
	for i, time := range own {
		all[i] = leak.EdgeTime(time, srcTimes[src[i]], dstTimes[dst[i]], day)
		if strict && all[i] != time && core.ValueAt(splits, int64(i)) != inputs.NoSplit {
			link := fmt.Sprintf("the link from %q to %q", ids.Format(b.Get("id"), int(src[i])), ids.Format(cmp.Or(b.Get("dst_id"), b.Get("id")), int(dst[i])))
			return nil, leak.Early(link, time, max(srcTimes[src[i]], dstTimes[dst[i]]), unit)
		}
	}
	if slices.Contains(r.Fitted, table.Name) {
		set := columns.Of("position", p.Positions(b, arr.TypeOf[int64]())).With("time", arr.Of(all))
		t.Emit(graph.KindEdgeTimes.Block(b.Key, table.Name, set))
	}
	return arr.Of(all), nil
}
