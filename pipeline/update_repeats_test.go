package pipeline_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/hopmill/hopmill/internal/testing/testutil"
	"github.com/hopmill/hopmill/pipeline"
	"github.com/hopmill/hopmill/transforms"
)

func TestAnUpdateKnowsItsRowsInAnyOrderAndFormat(t *testing.T) {
	old := graphOf(t, "src,dst,t,f\n1,2,2024-01-01,0.5\n", "", func(j *pipeline.Job) { j.EdgeParams = transforms.EdgeParams{Time: "t", Features: []string{"f"}} })
	j, dir := updating(t, old, ""), t.TempDir()
	testutil.WriteFiles(t, dir, map[string]string{"a.csv": "src,dst,t,f\n2,3,2024-01-02,0.1\n3,4,2024-01-03,2\n", "b.csv": "src,dst,t,f\n4,5,2024-01-04,3\n"})
	j.Edges = dir
	d := run(t, j)

	type row struct {
		Src string  `parquet:"src"`
		Dst int32   `parquet:"dst"`
		T   string  `parquet:"t"`
		F   float32 `parquet:"f"`
	}
	j = updating(t, d, "")
	j.Edges = filepath.Join(t.TempDir(), "a.parquet")
	testutil.NoError(t, parquet.WriteFile(j.Edges, []row{{"3", 4, "2024-01-03T00:00:00Z", 2}, {"2", 3, "2024-01-02", 0.1}}))
	refused(t, j, "has had these rows already, from "+filepath.Join(dir, "a.csv"))
	refused(t, updating(t, d, "f;t;src;dst\n3;2024-01-04;4;5\n2;2024-01-03;3;4\n0.1;2024-01-02;2;3\n"), "a.csv and 1 more")
	testutil.Equal(t, "edges after one with another feature", run(t, updating(t, d, "src,dst,t,f\n4,5,2024-01-04,7\n")).NumEdges, 5)
}

func TestAnUpdateWithNothingNewGivesTheSameGraph(t *testing.T) {
	dir := t.TempDir()
	testutil.WriteFiles(t, dir, map[string]string{"edges/1.csv": "src,dst\n1,2\n", "remove/1.csv": "src,dst\n1,2\n"})
	j := pipeline.Job{Graph: graphOf(t, "src,dst\n1,2\n2,3\n", "", nil).Dir, Edges: filepath.Join(dir, "edges")}
	j.Out, j.Update = j.Graph, &transforms.UpdateParams{Remove: []transforms.Removal{{Path: filepath.Join(dir, "remove")}}}
	d := run(t, j)
	testutil.Equal(t, "the graph in place", run(t, j).Digest(), d.Digest())

	renamed := j
	renamed.Update = updating(t, d, "", "src,dst\n1,2\n").Update
	refused(t, renamed, "has had this file already")

	testutil.NoError(t, os.Remove(filepath.Join(dir, "edges", "1.csv")))
	j.Out = t.TempDir()
	copied := runUpdate(t, j)
	testutil.Equal(t, "edges", listing(t, copied, "indexed_edges", "edge_id"), "2 1")
	testutil.Equal(t, "changed", copied.Tables["changed"].Rows, 0)
	j.Edges = filepath.Join(dir, "egdes")
	refused(t, j, "egdes")
}

func TestOldFilesOfNodesAndRemovalsDoNotCountAgain(t *testing.T) {
	dir := t.TempDir()
	j := pipeline.Job{Graph: graphOf(t, "src,dst\n1,2\n2,3\n", "id\n1\n2\n3\n", nil).Dir, Edges: filepath.Join(dir, "edges"), Nodes: filepath.Join(dir, "nodes")}
	j.Out, j.Update = j.Graph, &transforms.UpdateParams{Remove: []transforms.Removal{{Path: filepath.Join(dir, "remove")}}}
	testutil.WriteFiles(t, dir, map[string]string{"edges/1.csv": "src,dst\n1,2\n", "nodes/1.csv": "id\n4\n", "remove/1.csv": "src,dst\n1,2\n"})
	run(t, j)
	testutil.WriteFiles(t, dir, map[string]string{"nodes/2.csv": "id\n4\n5\n", "remove/2.csv": "src,dst\n2,3\n"})
	d := run(t, j)
	testutil.Equal(t, "edges", listing(t, d, "indexed_edges", "edge_id"), "2")
	testutil.Equal(t, "nodes", listing(t, d, "nodes", "id"), "1 2 3 4 5")
}
