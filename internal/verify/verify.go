// Package verify checks a dataset against what docs/format.md promises. It
// shares no code with the transforms that build graphs and draw batches.
package verify

import (
	"context"
	"fmt"

	"github.com/hopmill/hopmill/internal/store"
	"github.com/hopmill/hopmill/io/dataset"
)

// checker holds what later tables are checked against.
type checker struct {
	*dataset.Dataset
	job   job
	nodes *nodes // nil without that table
	// featured is nil without edge features, and edges without an edge table.
	featured *featuredEdges
	edges    *edgeTable
	groups   *groups // that the batches follow, if any
	parts    []int32 // of each node, in a partition
	pins     string  // the user's hypergraph, in place of edges
	// local is set for a part of a partition, and whole if that is being checked too.
	local *partNodes
	whole *checker
}

// Dataset returns the first fault of d, with its file and row. If edges is not
// empty, it is the edge table from which the graph must have been built.
func Dataset(ctx context.Context, d *dataset.Dataset, edges string) error {
	return (&checker{Dataset: d}).check(ctx, edges)
}

func (c *checker) check(ctx context.Context, edges string) error {
	d := c.Dataset
	if err := checkFiles(ctx, d); err != nil {
		return err
	}
	if err := c.readJob(); err != nil {
		return err
	}
	if c.has("nodes") && d.Job["generate"] == nil { // a generated table is input, in no order
		if err := c.checkNodes(ctx, edges != "" || c.has("graph") || c.has("assignment") || c.has("components") || c.has("colors")); err != nil {
			return err
		}
	}
	if found, err := c.checkResults(ctx, edges); err != nil || found && !c.has("nodes") {
		return err
	}
	if c.Job["hypergraph"] != nil {
		c.pins = edges
	} else if edges != "" {
		if err := c.readEdges(ctx, edges); err != nil {
			return err
		}
	}
	for _, table := range []struct {
		name   string
		listed bool // the manifest describes it, so it must be there
		check  func(context.Context) error
	}{
		{"edge_features", false, c.checkEdgeFeatures},
		{"graph", false, c.checkShards},
		{"indexed_edges", false, c.checkIndexedEdges},
		{"seeds", d.Job["sample"] == nil && len(d.Splits) > 0, c.checkSeeds},
		{"assignment", d.Partition != nil, c.checkPartition},
		{"groups", c.job.Sample.Groups.set(), c.checkGroups},
		{"batches", d.Job["sample"] != nil, c.checkBatches},
	} {
		if c.has(table.name) {
			if err := table.check(ctx); err != nil {
				return err
			}
		} else if table.listed {
			return c.manifestFault("it describes the table %q, and lists no files of it", table.name)
		}
	}
	return nil
}

func (c *checker) has(table string) bool { return len(c.Tables[table].Files) > 0 }

func (c *checker) manifestFault(format string, args ...any) error {
	return fmt.Errorf("%s: %s", store.Join(c.Dir, dataset.ManifestName), fmt.Sprintf(format, args...))
}

// agree compares a count in the manifest with what the tables hold.
func (c *checker) agree(name string, said, found int64) error {
	if said != found {
		return c.manifestFault("%s is %d, but the tables have %d", name, said, found)
	}
	return nil
}

func (c *checker) checkIndex(index int64) error {
	if index < 0 || index >= c.NumNodes {
		return fmt.Errorf("index %d is outside the %d nodes", index, c.NumNodes)
	}
	return nil
}
