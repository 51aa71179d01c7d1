package pipeline

import (
	"cmp"
	"context"
	"io"
	"os"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/internal/runner"
	"github.com/hopmill/hopmill/transforms"
)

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
	if made := missingFolders(ctx, j.Work); made != nil {
		defer prune(made)
		if err := os.MkdirAll(j.Work, 0o777); err != nil {
			return err
		}
	}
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
