package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/hopmill/hopmill/internal/inputs"
)

// edge is an edge of the graph, by node indexes. Without weights, each has weight 1.
type edge struct {
	dst, src, id int64
	weight       float64
}

func (a edge) compare(b edge) int {
	if a.dst != b.dst {
		return cmp.Compare(a.dst, b.dst)
	}
	return cmp.Or(cmp.Compare(a.src, b.src), cmp.Compare(a.id, b.id))
}

// edgeTable is the graph that the user's table makes, built in the plainest way.
type edgeTable struct {
	path   string
	sorted []edge
	starts []int64
}

func (t *edgeTable) into(dst int64) []edge { return t.sorted[t.starts[dst]:t.starts[dst+1]] }

// between returns the edges from src to dst, by edge id.
func (t *edgeTable) between(src, dst int64) []edge {
	edges, bySource := t.into(dst), func(e edge, src int64) int { return cmp.Compare(e.src, src) }
	lo, _ := slices.BinarySearchFunc(edges, src, bySource)
	n, _ := slices.BinarySearchFunc(edges[lo:], src+1, bySource)
	return edges[lo : lo+n]
}

// like returns the edges that have the ends and the id of e.
func (t *edgeTable) like(e edge) []edge {
	edges := t.between(e.src, e.dst)
	lo, _ := slices.BinarySearchFunc(edges, e, edge.compare)
	hi := lo
	for hi < len(edges) && edges[hi].id == e.id {
		hi++
	}
	return edges[lo:hi]
}

// readEdges reads the user's table as the manifest says that the job did.
func (c *checker) readEdges(ctx context.Context, path string) error {
	if c.nodes == nil || c.Job["edges"] == nil {
		return fmt.Errorf("%s: the dataset has no graph that was read from an edge table, so --edges does not apply", c.Dir)
	}
	t, rows := &edgeTable{path: path, starts: c.nodes.starts, sorted: make([]edge, 0, c.graphEdgesAtMost())}, int64(0)
	in, err := c.job.Edges.Open(ctx, path)
	if err != nil {
		return err
	}
	if in.Graph != nil && in.Graph.Undirected && !c.job.Graph.Undirected {
		return fmt.Errorf("%s: the file is undirected, and the dataset's graph is not", path)
	}
	err = scanEdges(ctx, in, func(r inputs.Rows, at int) error {
		e, err := c.edgeOf(r, at, rows)
		if rows++; c.holds(e) && (e.src != e.dst || !c.job.Graph.DropLoops) {
			t.sorted = append(t.sorted, e)
		}
		if reverse := (edge{e.src, e.dst, e.id, e.weight}); c.holds(reverse) && e.src != e.dst && c.job.Graph.Undirected {
			t.sorted = append(t.sorted, reverse)
		}
		return err
	})
	if err != nil {
		return err
	}
	if in.Graph != nil && c.Part == nil && (in.Graph.Nodes > c.NumNodes || in.Graph.Nodes < c.NumNodes && c.Job["nodes"] == nil) {
		return fmt.Errorf("%s: the file has %d nodes, and the dataset %d", path, in.Graph.Nodes, c.NumNodes)
	}
	if rows != c.NumEdges {
		return fmt.Errorf("%s: the table has %d rows, and the dataset was made from %d", path, rows, c.NumEdges)
	}
	if slices.SortFunc(t.sorted, edge.compare); c.job.Graph.Dedupe {
		t.sorted = slices.CompactFunc(t.sorted, func(a, b edge) bool { return a.dst == b.dst && a.src == b.src })
	}
	c.edges = t
	return c.compareDegrees()
}

// graphEdgesAtMost is the room to reserve. The manifest is not yet proven, so beyond a limit the slice grows as it fills.
func (c *checker) graphEdgesAtMost() int64 {
	return max(0, min(1<<27, c.Statistics["graph_edges"]+c.Statistics["duplicates_dropped"]))
}

func (c *checker) edgeOf(r inputs.Rows, at int, position int64) (edge, error) {
	var ends [2]int64
	for i, known := range [...]arrow.Array{r.Src, r.Dst} {
		if ends[i] = c.nodes.ids.indexOf(known, at, c.IDType); ends[i] < 0 && c.Part == nil {
			return edge{}, fmt.Errorf("id %q is not among the dataset's nodes", known.ValueStr(at))
		}
	}
	e := edge{src: ends[0], dst: ends[1], id: position, weight: weightAt(r.Weight, at)}
	if r.ID != nil {
		e.id = r.ID.(*array.Int64).Value(at)
	}
	return e, nil
}

// weightAt returns a weight of any type, or 1 without weights. An integer beyond 2^53 is rounded.
func weightAt(weights arrow.Array, at int) float64 {
	switch w := weights.(type) {
	case *array.Int64:
		return float64(w.Value(at))
	case *array.Float32:
		return float64(w.Value(at))
	case *array.Float64:
		return w.Value(at)
	}
	return 1
}

func (c *checker) compareDegrees() error {
	rest := c.edges.sorted
	for index := range c.NumNodes {
		n := 0
		for n < len(rest) && rest[n].dst == index {
			n++
		}
		if rest = rest[n:]; int64(n) != c.nodes.degree(index) {
			return fmt.Errorf("%s: in_degree is %d, but %s gives that node %d edges", c.place("nodes", index), c.nodes.degree(index), c.edges.path, n)
		}
	}
	return nil
}
