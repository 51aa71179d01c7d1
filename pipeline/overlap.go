package pipeline

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/storage/store"
	"github.com/hopmill/hopmill/io/dataset"
)

// The checks in this file keep what a job writes apart from what it reads.

// canonical returns one spelling of a path that need not exist, with links followed.
func canonical(path string) string { return filepath.Clean(store.Canonical(path)) }

// sameFile reports whether two canonical paths name one file.
func sameFile(a, b string) bool {
	if a == b || b == "" {
		return a == b
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// includes reports whether an input, a folder or a glob, covers path. A link in
// an input folder is followed by its readers, so the paths also count as they are spelled.
func includes(input, path string) bool {
	input = store.Location(input)
	return covers(canonical(input), canonical(path)) || isLocal(input) && isLocal(path) && covers(absolute(input), absolute(path))
}

func covers(input, path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		matches, _ := filepath.Match(input, path)
		if matches || sameFile(path, input) {
			return true
		}
	}
	return false
}

// parent returns the graph or the partition that the job updates, if any.
func (j job) parent() string {
	switch {
	case j.Update != nil:
		return j.Graph
	case j.Partition != nil:
		return j.Partition.Previous
	}
	return ""
}

// updatesInPlace reports whether the job replaces the dataset that it updates.
func (j job) updatesInPlace() bool {
	return j.parent() != "" && j.Out != "" && sameFile(canonical(j.Out), canonical(j.parent()))
}

// validatePaths refuses URLs that cannot be served, and folders that lie within the input.
func (j job) validatePaths() error {
	errs := []error{store.Check(j.Out), store.Check(j.Like)} // Work is checked with the Env.
	for _, input := range j.inputs() {
		errs = append(errs, store.Check(input))
	}
	if err := errors.Join(errs...); err != nil || store.Check(j.Work) != nil {
		return err
	}
	for _, input := range j.inputs() {
		if input == j.parent() && j.updatesInPlace() {
			continue
		}
		if j.Out != "" && includes(input, j.Out) {
			errs = append(errs, wording.Errorf("the output %s would become part of the input %s (choose another {Job.Out})", j.Out, input))
		}
		if j.Work != "" && includes(input, j.workDir()) {
			errs = append(errs, wording.Errorf("the temporary files in %s would become part of the input %s (choose another {Job.Work})", j.Work, input))
		}
	}
	return errors.Join(errs...)
}

// refuseTablesAmongInputs refuses to write a table into a folder that holds input, or where a glob would find it.
func (j job) refuseTablesAmongInputs(inputs snapshot, tables []string) error {
	for _, pattern := range inputs.patterns() {
		above := store.FoldersAbove(inputs[pattern])
		for _, table := range tables {
			folder := store.Join(j.Out, table)
			if slices.Contains(above, store.Canonical(folder)) || includes(pattern, store.Join(folder, "part-00000.parquet")) {
				return wording.Errorf("the table %q would be written to %s, among the files of the input %s (choose another {Job.Out})", table, folder, pattern)
			}
		}
	}
	return nil
}

// refuseReplacingInputs refuses to replace a dataset that holds some of the job's input.
func (j job) refuseReplacingInputs(ctx context.Context, inputs []store.Info) error {
	old, err := dataset.Open(ctx, j.Out)
	if errors.Is(err, dataset.ErrNoDataset) {
		return nil
	} else if err != nil {
		return err
	}
	replaced := map[string]string{} // The keys are in lower case, since some disks ignore case.
	for _, f := range old.AllFiles() {
		path := canonical(store.Join(j.Out, f.Path))
		replaced[strings.ToLower(path)] = path
	}
	for _, f := range inputs {
		if path := canonical(f.Path); sameFile(path, replaced[strings.ToLower(path)]) {
			return wording.Errorf("the input %s is part of the dataset in %s, which this job would replace (choose another {Job.Out})", f.Path, j.Out)
		}
	}
	return nil
}
