package compat_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/hopmill/hopmill/internal/testing/testutil"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/kernels/sample"
	"github.com/hopmill/hopmill/pipeline"
	"github.com/hopmill/hopmill/transforms"
)

func run(t *testing.T, j pipeline.Job) *dataset.Dataset {
	t.Helper()
	j.Out = t.TempDir()
	d, err := pipeline.Run(t.Context(), j)
	testutil.NoError(t, err)
	return d
}

func rows[T any](t *testing.T, d *dataset.Dataset, table string) (all []T) {
	t.Helper()
	for row, err := range dataset.Rows[T](t.Context(), d, table) {
		testutil.NoError(t, err)
		all = append(all, row)
	}
	return all
}

// digest hashes the batches' values. It names its columns, so that neither a new one nor the files' layout changes it.
func digest(batches []dataset.Batch) string {
	var text []byte
	for _, b := range batches {
		text = fmt.Appendln(text, b.Split, b.Epoch, b.Batch, b.SampleIndex, b.EdgeSrc, b.EdgeDst, b.NodesPerHop, b.EdgesPerHop, b.EdgeID,
			b.NodeType, b.EdgeType, b.PairSrc, b.PairDst, b.PairLabel, b.PairEdgeID, b.PairType, b.SeedTime, b.EdgeTime, b.NodeSeed)
	}
	return hash(text)
}

func hash(text []byte) string { return fmt.Sprintf("%.8x", sha256.Sum256(text)) }

func checkDigest(t *testing.T, d *dataset.Dataset, edges, got, want string) {
	t.Helper()
	if got != want {
		fault := pipeline.Verify(t.Context(), d, pipeline.VerifyParams{Edges: edges})
		t.Errorf("the rows have the digest %s, and must keep %q; the fault that Verify finds in them: %v", got, want, fault)
	}
}

func TestTheBatchesOfASmallGraph(t *testing.T) {
	t.Chdir(t.TempDir())
	testutil.WriteFiles(t, ".", map[string]string{"edges.csv": "src,dst\n1,0\n2,0\n3,0\n4,0\n0,1\n4,1\n5,1\n5,2\n0,3\n1,3\n2,3\n3,4\n"})
	d := run(t, pipeline.Job{Edges: "edges.csv", Sample: &transforms.SampleParams{Fanout: []int{2, 1}, BatchSize: 2, EdgeIDs: true, RandomSeed: 7}})
	testutil.Equal(t, "batches", rows[dataset.Batch](t, d, "batches"), []dataset.Batch{
		{
			Split: "all", Batch: 0, SampleIndex: []int64{3, 1, 0, 5}, NodesPerHop: []int32{2, 2, 0}, EdgesPerHop: []int32{4, 1},
			EdgeSrc: []int32{2, 1, 2, 3, 0}, EdgeDst: []int32{0, 0, 1, 1, 2}, EdgeID: []int64{8, 9, 4, 6, 2},
		},
		{
			Split: "all", Batch: 1, SampleIndex: []int64{2, 5}, NodesPerHop: []int32{2, 0, 0}, EdgesPerHop: []int32{1, 0},
			EdgeSrc: []int32{1}, EdgeDst: []int32{0}, EdgeID: []int64{7},
		},
		{
			Split: "all", Batch: 2, SampleIndex: []int64{4, 0, 3, 1}, NodesPerHop: []int32{2, 1, 1}, EdgesPerHop: []int32{3, 1},
			EdgeSrc: []int32{2, 2, 0, 3}, EdgeDst: []int32{0, 1, 1, 2}, EdgeID: []int64{11, 2, 3, 9},
		},
	})
}

