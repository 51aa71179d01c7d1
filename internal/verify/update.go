package verify

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hopmill/hopmill/internal/storage/store"
	"github.com/hopmill/hopmill/io/dataset"
)

// readUpdate gives each edge table of a graph that was updated the number of edge ids that no row has any more.
func (c *checker) readUpdate() error {
	if c.Job["update"] == nil {
		return nil
	}
	var update struct {
		NextEdgeIDs map[string]int64 `json:"next_edge_ids"`
	}
	if err := json.Unmarshal(c.Job["update"], &update); err != nil {
		return c.manifestFault("job: %v", err)
	}
	for name, s := range c.sources {
		next, numbered := update.NextEdgeIDs[name]
		if !numbered {
			continue
		}
		if next < s.rows {
			return c.manifestFault("the next edge id is %d, which leaves too few for %d rows", next, s.rows)
		}
		s.rejected = next - s.rows
		if s.rejected > 0 && c.hasInput() {
			return fmt.Errorf("%s: an update has removed or skipped rows, so the edge ids are no longer the positions in any table (verify the dataset without its edges)", c.Dir)
		}
	}
	return nil
}

// checkChanged checks that the table "changed" lists nodes, each once and in order.
func (c *checker) checkChanged(ctx context.Context) error {
	last := int64(-1)
	err := c.scanTable(ctx, "changed", integers("index"), func(r row) error {
		if r.integer(0) <= last {
			return fmt.Errorf("index %d is not above the one before it", r.integer(0))
		}
		last = r.integer(0)
		return c.checkIndex(last)
	})
	if err != nil || c.Parent == nil {
		return err
	}
	return c.agree("changed_nodes", c.Statistics["changed_nodes"], c.Tables["changed"].Rows)
}

// leftByCommit reports whether a file is listed by a commit that was cut short. An update in place leaves a dataset beside such files.
func leftByCommit(ctx context.Context, d *dataset.Dataset, name string) bool {
	dir := d.Dir
	if d.Part != nil { // It was committed with its partition.
		dir = strings.TrimSuffix(strings.TrimRight(filepath.ToSlash(dir), "/"), d.Part.Path)
		name = d.Part.Path + "/" + name
	}
	var journal struct {
		Owned []string `json:"owned"`
	}
	data, err := store.ReadFile(ctx, store.Join(dir, "_commit.json"))
	return err == nil && json.Unmarshal(data, &journal) == nil && slices.Contains(journal.Owned, name)
}
