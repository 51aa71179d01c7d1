package partition_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/hopmill/hopmill/internal/testutil"
	"github.com/hopmill/hopmill/kernels/partition"
)

func TestAnyGraphVerifies(t *testing.T) {
	testutil.Check(t, func(t *rapid.T) {
		g := drawGraph(t)
		o := partition.Options{
			Parts:      rapid.IntRange(1, g.Offsets.Len()+2).Draw(t, "parts"),
			Imbalance:  rapid.SampledFrom([]*float64{nil, new(0.0), new(0.15), new(1e300)}).Draw(t, "imbalance"),
			Preset:     partition.Preset(rapid.IntRange(0, 2).Draw(t, "preset")),
			RandomSeed: rapid.Uint64().Draw(t, "random seed"),
		}
		r, err := partition.MinCut(t.Context(), g, o)
		testutil.NoError(t, err)
		testutil.NoError(t, partition.Verify(g, o, r))

		r.Part, err = partition.Block(r.Part.Len(), g.NodeWeights, o)
		testutil.NoError(t, err)
		r.Report, err = partition.Evaluate(g, r.Part, o)
		testutil.NoError(t, err)
		testutil.NoError(t, partition.Verify(g, o, r))
	})
}

func TestStar(t *testing.T) {
	var edges []edge
	for leaf := range int64(999) {
		edges = append(edges, edge{0, leaf + 1, 1})
	}
	r := minCut(t, graphOf(1000, edges, false, false), partition.Options{Parts: 4, Imbalance: new(0.0)})
	testutil.Equal(t, "cut", r.Report.Cut, 750)
	testutil.Equal(t, "copies of the center", r.Report.Connectivity, 3)
}
