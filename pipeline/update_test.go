package pipeline_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hopmill/hopmill/internal/testing/buckettest"
	"github.com/hopmill/hopmill/internal/testing/testutil"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/pipeline"
	"github.com/hopmill/hopmill/transforms"
)

// graphOf prepares some tables, with their indexed edges. nodes may be "".
func graphOf(t *testing.T, edges, nodes string, change func(*pipeline.Job)) *dataset.Dataset {
	t.Helper()
	j := jobOn(t, edges, nodes)
	j.Sample, j.Prepare = nil, &pipeline.Prepare{IndexedEdges: true}
	if change != nil {
		change(&j)
	}
	return run(t, j)
}

// updating returns the job that gives a graph some edges, and removes what some tables name.
func updating(t *testing.T, old *dataset.Dataset, edges string, remove ...string) pipeline.Job {
	j := pipeline.Job{Graph: old.Dir, Update: new(transforms.UpdateParams), Out: t.TempDir()}
	if edges != "" {
		j.Edges = csvFile(t, edges)
	}
	for _, text := range remove {
		j.Update.Remove = append(j.Update.Remove, transforms.Removal{Path: csvFile(t, text)})
	}
	return j
}

func runUpdate(t *testing.T, j pipeline.Job) *dataset.Dataset {
	t.Helper()
	d := run(t, j)
	testutil.NoError(t, pipeline.Verify(t.Context(), d, pipeline.VerifyParams{}))
	return d
}

func refused(t *testing.T, j pipeline.Job, want string) {
	t.Helper()
	_, err := pipeline.Run(t.Context(), j)
	testutil.ErrorContains(t, err, want)
}

// listing words some columns of a table, row after row.
func listing(t *testing.T, d *dataset.Dataset, table string, columns ...string) string {
	t.Helper()
	var rows []string
	for _, c := range cellsOf(t, d, table) {
		var row []string
		for _, name := range columns {
			row = append(row, c[name])
		}
		rows = append(rows, strings.Join(row, ":"))
	}
	return strings.Join(rows, " ")
}

func TestAnUpdateReusesNeitherRowsNorEdgeIDs(t *testing.T) {
	old := graphOf(t, "src,dst\n10,20\n20,30\n30,40\n", "", nil)
	first := runUpdate(t, updating(t, old, "", "src,dst\n30,40\n"))
	testutil.Equal(t, "nodes that stay", listing(t, first, "nodes", "id", "row"), "10:0 20:1 30:2")
	testutil.Equal(t, "parent", *first.Parent, dataset.Parent{Path: old.Dir, Digest: old.Digest(), Updates: 1})

	second := runUpdate(t, updating(t, first, "src,dst\n40,10\n5,40\n"))
	testutil.Equal(t, "nodes", listing(t, second, "nodes", "id", "row"), "5:4 10:0 20:1 30:2 40:5")
	testutil.Equal(t, "edges", listing(t, second, "indexed_edges", "edge_id", "src_index", "dst_index"), "3:4:1 0:1:2 1:2:3 4:0:4")
	testutil.Equal(t, "changed", listing(t, second, "changed", "index"), "0 1 4")
	testutil.Equal(t, "updates", second.Parent.Updates, 2)
}

func TestAnUpdateStopsWhereTheGraphDoesNotHoldEnough(t *testing.T) {
	labeled := graphOf(t, "src,dst\n1,2\n2,3\n3,4\n", "id,y\n1,a\n2,b\n", func(j *pipeline.Job) { j.NodeParams.Label = "y" })
	j := updating(t, labeled, "", "src,dst\n3,4\n")
	refused(t, j, `node "4" is left without edges`)
	j.Update.IsolatedNodes = "keep"
	testutil.Equal(t, "kept", listing(t, runUpdate(t, j), "nodes", "id"), "1 2 3 4")
	j.Update.IsolatedNodes, j.Overwrite = "drop", true
	testutil.Equal(t, "dropped", listing(t, runUpdate(t, j), "nodes", "id"), "1 2 3")

	cleaned := graphOf(t, "src,dst\n1,2\n1,2\n3,3\n3,1\n", "", func(j *pipeline.Job) { j.GraphParams = transforms.GraphParams{Dedupe: true, DropLoops: true} })
	refused(t, updating(t, cleaned, "", "edge_id\n0\n"), "keeps one edge for several rows")
	refused(t, updating(t, cleaned, "", "src,dst\n3,1\n"), "whether the node had one of the loops that were dropped")
	refused(t, updating(t, cleaned, "", "a,b\n1,2\n"), "if its rows are edges, name their ends with RemovalForm.Src")
	refused(t, updating(t, cleaned, "", "src,dst\n1,2\n1,\n"), "nothing that is to be removed is ever skipped")
	looped := graphOf(t, "src,dst,t\n1,2,9\n3,3,1\n", "", func(j *pipeline.Job) { j.GraphParams.DropLoops, j.EdgeParams.Time = true, "t" })
	j = updating(t, looped, "")
	j.Update.Expire = "5"
	refused(t, j, `node "3" is left without edges`)
	j.Update.IsolatedNodes = "drop"
	testutil.Equal(t, "without the expired loop", listing(t, runUpdate(t, j), "nodes", "id"), "1 2")
	j = updating(t, cleaned, "")
	j.Update.Expire = "5"
	refused(t, j, "the edges have no times of their own")
}

