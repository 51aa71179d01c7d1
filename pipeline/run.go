package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/engine/runner"
	"github.com/hopmill/hopmill/internal/steps/commit/journal"
	"github.com/hopmill/hopmill/internal/storage/claim"
	"github.com/hopmill/hopmill/internal/storage/store"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/transforms"
)

// Run runs the job, and returns the dataset that it committed. The job fails if
// its input changes before the commit. The package io/errs lists the errors that a program can test for.
//
// An update in place that finds nothing new returns the graph as it is.
//
// If the job fails or ctx ends, Out holds what it held before, and Run removes
// its temporary files. There are two exceptions, in which they stay for a rerun:
// a failure in the middle of the commit, which leaves no dataset, and a remote
// job. That may take a while to stop, but can no longer commit.
func Run(ctx context.Context, given Job) (*dataset.Dataset, error) {
	j := convert(given)
	if j.updatesInPlace() && j.validateForRun() == nil {
		if err := journal.Tidy(ctx, j.Out); err != nil {
			return nil, err
		}
	}
	if err := j.resolve(ctx, job.validateForRun); err != nil {
		return nil, err
	}
	if j.nothingNew {
		j.notify(fmt.Sprintf("nothing is new: there is no file that the graph in %s has not had", j.Graph))
		if j.updatesInPlace() {
			return j.old, nil
		}
	}
	if j.remote() {
		j.makePathsAbsolute()
	}
	if err := j.refusePrepared(ctx); err != nil {
		return nil, err
	}
	inputs, err := j.snapshot(ctx, given.Like)
	if err != nil {
		return nil, err
	}
	if j.remote() {
		if err := j.checkBeforeSubmitting(ctx, inputs); err != nil {
			return nil, err
		}
	}
	j.fingerprint = j.fingerprintOf(inputs.pins())
	j.small = j.isSmall(inputs)
	p, s := beam.NewPipelineWithRoot()
	if err := j.checkStored(ctx, inputs, j.build(s)); err != nil {
		return nil, err
	}
	c := claim.New(j.Out, inputs.pins())
	if j.remote() {
		c.Failures = store.Unique(store.Join(j.workDir(), "failures"), "")
	}
	if err := flow.Bind(p, c); err != nil {
		return nil, err
	}
	release, err := j.claim(ctx, c)
	if err != nil {
		return nil, err
	}
	d, err := j.commit(ctx, p, c)
	release(err != nil && (j.remote() || journal.Unfinished(context.WithoutCancel(ctx), j.Out)))
	if err != nil && ctx.Err() == nil {
		return nil, inputs.explain(ctx, err)
	}
	return d, err
}

// commit runs the pipeline, and returns the dataset if the pipeline wrote one.
func (j job) commit(ctx context.Context, p *beam.Pipeline, c claim.Claim) (*dataset.Dataset, error) {
	done := context.WithoutCancel(ctx)
	before, err := j.manifestInfo(ctx)
	if err != nil {
		j.revoke(done, c)
		return nil, err
	}
	if j.Progress != nil {
		ctx = flow.WithProgress(ctx, j.Progress)
	}
	err = j.execute(flow.WithClock(ctx), p, c)
	// A runner may report success or failure wrongly, so only a new manifest shows that the job committed.
	if after, statErr := j.manifestInfo(done); statErr == nil && after != before && after.Size > 0 {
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
	// The direct runner reports reliably, and a tiny job may end within a tick of the file system's clock.
	return dataset.Open(ctx, j.Out)
}

// manifestInfo tells one manifest in Out from the next. It is zero if there is none.
func (j job) manifestInfo(ctx context.Context) (store.Info, error) {
	info, err := store.Stat(ctx, store.Join(j.Out, dataset.ManifestName))
	if errors.Is(err, fs.ErrNotExist) {
		return store.Info{}, nil
	}
	if isLocal(j.Out) { // A new link to the old manifest, as a backup makes, changes its version too.
		info.Version = ""
	}
	return info, err
}

func (j job) env() transforms.Env {
	return transforms.Env{
		WorkDir: j.workDir(), Memory: j.Memory, Shards: j.Shards, Overwrite: j.Overwrite, Resume: j.fingerprint != "" && j.knowsBudget(),
		Workers: runner.Flags(j.BeamFlags).Workers(), Small: j.small, NoPrism: !j.mayUsePrism(),
		AllowLeak: j.AllowLeak, SkipBadRows: j.SkipBadRows, KeepMissing: j.AnnotateParams.Fill != "",
	}
}
