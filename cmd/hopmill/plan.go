package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/hopmill/hopmill/pipeline"
)

// planResult is what a dry run prints with --json.
type planResult struct {
	Dir      string      `json:"dir"`
	Inputs   []planInput `json:"inputs"`
	Tables   []string    `json:"tables"`
	Estimate planSizes   `json:"estimate"`
}

type planInput struct {
	Path  string `json:"path"`
	Files int    `json:"files"`
	Bytes int64  `json:"bytes"`
}

type planSizes struct {
	Nodes        int64 `json:"nodes"`
	Edges        int64 `json:"edges"`
	Batches      int64 `json:"batches"`
	SampledEdges int64 `json:"sampled_edges"`
	Bytes        int64 `json:"bytes"`
}

func printPlan(cmd *cobra.Command, j pipeline.Job) error {
	if j.Out == "-" {
		return errors.New("a stream stores nothing, so there is no output to estimate")
	}
	plan, err := pipeline.DryRun(cmd.Context(), j)
	if err != nil {
		return failure{err}
	}
	r := planResult{j.Out, []planInput{}, plan.Tables, planSizes{plan.Nodes, plan.Edges, plan.Batches, plan.SampledEdges, plan.Bytes}}
	for _, in := range plan.Inputs {
		r.Inputs = append(r.Inputs, planInput(in))
	}
	return outputOf(cmd).result(r.text(), r)
}

func (r planResult) text() string {
	var lines []string
	for _, in := range r.Inputs {
		lines = append(lines, fmt.Sprintf("reads %s: %s, %s", in.Path, count(int64(in.Files), "file", "files"), humanize.IBytes(uint64(in.Bytes))))
	}
	e := r.Estimate
	if e.Edges > 0 {
		lines = append(lines, fmt.Sprintf("finds about %s and %s", count(rough(e.Nodes), "node", "nodes"), count(rough(e.Edges), "edge", "edges")))
	}
	if e.Batches > 0 {
		lines = append(lines, fmt.Sprintf("draws about %s, with %s", count(rough(e.Batches), "batch", "batches"), count(rough(e.SampledEdges), "edge", "edges")))
	}
	writes := fmt.Sprintf("writes %s: %s", r.Dir, strings.Join(r.Tables, ", "))
	if e.Bytes > 0 {
		writes += "; about " + humanize.IBytes(uint64(e.Bytes))
	}
	return strings.Join(append(lines, writes, "the job and its input's columns are sound; nothing was written\n"), "\n")
}

// rough rounds to two digits.
func rough(n int64) int64 {
	unit := int64(1)
	for n/unit >= 100 {
		unit *= 10
	}
	return (n + unit/2) / unit * unit
}
