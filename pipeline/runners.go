package pipeline

import (
	"cmp"
	"context"
	"fmt"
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

// Warnings returns what a user should know before the job starts.
func (j Job) Warnings() []string {
	if j.runner() == "prism" {
		return []string{"Prism's job service listens on every network interface, without authentication, while this job runs"}
	}
	var local []string
	for _, path := range j.paths() {
		if isLocal(*path) {
			local = append(local, absolute(*path))
		}
	}
	if !j.remote() || len(local) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the %s runner's workers must all see these local paths, under the same names: %s (use a bucket or a shared file system)",
		j.runner(), strings.Join(local, ", "))}
}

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
		return fmt.Errorf("the %s runner takes none of Beam's flags (choose flink, dataflow or universal with --runner)", j.runner())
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

// paths returns the fields that name what workers read or write.
func (j *Job) paths() []*string {
	paths := []*string{&j.Edges, &j.Nodes, &j.Graph, &j.EdgeParams.Splits}
	for i := range j.EdgeTables {
		paths = append(paths, &j.EdgeTables[i].Path, &j.EdgeTables[i].Splits)
	}
	for i := range j.NodeTables {
		paths = append(paths, &j.NodeTables[i].Path)
	}
	for i := range j.Seeds.Tables {
		paths = append(paths, &j.Seeds.Tables[i].Path)
	}
	if j.Sample != nil {
		paths = append(paths, &j.Sample.Groups.Partition, &j.Sample.Groups.Coloring, &j.Sample.Negatives.Pairs)
	}
	if j.Schedule != nil {
		paths = append(paths, &j.Schedule.Partition)
	}
	return append(paths, &j.Out, &j.Work)
}

func isLocal(path string) bool { return path != "" && !store.Remote(path) }

func absolute(path string) string {
	abs, _ := filepath.Abs(path)
	return cmp.Or(abs, path)
}
