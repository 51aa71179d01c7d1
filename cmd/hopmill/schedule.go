package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/pipeline"
	"github.com/hopmill/hopmill/transforms"
)

func newScheduleCommand(do doJob) *cobra.Command {
	j := pipeline.Job{Schedule: new(pipeline.Schedule)}
	cmd := &cobra.Command{
		Use:   "schedule --edges PATH --out DIR",
		Short: "Put messages into the fewest rounds without conflicts",
		Long: `Schedule takes each edge for a message, and writes the table "rounds". In a round no
node sends twice or receives twice, and there are only as many rounds as the
busiest node needs. With --partition it plans the exchange of the parts' halos.`,
		Example: `  hopmill schedule --edges transfers.csv --out plan/
  hopmill partition --edges mesh.graph --parts 16 --halo 1 --out cut/
  hopmill schedule --partition cut/ --out exchange/`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return do(cmd, j) },
	}
	cmd.Flags().StringVar(&j.Schedule.Partition, "partition", "", "dataset that hopmill partition --halo wrote, in place of --edges (`DIR`)")
	addBareInputFlags(cmd, &j)
	hideFlags(cmd, "weight")
	addOutputFlags(cmd, &j)
	return cmd
}

func newRouteCommand(do doJob) *cobra.Command {
	j := pipeline.Job{Route: new(transforms.RouteParams)}
	cmd := &cobra.Command{
		Use:   "route --edges PATH --radix R --height H --out DIR",
		Short: "Route a permutation through a fat tree without sharing links",
		Long: `Route takes each row for a request from a source port to a destination port, in a fat
tree with R^H ports, and writes the table "routes": the up-link that each request
takes at each of H-1 levels. No two share a link in one direction.

Port p is on switch p/R, and up-link c enters sub-network c at port p/R.`,
		Example: `  hopmill route --edges requests.csv --radix 18 --height 3 --out paths/`,
		Args:    noArguments,
		RunE:    func(cmd *cobra.Command, _ []string) error { return do(cmd, j) },
	}
	cmd.Flags().Var(positive(&j.Route.Radix), "radix", "ports, and up-links, of a switch")
	cmd.Flags().Var(positive(&j.Route.Height), "height", "levels of switches")
	addBareInputFlags(cmd, &j)
	cmd.Flags().Lookup("edges").Usage = "table of requests, from a port to a port: a file, folder or glob (`PATH`)"
	hideFlags(cmd, "nodes", "graph", "weight", "id", "undirected", "dedupe", "drop-loops", "node-delimiter", "node-header", "node-comments", "shards")
	addOutputFlags(cmd, &j)
	return cmd
}

// scheduleLines describe rounds or routes.
func scheduleLines(d *dataset.Dataset) []string {
	if ports, ok := d.Statistics["ports"]; ok {
		return []string{fmt.Sprintf("  %s routed among %s", count(d.NumEdges, "request", "requests"), count(ports, "port", "ports"))}
	}
	rounds, ok := d.Statistics["rounds"]
	if !ok {
		return nil
	}
	line := fmt.Sprintf("  %s in %s", count(d.Tables["rounds"].Rows, "message", "messages"), count(rounds, "round", "rounds"))
	if copies, ok := d.Statistics["halo_copies"]; ok {
		line += fmt.Sprintf(", carrying %s among %s", count(copies, "halo node", "halo nodes"), count(d.NumNodes, "part", "parts"))
	}
	return []string{line}
}
