package verify

import (
	"fmt"

	"github.com/hopmill/hopmill/io/dataset"
)

// shape checks what holds within one batch.
type shape struct {
	*checker
	inBatch []bool // all false between batches
	drawn   []edge // scratch
}

func (c *checker) newShape() *shape { return &shape{checker: c, inBatch: make([]bool, c.NumNodes)} }

func (s *shape) check(b dataset.Batch) error {
	for _, check := range []func(dataset.Batch) error{s.checkLengths, s.checkNodesOnce, s.checkHops, s.checkCopies, s.checkApart} {
		if err := check(b); err != nil {
			return err
		}
	}
	for _, index := range b.SampleIndex {
		s.inBatch[index] = false
	}
	return nil
}

func (s *shape) checkLengths(b dataset.Batch) error {
	p := s.job.Sample
	nodes, edges, edgeIDs := sum(b.NodesPerHop), sum(b.EdgesPerHop), 0
	if nodes < 0 || edges < 0 {
		return fmt.Errorf("a count is negative: nodes_per_hop is %v, and edges_per_hop %v", b.NodesPerHop, b.EdgesPerHop)
	}
	if p.EdgeIDs {
		edgeIDs = edges
	}
	for _, column := range []struct {
		name      string
		got, want int
	}{
		{"nodes_per_hop", len(b.NodesPerHop), len(p.Fanout) + 1}, {"edges_per_hop", len(b.EdgesPerHop), len(p.Fanout)},
		{"sample_index", len(b.SampleIndex), nodes}, {"edge_src", len(b.EdgeSrc), edges}, {"edge_dst", len(b.EdgeDst), edges},
		{"edge_id", len(b.EdgeID), edgeIDs}, {"features", len(b.Features), nodes * p.NodeWidth}, {"edge_features", len(b.EdgeFeatures), edges * p.EdgeWidth},
	} {
		if column.got != column.want {
			return fmt.Errorf("%s has %d values, not %d", column.name, column.got, column.want)
		}
	}
	return nil
}

// sum returns -1 if a count is negative.
func sum(counts []int32) (total int) {
	for _, n := range counts {
		if total += int(n); n < 0 {
			return -1
		}
	}
	return total
}

func (s *shape) checkNodesOnce(b dataset.Batch) error {
	for _, index := range b.SampleIndex {
		if err := s.checkIndex(index); err != nil {
			return fmt.Errorf("sample_index: %w", err)
		}
		if s.inBatch[index] {
			return fmt.Errorf("sample_index has index %d twice", index)
		}
		s.inBatch[index] = true
	}
	return nil
}

func (s *shape) checkHops(b dataset.Batch) error {
	h := hop{end: b.NodesPerHop[0]}
	for number, fanout := range s.job.Sample.Fanout {
		h.fanout, h.lo, h.hi = fanout, h.hi, h.hi+int(b.EdgesPerHop[number])
		found := h.end + b.NodesPerHop[number+1]
		if h.met = h.end; number == 0 && s.job.Sample.Groups.induces() {
			h.met = found
		} else if s.job.Sample.Groups.induces() && found > h.end {
			return fmt.Errorf("hop %d has new nodes, but hop 1 has all those of the parts", number+1)
		}
		err := checkPositions(b, h, found)
		if err == nil {
			err = s.checkDraws(b, h)
		}
		if err != nil {
			return fmt.Errorf("hop %d: %w", number+1, err)
		}
		if s.job.Sample.Expand != "all" {
			h.first = h.end
		}
		h.end = found
	}
	return nil
}

// hop draws the edges from lo up to hi, for the positions from first up to end.
type hop struct {
	fanout     int64
	lo, hi     int
	first, end int32
	met        int32 // the positions from here on stand as its edges first meet them
}

// checkPositions checks that a hop's edges are by destination, and meet the positions up to found in order.
func checkPositions(b dataset.Batch, h hop, found int32) error {
	next := h.met
	for at := h.lo; at < h.hi; at++ {
		switch src, dst := b.EdgeSrc[at], b.EdgeDst[at]; {
		case dst < h.first || dst >= h.end:
			return fmt.Errorf("edge %d leads to position %d, and the hop draws for those from %d up to %d", at, dst, h.first, h.end)
		case at > h.lo && dst < b.EdgeDst[at-1]:
			return fmt.Errorf("edge %d is not in the order of destinations", at)
		case src < 0 || src >= found:
			return fmt.Errorf("edge %d comes from position %d, outside the %d found so far", at, src, found)
		case src > next:
			return fmt.Errorf("edge %d comes from position %d before any does from %d, so the nodes are not as first seen", at, src, next)
		case src == next:
			next++
		}
	}
	if next != found {
		return fmt.Errorf("its edges find %d new nodes, and nodes_per_hop says %d", next-h.end, found-h.end)
	}
	return nil
}

// checkCopies checks the edge ids, and compares inline features with their tables.
func (s *shape) checkCopies(b dataset.Batch) error {
	if width := s.job.Sample.NodeWidth; s.nodes != nil && s.nodes.digests != nil {
		for at, index := range b.SampleIndex {
			if digest(b.Features[at*width:][:width]) != s.nodes.digests[index] {
				return fmt.Errorf("the features at position %d are not those of index %d", at, index)
			}
		}
	}
	width := s.job.Sample.EdgeWidth
	for at, id := range b.EdgeID {
		row, err := s.edgeRow(id)
		if err != nil {
			return err
		}
		if s.featured != nil && width > 0 && digest(b.EdgeFeatures[at*width:][:width]) != s.featured.digests[row] {
			return fmt.Errorf("the features of edge %d are not those of edge id %d", at, id)
		}
	}
	return nil
}
