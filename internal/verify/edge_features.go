package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/hopmill/hopmill/io/table"
)

// featuredEdges is what is kept of the table "edge_features".
type featuredEdges struct {
	ids     []int64  // nil if they count from 0
	digests []uint32 // if batches have copies
}

func (c *checker) checkEdgeFeatures(ctx context.Context) error {
	if c.EdgeFeatures == nil {
		return c.manifestFault(`it lists the table "edge_features", and does not describe its features`)
	}
	f, next := new(featuredEdges), int64(0)
	err := c.scanTable(ctx, "edge_features", append(integers("edge_id"), table.Column{Select: "features", Kind: table.Numbers}), func(r row) error {
		switch id := r.integer(0); {
		case c.featuresAllRows() && id != next:
			return fmt.Errorf("edge_id is %d, not %d", id, next)
		case c.featuresAllRows():
		case next > 0 && id <= f.ids[next-1]:
			return fmt.Errorf("edge_id %d is not above the one before it", id)
		default:
			f.ids = append(f.ids, id)
		}
		if next++; c.job.Sample.EdgeWidth > 0 {
			f.digests = append(f.digests, digest(r.numbers(1)))
		}
		return checkVector(r.numbers(1), c.EdgeFeatures.Width)
	})
	if c.featured = f; err != nil || c.Part != nil {
		return err
	}
	return c.agree("num_edges", c.NumEdges, next)
}

// featuresAllRows reports whether the features' edge ids count from 0 without gaps.
func (c *checker) featuresAllRows() bool { return c.numbersRows() && c.Part == nil }

// edgeRow checks an edge id, and returns its row among the edge features if there are any.
func (c *checker) edgeRow(id int64) (int64, error) {
	if c.numbersRows() && (id < 0 || id >= c.NumEdges) {
		return 0, fmt.Errorf("edge id %d is outside the %d edges", id, c.NumEdges)
	}
	if c.featured == nil || c.featuresAllRows() {
		return id, nil
	}
	at, found := slices.BinarySearch(c.featured.ids, id)
	if !found {
		return 0, fmt.Errorf("edge id %d has no row in edge_features", id)
	}
	return int64(at), nil
}