// Users repeat experiments by their random seed, so a digest changes only where its batches were wrong.
func TestTheBatchesOfEachWayOfSampling(t *testing.T) {
	t.Chdir(t.TempDir())
	writeInputs(t)
	type (
		job    = pipeline.Job
		params = transforms.SampleParams
		edges  = transforms.EdgeParams
		groups = transforms.GroupParams
	)
	seeds := func(path string) transforms.SeedParams {
		return transforms.SeedParams{Tables: []transforms.SeedTable{{Path: path}}}
	}
	typed := func(links bool) job {
		return job{EdgeTables: []pipeline.EdgeTable{
			{Path: "follows.csv", EdgeParams: edges{SrcType: "user", DstType: "user", Relation: "follows"}},
			{Path: "likes.csv", EdgeParams: edges{SrcType: "user", DstType: "item", Relation: "likes", Reverse: true, Links: links}},
		}}
	}
	var (
		plain     = job{Seeds: seeds("seeds.csv")}
		weighted  = job{Seeds: seeds("seeds.csv"), EdgeParams: edges{Weight: "weight"}}
		timed     = job{Seeds: seeds("queries.csv"), EdgeParams: edges{Time: "time"}}
		cleaned   = job{GraphParams: transforms.GraphParams{Undirected: true, Dedupe: true}}
		ratios    = job{AnnotateParams: transforms.AnnotateParams{Ratios: []float64{0.6, 0.2, 0.2}, RandomSeed: 7}}
		relations = job{Seeds: seeds("seeds.csv"), EdgeParams: edges{RelationColumn: "kind", Weight: "weight"}}
		split     = run(t, job{Edges: "likes.csv", Split: &transforms.SplitParams{Ratios: []float64{0.8, 0.1, 0.1}, RandomSeed: 7}})
		links     = job{Edges: "likes.csv", EdgeParams: edges{Splits: split.Dir}, GraphParams: transforms.GraphParams{Undirected: true}}
	)
	for _, c := range []struct {
		name, digest string
		job          job
		params       params
	}{
		{"frontier", "e122e7bf03f78e80", plain, params{Fanout: []int{15, 10, 2}}},
		{"all", "b13eda8f39ebfe9b", plain, params{Fanout: []int{5, 3}, Expand: sample.ExpandAll}},
		{"wide", "8bce7538c189a2c4", plain, params{Fanout: []int{70, -1}}},
		{"replace", "ffca507501aedeee", plain, params{Fanout: []int{5, 3}, Replace: true}},
		{"in order", "02a87a579069f87c", plain, params{Fanout: []int{5}, KeepOrder: true}},
		{"epochs", "327305bd0327b283", cleaned, params{Fanout: []int{3}, Epochs: 3}},
		{"subsets", "25d720b975bfa675", job{}, params{Fanout: []int{3}, Epochs: 3, MaxSeeds: 100}},
		{"ratios", "2dcc5b2418a527f7", ratios, params{Fanout: []int{3}, Epochs: 2}},
		{"weighted", "41daaf3826c17807", weighted, params{Fanout: []int{15, 3}}},
		{"weighted wide", "bcc43f4f2b70f259", weighted, params{Fanout: []int{70, -1}}},
		{"weighted replace", "ddb445b9de36f684", weighted, params{Fanout: []int{5, 3}, Replace: true}},
		{"heaviest", "af9a3e87359d6bfb", weighted, params{Fanout: []int{5, 3}, Pick: sample.Heaviest}},
		{"typed", "a410c6a3fbaca76f", typed(false), params{Fanout: []int{3, 2}, RelationFanout: map[string][]int{"follows": {2, 0}}}},
		{"weighted relations", "0eddabb443b560d8", relations, params{Fanout: []int{3, 2}}},
		{"timed", "f1e54f0a5403f89e", timed, params{Fanout: []int{5, 3}}},
		{"latest", "f05fa7211f978989", timed, params{Fanout: []int{5, 3}, Pick: sample.Latest}},
		{"links", "7c047462e0287e5c", links, params{Fanout: []int{3, 2}, Epochs: 2, Negatives: transforms.NegativeParams{Count: new(2)}}},
		{"negatives by degree", "557db79d6e38ffd9", job{EdgeParams: edges{SplitColumn: "split"}}, params{Fanout: []int{2}, MaxSeeds: 200, Negatives: transforms.NegativeParams{By: "degree"}}},
		{"typed links", "ca36cfe5e216397f", typed(true), params{Fanout: []int{2, 2}, MaxSeeds: 200}},
		{"timed links", "460c77f74b251e18", job{EdgeParams: edges{Time: "time", Links: true}}, params{Fanout: []int{3, 2}, MaxSeeds: 200}},
		{"partition", "69f79f7a23924830", job{}, params{Fanout: []int{3}, Epochs: 2, Groups: groups{Partition: "nodes.csv"}}},
		{"clusters", "3ccbeb038639c1bd", job{}, params{Epochs: 2, Groups: groups{Partition: "nodes.csv", PartsPerBatch: 3}}},
		{"coloring", "6a9eb1a5dbb86859", job{}, params{Fanout: []int{3}, Epochs: 2, Groups: groups{Coloring: "nodes.csv"}}},
		{"labor", "25e5bc527b34c6d5", plain, params{Fanout: []int{5, 3}, Sampler: transforms.SamplerLabor}},
		{"weighted labor", "5eb6b0966174ed96", weighted, params{Fanout: []int{5, 3}, Sampler: transforms.SamplerLabor}},
		{"ppr", "e9174051234d187f", plain, params{Fanout: []int{10, 0}, Sampler: transforms.SamplerPPR, PPR: transforms.PPRParams{Tolerance: 0.002}}},
		{"induced", "010e668e3dd6d9f7", plain, params{Fanout: []int{3, 2}, Subgraph: transforms.SubgraphInduced}},
		{"bidirectional", "5da12eb19fdc5826", plain, params{Fanout: []int{3, 2}, Subgraph: transforms.SubgraphBidirectional}},
		{"fixed negatives", "390358426867f7c2", links, params{Fanout: []int{2}, Negatives: transforms.NegativeParams{Eval: 5}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			if c.job.Edges == "" && c.job.EdgeTables == nil {
				c.job.Edges = "edges.csv"
			}
			if c.params.Groups.PartsPerBatch == 0 {
				c.params.BatchSize = 64
			}
			c.params.RandomSeed, c.params.EdgeIDs, c.job.Sample = 7, true, &c.params
			d := run(t, c.job)
			checkDigest(t, d, c.job.Edges, digest(rows[dataset.Batch](t, d, "batches")), c.digest)
		})
	}
}

