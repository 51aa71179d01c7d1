package update

import (
	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/mem"
	"github.com/hopmill/hopmill/internal/base/par"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/kernels/patch"
)

// numbering says where the nodes of both sources are in the new graph. A worker holds one, whatever its number of tasks.
type numbering struct {
	*plan
	// bounds has the index at which each range starts, and then the number of nodes.
	bounds []int64
	// shards has the number of each range's shard, or -1 for one that is empty and gets none.
	shards []int64
	// firstRows has the row of the first new node in each range.
	firstRows []int64
	// index has the new index of each source index, or patch.None. It is int32 if those fit.
	index arrow.Array
	// times has that of each node of the new graph, if nodes have times.
	times []int64
}

// numberingOf returns the numbering for the plan and the blocks of kindOrigins at a task's side.
func (j job) numberingOf(t *flow.Task) (*numbering, error) {
	p, origins := planOf(t), t.Side(kindOrigins)
	perNode := int64(4)
	if origins[0].Get("node_time") != nil {
		perNode += 8
	}
	if err := t.Allow("holds the new index of each node", perNode*j.nodes()); err != nil {
		return nil, err
	}
	return flow.Shared(t, func() (*numbering, error) {
		counts := make([]rangeCounts, len(p.Bases))
		for _, b := range origins {
			counts[b.Key] = kindOrigins.Meta(b)
		}
		n := j.layOut(p, counts)
		if arrow.TypeEqual(graph.IndexType(n.bounds), arrow.PrimitiveTypes.Int32) {
			n.index = arr.Of(indexesOf[int32](origins, n.bounds, j.nodes()+p.NewNodes))
		} else {
			n.index = arr.Of(indexesOf[int64](origins, n.bounds, j.nodes()+p.NewNodes))
		}
		for _, b := range origins {
			n.times = mem.Append(n.times, arr.Values[int64](b.Get("node_time")))
		}
		j.borrowTimes(n, origins)
		return n, nil
	})
}

// layOut numbers the shards, the nodes and the new rows.
func (j job) layOut(p *plan, counts []rangeCounts) *numbering {
	n, shards := &numbering{plan: p, bounds: []int64{0}}, int64(0)
	for number, space := range p.Spaces {
		own, nextRow, nodes := counts[space.FirstShard:][:space.Shards()], j.Types[number].NextRow, int64(0)
		for _, c := range own {
			nodes += c.Nodes
		}
		for i, c := range own {
			n.bounds = append(n.bounds, n.bounds[len(n.bounds)-1]+c.Nodes)
			n.firstRows = append(n.firstRows, nextRow)
			nextRow += c.New
			if c.Nodes == 0 && (i > 0 || nodes > 0) {
				n.shards = append(n.shards, -1)
				continue
			}
			n.shards = append(n.shards, shards)
			shards++
		}
	}
	return n
}

func indexesOf[T arr.Int](origins []flow.Block, bounds []int64, sources int64) []T {
	index := mem.Make[T](int(sources))
	for i := range index {
		index[i] = patch.None
	}
	par.Do(len(origins), func(r int) {
		b := origins[r]
		first := T(bounds[b.Key])
		for _, name := range []string{"old", "new"} {
			for i, from := range arr.Values[int64](b.Get(name)) {
				if from != patch.None {
					index[from] = first + T(i)
				}
			}
		}
	})
	return index
}

// lookUp returns the new indexes of some indexes of a source, which has that offset.
func (n *numbering) lookUp(indexes arrow.Array, offset int64) arrow.Array {
	own := arr.Slice(n.index, int(offset), n.index.Len())
	if arr.Is[int32](indexes) {
		return arr.Take(own, arr.Values[int32](indexes))
	}
	return arr.Take(own, arr.Values[int64](indexes))
}
