package pipeline_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hopmill/hopmill/internal/testing/testutil"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/pipeline"
	"github.com/hopmill/hopmill/transforms"
)

func TestUpdatesEqualARebuild(t *testing.T) {
	seeds := uint64(2)
	if testutil.Long() {
		seeds = 14
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			h := newHistory(t, seed)
			t.Logf("%+v", h.form)
			h.start()
			old := run(t, h.whole(""))
			for night := range 2 {
				updated := h.update(old, seed%8 == 2 && night == 0)
				rebuilt := run(t, h.whole(old.Dir))
				testutil.NoError(t, pipeline.Verify(t.Context(), updated, pipeline.VerifyParams{}))
				h.checkSameGraph(updated, rebuilt)
				checkChanged(t, old, updated)
				if night == 1 {
					testutil.Equal(t, "batches", h.batchesOf(updated), h.batchesOf(rebuilt))
				}
				old = updated
			}
		})
	}
}

// update runs a night's update: in process, or as a cluster would.
func (h *history) update(old *dataset.Dataset, remote bool) *dataset.Dataset {
	j := h.change(old)
	if !remote {
		return run(h.t, j)
	}
	p, err := j.ResolvedPipeline(h.t.Context())
	testutil.NoError(h.t, err)
	testutil.NoError(h.t, remotest().Run(h.t, p))
	d, err := dataset.Open(h.t.Context(), j.Out)
	testutil.NoError(h.t, err)
	return d
}

func (h *history) checkSameGraph(got, want *dataset.Dataset) {
	t, cleaned := h.t, h.form.Graph.Dedupe || h.form.Graph.DropLoops
	t.Helper()
	for _, table := range slices.Sorted(maps.Keys(want.Tables)) {
		if table == "graph" {
			continue
		}
		gotRows, wantRows := cellsOf(t, got, table), cellsOf(t, want, table)
		if cleaned && strings.HasPrefix(table, "edge_features") { // Rows that gave no edge may be left out. Verify finds any that an edge misses.
			wantRows = slices.DeleteFunc(wantRows, func(w cells) bool {
				return !slices.ContainsFunc(gotRows, func(c cells) bool { return w["edge_id"] == c["edge_id"] })
			})
		}
		testutil.Equal(t, table, fmt.Sprint(gotRows), fmt.Sprint(wantRows))
	}
	describe := func(d *dataset.Dataset) []any {
		all := []any{d.IDType, d.NumNodes, d.NumRows(""), d.NodeTypes, d.Splits, d.EdgeSplits, d.NodeFeatures, d.Statistics["graph_edges"], d.Statistics["links"], d.Statistics["max_in_degree"]}
		if !cleaned {
			all = append(all, d.NumEdges, d.Relations, d.Statistics["mirrored_rows"], d.Statistics["loop_rows"])
		}
		return all
	}
	testutil.Equal(t, "manifest", describe(got), describe(want))
}

func (h *history) batchesOf(g *dataset.Dataset) []dataset.Batch {
	j := pipeline.Job{Graph: g.Dir, Sample: &transforms.SampleParams{Fanout: []int{2, 2}, BatchSize: 4, EdgeIDs: true, InlineFeatures: h.form.Described}, Out: h.t.TempDir()}
	if h.form.Timed && !h.form.Links {
		j.Sample.AsOf = "25"
	}
	if h.form.Timed {
		j.Sample.Pick = "uniform"
	}
	if h.form.Typed && !h.form.Links && h.form.Splits == "" {
		j.AnnotateParams.SeedType = "user"
	}
	d := run(h.t, j)
	testutil.NoError(h.t, pipeline.Verify(h.t.Context(), d, pipeline.VerifyParams{}))
	return allBatches(h.t, d)
}

// checkChanged compares the table "changed" with the nodes that a model could tell from what they were.
func checkChanged(t *testing.T, old, updated *dataset.Dataset) {
	t.Helper()
	_, before := viewsOf(t, old)
	names, after := viewsOf(t, updated)
	var got, want []string
	for _, c := range cellsOf(t, updated, "changed") {
		got = append(got, c["index"])
	}
	for index := range updated.NumNodes {
		if name := names[fmt.Sprint(index)]; before[name] != after[name] {
			want = append(want, fmt.Sprint(index))
		}
	}
	testutil.Equal(t, "changed", got, want)
}

// viewsOf returns a name for each index, and for each name the node's features and in-edges.
func viewsOf(t *testing.T, d *dataset.Dataset) (names, views map[string]string) {
	names, views = map[string]string{}, map[string]string{}
	for _, table := range d.NodeTables() {
		for _, c := range cellsOf(t, d, table) {
			names[c["index"]] = table + " " + c["id"]
			views[names[c["index"]]] = "features " + c["features"]
		}
	}
	for _, c := range cellsOf(t, d, "indexed_edges") {
		views[names[c["dst_index"]]] += fmt.Sprint(";", names[c["src_index"]], []string{c["edge_id"], c["relation"], c["time"], c["weight"], c["split"]})
	}
	return names, views
}
