package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/commit"
	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/internal/store"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/transforms"
)

// Run runs the job, and returns the dataset that it committed.
//
// If the job fails or ctx ends, Out holds what it held before, and Run removes
// its temporary files. There are two exceptions, in which they stay for a rerun:
// a failure in the middle of the commit, which leaves no dataset, and a remote
// job, which may still be running.
func Run(ctx context.Context, j Job) (*dataset.Dataset, error) {
	j, err := j.resolved(ctx, Job.Validate)
	if err != nil {
		return nil, err
	}
	j = j.withWorkerPaths()
	inputs := j.inputFiles(ctx)
	if err := j.checkStored(ctx, inputs); err != nil {
		return nil, err
	}
	j.fingerprint = j.fingerprintOf(inputs)
	p, s := beam.NewPipelineWithRoot()
	tables := j.build(s)
	// A job that is refused must not remove what a killed run has left.
	if err := commit.Check(ctx, j.Out, tables, j.Overwrite); err != nil {
		return nil, err
	}
	release, err := j.claim(ctx)
	if err != nil {
		return nil, err
	}
	d, err := j.commit(ctx, p)
	release(err != nil && (j.remote() || commit.Unfinished(context.WithoutCancel(ctx), j.Out)))
	return d, err
}

// commit runs the pipeline, and returns the dataset if the pipeline wrote one.
func (j Job) commit(ctx context.Context, p *beam.Pipeline) (*dataset.Dataset, error) {
	manifest := store.Join(j.Out, dataset.ManifestName)
	before, err := store.Stat(ctx, manifest)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if j.Progress != nil {
		ctx = flow.WithProgress(ctx, j.Progress)
	}
	err = j.execute(flow.WithClock(ctx), p)
	// A runner's word proves nothing either way: only a new manifest does.
	done := context.WithoutCancel(ctx)
	if after, statErr := store.Stat(done, manifest); statErr == nil && after != before {
		return dataset.Open(done, j.Out)
	}
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, flow.Cause(err)
	case j.runner() != "direct":
		return nil, fmt.Errorf("%s: the job ended without writing its dataset (was it canceled?)", j.Out)
	}
	// The direct runner's success is sure, and a tiny job may end within a tick of the file system's clock.
	return dataset.Open(ctx, j.Out)
}

func (j Job) env() transforms.Env {
	return transforms.Env{
		WorkDir: j.workDir(), Memory: j.Memory, Shards: j.Shards, Overwrite: j.Overwrite, Resume: j.fingerprint != "",
		SkipBadRows: j.SkipBadRows, KeepMissing: j.AnnotateParams.Fill != "",
	}
}
