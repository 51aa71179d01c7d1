package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/columns"
	"github.com/hopmill/hopmill/internal/store"
	"github.com/hopmill/hopmill/io/table"
)

// edgeWalk checks the graph's edges in their stored order: by destination, and then edge id.
type edgeWalk struct {
	*checker
	weighted bool
	count    int64
	last     edge
}

func (w *edgeWalk) next(e edge) error {
	_, err := w.edgeRow(e.id)
	if err = errors.Join(err, w.checkIndex(e.src), w.checkIndex(e.dst)); err != nil {
		return err
	}
	switch {
	case w.count > 0 && (e.dst < w.last.dst || e.dst == w.last.dst && e.id < w.last.id):
		return fmt.Errorf("edge id %d into index %d is out of order", e.id, e.dst)
	case w.nodes != nil && (w.count < w.nodes.starts[e.dst] || w.count >= w.nodes.starts[e.dst+1]):
		return fmt.Errorf("the edges up to index %d do not match the in_degree of the nodes", e.dst)
	case e.src == e.dst && w.job.Graph.DropLoops:
		return fmt.Errorf("index %d has a loop, although loops were dropped", e.dst)
	case math.IsNaN(e.weight) || !w.job.Edges.ExactWeights && (e.weight < 0 || e.weight > math.MaxFloat64):
		return fmt.Errorf("the weight is %v", e.weight)
	case w.count > 0 && e.dst == w.last.dst && e.id == w.last.id && w.numbersRows():
		return fmt.Errorf("edge id %d into index %d is repeated", e.id, e.dst)
	case w.edges != nil && !slices.Contains(w.edges.like(e), e):
		return fmt.Errorf("%s has no edge with id %d%s from index %d to %d", w.edges.path, e.id, w.weightOf(e), e.src, e.dst)
	}
	if w.count, w.last = w.count+1, e; w.local != nil {
		return cmp.Or(w.local.next(e), w.inWhole(e))
	}
	return nil
}

func (w *edgeWalk) weightOf(e edge) string {
	if !w.weighted {
		return ""
	}
	return fmt.Sprint(" and weight ", e.weight)
}

func (c *checker) checkIndexedEdges(ctx context.Context) error {
	w, columns := edgeWalk{checker: c, weighted: c.job.Edges.Weight != ""}, integers("dst_index", "src_index", "edge_id")
	if w.weighted {
		columns = append(columns, table.Column{Select: "weight", Kind: table.Number})
	}
	err := c.scanTable(ctx, "indexed_edges", columns, func(r row) error {
		e := edge{r.integer(0), r.integer(1), r.integer(2), 1}
		if w.weighted {
			e.weight = r.number(3)
		}
		return w.next(e)
	})
	if err != nil {
		return err
	}
	return c.agree("graph_edges", c.Statistics["graph_edges"], w.count)
}

func (c *checker) checkShards(ctx context.Context) error {
	if err := c.agree("num_nodes", c.NumNodes, c.Tables["graph"].Rows); err != nil {
		return err
	}
	w, first := edgeWalk{checker: c}, int64(0)
	for _, f := range c.Tables["graph"].Files {
		path := store.Join(c.Dir, f.Path)
		data, release, err := store.Map(ctx, path)
		if err != nil {
			return err
		}
		err = w.shard(ctx, data, first, f.Rows)
		if release(); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		first += f.Rows
	}
	if c.local != nil {
		if err := c.checkReached(); err != nil {
			return err
		}
	}
	return c.agree("graph_edges", c.Statistics["graph_edges"], w.count)
}

// shard checks the n nodes from index first on.
func (w *edgeWalk) shard(ctx context.Context, data []byte, first, n int64) error {
	set, err := columns.View(data)
	if err == nil {
		err = w.checkShardColumns(set, n)
	}
	if err != nil {
		return err
	}
	colptr, sources, edgeIDs := arr.Int64s(set.Get("colptr")), arr.Int64s(set.Get("row")), arr.Int64s(set.Get("edge_id"))
	if colptr[0] != 0 || colptr[n] != int64(len(sources)) || !slices.IsSorted(colptr) {
		return fmt.Errorf("colptr does not rise from 0 to the shard's %d edges", len(sources))
	}
	known, weights := set.Get("id"), set.Get("weight")
	for node := int64(0); node < n && ctx.Err() == nil; node++ {
		if w.nodes != nil && w.nodes.ids.indexOf(known, int(node), w.IDType) != first+node {
			return fmt.Errorf("node %d: id %q is not that of index %d in the table nodes", node, known.ValueStr(int(node)), first+node)
		}
		for at := colptr[node]; at < colptr[node+1]; at++ {
			if err := w.next(edge{first + node, sources[at], edgeIDs[at], weightAt(weights, int(at))}); err != nil {
				return fmt.Errorf("edge %d: %w", at, err)
			}
		}
	}
	return ctx.Err()
}

func (w *edgeWalk) checkShardColumns(set columns.Set, n int64) error {
	err := errors.Join(arr.Check("id", set.Get("id"), arrow.INT64, arrow.UINT64, arrow.STRING),
		arr.CheckInts("colptr", set.Get("colptr")), arr.CheckInts("row", set.Get("row")), arr.CheckInts("edge_id", set.Get("edge_id")))
	if w.weighted = set.Get("weight") != nil || w.job.Edges.Weight != ""; w.weighted && err == nil {
		types := []arrow.Type{arrow.FLOAT64}
		if w.job.Edges.ExactWeights {
			types = append(types, arrow.INT64, arrow.FLOAT32)
		}
		err = arr.Check("weight", set.Get("weight"), types...)
	}
	if err != nil {
		return err
	}
	edges := set.Get("row").Len()
	want := map[string]int{"id": int(n), "colptr": int(n) + 1, "edge_id": edges, "weight": edges}
	for _, column := range set {
		if length, ok := want[column.Name]; ok && column.Array.Len() != length {
			return fmt.Errorf("%s has %d values, not %d", column.Name, column.Array.Len(), length)
		}
	}
	return nil
}
