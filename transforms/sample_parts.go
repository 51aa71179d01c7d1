package transforms

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/intern"
	"github.com/hopmill/hopmill/kernels/reindex"
	"github.com/hopmill/hopmill/kernels/sample"
)

// The subgraph that some parts induce is one hop that takes all neighbors of all
// their nodes, less the edges from outside.

// validateInduced refuses what has no meaning where nothing is drawn.
func (p SampleParams) validateInduced() error {
	var errs []error
	if len(p.Fanout) == 1 || slices.ContainsFunc(p.Fanout, func(fanout int) bool { return fanout != sample.All }) {
		errs = append(errs, fmt.Errorf("the fan-out is %v, but --parts-per-batch keeps all edges: it is -1 for each of two or more layers, as in -1,-1,-1", p.Fanout))
	}
	if p.BatchSize != 0 || p.Replace || p.Expand == sample.ExpandAll {
		errs = append(errs, errors.New("--parts-per-batch makes batches of whole parts, so --batch-size, --replace and --expand all do not apply"))
	}
	return errors.Join(errs...)
}

// start returns a batch without edges, given the indexes of its nodes.
func (r run) start(p pick) growing {
	if !r.Groups.induces() {
		return growing{nodes: p.nodes, nodesPerHop: []int32{int32(p.seeds)}}
	}
	var distinct intern.Ints[int64] // the seeds recur among the parts' nodes
	distinct.Add(make([]int32, len(p.nodes)), p.nodes)
	g := growing{nodes: distinct.Keys(), nodesPerHop: make([]int32, 1+len(r.Fanout))}
	g.nodesPerHop[0], g.nodesPerHop[1] = int32(p.seeds), int32(len(g.nodes)-p.seeds)
	return g
}

// induce is [growing.grow] for a batch of parts, given all neighbors of all its nodes.
func (g growing) induce(table *reindex.Table, counts []int32, neighbors, edgeIDs []int64) (growing, error) {
	hop, err := table.Reindex(arr.Of(g.nodes), arr.Of(neighbors), arr.Of(counts))
	if err != nil {
		return g, err
	}
	g.src, g.dst, g.edgeIDs, g.edgesPerHop = nil, nil, nil, make([]int32, len(g.nodesPerHop)-1)
	dst := arr.Values[int64](hop.Dst)
	for e, src := range arr.Values[int64](hop.Src) {
		if src >= int64(len(g.nodes)) {
			continue
		}
		if g.src, g.dst = append(g.src, int32(src)), append(g.dst, int32(dst[e])); len(edgeIDs) > 0 {
			g.edgeIDs = append(g.edgeIDs, edgeIDs[e])
		}
	}
	intoSeeds, _ := slices.BinarySearch(g.dst, g.nodesPerHop[0])
	g.edgesPerHop[0], g.edgesPerHop[1] = int32(intoSeeds), int32(len(g.dst)-intoSeeds)
	return g, nil
}

// induceFrom makes a batch of parts from a whole graph.
func (r run) induceFrom(whole *sample.Graph, table *reindex.Table, p pick) (sample.Batch, error) {
	g := r.start(p)
	all, err := sample.Neighbors(whole, arr.Of(g.nodes), sample.All, sample.Options{EdgeIDs: r.EdgeIDs})
	if err != nil {
		return sample.Batch{}, err
	}
	var edgeIDs []int64
	if r.EdgeIDs {
		edgeIDs = arr.Int64s(all.EdgeIDs)
	}
	g, err = g.induce(table, arr.Values[int32](all.Count), arr.Int64s(all.Neighbors), edgeIDs)
	return g.batch(), err
}