func TestTheWalksOfEachKind(t *testing.T) {
	t.Chdir(t.TempDir())
	writeInputs(t)
	type (
		params = transforms.WalkParams
		edges  = transforms.EdgeParams
	)
	for _, c := range []struct {
		name, digest string
		edges        edges
		params       params
	}{
		{"uniform", "afa99c194eefbabd", edges{}, params{}},
		{"weighted", "54200ab264193efd", edges{Weight: "weight"}, params{}},
		{"node2vec", "bb7d6d894036875f", edges{}, params{P: 0.5, Q: 4}},
		{"weighted node2vec", "572f7b3cb38213b8", edges{Weight: "weight"}, params{P: 4, Q: 0.5}},
		{"metapath", "2418f25441ad233f", edges{RelationColumn: "kind"}, params{Metapath: []string{"buys", "views"}}},
		{"restarts", "11ebe52ec6e5fb85", edges{}, params{Restart: 0.3}},
		{"timed", "dd4146c3983f877a", edges{Time: "time"}, params{}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.params.Length, c.params.Walks, c.params.RandomSeed = 8, 2, 7
			d := run(t, pipeline.Job{Edges: "edges.csv", EdgeParams: c.edges, Walk: &c.params})
			checkDigest(t, d, "edges.csv", hash(fmt.Append(nil, rows[walk](t, d, "walks"))), c.digest)
		})
	}
}

func TestTheFoldsAndBatchesOfWholeGraphs(t *testing.T) {
	t.Chdir(t.TempDir())
	writeInputs(t)
	d := run(t, pipeline.Job{Edges: "bonds.csv", Nodes: "atoms.csv", Batch: &pipeline.Batch{
		GraphSetParams: transforms.GraphSetParams{GraphColumn: "molecule", Folds: 5, Fold: 2},
		BatchParams:    transforms.BatchParams{MaxEdges: 20, Epochs: 2, EdgeIDs: true, RandomSeed: 7},
	}})
	var text []byte
	for _, b := range rows[dataset.GraphBatch](t, d, "batches") {
		text = fmt.Appendln(text, b.Split, b.Epoch, b.Batch, b.GraphIndex, b.SampleIndex, b.EdgeSrc, b.EdgeDst, b.EdgeID)
	}
	checkDigest(t, d, "bonds.csv", hash(text), "bb458800d10a5bc4")
}
