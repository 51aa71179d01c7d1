package compat_test

import (
	"math"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/hopmill/hopmill/internal/testing/testutil"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/pipeline"
	"github.com/hopmill/hopmill/transforms"
)

// The seed of valid is page 40, of index 3. Pages 10 and 50 link to it with 1 and 7 clicks, and it links to 50 with 5.
func TestTheBatchesOfEachSamplerOf020Open(t *testing.T) {
	for name, want := range map[string]dataset.Batch{
		"labor": {
			SampleIndex: []int64{3, 0, 4}, NodesPerHop: []int32{1, 2}, EdgesPerHop: []int32{2},
			EdgeSrc: []int32{1, 2}, EdgeDst: []int32{0, 0}, EdgeID: []int64{4, 5}, EdgeWeight: []float32{1, 7},
		},
		"induced": {
			SampleIndex: []int64{3, 0, 4}, NodesPerHop: []int32{1, 2, 0}, EdgesPerHop: []int32{2, 1},
			EdgeSrc: []int32{1, 2, 0}, EdgeDst: []int32{0, 0, 2}, EdgeID: []int64{4, 5, 6}, EdgeWeight: []float32{1, 7, 5},
		},
		"bidirectional": {
			SampleIndex: []int64{3, 0, 4}, NodesPerHop: []int32{1, 2, 0}, EdgesPerHop: []int32{2, 2},
			EdgeSrc: []int32{1, 2, 0, 0}, EdgeDst: []int32{0, 0, 1, 2}, EdgeID: []int64{4, 5, 4, 5}, EdgeWeight: []float32{1, 7, 1, 7},
		},
		"ppr": { // The seed keeps half of its mass, and each neighbor half of its share of the rest.
			SampleIndex: []int64{3, 4, 0}, NodesPerHop: []int32{1, 2, 0}, EdgesPerHop: []int32{2, 1},
			EdgeSrc: []int32{2, 1, 0}, EdgeDst: []int32{0, 0, 1}, EdgeID: []int64{4, 5, 6}, EdgeWeight: []float32{1, 7, 5},
			NodeSeed: []int32{0, 0, 0}, PPRScore: []float32{0.5, 7.0 / 32, 1.0 / 32},
		},
		"clusters": { // Its part also has 30 and 50.
			SampleIndex: []int64{3, 2, 4}, NodesPerHop: []int32{1, 2, 0}, EdgesPerHop: []int32{1, 2},
			EdgeSrc: []int32{2, 0, 0}, EdgeDst: []int32{0, 1, 2}, EdgeID: []int64{5, 3, 6}, EdgeWeight: []float32{7, 4, 5},
		},
	} {
		want.Split = "valid"
		batches := batchesOf(t, open020(t, name))
		testutil.Equal(t, name, batches[len(batches)-1], want)
	}
}

