package params

import (
	"errors"
	"fmt"

	"github.com/hopmill/hopmill/internal/leak"
	"github.com/hopmill/hopmill/internal/storage/store"
)

// Env holds the settings that change how a job runs, but not what it makes of sound input.
// It is given to the transforms that start a job, and handles pass it on.
type Env struct {
	// WorkDir is a folder that every worker can reach, for blocks in transit and
	// files before their commit. It is required, and may be deleted once the
	// pipeline has ended.
	WorkDir string
	// Memory is the budget of each worker process, in bytes. The default is three
	// quarters of the machine or container that the worker runs in. Blocks
	// beyond it go to WorkDir, and the shards and the sampling strategy follow
	// from it. Work that cannot be divided to fit fails the pipeline, and names a
	// budget that is enough. A worker needs about 256 MiB whatever it says.
	Memory int64
	// Shards is how many ranges of nodes the graph is cut into, at most. By default
	// a shard has about a million edges, so that it is built in cache. Beyond 64
	// shards, or 16 for each of the Workers, they grow to 16 million, as far as Memory allows.
	Shards int
	// Workers is about how many machines the runner has, or 0 if that is not known.
	// On Flink give the job's parallelism, since shards are dealt out evenly to exactly that many slots.
	Workers int
	// Small promises that the input has under some ten million rows, in a few dozen files. The
	// pipeline then lacks the stages that keep large exchanges linear, and starts sooner on a cluster.
	Small bool
	// NoPrism promises that the pipeline will not run on Prism. It then lacks a DoFn before each
	// side input, without which Prism would start the stage too early, and starts sooner on a cluster.
	NoPrism bool
	// Resume promises that WorkDir is used by no other job, nor by this one with
	// other input, parameters or Env. A job that was killed then takes over the work
	// that it had stored. It is off for all that depends on EdgesFrom, NodesFrom or SeedsFrom.
	Resume bool
	// Overwrite lets [commit.Dataset] replace a finished dataset.
	Overwrite bool
	// SkipBadRows sets aside the rows of input tables that would fail the job, and
	// [commit.Dataset] lists them in the table "rejected". The other edges keep their ids. A
	// table without a good row still fails it, as does a fault in a graph file.
	SkipBadRows bool
	// KeepMissing has SkipBadRows keep the rows whose features lack numbers. Rows are set
	// aside as they are read, so it is set if and only if [AnnotateParams].Fill will be.
	KeepMissing bool
	// AllowLeak names kinds of input that would fail the job because they leak, and are accepted knowingly: "pairs", "seeds",
	// "reverse", "time-order", "time-units", "rounded-times", "untimed-table", "scales", "early-seeds", "label" and "parts".
	// The manifest records them.
	AllowLeak []string
}

// MaxShards is the most that [Env].Shards may be.
const MaxShards = 1 << 16

// Validate names every field that is wrong.
func (e Env) Validate() error {
	errs := []error{store.Check(e.WorkDir), leak.Allowed(e.AllowLeak).Validate()}
	if e.WorkDir == "" {
		errs = append(errs, errors.New("no work folder is given"))
	}
	if e.Shards < 0 || e.Shards > MaxShards {
		errs = append(errs, fmt.Errorf("shards is %d, outside 0 to %d", e.Shards, MaxShards))
	}
	if e.Memory < 0 {
		errs = append(errs, fmt.Errorf("memory is negative: %d", e.Memory))
	}
	return invalid(errs...)
}
