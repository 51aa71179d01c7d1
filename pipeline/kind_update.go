package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/summary"
	"github.com/hopmill/hopmill/internal/verify"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/transforms"
)

// updateKind writes a prepared graph, so no manifest has its name as its kind.
var updateKind = kind{
	name:            "update",
	field:           "Update",
	take:            takeUpdate,
	accepts:         accepted{weights: true, annotations: true, types: true},
	validate:        func(j job) error { return j.Update.Validate() },
	validateInput:   job.validateUpdateInput,
	validateColumns: job.validateUpdateColumns,
	findInput:       findUpdateInput,
	paths:           removalPaths,
	build:           job.updateTables,
	estimate:        estimateUpdate,
	verify:          verify.Prepare,
}

func takeUpdate(j *Job) bool {
	if !copyIfSet(&j.Update) {
		return false
	}
	j.Update.Remove = slices.Clone(j.Update.Remove)
	if len(j.Update.Remove) > 0 {
		form := &j.Update.RemoveForm
		form.TimeUnit, form.TimeFormat = cmp.Or(form.TimeUnit, j.EdgeParams.TimeUnit), cmp.Or(form.TimeFormat, j.EdgeParams.TimeFormat)
		if j.Edges == "" {
			j.EdgeParams.TimeUnit, j.EdgeParams.TimeFormat = "", ""
		}
	}
	return true
}

func removalPaths(j job) (paths []inputPath) {
	for i := range j.Update.Remove {
		paths = append(paths, inputPath{path: &j.Update.Remove[i].Path})
	}
	return paths
}

func (j job) validateUpdateInput() error {
	switch {
	case j.Graph == "":
		return wording.New("no graph is given to update (name one that {Job.Prepare} wrote with {Job.Graph})")
	case j.old == nil && len(j.edgeTables())+len(j.nodeTables())+len(j.Update.Remove) == 0 && j.Update.Expire == "":
		return wording.New("no change is given (name some with {Job.Edges}, {Job.Nodes}, {UpdateParams.Remove} or {UpdateParams.Expire})")
	case j.GraphParams.Nodes != nil || j.AnnotateParams.Seeds != nil || j.Update.Nodes != nil:
		return errHandles
	}
	return nil
}

// validateUpdateColumns refuses what the old graph has settled.
func (j job) validateUpdateColumns() error {
	var errs []error
	refuse := func(wrong bool, message string) {
		if wrong {
			errs = append(errs, wording.New(message))
		}
	}
	a := j.AnnotateParams
	a.MissingNodes, a.DuplicateNodes, a.Fill = "", "", ""
	chooses := j.someEdges(func(p transforms.EdgeParams) bool { return len(p.Features) > 0 || p.Label != "" }) ||
		j.someNodes(func(p transforms.NodeParams) bool { return len(p.Features) > 0 || p.Label != "" })
	refuse(!isZero(j.GraphParams) || !isZero(a) || chooses || j.Like != "",
		"an update keeps the shape, the features, the labels and the splits of its graph, so only the columns' names can be given anew (to change more, run {Job.Prepare} with {Job.Like})")
	refuse(!isZero(j.Seeds), "an update keeps the graph's own seeds (give new {SeedParams.Tables} to {Job.Sample})")
	refuse(!isZero(j.Update.Annotate), "a job takes those of its AnnotateParams, so Update.Annotate does not apply")
	refuse(j.old == nil && j.Edges == "" && !isZero(j.EdgeParams), "the choices of columns and of how text is read are for a table of new edges (give one with {Job.Edges})")
	refuse(j.old == nil && j.Nodes == "" && !isZero(j.NodeParams), "the choices of nodes' columns and of how their text is read are for a node table (give one with {Job.Nodes})")
	return errors.Join(errs...)
}

func (j job) updateTables(s beam.Scope) []transforms.Receipts {
	j.Overwrite = j.Overwrite || j.updatesInPlace()
	p, old := *j.Update, *j.old
	old.Dir = j.Graph // A remote job has made it absolute.
	p.Annotate = j.AnnotateParams
	edges, nodes := j.readTables(s)
	p.Nodes = nodes
	g, changed := transforms.UpdateGraph(s, j.env(), &old, edges, p)
	tables := []transforms.Receipts{
		transforms.WriteNodes(s, g), transforms.WriteEdgeFeatures(s, g), transforms.WriteSeeds(s, g), transforms.WriteGraph(s, g), transforms.WriteLinks(s, g), transforms.WriteChanged(s, changed),
	}
	if _, ok := old.Tables[core.TableIndexedEdges]; ok {
		tables = append(tables, transforms.WriteIndexedEdges(s, g))
	}
	return tables
}

// estimateUpdate returns the size of the old graph, which most updates hardly change.
func estimateUpdate(ctx context.Context, j job) (Estimate, error) {
	return Estimate{Nodes: j.old.NumNodes, Edges: j.old.Statistics["graph_edges"], Bytes: plannedInput(ctx, j.Graph).Bytes}, nil
}

// summarizeUpdate describes what the update that made a prepared graph did, if one did.
func summarizeUpdate(d *dataset.Dataset) []string {
	if d.Parent == nil {
		return nil
	}
	both := func(verb string) string {
		return fmt.Sprintf("%s %s and %s", verb, summary.Count(d.Statistics[verb+"_rows"], "edge row", "edge rows"), summary.Count(d.Statistics[verb+"_nodes"], "node", "nodes"))
	}
	return []string{
		fmt.Sprintf("update %d of %s: %s; %s", d.Parent.Updates, d.Parent.Path, both("added"), both("removed")),
		summary.Count(d.Statistics["changed_nodes"], "node", "nodes") + " with other in-edges or features",
	}
}
