package partition_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/hopmill/hopmill/internal/testutil"
	"github.com/hopmill/hopmill/io/graphfile"
	"github.com/hopmill/hopmill/kernels/partition"
)

// publicGraph reads a graph file's edges, without their weights, and its node weights.
func publicGraph(t *testing.T, name string) partition.Graph {
	t.Helper()
	dir := os.Getenv("HOPMILL_DATASETS")
	if dir == "" {
		t.Skip("HOPMILL_DATASETS does not name a folder of public graphs")
	}
	f, err := graphfile.Open(t.Context(), filepath.Join(dir, name))
	testutil.NoError(t, err)
	var edges []edge
	weights := make([][]int64, f.NodeWeights)
	testutil.NoError(t, f.Read(t.Context(), func(run graphfile.Edges) error {
		dst := testutil.Int64s(run.Dst)
		for i, u := range testutil.Int64s(run.Src) {
			edges = append(edges, edge{u - 1, dst[i] - 1, 1})
		}
		return nil
	}, func(run graphfile.Nodes) error {
		for c, a := range run.Weights {
			weights[c] = append(weights[c], testutil.Int64s(a)...)
		}
		return nil
	}))
	g := graphOf(int(f.Nodes), edges, true, false)
	for _, w := range weights {
		g.NodeWeights = append(g.NodeWeights, testutil.Array(w...))
	}
	return g
}

func TestKarateClubHasEightParts(t *testing.T) {
	r := minCut(t, publicGraph(t, "mtx/karate.mtx"), partition.Options{Parts: 8}).Report
	testutil.Equal(t, "empty parts", r.EmptyParts, 0)
	testutil.Equal(t, "the heaviest part", r.Weights[0].Heaviest, 5)
}

func TestTwoConstraintsOfAMETISFile(t *testing.T) {
	g := publicGraph(t, "metis/test.mgraph")
	for _, k := range []int{2, 5, 16} {
		r := minCut(t, g, partition.Options{Parts: k}).Report
		testutil.Equal(t, "constraints", len(r.Weights), 2)
		testutil.Equal(t, "balanced", r.Balanced, true)
	}
}

func TestCutsAreNoWorseThanThoseOfMETIS(t *testing.T) {
	for name, cut := range map[string]int64{"3elt": 375, "add20": 1861, "uk": 101} {
		atMost(t, "the cut of "+name, minCut(t, publicGraph(t, "metis/"+name+".graph"), partition.Options{Parts: 8}).Report.Cut, cut)
	}
}
