package compat_test

import (
	"path/filepath"
	"testing"

	"github.com/hopmill/hopmill/internal/testing/testutil"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/pipeline"
	"github.com/hopmill/hopmill/transforms"
)

type page struct {
	ID       int64     `parquet:"id"`
	Row      int64     `parquet:"row"`
	Features []float32 `parquet:"features,list"`
	Codes    []int32   `parquet:"codes,list"`
	Split    string    `parquet:"split"`
}

type pageRow struct {
	ID  int64 `parquet:"id"`
	Row int64 `parquet:"row"`
}

type nodeIndex struct {
	Index int64 `parquet:"index"`
}

type placement struct {
	ID       int64 `parquet:"id"`
	Part     int32 `parquet:"part"`
	Previous int32 `parquet:"previous_part"`
}

func wholeNeighborhoods(hops int) *transforms.SampleParams {
	return &transforms.SampleParams{Fanout: []int{-1, -1}[:hops], KeepOrder: true, EdgeIDs: true}
}

func TestAGraphOf020Opens(t *testing.T) {
	d := open020(t, "graph")
	testutil.Equal(t, "names of the codes", d.NodeFeatures.Columns[1].Categories, []string{"de", "en"})
	testutil.Equal(t, "code", d.NodeFeatures.Columns[1].Code, &dataset.Code{Size: 3})
	testutil.Equal(t, "nodes", rows[page](t, d, "nodes"), []page{
		{10, 0, []float32{8}, []int32{1}, "train"},
		{20, 1, []float32{16}, []int32{2}, "train"},
		{30, 2, []float32{32}, []int32{2}, "train"},
		{40, 3, []float32{64}, []int32{0}, "valid"},
		{50, 4, []float32{128}, []int32{1}, "test"},
	})
	type edge struct {
		ID     int64   `parquet:"edge_id"`
		Src    int64   `parquet:"src_index"`
		Dst    int64   `parquet:"dst_index"`
		Weight float64 `parquet:"weight"`
	}
	testutil.Equal(t, "edges", rows[edge](t, d, "indexed_edges"), []edge{
		{0, 1, 0, 1}, {1, 2, 0, 3}, {2, 2, 1, 2}, {3, 3, 2, 4}, {4, 0, 3, 1}, {5, 4, 3, 7}, {6, 3, 4, 5},
	})
}

// The update removed page 20 with its two links, added 5 and 15 with a link each, and gave 50 a new size.
func TestAnUpdatedGraphOf020OpensAndIsSampled(t *testing.T) {
	d := open020(t, "updated")
	testutil.Equal(t, "parent", d.Parent, &dataset.Parent{Path: "graph", Digest: open020(t, "graph").Digest(), Updates: 1})
	testutil.Equal(t, "rows", d.NumRows(""), 7)
	testutil.Equal(t, "changed", rows[nodeIndex](t, d, "changed"), []nodeIndex{{0}, {1}, {2}, {5}})
	for _, d := range []*dataset.Dataset{open020(t, "updated-batches"), run(t, pipeline.Job{Graph: d.Dir, Sample: wholeNeighborhoods(1)})} {
		testutil.Equal(t, "nodes", rows[page](t, d, "nodes"), []page{
			{5, 5, []float32{4}, []int32{2}, "train"},
			{10, 0, []float32{8}, []int32{1}, "train"},
			{15, 6, []float32{2}, []int32{0}, "test"},
			{30, 2, []float32{32}, []int32{2}, "train"},
			{40, 3, []float32{64}, []int32{0}, "valid"},
			{50, 4, []float32{256}, []int32{1}, "test"},
		})
		testutil.Equal(t, "batches of train and test", batchesOf(t, d)[:2], []dataset.Batch{
			{
				Split: "train", SampleIndex: []int64{0, 1, 3, 4}, NodesPerHop: []int32{3, 1}, EdgesPerHop: []int32{3},
				EdgeSrc: []int32{2, 0, 3}, EdgeDst: []int32{1, 1, 2}, EdgeID: []int64{1, 7, 3}, EdgeWeight: []float32{3, 2, 4},
			},
			{
				Split: "test", SampleIndex: []int64{2, 5, 4}, NodesPerHop: []int32{2, 1}, EdgesPerHop: []int32{2},
				EdgeSrc: []int32{1, 2}, EdgeDst: []int32{0, 1}, EdgeID: []int64{8, 6}, EdgeWeight: []float32{6, 5},
			},
		})
	}
	changed := wholeNeighborhoods(1)
	changed.Changed = true
	b := batchesOf(t, run(t, pipeline.Job{Graph: d.Dir, Sample: changed}))[0]
	testutil.Equal(t, "seeds that the update reached, which are all but 30", b.SampleIndex[:b.NodesPerHop[0]], []int64{0, 1, 2, 4, 5})
}