func TestAnUpdateChecksTheNewRowsAgainstTheGraph(t *testing.T) {
	old := graphOf(t, "src,dst,t,part\n1,2,5,train\n2,3,6,train\n1,3,9,test\n", "id,x,born\n1,7,1\n2,8,2\n3,9,3\n", func(j *pipeline.Job) {
		j.EdgeParams = transforms.EdgeParams{Time: "t", SplitColumn: "part"}
		j.NodeParams = transforms.NodeParams{Features: []string{"x"}, Time: "born"}
	})
	for row, want := range map[string]string{
		"1,4,9,test":          `the new node "4" has edges but no row`,
		"3,2,2,train":         "its node exists only from 3 on",
		"3,2,12,train":        "the links of train",
		"3,2,2024-01-01,test": "the new rows have dates",
	} {
		refused(t, updating(t, old, "src,dst,t,part\n"+row+"\n"), want)
	}
	j := updating(t, old, "")
	j.Nodes = csvFile(t, "id,x,born\n2,8,4\n")
	refused(t, j, `node "2" gets the time 4`)
	j.Nodes, j.AnnotateParams.Fill = csvFile(t, "id,x,born\n2,,2\n"), "mean"
	refused(t, j, "an update fits nothing")
}

func TestAnUpdateKeepsLabelsThatItsTableLacksAndRenumbersSeeds(t *testing.T) {
	old := graphOf(t, ring, "id,x,y\n0,1,a\n1,2,b\n2,3,a\n3,4,b\n", func(j *pipeline.Job) {
		j.NodeParams = transforms.NodeParams{Features: []string{"x"}, Label: "y"}
		j.Seeds.Tables = []transforms.SeedTable{{Split: "train", Path: csvFile(t, "id\n3\n0\n1\n")}, {Split: "test", Path: csvFile(t, "id\n2\n")}}
	})
	j := updating(t, old, "", "id\n0\n")
	j.Nodes = csvFile(t, "id,x\n2,30\n3,4\n-1,9\n")
	d := runUpdate(t, j)
	testutil.Equal(t, "nodes", listing(t, d, "nodes", "id", "features", "label", "split"), "-1:9:<null>:<null> 1:2:1:train 2:30:0:test 3:4:1:train")
	testutil.Equal(t, "seeds", listing(t, d, "seeds", "split", "index"), "train:3 train:1 test:2")
	testutil.Equal(t, "changed", listing(t, d, "changed", "index"), "0 1 2")
}

func TestAnUpdateReadsOnlyTheNewFilesOfItsFolder(t *testing.T) {
	dir := t.TempDir()
	testutil.WriteFiles(t, dir, map[string]string{"day=1/a.csv": "src,dst,f\n1,2,0.5\n"})
	old := graphOf(t, ring, "", func(j *pipeline.Job) { j.Edges, j.EdgeParams.Features = dir, []string{"f"} })
	j := pipeline.Job{Graph: old.Dir, Edges: dir, Update: new(transforms.UpdateParams), Out: old.Dir}
	testutil.Equal(t, "the graph without new files", run(t, j).Digest(), old.Digest())

	testutil.WriteFiles(t, dir, map[string]string{"day=2/a.csv": "src,dst,f\n2,3,1.5\n"})
	d := runUpdate(t, j)
	testutil.Equal(t, "edges", listing(t, d, "edge_features", "edge_id", "features"), "0:0.5 1:1.5")
	testutil.NoError(t, pipeline.Verify(t.Context(), d, pipeline.VerifyParams{Edges: dir}))
	testutil.Equal(t, "the graph after a second run", run(t, j).Digest(), d.Digest())

	testutil.WriteFiles(t, dir, map[string]string{"day=3/a.csv": "src,dst,f\n2,3,1.5\n"})
	again := j
	again.Update, again.Out = new(transforms.UpdateParams), t.TempDir()
	refused(t, again, "has had this file already, as "+filepath.Join(dir, "day=2", "a.csv"))
	again.Update.Reapply = true
	testutil.Equal(t, "edges after all", runUpdate(t, again).NumEdges, 3)

	testutil.WriteFiles(t, dir, map[string]string{"day=1/a.csv": "src,dst,f\n7,8,1\n1,2,0.5\n"})
	for _, j.Edges = range []string{dir, filepath.Join(dir, "*", "*.csv"), filepath.Join(dir, "day=1", "a.csv")} {
		refused(t, j, "which is gone or has changed")
	}
}

