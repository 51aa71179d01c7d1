package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/runner"
	"github.com/hopmill/hopmill/internal/store"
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

// runner also takes Beam's long names, such as DataflowRunner.
func (j Job) runner() string {
	return strings.ToLower(strings.TrimSuffix(cmp.Or(j.Runner, "direct"), "Runner"))
}

func (j Job) remote() bool { return remoteRunners[j.runner()] != nil }

func (j Job) validateRunner() error {
	switch remote := remoteRunners[j.runner()]; {
	case remote != nil:
		return remote.Check(j.BeamFlags)
	case runners[j.runner()] == nil:
		return fmt.Errorf("runner is %q, not direct, prism, flink, dataflow or universal", j.Runner)
	case len(j.BeamFlags) > 0:
		return fmt.Errorf("the %s runner takes none of Beam's flags, such as --%s (choose flink, dataflow or universal with --runner)",
			j.runner(), slices.Min(slices.Collect(maps.Keys(j.BeamFlags))))
	}
	return nil
}

func (j Job) execute(ctx context.Context, p *beam.Pipeline) error {
	remote := remoteRunners[j.runner()]
	if remote == nil {
		return runners[j.runner()](ctx, p)
	}
	if j.Notify == nil {
		j.Notify = func(string) {}
	}
	return remote.Run(ctx, p, j.BeamFlags, j.Notify)
}

// withWorkerPaths makes local paths absolute for remote workers, which have working folders of their own.
func (j Job) withWorkerPaths() Job {
	if !j.remote() {
		return j
	}
	j.Seeds.Tables, j.EdgeTables, j.NodeTables = slices.Clone(j.Seeds.Tables), slices.Clone(j.EdgeTables), slices.Clone(j.NodeTables)
	if j.Schedule != nil {
		j.Schedule = new(*j.Schedule)
	}
	if j.Sample != nil {
		j.Sample = new(*j.Sample)
	}
	for _, path := range j.paths() {
		if isLocal(*path) {
			*path = absolute(*path)
		}
	}
	return j
}

func isLocal(path string) bool { return path != "" && !store.Remote(path) }

func absolute(path string) string {
	abs, _ := filepath.Abs(path)
	return cmp.Or(abs, path)
}
