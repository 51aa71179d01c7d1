package pipeline

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/testing/beamtest"
)

// convertForTests returns a job whose pipeline suits each of the tests' runners.
func convertForTests(j Job) job {
	if beamtest.WithPrism() {
		j.Runner = "prism"
	}
	return convert(j)
}

// Pipeline returns that of a valid job, for a runner of the test's choice.
func (j Job) Pipeline() *beam.Pipeline {
	p, s := beam.NewPipelineWithRoot()
	convertForTests(j).build(s)
	return p
}

// PipelineWithRowsOf is [Job.Pipeline] for a job that takes nothing but its rows from the dataset at dir.
func (j Job) PipelineWithRowsOf(dir string) *beam.Pipeline {
	p, s := beam.NewPipelineWithRoot()
	converted := convertForTests(j)
	converted.rowsLike = dir
	converted.build(s)
	return p
}

// ResolvedPipeline is [Job.Pipeline] for a job whose transforms depend on stored datasets.
func (j Job) ResolvedPipeline(ctx context.Context) (*beam.Pipeline, error) {
	converted := convertForTests(j)
	if err := converted.resolve(ctx, job.validateForRun); err != nil {
		return nil, err
	}
	p, s := beam.NewPipelineWithRoot()
	converted.build(s)
	return p, nil
}
