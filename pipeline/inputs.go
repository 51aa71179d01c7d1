package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/steps/commit/journal"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/transforms"
)

// inputPath is a field of a job that names input.
type inputPath struct {
	path *string
	// dataset says that the input is a dataset, or may be one.
	dataset bool
}

// inputPaths returns the fields that name what workers read, without those that are empty.
func (j *job) inputPaths() []inputPath {
	paths := []inputPath{{path: &j.Edges}, {path: &j.Nodes}, {path: &j.Graph, dataset: true}, {path: &j.EdgeParams.Splits, dataset: true}}
	for i := range j.EdgeTables {
		t := &j.EdgeTables[i]
		paths = append(paths, inputPath{path: &t.Path}, inputPath{path: &t.Splits, dataset: true})
	}
	for _, p := range j.edgeParams() {
		for i := range p.Join {
			paths = append(paths, inputPath{path: &p.Join[i]})
		}
	}
	for i := range j.NodeTables {
		paths = append(paths, inputPath{path: &j.NodeTables[i].Path})
		paths = append(paths, joinedPaths(j.NodeTables[i].Join)...)
	}
	paths = append(paths, joinedPaths(j.NodeParams.Join)...)
	for i := range j.Seeds.Tables {
		paths = append(paths, inputPath{path: &j.Seeds.Tables[i].Path})
	}
	if j.kind.paths != nil {
		paths = append(paths, j.kind.paths(*j)...)
	}
	return slices.DeleteFunc(paths, func(in inputPath) bool { return *in.path == "" })
}

func joinedPaths(tables []transforms.JoinedTable) (paths []inputPath) {
	for i := range tables {
		paths = append(paths, inputPath{path: &tables[i].Path})
	}
	return paths
}

// paths returns the fields that name what workers read or write.
func (j *job) paths() (paths []*string) {
	for _, in := range j.inputPaths() {
		paths = append(paths, in.path)
	}
	if j.rowsLike != "" {
		paths = append(paths, &j.rowsLike)
	}
	return append(paths, &j.Out, &j.Work)
}

// inputs returns the files, folders and globs that the job reads.
func (j job) inputs() (paths []string) {
	for _, in := range j.inputPaths() {
		paths = append(paths, *in.path)
	}
	return paths
}

// refusePrepared refuses a prepared graph that does not suit the job. One that cannot be opened is left for the job to report.
func (j job) refusePrepared(ctx context.Context) error {
	if j.Graph == "" {
		return nil
	}
	d, _ := dataset.Open(ctx, j.Graph)
	if d == nil {
		return nil
	}
	if d.Part != nil && !j.kind.accepts.part {
		return fmt.Errorf("%s is a part of a partition, which can only be sampled (run this on the whole graph)", j.Graph)
	}
	if d.Part != nil && j.Sample != nil && j.Sample.Changed {
		return wording.Errorf("%s is a part of a partition, which does not list changed nodes "+
			"(give {SampleParams.Changed} the whole graph after its update, or take all the part's own nodes with {SampleParams.AllNodes})", j.Graph)
	}
	if err := j.refuseTypes(d.NodeTypes != nil); err != nil {
		return fmt.Errorf("%s: %w", j.Graph, err)
	}
	return nil
}

// checkStored refuses a job that writes these tables because of what it would read or replace.
// It removes nothing, since a job that is refused must leave the work of a killed run.
func (j job) checkStored(ctx context.Context, inputs snapshot, tables []string) error {
	if j.updatesInPlace() {
		j.Overwrite, inputs = true, maps.Clone(inputs)
		for _, path := range datasetPaths(ctx, j.parent()) {
			delete(inputs, path)
		}
	}
	return cmp.Or(
		j.refuseReplacingInputs(ctx, inputs.files()),
		j.refuseTablesAmongInputs(inputs, tables),
		journal.Check(ctx, j.Out, tables, j.Overwrite),
	)
}
