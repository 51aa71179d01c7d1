package compat_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hopmill/hopmill/internal/testing/testutil"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/pipeline"
	"github.com/hopmill/hopmill/transforms"
)

// The movies 1 to 3 have the indexes 0 to 2, and ada, bo and cy follow. Each link is a batch: four of train, then test and valid.
const testLink = 4

func TestLabeledLinksOf020OpenAndTheirGraphGivesThemAgain(t *testing.T) {
	p := &transforms.SampleParams{Fanout: []int{-1}, BatchSize: 1, KeepOrder: true, InlineFeatures: true}
	for _, d := range []*dataset.Dataset{open020(t, "edge-labels"), run(t, pipeline.Job{Graph: v020 + "ratings-graph", Sample: p})} {
		batches := batchesOf(t, d)
		testutil.Equal(t, "edges that the first link hides at its ends", batches[0].HiddenDegree, []int32{1, 1})
		// cy gives movie 1 4.5 stars. In train, ada and bo rated it, and cy rated movie 3.
		testutil.Equal(t, "test batch", batches[testLink], dataset.Batch{
			Split: "test", SampleIndex: []int64{5, 0, 3, 4, 2}, NodesPerHop: []int32{2, 3}, EdgesPerHop: []int32{3}, NodeType: []int32{1, 0, 1, 1, 0},
			EdgeSrc: []int32{2, 3, 4}, EdgeDst: []int32{1, 1, 0}, EdgeType: []int32{0, 0, 1}, EdgeID: []int64{0, 1, 3},
			EdgeFeatures: []float32{2, 3, 4}, EdgeCodes: []int32{2, 1, 2}, HiddenDegree: []int32{0, 0},
			PairSrc: []int32{0}, PairDst: []int32{1}, PairLabel: []int32{1}, PairEdgeID: []int64{5}, PairType: []int32{0},
			PairTarget: []float64{4.5}, PairFeatures: []float32{6}, PairCodes: []int32{2},
		})
	}
}

// pairsOf returns the indexes of each pair's ends.
func pairsOf(b dataset.Batch) (pairs [][2]int64) {
	for i, src := range b.PairSrc {
		pairs = append(pairs, [2]int64{b.SampleIndex[src], b.SampleIndex[b.PairDst[i]]})
	}
	return pairs
}

// Movie 2 is the only one that cy has not rated.
func TestRankedLinksAndGivenPairsOf020Open(t *testing.T) {
	b := batchesOf(t, open020(t, "ranked"))[testLink]
	testutil.Equal(t, "pairs", pairsOf(b), [][2]int64{{5, 0}, {5, 1}})
	testutil.Equal(t, "labels and groups", [][]int32{b.PairLabel, b.PairGroup}, [][]int32{{1, 0}, {0, 0}})
	testutil.Equal(t, "whether the negative has no target", math.IsNaN(b.PairTarget[1]), true)

	b = batchesOf(t, open020(t, "ranked-all"))[testLink]
	testutil.Equal(t, "known movies", slices.Sorted(slices.Values(b.KnownIndex[b.KnownStart[0]:][:b.KnownCount[0]])), []int64{0, 2})

	for i, b := range batchesOf(t, open020(t, "pairs")) {
		testutil.Equal(t, "given pair", pairsOf(b), [][2]int64{{3, 2}, {5, 1}}[i:i+1])
		testutil.Equal(t, "its row", b.PairRow, []int64{int64(i)})
	}
}

type link struct {
	ID    int64   `parquet:"edge_id"`
	Split string  `parquet:"split"`
	Label float64 `parquet:"label"`
}

