package commands

import (
	"github.com/spf13/cobra"

	"github.com/hopmill/hopmill/pipeline"
	"github.com/hopmill/hopmill/transforms"
)

func newUpdateCommand(do Do) *cobra.Command {
	j := pipeline.Job{Update: new(transforms.UpdateParams)}
	var removals NamedPaths
	cmd := &cobra.Command{
		Use:   "update --graph DIR [--edges PATH] [--nodes PATH] [--remove PATH] --out DIR",
		Short: "Add to a prepared graph and remove from it, without building it again",
		Long: `Update writes the graph that hopmill prepare --like would make of the whole tables,
from the old graph and the changes alone. New tables are read as the old ones were.
Nodes keep their rows and edges their ids, and the table "changed" lists the nodes
whose in-edges or features changed. --out may be the graph's own folder.`,
		Example: `  hopmill update --graph graph/ --edges edges/ --nodes new_users.csv --out graph/
  hopmill update --graph graph/ --remove closed.csv --expire 2024-01-01 --out next/`,
		Args: NoArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			for _, r := range removals {
				j.Update.Remove = append(j.Update.Remove, transforms.Removal{Name: r.Split, Path: r.Path})
			}
			return do(cmd, j)
		},
	}
	f, p := cmd.Flags(), j.Update
	f.Var(&removals, "remove", "table of edges, by their ends or ids, or of nodes to remove; NAME is a node type or a relation; may be repeated")
	f.StringVar(&p.Expire, "expire", "", "remove the edges that are older than this `TIME`")
	f.StringVar(&p.IsolatedNodes, "isolated-nodes", "", "what to do with a node that loses its last edge: `keep|drop` (default: keep it if it has a row in a node table)")
	f.BoolVar(&p.Reapply, "reapply", false, "accept files or rows that the graph has had already, or a table that has lost some")
	f.StringVar(&p.RemoveForm.Src, "remove-src", "", "source `COLUMN` of the edges to remove (default: as the graph's, a usual name, or 1)")
	f.StringVar(&p.RemoveForm.Dst, "remove-dst", "", "their destination `COLUMN`")
	f.StringVar(&p.RemoveForm.RelationColumn, "remove-relation-column", "", "`COLUMN` of their relations (default: as the graph's)")
	f.StringVar(&p.RemoveForm.Time, "remove-time", "", "`COLUMN` of their times (default: as the graph's)")
	f.StringSliceVar(&p.RemoveForm.Ignore, "remove-ignore", nil, "`COLUMNS` that say nothing of which edges go")
	f.StringVar(&p.RemoveForm.TimeUnit, "remove-time-unit", "", "what their times count if they are bare numbers: `s|ms|us|ns` (default: as --time-unit, or as the graph's)")
	f.StringVar(&p.RemoveForm.TimeFormat, "remove-time-format", "", "`FORMAT` of their dates (default: as --time-format, or as the graph's)")
	f.StringVar(&p.RemoveForm.ID, "remove-id", "", "id `COLUMN` of the nodes to remove (default: as the graph's, a usual name, or 1)")
	addInputFlags(cmd, &j)
	addTextFlags(f, "remove-", "removal", &p.RemoveForm.Text)
	addLearningFlags(cmd, &j)
	f.Lookup("graph").Usage = "graph that hopmill prepare or hopmill update wrote (`DIR`)"
	f.Lookup("edges").Usage = "new edges: a file, folder, glob or Delta Lake table, without the files that the graph has had (`PATH`)"
	f.Lookup("nodes").Usage = "node table whose rows add nodes, or replace their features, labels and splits; repeat it to join several by id (`PATH`)"
	f.Lookup("relation").Usage = "`NAME` of the edge table that the new edges belong to (default: the only one)"
	f.Lookup("shards").Usage = "ranges of nodes to aim for: a shard of over twice that size is cut (default: by the graph's size and --memory)"
	f.Lookup("fill").Usage = "accept missing numbers, and put in their place what the graph has for them (`mean|N`)"
	hideFlags(cmd, "one-type", "undirected", "dedupe", "drop-loops", "reverse", "references", "implies", "node-time-from", "links", "random-seed")
	hideFlags(cmd, "features", "edge-features", "label", "edge-label", "scale", "feature-type", "ratios", "train-split", "like", "unlabeled", "new-rows")
	hideFlags(cmd, "seeds", "seed-id", "seed-time", "seed-time-unit", "seed-time-format", "seed-label", "seed-features", "seed-type")
	hideFlags(cmd, "seed-delimiter", "seed-header", "seed-comments", "seed-quotes", "seed-encoding")
	addOutputFlags(cmd, &j)
	return cmd
}
