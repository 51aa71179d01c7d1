package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hopmill/hopmill/internal/store"
	"github.com/hopmill/hopmill/io/dataset"
)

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

// inputs returns the files, folders and globs that the job reads.
func (j Job) inputs() (paths []string) {
	j.Out, j.Work = "", ""
	for _, path := range j.paths() {
		if *path != "" {
			paths = append(paths, *path)
		}
	}
	return paths
}

// canonical returns one spelling of a path that need not exist, with links followed.
func canonical(path string) string {
	if store.Remote(path) {
		return filepath.Clean(path)
	}
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(canonical(parent), filepath.Base(path))
	}
	return path
}

// sameFile reports whether two canonical paths name one file.
func sameFile(a, b string) bool {
	if a == b || b == "" {
		return a == b
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// takesIn reports whether an input, a folder or a glob, covers dir.
func takesIn(input, dir string) bool {
	input = canonical(input)
	for dir = canonical(dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if matches, _ := filepath.Match(input, dir); matches || dir == input {
			return true
		}
	}
	return false
}

// inputFiles lists the job's input. What cannot be listed is left for the job to report.
func (j Job) inputFiles(ctx context.Context) (files []store.Info) {
	for _, input := range j.inputs() {
		matched, _ := store.Match(ctx, input)
		files = append(files, matched...)
	}
	return files
}

// refusePrepared refuses a prepared graph that does not suit the job. One that cannot be opened is left for the job to report.
func (j Job) refusePrepared(ctx context.Context) error {
	if j.Graph == "" {
		return nil
	}
	d, _ := dataset.Open(ctx, j.Graph)
	if d == nil {
		return nil
	} else if d.Part != nil && j.Sample == nil && j.Prepare == nil { // its halo lacks edges, so other results on it would mislead
		return fmt.Errorf("%s is a part of a partition, which can only be sampled (run this on the whole graph)", j.Graph)
	} else if err := j.refuseTypes(d.NodeTypes != nil); err != nil {
		return fmt.Errorf("%s: %w", j.Graph, err)
	}
	return nil
}

// checkStored refuses a job because of the datasets that it would read or replace.
func (j Job) checkStored(ctx context.Context, inputs []store.Info) error {
	return cmp.Or(j.refusePrepared(ctx), j.spareInputs(ctx, inputs))
}

// spareInputs refuses to replace a dataset that holds some of the job's input.
func (j Job) spareInputs(ctx context.Context, inputs []store.Info) error {
	old, err := dataset.Open(ctx, j.Out)
	if errors.Is(err, dataset.ErrNoDataset) {
		return nil
	} else if err != nil {
		return err
	}
	replaced := map[string]string{} // by the lower case, since some disks ignore case
	for _, f := range old.AllFiles() {
		path := canonical(store.Join(j.Out, f.Path))
		replaced[strings.ToLower(path)] = path
	}
	for _, f := range inputs {
		if path := canonical(f.Path); sameFile(path, replaced[strings.ToLower(path)]) {
			return fmt.Errorf("the input %s is part of the dataset in %s, which this job would replace (choose another --out)", f.Path, j.Out)
		}
	}
	return nil
}
