package pipeline

import (
	"cmp"
	"context"
	"os"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/commit"
	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/internal/runner"
)

// Plan is what a job would do.
type Plan struct {
	// Inputs are the files that it would read.
	Inputs []PlannedInput
	// Tables are those that it may write.
	Tables []string
	// The rest is estimated, from up to two million rows of each edge table. It
	// is usually right within a factor of two, and 0 where it is not known.
	Nodes, Edges, Batches, SampledEdges, Bytes int64
}

// PlannedInput is a file, folder or glob.
type PlannedInput struct {
	Path  string
	Files int
	Bytes int64
}

// DryRun checks a job, the columns of its input and its output folder, as [Run]
// would at its start. It works in this process whatever the runner, and writes nothing.
func DryRun(ctx context.Context, j Job) (Plan, error) {
	j, err := j.resolved(ctx)
	if err != nil {
		return Plan{}, err
	} else if j.Out == "" {
		return Plan{}, errNoOut
	}
	if j.Work, err = os.MkdirTemp("", "hopmill"); err != nil {
		return Plan{}, err
	}
	defer func() { _ = os.RemoveAll(j.Work) }()
	p, s := beam.NewPipelineWithRoot()
	plan := Plan{Tables: j.build(s)}
	if err := cmp.Or(j.checkStored(ctx, j.inputFiles(ctx)), commit.Check(ctx, j.Out, plan.Tables, j.Overwrite)); err != nil {
		return Plan{}, err
	}
	if err := runner.Direct(flow.WithSourcesOnly(ctx), p); err != nil {
		return Plan{}, flow.Cause(err)
	}
	for _, path := range j.inputs() {
		plan.Inputs = append(plan.Inputs, plannedInput(ctx, path))
	}
	return plan, j.estimate(ctx, &plan)
}
