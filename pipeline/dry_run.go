package pipeline

import (
	"cmp"
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/commit"
	"github.com/hopmill/hopmill/internal/flow"
)

// Plan is what a job would do.
type Plan struct {
	// Inputs are the files that it would read.
	Inputs []PlannedInput
	// Tables are those that it may write.
	Tables []string
	// These are estimated, from up to two million rows of each edge table. Each
	// is usually right within a factor of two, and 0 where it is not known.
	Nodes, Edges, Batches, SampledEdges, Bytes int64
}

// PlannedInput is a file, folder or glob.
type PlannedInput struct {
	// Path is as the job gives it.
	Path string
	// Files counts those that it stands for, and Bytes is their size.
	Files int
	Bytes int64
}

// DryRun checks a job, the columns of its input and its output folder, as [Run]
// would at its start. It works in this process whatever the runner, and writes nothing.
func DryRun(ctx context.Context, j Job) (Plan, error) {
	j, err := j.resolved(ctx, Job.Validate)
	if err != nil {
		return Plan{}, err
	}
	var plan Plan
	j.Work = ""
	err = j.runInProcess(flow.WithSourcesOnly(ctx), func(j Job, s beam.Scope) error {
		plan.Tables = j.build(s)
		return cmp.Or(j.checkStored(ctx, j.inputFiles(ctx)), commit.Check(ctx, j.Out, plan.Tables, j.Overwrite))
	})
	if err != nil {
		return Plan{}, err
	}
	for _, path := range j.inputs() {
		plan.Inputs = append(plan.Inputs, plannedInput(ctx, path))
	}
	return plan, j.estimate(ctx, &plan)
}
