package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hopmill/hopmill/internal/edgecols"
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
	p, t, rows := c.job.Edges, &edgeTable{path: path, starts: c.nodes.starts}, int64(0)
	columns := edgecols.Keys(p.Src, p.Dst, p.EdgeID)
	if p.Weight != "" {
		columns = append(columns, edgecols.Weight(p.Weight))
	}
	t.sorted = make([]edge, 0, c.graphEdgesAtMost())
	err := scan(ctx, path, columns, p.Text, func(r row) error {
		e, err := c.edgeOf(r, rows)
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

func (c *checker) edgeOf(r row, position int64) (edge, error) {
	var ends [2]int64
	for i := range ends {
		if ends[i] = c.nodes.ids.indexOf(r.columns[i], r.at, c.IDType); ends[i] < 0 && c.Part == nil {
			return edge{}, fmt.Errorf("id %q is not among the dataset's nodes", r.columns[i].ValueStr(r.at))
		}
	}
	e := edge{src: ends[0], dst: ends[1], id: position, weight: 1}
	if c.job.Edges.EdgeID != "" {
		e.id = r.integer(2)
	}
	if c.job.Edges.Weight != "" {
		e.weight = r.number(len(r.columns) - 1)
	}
	return e, nil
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
