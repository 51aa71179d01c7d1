package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/commit"
	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/internal/runner"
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

// Stream runs a job that samples, and writes its batches to w and its warnings to warn as
// [transforms.Stream] does. The job has no Out, and stores nothing but blocks
// beyond its budget, in Work or else the system's temporary folder.
func Stream(ctx context.Context, j Job, w io.Writer, warn func(string)) error {
	j, err := j.resolved(ctx, Job.ValidateForStream)
	if err != nil {
		return err
	}
	return j.runInProcess(ctx, func(j Job, s beam.Scope) error {
		g, seeds := j.graph(s)
		transforms.Stream(s, j.sample(s, g, seeds), w, warn)
		return nil
	})
}

// runInProcess runs what build adds, which commits nothing, on the direct runner. The
// job that build gets has a fresh folder in Work, or else in the system's temporary folder.
func (j Job) runInProcess(ctx context.Context, build func(Job, beam.Scope) error) (err error) {
	if j.Work, err = os.MkdirTemp(j.Work, "hopmill"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(j.Work) }()
	p, s := beam.NewPipelineWithRoot()
	if err := build(j, s); err != nil {
		return err
	}
	err = runner.Direct(ctx, p)
	return cmp.Or(context.Cause(ctx), flow.Cause(err))
}

func (j Job) env() transforms.Env {
	return transforms.Env{
		WorkDir: j.workDir(), Memory: j.Memory, Shards: j.Shards, Overwrite: j.Overwrite, Resume: j.fingerprint != "",
		SkipBadRows: j.SkipBadRows, KeepMissing: j.AnnotateParams.Fill != "",
	}
}