func TestTheEncodingsOf020OpenAndEncodeAnInferenceRun(t *testing.T) {
	type node struct {
		Features []float32 `parquet:"features,list"`
		Codes    []int32   `parquet:"codes,list"`
		Label    []float32 `parquet:"label,list"`
	}
	d := open020(t, "encodings")
	nodes := rows[node](t, d, "nodes")

	// Page 20 costs 1, has the second lowest stock of five, and is of Friday, 2 January 1970.
	want := []float64{math.Ln2, 0.25, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1970, 1, 2, 4, 0}
	for word := range strings.FieldsSeq("red fox") {
		want[2+xxh3.HashString(word)%8] = 1
	}
	for _, turn := range []float64{1.0 / 365, 4.0 / 7, 0} {
		want = append(want, math.Sin(2*math.Pi*turn), math.Cos(2*math.Pi*turn))
	}
	testutil.Equal(t, "width", len(nodes[1].Features), len(want))
	for i, got := range nodes[1].Features {
		if math.Abs(float64(got)-want[i]) > 1.0/2048 {
			t.Errorf("feature %d of page 20 is %v, and must be the float16 of %v", i, got, want[i])
		}
	}
	testutil.Equal(t, "codes of pages 20 and 40", [][]int32{nodes[1].Codes, nodes[3].Codes}, [][]int32{{int32(1 + xxh3.HashString("b-2")%999)}, {0}})
	testutil.Equal(t, "label", nodes[1].Label, []float32{3, 4})
	testutil.Equal(t, "columns of the label", d.Label.Columns, []string{"x", "y"})

	b := batchesOf(t, d)[0]
	testutil.Equal(t, "inline features of page 20", b.Features[len(want):2*len(want)], nodes[1].Features)
	testutil.Equal(t, "inline features of the edges", b.EdgeFeatures, []float32{1, 3, 2, 4, 1, 7, 5})
	type badRow struct {
		Role string `parquet:"role"`
		Row  int64  `parquet:"row"`
	}
	testutil.Equal(t, "bad rows", rows[badRow](t, d, "rejected"), []badRow{{"nodes", 7}})

	alike := run(t, pipeline.Job{Like: d.Dir, Edges: input020 + "links.csv", Nodes: input020 + "details.csv", SkipBadRows: true, Prepare: new(pipeline.Prepare)})
	testutil.Equal(t, "nodes of an inference run", rows[node](t, alike, "nodes"), nodes)
}

// The graphs are helium, oxygen and water, in that order, and the codes of H, He and O are 1, 2 and 3.
func TestWholeGraphsOf020OpenAndEncodeAnInferenceRun(t *testing.T) {
	type molecule struct {
		ID       string    `parquet:"id"`
		Nodes    int64     `parquet:"num_nodes"`
		Edges    int64     `parquet:"num_edges"`
		Features []float32 `parquet:"features,list"`
		Label    *int64    `parquet:"label"`
	}
	type atom struct {
		Graph int64    `parquet:"graph_index"`
		ID    int64    `parquet:"id"`
		Codes []int32  `parquet:"codes,list"`
		Label *float64 `parquet:"label"`
	}
	d := open020(t, "molecules")
	testutil.Equal(t, "classes", d.Graphs.Label.Classes, []string{"gas", "liquid"})
	testutil.Equal(t, "batches", rows[dataset.GraphBatch](t, d, "batches"), []dataset.GraphBatch{
		{
			Split: "train", GraphIndex: []int64{0, 2}, NodesPerGraph: []int32{1, 3}, EdgesPerGraph: []int32{0, 4},
			SampleIndex: []int64{0, 3, 4, 5}, EdgeSrc: []int32{1, 2, 1, 3}, EdgeDst: []int32{2, 1, 3, 1}, EdgeID: []int64{0, 0, 1, 1},
		},
		{
			Split: "test", GraphIndex: []int64{1}, NodesPerGraph: []int32{2}, EdgesPerGraph: []int32{2},
			SampleIndex: []int64{1, 2}, EdgeSrc: []int32{0, 1}, EdgeDst: []int32{1, 0}, EdgeID: []int64{2, 2},
		},
	})
	set := transforms.GraphSetParams{GraphColumn: "molecule", Table: transforms.GraphTableParams{Paths: []string{input020 + "molecules.csv"}}}
	alike := run(t, pipeline.Job{Like: d.Dir, Edges: input020 + "bonds.csv", Nodes: input020 + "atoms.csv", Batch: &pipeline.Batch{GraphSetParams: set}})
	for _, d := range []*dataset.Dataset{d, alike} {
		testutil.Equal(t, "graphs", rows[molecule](t, d, "graphs"), []molecule{
			{"helium", 1, 0, []float32{4}, new(int64(0))},
			{"oxygen", 2, 2, []float32{32}, new(int64(0))},
			{"water", 3, 4, []float32{18}, new(int64(1))},
		})
		testutil.Equal(t, "atoms of water", rows[atom](t, d, "nodes")[3:], []atom{
			{2, 0, []int32{3}, new(-2.0)}, {2, 1, []int32{1}, new(1.0)}, {2, 2, []int32{1}, new(1.0)},
		})
	}
}