// Page 20 comes back, and gets neither its old row nor an old edge id.
func TestAnUpdatedGraphOf020IsUpdatedAgain(t *testing.T) {
	dir := t.TempDir()
	testutil.WriteFiles(t, dir, map[string]string{
		"links.csv":    "src,dst,clicks\n20,5,9\n",
		"pages.csv":    "id,size,lang,topic,split\n20,1,en,law,valid\n",
		"repeated.csv": "src,dst,clicks\n50,15,6\n5,10,2\n",
	})
	j := pipeline.Job{Graph: v020 + "updated", Edges: filepath.Join(dir, "links.csv"), Nodes: filepath.Join(dir, "pages.csv"), Update: new(transforms.UpdateParams)}
	d := run(t, j)
	testutil.NoError(t, pipeline.Verify(t.Context(), d, pipeline.VerifyParams{}))
	testutil.Equal(t, "updates", d.Parent.Updates, 2)
	testutil.Equal(t, "rows", rows[pageRow](t, d, "nodes"), []pageRow{{5, 5}, {10, 0}, {15, 6}, {20, 7}, {30, 2}, {40, 3}, {50, 4}})
	testutil.Equal(t, "changed", rows[nodeIndex](t, d, "changed"), []nodeIndex{{0}, {3}})
	testutil.Equal(t, "edges into train", batchesOf(t, run(t, pipeline.Job{Graph: d.Dir, Sample: wholeNeighborhoods(1)}))[0].EdgeID, []int64{9, 1, 7, 3})

	// The graph knows the last update's file by its fingerprint, and its rows in another order by their digest.
	for _, edges := range []string{input020 + "new_links.csv", filepath.Join(dir, "repeated.csv")} {
		_, err := pipeline.Run(t.Context(), pipeline.Job{Graph: j.Graph, Edges: edges, Update: j.Update, Out: t.TempDir()})
		testutil.ErrorContains(t, err, "Reapply")
	}
}

func TestAnUpdatedGraphOf020GivesItsRowsAndCodesToAnInferenceRun(t *testing.T) {
	d := run(t, pipeline.Job{Like: v020 + "updated", Edges: input020 + "links.csv", Nodes: input020 + "pages.csv", Prepare: new(pipeline.Prepare)})
	testutil.Equal(t, "rows", rows[pageRow](t, d, "nodes"), []pageRow{{10, 0}, {20, 7}, {30, 2}, {40, 3}, {50, 4}})
	testutil.Equal(t, "codes of page 20", rows[page](t, d, "nodes")[1].Codes, []int32{2})
}

// The first partition has 10 and 20 in part 0. The other part is full, so every new page goes there too.
func TestAnUpdatedPartitionOf020OpensAndIsUpdatedAgain(t *testing.T) {
	d := open020(t, "updated-partition")
	testutil.Equal(t, "parts", rows[placement](t, d, "assignment"), []placement{{5, 0, -1}, {10, 0, 0}, {15, 0, -1}, {30, 1, 1}, {40, 1, 1}, {50, 1, 1}})
	u := d.Partition.Update
	testutil.Equal(t, "kept, moved, added and removed", []int64{u.Kept, u.Moved, u.Added, u.Removed}, []int64{4, 0, 2, 1})
	testutil.Equal(t, "updates", u.Updates, 1)
	testutil.Equal(t, "cut, of the links 30 to 10, 10 to 40 and 50 to 15", d.Partition.Cut, 3+1+6)

	part := run(t, pipeline.Job{Graph: d.Dir + "/" + d.Parts[0].Path, Sample: wholeNeighborhoods(1)})
	testutil.Equal(t, "rows in part 0", rows[pageRow](t, part, "nodes"), []pageRow{{5, 5}, {10, 0}, {15, 6}, {30, 2}, {50, 4}})
	testutil.Equal(t, "edges into train", batchesOf(t, part)[0].EdgeID, []int64{1, 7})

	again := run(t, pipeline.Job{Graph: v020 + "graph", Partition: &pipeline.Partition{PartitionParams: transforms.PartitionParams{Previous: d.Dir}}})
	testutil.Equal(t, "parts of the first graph", rows[placement](t, again, "assignment"), []placement{{10, 0, 0}, {20, 0, -1}, {30, 1, 1}, {40, 1, 1}, {50, 1, 1}})
}

// A hop is the mean of the hop before over a page's in-edges, by their clicks: (16 + 3 * 32) / 4 = 28 for the first.
func TestPropagatedFeaturesOf020OpenAndAreMadeAlike(t *testing.T) {
	type hops struct {
		One []float32 `parquet:"hop_1,list"`
		Two []float32 `parquet:"hop_2,list"`
	}
	half := open020(t, "propagated-float16")
	alike := run(t, pipeline.Job{Like: half.Dir, Edges: input020 + "links.csv", Nodes: input020 + "pages.csv", Propagate: new(transforms.PropagateParams)})
	testutil.Equal(t, "types", []string{half.NodeFeatures.Type, alike.NodeFeatures.Type}, []string{"float16", "float16"})
	for _, d := range []*dataset.Dataset{open020(t, "propagated"), half, alike} {
		var got [][]float32
		for _, row := range rows[hops](t, d, "propagated") {
			got = append(got, append(row.One, row.Two...))
		}
		testutil.Equal(t, d.Dir, got, [][]float32{{28, 56}, {32, 64}, {64, 113}, {113, 59.5}, {64, 113}})
	}
}