func TestAGraphOfLabeledLinksOf020IsUpdatedAndEncodesAnInferenceRun(t *testing.T) {
	want := []link{{0, "train", 5}, {1, "train", 4}, {2, "train", 3}, {3, "train", 2}, {4, "valid", 1.5}, {5, "test", 4.5}}
	old := open020(t, "ratings-graph")
	testutil.Equal(t, "links", rows[link](t, old, "links"), want)

	dir := t.TempDir()
	testutil.WriteFiles(t, dir, map[string]string{"ratings.csv": "user,movie,stars,hours,screen,split\nal,2,0.5,7,tv,train\n"})
	d := run(t, pipeline.Job{Graph: old.Dir, Edges: filepath.Join(dir, "ratings.csv"), Update: new(transforms.UpdateParams)})
	testutil.NoError(t, pipeline.Verify(t.Context(), d, pipeline.VerifyParams{}))
	testutil.Equal(t, "links after an update", rows[link](t, d, "links"), append(want, link{6, "train", 0.5}))

	d = run(t, pipeline.Job{Like: old.Dir, Edges: input020 + "ratings.csv", Prepare: new(pipeline.Prepare)})
	type edge struct {
		Features []float32 `parquet:"features,list"`
		Codes    []int32   `parquet:"codes,list"`
	}
	testutil.Equal(t, "first edges of an inference run", rows[edge](t, d, "edge_features_rates")[:2], []edge{{[]float32{2}, []int32{2}}, {[]float32{3}, []int32{1}}})
}

// Part 0 owns the movies, and so has all the links.
func TestATypedPartOf020IsSampled(t *testing.T) {
	whole := open020(t, "typed-partition")
	type member struct {
		ID   string `parquet:"id"`
		Part int32  `parquet:"part"`
	}
	testutil.Equal(t, "parts of the users", rows[member](t, whole, "assignment_user"), []member{{"ada", 1}, {"bo", 1}, {"cy", 1}})
	p := &transforms.SampleParams{Fanout: []int{-1}, BatchSize: 1, KeepOrder: true}
	b := batchesOf(t, run(t, pipeline.Job{Graph: whole.Dir + "/" + whole.Parts[0].Path, Sample: p}))[testLink]
	testutil.Equal(t, "test link, its label and the edges that it sees", []any{b.PairEdgeID, b.PairTarget, b.EdgeID}, []any{[]int64{5}, []float64{4.5}, []int64{0, 1, 3}})
}

func TestAPartitionOf020KnowsTheEdgesThatItCounted(t *testing.T) {
	update := &pipeline.Partition{PartitionParams: transforms.PartitionParams{Previous: v020 + "train-partition"}}
	again := run(t, pipeline.Job{Graph: v020 + "ratings-graph", Partition: update})
	testutil.Equal(t, "nodes that an update of the same edges and splits keeps", again.Partition.Update.Kept, 6)

	// Now ada's rating of movie 2 is held out. The partition has only its hash, which a later release must compute alike.
	dir := t.TempDir()
	testutil.WriteFiles(t, dir, map[string]string{"ratings.csv": "user,movie,split\nada,1,train\nbo,1,train\nada,2,test\ncy,3,train\n"})
	_, err := pipeline.Run(t.Context(), pipeline.Job{
		Edges:      filepath.Join(dir, "ratings.csv"),
		EdgeParams: transforms.EdgeParams{Src: "user", Dst: "movie", SrcType: "user", DstType: "movie", SplitColumn: "split"},
		Partition:  update, Out: t.TempDir(),
	})
	testutil.ErrorContains(t, err, "AllowLeak")
}

