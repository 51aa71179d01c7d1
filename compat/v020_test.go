package compat_test

import (
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hopmill/hopmill/internal/testing/testutil"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/pipeline"
)

// v020 holds datasets as hopmill 0.2.0 stored them. The values that the tests expect of them follow from the files in
// input020 and from make.sh. python/tests/test_compat_0_2_0.py expects the same.
const (
	v020     = "testdata/0.2.0/"
	input020 = v020 + "input/"
)

func open020(t *testing.T, name string) *dataset.Dataset {
	t.Helper()
	d, err := dataset.Open(t.Context(), v020+name)
	testutil.NoError(t, err)
	return d
}

func batchesOf(t *testing.T, d *dataset.Dataset) []dataset.Batch {
	t.Helper()
	return rows[dataset.Batch](t, d, "batches")
}

func TestEveryDatasetOf020HasItsKindAndVerifies(t *testing.T) {
	var (
		alone   = pipeline.VerifyParams{}
		links   = pipeline.VerifyParams{Edges: input020 + "links.csv"}
		posts   = pipeline.VerifyParams{Edges: input020 + "posts.csv"}
		ratings = pipeline.VerifyParams{Edges: input020 + "ratings.csv"}
		keys    = pipeline.VerifyParams{EdgeTables: map[string]string{"orders": input020 + "orders.csv", "lines": input020 + "lines.csv"}}
	)
	stored := map[string]struct {
		kind   string
		params pipeline.VerifyParams
	}{
		"bidirectional":      {"sample", links},
		"clusters":           {"sample", links},
		"edge-labels":        {"sample", ratings},
		"encodings":          {"sample", links},
		"forest":             {"mst", links},
		"graph":              {"prepare", links},
		"grid":               {"generate", alone},
		"hypergraph":         {"partition", pipeline.VerifyParams{Edges: input020 + "pins.csv"}},
		"induced":            {"sample", links},
		"labor":              {"sample", links},
		"molecules":          {"batch", pipeline.VerifyParams{Edges: input020 + "bonds.csv"}},
		"pairs":              {"sample", ratings},
		"partition":          {"partition", links},
		"ppr":                {"sample", links},
		"propagated":         {"propagate", links},
		"propagated-float16": {"propagate", links},
		"ranked":             {"sample", ratings},
		"ranked-all":         {"sample", ratings},
		"ratings-graph":      {"prepare", ratings},
		"relations":          {"sample", posts},
		"rounds":             {"schedule", alone},
		"routes":             {"route", pipeline.VerifyParams{Edges: input020 + "requests.csv"}},
		"shop":               {"sample", keys},
		"shop-graph":         {"prepare", keys},
		"sparse":             {"sparsify", links},
		"timed-splits":       {"split", posts},
		"timed-walks":        {"walk", posts},
		"train-partition":    {"partition", ratings},
		"typed-partition":    {"partition", ratings},
		"updated":            {"prepare", alone},
		"updated-batches":    {"sample", alone},
		"updated-partition":  {"partition", alone},
		"visited":            {"walk", posts},
		"walks":              {"walk", pipeline.VerifyParams{Edges: input020 + "trails.csv"}},
	}
	manifests, err := filepath.Glob(v020 + "*/" + dataset.ManifestName)
	testutil.NoError(t, err)
	var names []string
	for _, path := range manifests {
		names = append(names, filepath.Base(filepath.Dir(path)))
	}
	testutil.Equal(t, "datasets", names, slices.Sorted(maps.Keys(stored)))
	for name, c := range stored {
		t.Run(name, func(t *testing.T) {
			d := open020(t, name)
			testutil.Equal(t, "format, version and kinds", []any{d.FormatVersion, d.HopmillVersion, d.Kinds()}, []any{1, "0.2.0", []string{c.kind}})
			testutil.NoError(t, pipeline.Verify(t.Context(), d, c.params))
		})
	}
}
