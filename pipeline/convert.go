package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/input/badrow"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/transforms"
)

// job is a [Job] whose kind is known. It has its own copy of all that this package changes.
type job struct {
	Job
	// kind is the first of chosen, which has all the kinds that the Job sets. A valid one sets one.
	kind   *kind
	chosen []*kind
	// These are set by [Run].
	fingerprint string
	small       bool

	// old is the graph that an update changes, once its input is found.
	old *dataset.Dataset
	// nothingNew says that the graph has had all the files of an update's folders.
	nothingNew bool

	// rowsLike is the dataset whose rows the nodes keep, or is empty.
	rowsLike string

	// edgeRelations says that a job that samples also writes the table "edge_relations".
	edgeRelations bool
}

// convert finds the kind of a job. Each exported function calls it once.
func convert(given Job) job {
	j := job{Job: given, kind: &noKind}
	j.EdgeTables = slices.Clone(j.EdgeTables)
	for _, p := range j.edgeParams() {
		p.Join = slices.Clone(p.Join)
	}
	j.joinNodeTables()
	j.shareTimeForms()
	j.Seeds.Tables = slices.Clone(j.Seeds.Tables)
	for _, k := range kinds {
		if k.take(&j.Job) {
			j.chosen = append(j.chosen, k)
		}
	}
	if len(j.chosen) > 0 {
		j.kind = j.chosen[0]
	}
	return j
}

// resolve validates the job, and fills in what depends on stored datasets.
func (j *job) resolve(ctx context.Context, validate func(job) error) error {
	if err := validate(*j); err != nil {
		return err
	}
	if j.kind.findInput != nil {
		if err := j.kind.findInput(ctx, j); err != nil {
			return err
		}
		if err := validate(*j); err != nil {
			return err
		}
	}
	if err := j.takeDeclared(ctx, validate); err != nil {
		return err
	}
	if j.Update == nil { // New rows are not numbered from 0.
		j.numberKeylessTables(ctx)
	}
	if j.kind.setDefaults != nil {
		j.kind.setDefaults(ctx, j)
	}
	if j.Like == "" {
		return nil
	}
	if err := j.inherit(ctx); err != nil {
		return err
	}
	return validate(*j)
}

func (j job) validateKind() error {
	var errs []error
	if j.kind.validate != nil {
		errs = append(errs, j.kind.validate(j))
	}
	if len(j.chosen) != 1 {
		var fields []string
		for _, k := range kinds {
			fields = append(fields, k.field)
		}
		errs = append(errs, fmt.Errorf("a job sets exactly one of %s", strings.Join(fields, ", ")))
	}
	return errors.Join(errs...)
}

func (j job) makesBatches() bool { return j.kind.batches != nil }

// build adds a valid job's transforms, and returns the names of the tables that they may write.
func (j job) build(s beam.Scope) (names []string) {
	tables := j.kind.build(j, s)
	transforms.Commit(s, j.Out, tables...)
	for _, receipts := range tables {
		names = append(names, receipts.Table())
	}
	if j.SkipBadRows {
		names = append(names, badrow.Table)
	}
	return names
}
