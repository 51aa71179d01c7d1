package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/hopmill/hopmill/internal/cli/commands"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/pipeline"
)

// jobResult is what a job prints with --json.
type jobResult struct {
	Dir      string           `json:"dir"`
	Seconds  float64          `json:"seconds"`
	Manifest dataset.Manifest `json:"manifest"`
}

// updatedDigest returns that of the graph that a job is to update, or "". An update that writes a graph always gives another.
func updatedDigest(ctx context.Context, j pipeline.Job) string {
	if j.Update == nil {
		return ""
	}
	old, err := dataset.Open(ctx, j.Graph)
	if err != nil {
		return "" // The job reports it.
	}
	return old.Digest()
}

// runJob runs a job with its progress shown, and prints its warnings and summary.
func runJob(cmd *cobra.Command, j pipeline.Job) error {
	if err := commands.Validate(j); err != nil {
		return err
	}
	ctx := cmd.Context()
	out := outputOf(cmd)
	limitHeap(j)
	out.warn(j.Warnings()...)
	if j.Out == "-" {
		j.Out = ""
		return stream(ctx, out, j)
	}
	start := time.Now()
	progress := out.progress()
	j.Notify = out.note
	j.Progress = progress.show
	before := updatedDigest(ctx, j)
	d, err := pipeline.Run(ctx, j)
	progress.clear()
	switch {
	case errors.Is(err, pipeline.ErrTemplate):
		return out.result(err.Error()+"\n", map[string]string{"template": j.BeamFlags["template_location"]})
	case err != nil && ctx.Err() != nil:
		return fmt.Errorf("%w; no dataset was written", errInterrupted)
	case err != nil:
		return failure{err}
	}
	seconds := time.Since(start).Round(time.Millisecond).Seconds()
	if before != "" && before == d.Digest() { // Its summary and its warnings are those of an earlier job.
		return out.result(d.Dir+" stays as it is\n", jobResult{d.Dir, seconds, d.Manifest})
	}
	out.warn(d.Warnings...)
	return out.result(fmt.Sprintf("%sdone in %.2f s\n", pipeline.Summarize(d).Text, seconds), jobResult{d.Dir, seconds, d.Manifest})
}
