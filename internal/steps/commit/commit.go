// Package commit merges the stages' manifest entries, and turns their staged files into a dataset.
package commit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/commit/journal"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/storage/store"
	"github.com/hopmill/hopmill/io/dataset"
)

func init() { flow.Register(commitDataset{}) }

// Dataset implements transforms.Commit.
func Dataset(s beam.Scope, dir string, tables ...core.Receipts) {
	if len(tables) == 0 {
		panic("hopmill.Commit: no receipts are given")
	}
	l, errs := tables[0].Lineage, []error{store.Check(dir)}
	if dir == "" {
		errs = append(errs, errors.New("no folder is given"))
	}
	for i, r := range tables {
		if slices.ContainsFunc(tables[:i], func(earlier core.Receipts) bool { return earlier.Table == r.Table }) {
			errs = append(errs, fmt.Errorf("the table %q is given twice", r.Table))
		}
		l = l.Join(r.Lineage)
	}
	b := core.NewBuilder(l.Env, s, "Commit", errs...)
	b.Once(commitDataset{dir, l.Env.Overwrite, l.Env.SkipBadRows}, withRejected(l, b).Entries...).Discard()
}

type commitDataset struct {
	Dir       string
	Overwrite bool
	Skip      bool
}

func (c commitDataset) Run(t *flow.Task) error {
	m, files, err := core.ManifestOf(t)
	if err != nil {
		return err
	}
	if files, err = finishRejected(t, &m, files, c.Skip); err != nil {
		return err
	}
	m.Execution.Memory = t.Memory()
	m.Execution.Stages = stageTimes(t)
	staged := core.NameFiles(&m, files, m.Updates())
	return journal.Do(t.Context(), c.Dir, m, staged, c.Overwrite)
}

// stageTimes returns the times of the transforms so far, the longest first.
func stageTimes(t *flow.Task) (stages []dataset.Stage) {
	for name, spent := range t.Times() {
		stages = append(stages, dataset.Stage{Name: name, Seconds: float64(spent/time.Microsecond) / 1e6})
	}
	slices.SortFunc(stages, func(a, b dataset.Stage) int {
		return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.Name, b.Name))
	})
	return stages
}
