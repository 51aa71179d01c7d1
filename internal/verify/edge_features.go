package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// edgeFeatures is what is kept of the table "edge_features".
type edgeFeatures struct {
	ids     []int64  // nil if they count from 0
	digests []uint32 // if batches have copies
}

func (c *checker) checkEdgeFeatures(ctx context.Context) error {
	for _, r := range c.relations {
		if name := scoped("edge_features", r.Table); c.has(name) && r.source.featured == nil {
			if err := c.checkFeaturesOf(ctx, name, r.source); err != nil {
				return err
			}
		}
	}
	if !c.typed() {
		c.featured = c.relations[0].source.featured
	}
	return nil
}

func (c *checker) checkFeaturesOf(ctx context.Context, name string, s *source) error {
	if s.features == nil {
		return c.manifestFault("it lists the table %q, and does not describe its features", name)
	}
	if err := checkCodeColumns(s.features); err != nil {
		return c.manifestFault("%v", err)
	}
	f := new(edgeFeatures)
	var next int64
	err := c.scanTable(ctx, name, append(integers("edge_id"), featureColumns(s.features)...), func(r row) error {
		switch id := r.integer(0); {
		case c.featuresAllRows(s) && id != next:
			return fmt.Errorf("edge_id is %d, not %d", id, next)
		case c.featuresAllRows(s):
		case next > 0 && id <= f.ids[next-1]:
			return fmt.Errorf("edge_id %d is not above the one before it", id)
		default:
			f.ids = append(f.ids, id)
		}
		next++
		values, codes := featuresIn(r, 1, s.features)
		if c.job.Sample.EdgeWidth+c.job.Sample.EdgeCodes > 0 {
			f.digests = append(f.digests, digest(values, codes))
		}
		return cmp.Or(checkVector(values, s.features), checkCodes(codes, s.features))
	})
	s.featured = f
	if err != nil || c.Part != nil || c.lacksUnusedFeatures(s) {
		return err
	}
	return c.agree(scoped("num_edges", s.name), s.rows, next)
}

// featuresAllRows reports whether the features' edge ids count from 0 without gaps.
func (c *checker) featuresAllRows(s *source) bool {
	return c.numbersRows(s) && c.Part == nil && s.rejected == 0 && !c.lacksUnusedFeatures(s)
}

// lacksUnusedFeatures reports whether an update has left out the features of rows that gave no edge.
func (c *checker) lacksUnusedFeatures(s *source) bool {
	return c.Job["update"] != nil && (c.job.Graph.Dedupe || c.job.Graph.DropLoops) && c.Tables[scoped("edge_features", s.name)].Rows < s.rows
}

// rowIn checks an edge id of a table, and returns its row among the edge features if there are any.
func (c *checker) rowIn(s *source, id int64) (int64, error) {
	if c.numbersRows(s) && (id < 0 || id >= s.rows+s.rejected) {
		return 0, fmt.Errorf("edge id %d is outside the %d edges", id, s.rows+s.rejected)
	}
	if s.featured == nil || c.featuresAllRows(s) {
		return id, nil
	}
	at, found := slices.BinarySearch(s.featured.ids, id)
	if !found {
		return 0, fmt.Errorf("edge id %d has no row in %s", id, scoped("edge_features", s.name))
	}
	return int64(at), nil
}
