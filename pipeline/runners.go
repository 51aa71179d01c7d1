package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/base/redact"
	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/engine/runner"
	"github.com/hopmill/hopmill/internal/steps/commit/journal"
	"github.com/hopmill/hopmill/internal/storage/claim"
	"github.com/hopmill/hopmill/internal/storage/store"
	"github.com/hopmill/hopmill/io/errs"
	"github.com/hopmill/hopmill/transforms"
)

var (
	runners       = map[string]runner.Func{"direct": runner.Direct, "prism": runner.Prism}
	remoteRunners = map[string]runner.Remote{"flink": runner.Flink, "dataflow": runner.Dataflow, "universal": runner.Universal}
)

// ErrTemplate is what [Run] returns when it has saved the job for Dataflow to
// run later, as the Beam flag template_location asks.
var ErrTemplate = runner.ErrTemplate

// ServeWorker makes a program its own Beam worker. Call it first in main, if
// jobs may use a remote runner. In a process that a runner started, it does the
// runner's work and never returns. In any other it does nothing.
func ServeWorker() { runner.ServeWorker() }

// Execute runs a Beam pipeline of your own on the runner of a job, of which it uses only Runner, BeamFlags and
// Notify. Unlike Beam's own clients, it gives Flink the settings that the transforms need, retries a failed
// poll, and asks the runner to cancel the job once ctx ends. Its error is as from [transforms.Cause].
func Execute(ctx context.Context, on Job, p *beam.Pipeline) error {
	j := job{Job: on}
	if err := j.validateRunner(); err != nil {
		return wording.Tag(err, errs.ErrBadParams)
	}
	var err error
	if remote := remoteRunners[j.runner()]; remote != nil {
		err = redact.Error(remote.Run(ctx, p, j.BeamFlags, j.notify))
	} else {
		err = runners[j.runner()](ctx, p)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return transforms.Cause(err)
}

// runner returns the short name of the job's runner. It also takes Beam's long names, such as DataflowRunner.
func (j job) runner() string {
	return strings.ToLower(strings.TrimSuffix(cmp.Or(j.Runner, "direct"), "Runner"))
}

func (j job) remote() bool { return remoteRunners[j.runner()] != nil }

// mayUsePrism is also true of the universal runner, whose job service may be any.
func (j job) mayUsePrism() bool { return j.runner() == "prism" || j.runner() == "universal" }

func (j job) validateRunner() error {
	switch remote := remoteRunners[j.runner()]; {
	case remote != nil:
		return remote.Check(j.BeamFlags)
	case runners[j.runner()] == nil:
		return fmt.Errorf("runner is %q, not direct, prism, flink, dataflow or universal", j.Runner)
	case len(j.BeamFlags) > 0:
		return wording.Errorf("the %s runner takes none of Beam's flags, such as %s (choose flink, dataflow or universal with {Job.Runner})",
			j.runner(), runner.FieldOf(slices.Min(slices.Collect(maps.Keys(j.BeamFlags)))))
	}
	return nil
}

// execute runs the pipeline, and then revokes its claim.
func (j job) execute(ctx context.Context, p *beam.Pipeline, c claim.Claim) error {
	if j.remote() {
		return j.executeRemotely(ctx, p, c)
	}
	defer j.revoke(context.WithoutCancel(ctx), c)
	return runners[j.runner()](ctx, p)
}

// revokeTimeout keeps a bucket that does not answer from holding up an interrupt.
const revokeTimeout = 30 * time.Second

// revoke takes away the job's right to commit, and waits for a commit that has begun.
func (j job) revoke(ctx context.Context, c claim.Claim) {
	limited, cancel := context.WithTimeout(ctx, revokeTimeout)
	defer cancel()
	err := c.Revoke(limited)
	if err == nil && j.runner() != "direct" {
		err = journal.Settle(ctx, j.Out)
	}
	if err != nil && j.remote() {
		j.notify(fmt.Sprintf("if the job is still running, it may yet write its dataset (cancel it on the cluster): %v", err))
	}
}

func (j job) notify(message string) {
	if j.Notify != nil {
		j.Notify(redact.Text(message))
	}
}

// makePathsAbsolute prepares a job for remote workers, which have working folders of their own.
func (j *job) makePathsAbsolute() {
	for _, path := range j.paths() {
		if isLocal(*path) {
			*path = absolute(*path)
		}
	}
}

func isLocal(path string) bool { return path != "" && !store.Remote(path) }

func absolute(path string) string {
	abs, _ := filepath.Abs(path)
	return cmp.Or(abs, path)
}
