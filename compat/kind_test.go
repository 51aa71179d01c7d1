package compat_test

import (
	"strings"
	"testing"

	"github.com/hopmill/hopmill/internal/testing/testutil"
	"github.com/hopmill/hopmill/io/dataset"
)

func TestStoredDatasetsGetTheirKind(t *testing.T) {
	for name, want := range map[string]string{
		"batches":                    "sample",
		"links":                      "sample",
		"graph":                      "prepare",
		"typed-graph":                "prepare",
		"partition":                  "partition",
		"partition/parts/part-00001": "prepare",
		"splits":                     "split",
		"colors":                     "color",
	} {
		d, err := dataset.Open(t.Context(), format1+name)
		testutil.NoError(t, err)
		testutil.Equal(t, name, d.Kinds(), []string{want})
	}
}

// These kinds have no stored dataset of that release, so the test writes the names of their steps as 0.1.0 did.
func TestOtherManifestsOf010GetTheirKind(t *testing.T) {
	for steps, want := range map[string][]string{
		"edges graph":                 {"prepare"},
		"edges graph forest":          {"mst"},
		"edges graph forest sparsify": {"sparsify"},
		"edges graph schedule":        {"schedule"},
		"edges route":                 {"route"},
		"generate":                    {"generate"},
		"hypergraph partition":        {"partition"},
		"edges graph color sample":    {"sample", "color"},
	} {
		dir := t.TempDir()
		job := `{"` + strings.ReplaceAll(steps, " ", `": {}, "`) + `": {}}`
		testutil.WriteFiles(t, dir, map[string]string{dataset.ManifestName: `{"format_version": 1, "tables": {}, "job": ` + job + `}`})
		d, err := dataset.Open(t.Context(), dir)
		testutil.NoError(t, err)
		testutil.Equal(t, steps, d.Kinds(), want)
	}
}