// The customers have the indexes 0 and 1, the lines 2 and 3, and the orders 4 to 8. The seeds are ada at 25, bo at 25 and ada at 40.
func TestRelationalBatchesOf020OpenAndTheirGraphGivesThemAgain(t *testing.T) {
	const none = math.MinInt64
	p := wholeNeighborhoods(2)
	p.InlineFeatures = true
	for _, d := range []*dataset.Dataset{open020(t, "shop"), run(t, pipeline.Job{Graph: v020 + "shop-graph", Sample: p})} {
		testutil.Equal(t, "keys of the orders", d.Relations[1].Reference, &dataset.Reference{Column: "customer_id", NullKeys: 1, DanglingKeys: 1})
		testutil.Equal(t, "types with times", d.Time.Nodes, []string{"lines", "orders"})
		testutil.Equal(t, "classes", d.SeedLabel.Classes, []string{"no", "yes"})
		testutil.Equal(t, "batches", batchesOf(t, d), []dataset.Batch{{
			Split: "train", NodesPerHop: []int32{3, 4, 3}, EdgesPerHop: []int32{4, 7},
			SampleIndex: []int64{0, 1, 0, 4, 5, 4, 6, 2, 2, 3},
			NodeType:    []int32{0, 0, 0, 2, 2, 2, 2, 1, 1, 1},
			NodeSeed:    []int32{0, 1, 2, 0, 1, 2, 2, 0, 2, 2},
			NodeTime:    []int64{none, none, none, 10, 20, 10, 30, 10, 10, 30},
			EdgeSrc:     []int32{3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 2},
			EdgeDst:     []int32{0, 1, 2, 2, 3, 5, 6, 3, 4, 5, 6},
			EdgeType:    []int32{1, 1, 1, 1, 0, 0, 0, 3, 3, 3, 3},
			EdgeID:      []int64{0, 1, 0, 2, 0, 0, 1, 0, 1, 0, 2},
			EdgeTime:    []int64{10, 20, 10, 30, 10, 10, 30, 10, 20, 10, 30},
			Features:    slices.Concat([]float32{1, 0, 0, 1, 1, 0}, []float32{2, 2, 4}, []float32{5, 7, 5, 9}),
			SeedTime:    []int64{25, 25, 40}, SeedRow: []int64{0, 1, 2}, SeedLabel: []float64{0, 1, -1}, SeedLabelMask: []int32{1, 1, 0},
			SeedFeatures: []float32{3, 1, 6}, SeedCodes: []int32{2, 1, 2},
		}})
	}
}

// Order 5 named cy, who was no customer. The graph knows that only by a digest, which a later release must compute alike.
func TestARelationalGraphOf020IsUpdated(t *testing.T) {
	dir := t.TempDir()
	testutil.WriteFiles(t, dir, map[string]string{"orders": "order_id,customer_id,placed_at,total\n6,bo,22,3\n", "customers": "customer_id,tier\ncy,gold\n"})
	adding := func(nodeType string) pipeline.Job {
		table := pipeline.NodeTable{Path: filepath.Join(dir, nodeType), NodeParams: transforms.NodeParams{Type: nodeType}}
		return pipeline.Job{Graph: v020 + "shop-graph", NodeTables: []pipeline.NodeTable{table}, Update: new(transforms.UpdateParams), Out: t.TempDir()}
	}
	b := batchesOf(t, run(t, pipeline.Job{Graph: run(t, adding("orders")).Dir, Sample: wholeNeighborhoods(1)}))[0]
	testutil.Equal(t, "ids and times of the seeds' orders", [][]int64{b.EdgeID, b.EdgeTime}, [][]int64{{0, 1, 5, 0, 2}, {10, 20, 22, 10, 30}})

	_, err := pipeline.Run(t.Context(), adding("customers"))
	testutil.ErrorContains(t, err, `"cy" of customers has an id that dangled`)
}

// The rooms have the indexes 0 and 1, and ada and bo follow. Between 15 and 35, bo answers and ada asks in room 2.
func TestBatchesOf020WithAColumnOfRelationsOpen(t *testing.T) {
	d := open020(t, "relations")
	type edge struct {
		ID       int64 `parquet:"edge_id"`
		Relation int32 `parquet:"relation"`
	}
	testutil.Equal(t, "relations", rows[edge](t, d, "edge_relations"), []edge{{0, 1}, {3, 1}, {1, 0}, {2, 1}})
	testutil.Equal(t, "batches", batchesOf(t, d), []dataset.Batch{{
		Split: "all", SampleIndex: []int64{0, 1, 3, 2}, NodesPerHop: []int32{2, 2}, EdgesPerHop: []int32{2}, NodeType: []int32{0, 0, 1, 1},
		EdgeSrc: []int32{2, 3}, EdgeDst: []int32{1, 1}, EdgeType: []int32{0, 1}, EdgeID: []int64{1, 2}, EdgeTime: []int64{20, 30},
		SeedTime: []int64{35, 35}, NodeSeed: []int32{0, 1, 1, 1},
	}})
}
