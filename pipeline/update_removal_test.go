package pipeline_test

import (
	"strings"
	"testing"

	"github.com/hopmill/hopmill/internal/testing/testutil"
	"github.com/hopmill/hopmill/pipeline"
	"github.com/hopmill/hopmill/transforms"
)

func TestARemovalTakesTheFeaturesOfRowsThatGaveNoEdge(t *testing.T) {
	old := graphOf(t, "src,dst,e,f\n1,2,0,10\n1,2,1,11\n1,1,2,12\n2,3,3,13\n3,4,4,14\n3,4,5,15\n", "id\n1\n2\n3\n4\n", func(j *pipeline.Job) {
		j.GraphParams = transforms.GraphParams{Dedupe: true, DropLoops: true}
		j.EdgeParams = transforms.EdgeParams{EdgeID: "e", Features: []string{"f"}}
	})
	d := runUpdate(t, updating(t, old, "src,dst,e,f\n3,4,5,25\n", "id\n1\n", "src,dst\n3,4\n"))
	testutil.Equal(t, "features", listing(t, d, "edge_features", "edge_id", "features"), "3:13 5:25")
	d = runUpdate(t, updating(t, d, "", "id\n3\n"))
	testutil.Equal(t, "features without edges", d.Tables["edge_features"].Rows, 0)
}

func TestBadRowsQuoteNothingOfARemovedNode(t *testing.T) {
	old := graphOf(t, "src,dst,w\nann,zebulon,1\nann,bob,1\n", "", func(j *pipeline.Job) { j.EdgeParams.Weight = "w" })
	j := updating(t, old, "src,dst,w\nbob,ann,1\nann,1,zebulon\nzebulon,bob,-4711\nzebulon,,1\n", "id\nzebulon\n")
	j.SkipBadRows = true
	d := runUpdate(t, j)
	const bad = `column "w" holds a bad value (an update that removes nodes quotes no cells)`
	testutil.Equal(t, "rejected", listing(t, d, "rejected", "row", "reason"), "3:"+bad+" 4:"+bad+` 5:column "dst" is empty`)
	for name, contents := range testutil.ReadFiles(t, d.Dir) {
		if strings.Contains(contents, "zebulon") {
			t.Errorf("%s still has the id", name)
		}
	}
}

func TestRemovalsAreReadAsPeopleWriteThem(t *testing.T) {
	old := graphOf(t, "src,dst,sent_at\n1,2,2024-03-04\n1,2,2024-04-03\n2,1001,2024-05-06\n", "", func(j *pipeline.Job) { j.EdgeParams.Time = "sent_at" })
	j := updating(t, old, "", "Src,Dst,Sent At\n1,2,03/04/2024\n")
	refused(t, j, "RemovalForm.TimeFormat '%d/%m/%Y'")
	j.EdgeParams.TimeFormat = "%d/%m/%Y"
	testutil.Equal(t, "edges without that of a date", listing(t, run(t, j), "indexed_edges", "edge_id"), "0 2")
	j = updating(t, old, "", "src,dst,sent_at\n1,2,1709510400000\n")
	j.EdgeParams.TimeUnit = "ms"
	testutil.Equal(t, "edges without that of a number", listing(t, run(t, j), "indexed_edges", "edge_id"), "1 2")
	testutil.Equal(t, "edges without that of an id", listing(t, run(t, updating(t, old, "", "Edge Id\n1\n")), "indexed_edges", "edge_id"), "0 2")
	refused(t, updating(t, old, "", "src\n1\n"), "may hold the ids of nodes, or one end of edges")
	refused(t, updating(t, old, "", "id\n\"1,001\"\n"), `line 2: the graph has no id "1,001", but it has "1001"`)
}

func TestNoColumnOfARemovalIsPassedOverThatMayChooseEdges(t *testing.T) {
	old := graphOf(t, "src,dst,at,kind,w\n1,2,10,buys,1\n1,2,20,buys,1\n1,2,20,views,1\n2,1,30,buys,1\n", "", func(j *pipeline.Job) {
		j.EdgeParams = transforms.EdgeParams{Time: "at", RelationColumn: "kind", Weight: "w", SrcType: "user", DstType: "user", OneType: true}
	})
	j := updating(t, old, "", "src,dst,w,when,how\n1,2,1,20,buys\n")
	form := &j.Update.RemoveForm
	refused(t, j, `RemovalForm.Time, or remove them all with RemovalForm.Ignore "when,how"`)
	form.Time = "moment"
	refused(t, j, `has no column "moment"`)
	form.Time = "when"
	refused(t, j, `the column "how" may say which of the edges between a row's ends are to go (name a column of their relations with RemovalForm.RelationColumn`)
	form.RelationColumn = "how"
	testutil.Equal(t, "edges without that of a time and a relation", run(t, j).NumEdges, 3)
	j.Out, *form = t.TempDir(), transforms.RemovalForm{Ignore: []string{"when", "how"}}
	testutil.Equal(t, "edges without those of a pair", run(t, j).NumEdges, 1)

	j = updating(t, old, "", "")
	j.Update.Remove[0].Path = t.TempDir()
	testutil.WriteFiles(t, j.Update.Remove[0].Path, map[string]string{"a.csv": "src,dst\n2,1\n", "b.csv": "src,dst,at\n1,2,10\n"})
	refused(t, j, `no column "at"`)
}

func TestAnUpdateMayRemoveAllTrainingNodes(t *testing.T) {
	old := graphOf(t, "src,dst\n1,2\n2,3\n", "id,part\n1,train\n2,test\n3,test\n", func(j *pipeline.Job) { j.NodeParams.SplitColumn = "part" })
	d := runUpdate(t, updating(t, old, "", "id\n1\n"))
	testutil.Equal(t, "seeds", listing(t, d, "seeds", "split", "index"), "test:0 test:1")
	testutil.Equal(t, "the training split", []any{d.Splits[0].Name, d.Splits[0].Seeds}, []any{"train", int64(0)})
}