func TestAnUpdateDoesNotCountOldRowsTwice(t *testing.T) {
	first, inbox := t.TempDir(), t.TempDir()
	testutil.WriteFiles(t, first, map[string]string{"old/a.csv": "src,dst\n1,2\n", "old/b.csv": "src,dst\n2,3\n", "moved/a.csv": "src,dst\n1,2\n", "moved/c.csv": "src,dst\n3,4\n2,3\n"})
	old := graphOf(t, ring, "", func(j *pipeline.Job) { j.Edges = filepath.Join(first, "old") })
	j := pipeline.Job{Graph: old.Dir, Edges: filepath.Join(first, "moved"), Update: new(transforms.UpdateParams), Out: old.Dir}
	refused(t, j, "b.csv, which is gone or has changed")

	j.Edges = inbox
	for _, night := range []map[string]string{{"x.csv": "src,dst\n", "y.csv": "src,dst\n4,5\n"}, {"x.csv": "src,dst\n5,6\n", "y.csv": "src,dst\n16,17\n"}} {
		testutil.WriteFiles(t, inbox, night)
		old = run(t, j)
	}
	testutil.Equal(t, "edges from files that are replaced every night", old.NumEdges, 5)
	testutil.WriteFiles(t, inbox, map[string]string{"y.csv": "src,dst\n16,17\n7,8\n"})
	refused(t, j, "has had the first 14 bytes of this file already")

	testutil.NoError(t, os.Remove(filepath.Join(inbox, "y.csv")))
	testutil.WriteFiles(t, inbox, map[string]string{"z.csv": "src,dst\n7,8\n"})
	refused(t, j, "which is gone or has changed")
	j.Update.Reapply = true
	testutil.Equal(t, "edges once old files are deleted", run(t, j).NumEdges, 6)
}

func TestAnUpdateInPlaceInABucket(t *testing.T) {
	testutil.SkipUnlessLong(t)
	url := buckettest.S3(t).URL
	buckettest.WriteFiles(t, url, map[string]string{"edges/1.csv": ring})
	old := run(t, pipeline.Job{Edges: url + "/edges", Prepare: new(pipeline.Prepare), Out: url + "/graph"})
	buckettest.WriteFiles(t, url, map[string]string{"edges/2.csv": "src,dst\n3,9\n"})
	j := pipeline.Job{Graph: old.Dir, Edges: url + "/edges", Update: new(transforms.UpdateParams), Out: old.Dir}
	d := run(t, j)
	testutil.NoError(t, pipeline.Verify(t.Context(), d, pipeline.VerifyParams{Edges: j.Edges}))
	testutil.Equal(t, "files", len(buckettest.ReadFiles(t, d.Dir)), 1+len(d.AllFiles()))
	buckettest.WriteFiles(t, url, map[string]string{"edges/1.csv": ring + "1,3\n"})
	refused(t, j, "those rows would count twice")
}

func TestARemovedNodeIsGoneFromEveryFile(t *testing.T) {
	old := graphOf(t, "src,dst\nann,zebulon\nzebulon,bob\nann,bob\n", "", nil)
	j := updating(t, old, "src,dst\nbob,zebulon\n", "id\nzebulon\n")
	j.Out = old.Dir
	d := runUpdate(t, j)
	testutil.Equal(t, "nodes", listing(t, d, "nodes", "id"), "ann bob")
	for name, contents := range testutil.ReadFiles(t, d.Dir) {
		if strings.Contains(contents, "zebulon") {
			t.Errorf("%s still has the id", name)
		}
	}
	j.Edges = ""
	refused(t, j, "has had this file already")
}

// A kill during the commit leaves the journal, the files of both graphs, and the manifest of either.
func TestAnUpdateInPlaceThatIsCutShortLeavesAWholeGraph(t *testing.T) {
	old := graphOf(t, ring, "", nil)
	j := updating(t, old, "src,dst\n3,9\n")
	j.Out = old.Dir
	before := testutil.ReadFiles(t, old.Dir)
	want := run(t, j)
	after := testutil.ReadFiles(t, old.Dir)
	both := maps.Clone(before)
	maps.Copy(both, after)
	testutil.Equal(t, "files that both graphs have", len(before)+len(after)-len(both), 1)
	delete(both, dataset.ManifestName)
	journal, err := json.Marshal(map[string]any{"owned": slices.Collect(maps.Keys(both))})
	testutil.NoError(t, err)
	for i, files := range []map[string]string{before, after} {
		testutil.NoError(t, os.RemoveAll(old.Dir))
		testutil.WriteFiles(t, old.Dir, both)
		testutil.WriteFiles(t, old.Dir, map[string]string{"_commit.json": string(journal), dataset.ManifestName: files[dataset.ManifestName]})
		left, err := dataset.Open(t.Context(), old.Dir)
		testutil.NoError(t, err)
		testutil.NoError(t, pipeline.Verify(t.Context(), left, pipeline.VerifyParams{}))
		_, err = pipeline.Run(t.Context(), j)
		testutil.Equal(t, fmt.Sprintf("the rerun is refused (%v)", err), err != nil, i == 1)
		testutil.Equal(t, "files", slices.Sorted(maps.Keys(testutil.ReadFiles(t, old.Dir))), slices.Sorted(maps.Keys(after)))
		left, err = dataset.Open(t.Context(), old.Dir)
		testutil.NoError(t, err)
		testutil.Equal(t, "tables", left.Tables, want.Tables)
	}
}
