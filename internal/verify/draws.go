package verify

import (
	"fmt"
	"slices"

	"github.com/hopmill/hopmill/io/dataset"
)

// checkDraws checks the edges that each node of a hop got. Their positions are known to be in order.
func (s *shape) checkDraws(b dataset.Batch, h hop) error {
	at := h.lo
	for position := h.first; position < h.end; position++ {
		dst := b.SampleIndex[position]
		for s.drawn = s.drawn[:0]; at < h.hi && b.EdgeDst[at] == position; at++ {
			e := edge{dst: dst, src: b.SampleIndex[b.EdgeSrc[at]]}
			if s.job.Sample.EdgeIDs {
				e.id = b.EdgeID[at]
			}
			s.drawn = append(s.drawn, e)
		}
		if err := s.checkCount(dst, h.fanout); err != nil {
			return err
		}
		if err := s.checkDrawn(); err != nil {
			return err
		}
	}
	return nil
}

// checkCount checks how many edges a node got. Without the edge table, those of weight 0 and those
// from outside a batch's parts are unknown, and it has only a bound.
func (s *shape) checkCount(dst, fanout int64) error {
	got, p := int64(len(s.drawn)), s.job.Sample
	degree, exact := s.Statistics["max_in_degree"], s.edges != nil || s.nodes != nil && !p.Weighted && !p.Groups.induces()
	if s.edges != nil && (p.Weighted || p.Groups.induces()) {
		degree = s.drawable(s.edges.into(dst))
	} else if s.nodes != nil {
		degree = s.nodes.degree(dst)
	}
	want := degree
	if fanout >= 0 && (fanout < degree || p.Replace && degree > 0) {
		want = fanout
	}
	if got > want || exact && got < want {
		return fmt.Errorf("index %d has %d edges, but fan-out %d gives it %d of its %d", dst, got, fanout, want, degree)
	}
	return nil
}

func (s *shape) drawable(edges []edge) (n int64) {
	for _, e := range edges {
		if e.weight > 0 && (!s.job.Sample.Groups.induces() || s.inBatch[e.src]) {
			n++
		}
	}
	return n
}

// checkDrawn checks that each of a node's edges exists, as often as it was drawn.
func (s *shape) checkDrawn() error {
	p := s.job.Sample
	if s.edges == nil && (p.Replace || !p.EdgeIDs || !s.numbersRows()) {
		return nil
	}
	slices.SortFunc(s.drawn, edge.compare)
	times := int64(0)
	for i, e := range s.drawn {
		if times++; i+1 < len(s.drawn) && s.drawn[i+1] == e {
			continue
		}
		switch copies := s.copiesOf(e); {
		case copies == 0:
			return fmt.Errorf("%s has no %s that can be drawn", s.edges.path, s.describe(e))
		case times > copies && !p.Replace:
			return fmt.Errorf("the %s is drawn %d times without replacement", s.describe(e), times)
		}
		times = 0
	}
	return nil
}

// copiesOf returns how many of the graph's edges a drawn one could be.
func (s *shape) copiesOf(e edge) int64 {
	switch {
	case s.edges == nil:
		return 1
	case s.job.Sample.EdgeIDs:
		return s.drawable(s.edges.like(e))
	}
	return s.drawable(s.edges.between(e.src, e.dst))
}

func (s *shape) describe(e edge) string {
	if s.job.Sample.EdgeIDs {
		return fmt.Sprintf("edge with id %d from index %d to %d", e.id, e.src, e.dst)
	}
	return fmt.Sprintf("edge from index %d to %d", e.src, e.dst)
}
