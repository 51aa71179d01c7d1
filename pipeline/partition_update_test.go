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

	"github.com/hopmill/hopmill/internal/testing/beamtest"
	"github.com/hopmill/hopmill/internal/testing/buckettest"
	"github.com/hopmill/hopmill/internal/testing/testutil"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/pipeline"
	"github.com/hopmill/hopmill/transforms"
)

type updatedRow struct {
	ID       string `parquet:"id"`
	Part     int32  `parquet:"part"`
	Previous int32  `parquet:"previous_part"`
}

// pathOf returns the edges of a path through the nodes from first to last, each of which is named by its number times step, modulo 1009.
func pathOf(first, last, step int) string {
	var text strings.Builder
	text.WriteString("src,dst\n")
	for u := first; u < last; u++ {
		fmt.Fprintf(&text, "%d,%d\n", u*step%1009, (u+1)*step%1009)
	}
	return text.String()
}

// cutting makes j a partition into that many parts, which updates the one in previous if that is set.
func cutting(j pipeline.Job, parts int, previous string) pipeline.Job {
	j.Sample = nil
	j.Partition = &pipeline.Partition{PartitionParams: transforms.PartitionParams{Parts: parts, Previous: previous, Preset: "fast"}}
	return j
}

func counts(u *dataset.PartitionUpdate) [4]int64 {
	return [4]int64{u.Kept, u.Moved, u.Added, u.Removed}
}

func TestAnUpdateMatchesIDsThatTurnedIntoStrings(t *testing.T) {
	j := cutting(jobOn(t, pathOf(0, 19, 1), ""), 2, "")
	j.Partition.Imbalance = new(0.0)
	before := run(t, j)

	// One part loses 6 of its 10 nodes, and the other gains 2 at its far end. Each must then have 8.
	j = cutting(jobOn(t, pathOf(6, 19, 1)+"19,x\nx,y\n", ""), 0, before.Dir)
	j.Partition.Halo = &transforms.HaloParams{Hops: 1}
	after := verified(t, j, j.Edges)
	testutil.Equal(t, "kept, moved, added and removed", counts(after.Partition.Update), [4]int64{12, 2, 2, 6})
	testutil.Equal(t, "cuts", []float64{after.Partition.Cut, after.Partition.Update.FreshCut}, []float64{2, 1})
	var moved []string
	for _, row := range tableRows[updatedRow](t, after, "assignment") {
		if row.Previous >= 0 && row.Previous != row.Part {
			moved = append(moved, row.ID)
		}
	}
	testutil.Equal(t, "moved", moved, []string{"10", "11"})

	checkDamages(t, after, pipeline.VerifyParams{Edges: j.Edges}, map[string]damage{
		"update.moved is 3":       inManifest(func(d *dataset.Dataset) { d.Partition.Update.Moved++ }),
		"update.removed is 7":     inManifest(func(d *dataset.Dataset) { d.Partition.Update.Removed++ }),
		"update.random_cut is":    inManifest(func(d *dataset.Dataset) { d.Partition.Update.RandomCut++ }),
		"1 pairs of edge_sample":  inManifest(func(d *dataset.Dataset) { d.Partition.EdgeSample[0] = dataset.NodePair{0, 0} }),
		"previous_part 2 is outs": inRow("assignment", func(r *updatedRow) { r.Previous = 2 }),
		// Node 10 has moved and node 12 has not, so the counts still hold when they trade roles.
		"but its previous_part in": rewrite("assignment", 0, func(rows []updatedRow) []updatedRow {
			rows[0].Previous, rows[2].Previous = rows[0].Part, rows[0].Part
			return rows
		}),
	})

	back := cutting(jobOn(t, pathOf(6, 19, 1), ""), 2, after.Dir)
	back.Partition.Imbalance = new(0.5)
	testutil.Equal(t, "with integers again", counts(verified(t, back, back.Edges).Partition.Update), [4]int64{14, 0, 0, 2})
}

func TestAnUpdateMatchesIDsWithinTheirTypes(t *testing.T) {
	typed := func(edges, dstType, previous string) pipeline.Job {
		j := cutting(jobOn(t, edges, ""), 2, previous)
		j.EdgeParams = transforms.EdgeParams{SrcType: "user", DstType: dstType}
		return j
	}
	before := run(t, typed("src,dst\n1,2\n2,1\n", "item", ""))
	for dstType, want := range map[string][4]int64{"item": {4, 0, 2, 0}, "shop": {2, 0, 4, 2}} {
		j := typed("src,dst\n1,2\n2,1\n0,3\n", dstType, before.Dir)
		testutil.Equal(t, dstType, counts(verified(t, j, j.Edges).Partition.Update), want)
	}
	_, err := pipeline.Run(t.Context(), cutting(jobOn(t, "src,dst\n1,2\n", ""), 2, before.Dir))
	testutil.ErrorContains(t, err, "has node types and the graph has none")
}

func TestAnUpdateCountsNoHeldOutEdge(t *testing.T) {
	split := func(more, previous string) pipeline.Job {
		j := cutting(jobOn(t, "src,dst,split\n1,2,train\n3,4,train\n"+more, ""), 2, previous)
		j.EdgeParams.SplitColumn = "split"
		return j
	}
	before := run(t, split("1,3,test\n", ""))
	j := split("5,1,train\n6,3,train\n5,3,test\n5,4,test\n6,1,test\n6,2,test\n", before.Dir)
	after := verified(t, j, j.Edges)
	testutil.Equal(t, "cut", after.Partition.Cut, 0)

	// A leak that was allowed but did not occur stops no later update.
	j.AllowLeak = []string{"parts"}
	j.Partition.Previous = verified(t, j, "").Dir
	j.AllowLeak = nil
	verified(t, j, "")

	unsplit := run(t, cutting(jobOn(t, "src,dst\n1,2\n3,4\n", ""), 2, ""))
	j.Partition.Previous = unsplit.Dir
	stopsFor(t, j, "parts", "follow all the edges of their graph")
	j.AllowLeak = []string{"parts"}
	stopsFor(t, split("1,3,test\n", run(t, j).Dir), "parts", "were kept from a partition")
}

func TestAnUpdateStopsWhereEdgesHaveLeftTrain(t *testing.T) {
	split := func(edges, previous string) pipeline.Job {
		j := cutting(jobOn(t, "src,dst,split\n"+edges, ""), 2, previous)
		j.EdgeParams = transforms.EdgeParams{SplitColumn: "split", SrcType: "user", DstType: "item"}
		return j
	}
	before := run(t, split("9,9,train\n10,9,train\n11,10,train\n9,10,test\n", ""))
	// All indexes shift, and the ids change their order as they become strings.
	j := split("9,9,train\n10,9,test\n11,10,train\n9,10,train\n0,0,train\nx,x,train\n", before.Dir)
	stopsFor(t, j, "parts", "have since left train (1 of them)")
	j.Memory, j.Shards = 1, 3
	stopsFor(t, j, "parts", "have since left train (1 of them)")

	// An edge that was gone for a night still shaped the parts.
	without := verified(t, split("9,9,train\n11,10,train\n9,10,test\n", before.Dir), "")
	stopsFor(t, split("9,9,train\n10,9,test\n11,10,train\n", without.Dir), "parts", "have since left train (1 of them)")
}

func TestAnUpdateFindsOneEdgeThatLeftTrainAmongMany(t *testing.T) {
	// The edges meet at one time, so that the last training time shows nothing.
	edges := "src,dst,t,split\n" + strings.ReplaceAll(strings.TrimPrefix(pathOf(0, 1008, 1), "src,dst\n"), "\n", ",5,train\n") + "0,500,5,test\n"
	split := func(edges, time, previous string) pipeline.Job {
		j := cutting(jobOn(t, edges, ""), 2, previous)
		j.EdgeParams = transforms.EdgeParams{SplitColumn: "split", Time: time}
		return j
	}
	var before *dataset.Dataset
	for _, time := range []string{"", "t"} {
		before = run(t, split(edges, time, ""))
		testutil.Equal(t, "hashes", before.Tables["counted_edges"].Rows, 1008)
		stopsFor(t, split(strings.Replace(edges, "700,701,5,train", "700,701,5,test", 1), time, before.Dir), "parts", "have since left train (1 of them)")
	}
	stopsFor(t, split(edges, "", before.Dir), "parts", "cannot be matched")
	later := run(t, split(strings.Replace(edges, "700,701,5,train", "700,701,6,test", 1), "t", before.Dir))
	testutil.Equal(t, "hashes, with that of the edge that is gone", later.Tables["counted_edges"].Rows, 1008)
}

func TestAnUpdateJudgesTimesByTheHeldOutLinks(t *testing.T) {
	timed := func(edges, previous string) pipeline.Job {
		j := cutting(jobOn(t, "src,dst,t,split\na,b,1,train\n"+edges, ""), 2, previous)
		j.EdgeParams = transforms.EdgeParams{SplitColumn: "split", Time: "t"}
		return j
	}
	before := run(t, timed("b,c,5,train\nc,d,7,test\n", ""))
	// The last training link goes, but the parts follow it on every later night.
	after := run(t, timed("c,d,7,test\n", run(t, timed("c,d,7,test\n", before.Dir)).Dir))
	testutil.Equal(t, "follows until", *after.Partition.Update.FollowsUntil, 5)
	stopsFor(t, timed("c,d,4,test\n", after.Dir), "parts", "later than this graph's last training link")

	j := timed("b,c,5,test\nc,d,7,test\n", before.Dir)
	j.EdgeParams.TimeUnit = "s"
	stopsFor(t, j, "parts", "cannot be matched")
	inMilliseconds := timed("b,c,5,train\nc,d,7,test\n", "")
	inMilliseconds.EdgeParams.TimeUnit = "ms"
	j.Partition.Previous = run(t, inMilliseconds).Dir
	stopsFor(t, j, "parts", "cannot be matched")

	// Links without splits hold nothing out.
	j = timed("b,c,5,\n", "")
	j.EdgeParams = transforms.EdgeParams{Links: true, Time: "t"}
	j.Partition.Previous, j.Out = run(t, j).Dir, t.TempDir()
	testutil.Equal(t, "counts", counts(run(t, j).Partition.Update), [4]int64{3, 0, 0, 0})
}

// A kill during the commit leaves the journal, the tables of both partitions and the manifest of either, and perhaps no file that keeps its name.
func TestAPartitionIsUpdatedInPlace(t *testing.T) {
	j := cutting(jobOn(t, pathOf(0, 9, 1), ""), 2, "")
	j.Partition.Halo = &transforms.HaloParams{Hops: 1}
	dir := run(t, j).Dir
	before := testutil.ReadFiles(t, dir)
	j.Edges, j.Out, j.Partition.Previous = jobOn(t, pathOf(0, 11, 1), "").Edges, dir, dir
	updated := run(t, j)
	testutil.Equal(t, "counts", counts(updated.Partition.Update), [4]int64{10, 0, 2, 0})
	after := testutil.ReadFiles(t, dir)
	both := maps.Clone(before)
	maps.Copy(both, after)
	journal, err := json.Marshal(map[string]any{"owned": slices.DeleteFunc(slices.Collect(maps.Keys(both)), func(name string) bool { return name == dataset.ManifestName })})
	testutil.NoError(t, err)
	testutil.WriteFiles(t, dir, both)
	testutil.WriteFiles(t, dir, map[string]string{"_commit.json": string(journal)})
	testutil.NoError(t, pipeline.Verify(t.Context(), updated, pipeline.VerifyParams{}))
	maps.DeleteFunc(both, func(name, _ string) bool { return before[name] != "" && after[name] != "" })
	testutil.Equal(t, "files that both have: three manifests and partition.txt", (len(before)+len(after)-len(both))/2, 4)
	for i, files := range []map[string]string{before, after} {
		testutil.NoError(t, os.RemoveAll(dir))
		testutil.WriteFiles(t, dir, both)
		testutil.WriteFiles(t, dir, map[string]string{"_commit.json": string(journal), dataset.ManifestName: files[dataset.ManifestName]})
		d := run(t, j)
		testutil.NoError(t, pipeline.Verify(t.Context(), d, pipeline.VerifyParams{Edges: j.Edges}))
		now := testutil.ReadFiles(t, dir)
		testutil.Equal(t, "updates", d.Updates(), i+1)
		testutil.Equal(t, "files", len(now), len(after))
		testutil.Equal(t, "parts", now["partition.txt"], after["partition.txt"])
	}

	_, err = pipeline.Run(t.Context(), pipeline.Job{Graph: filepath.Join(dir, "parts", "part-00000"), Sample: &transforms.SampleParams{Fanout: []int{1}, Changed: true}, Out: t.TempDir()})
	testutil.ErrorContains(t, err, "is a part of a partition, which does not list changed nodes")
}

func TestAnUpdateTakesAGraphWhoseNewEdgesIgnoreTheParts(t *testing.T) {
	// The same nodes get 25 times as many edges, none of which follows the old ones.
	var loops strings.Builder
	for u := range 1009 {
		fmt.Fprintf(&loops, "%d,%d\n", u, u)
	}
	before := run(t, cutting(jobOn(t, pathOf(0, 40, 1)+loops.String(), ""), 4, ""))
	after := run(t, cutting(jobOn(t, pathOf(0, 40, 1)+strings.TrimPrefix(pathOf(0, 1008, 400), "src,dst\n"), ""), 4, before.Dir))
	testutil.Equal(t, "counts", counts(after.Partition.Update), [4]int64{1009, 0, 0, 0})
	if warnings := strings.Join(after.Warnings, "\n"); !strings.Contains(warnings, "hardly better than random ones") {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestAnUpdateInShardsIsTheSameOnAnyShardsAndRunner(t *testing.T) {
	before := run(t, cutting(jobOn(t, pathOf(0, 399, 37), ""), 4, ""))
	j := cutting(jobOn(t, pathOf(100, 429, 37), ""), 4, before.Dir)
	whole := verified(t, j, j.Edges)
	j.Memory, j.Shards = 1, 1
	want := verified(t, j, j.Edges)
	testutil.Equal(t, "strategy", want.Execution.Strategy, "sharded")
	testutil.Equal(t, "counts", counts(want.Partition.Update), counts(whole.Partition.Update))
	if want.Partition.Update.Moved == 0 || want.Partition.Cut > whole.Partition.Cut+2 {
		t.Errorf("%d nodes moved, and the cut is %v where it is %v in memory", want.Partition.Update.Moved, want.Partition.Cut, whole.Partition.Cut)
	}
	j.Shards = 3
	beamtest.Each(t, func(t *testing.T, r beamtest.Runner) {
		testutil.Equal(t, "partition.txt", runOn(t, r, j).Files, want.Files)
	})
}

func TestAPartitionInABucketIsUpdated(t *testing.T) {
	b := buckettest.S3(t)
	j := cutting(jobOn(t, pathOf(0, 9, 1), ""), 2, "")
	j.Out = b.URL + "/old"
	j = cutting(jobOn(t, pathOf(0, 11, 1), ""), 0, run(t, j).Dir)
	j.Out = j.Partition.Previous
	d := run(t, j)
	testutil.NoError(t, pipeline.Verify(t.Context(), d, pipeline.VerifyParams{Edges: j.Edges}))
	testutil.Equal(t, "counts", counts(d.Partition.Update), [4]int64{10, 0, 2, 0})
	testutil.Equal(t, "files", len(buckettest.ReadFiles(t, d.Dir)), 1+len(d.AllFiles()))
}

func TestAnUpdateThatTookItsPreviousPlaceVerifies(t *testing.T) {
	before := run(t, cutting(jobOn(t, "src,dst\n1,2\n3,4\n", ""), 2, ""))
	after := run(t, cutting(jobOn(t, "src,dst\n1,2\n3,5\n", ""), 2, before.Dir))
	testutil.Equal(t, "partition.txt", after.Files, before.Files)
	testutil.NoError(t, os.RemoveAll(before.Dir))
	testutil.NoError(t, os.CopyFS(before.Dir, os.DirFS(after.Dir)))
	testutil.NoError(t, pipeline.Verify(t.Context(), after, pipeline.VerifyParams{}))
}

func TestAPartitionOfTheLastReleaseIsUpdated(t *testing.T) {
	stored := filepath.Join("..", "compat", "testdata", "format1")
	j := cutting(pipeline.Job{Graph: filepath.Join(stored, "graph")}, 0, filepath.Join(stored, "partition"))
	testutil.Equal(t, "counts", counts(verified(t, j, "").Partition.Update), [4]int64{5, 0, 0, 0})
}

func TestAnUpdateStopsWhereItCannotBeRight(t *testing.T) {
	edges := pathOf(0, 1008, 1)
	before := run(t, cutting(jobOn(t, edges, ""), 4, ""))
	for want, change := range map[string]func(j *pipeline.Job){
		"has 4 parts, and PartitionParams.Parts is 3": func(j *pipeline.Job) { j.Partition.Parts = 3 },
		"would become part of the input":              func(j *pipeline.Job) { j.Out = filepath.Join(before.Dir, "next") },
		"PartitionParams.Method block does not apply": func(j *pipeline.Job) { j.Partition.Method = "block" },
		"the input is a hypergraph":                   func(j *pipeline.Job) { j.Partition.Pins = new(pipeline.Pins) },
		"the ids of 0 are among the 2":                func(j *pipeline.Job) { j.Edges = jobOn(t, "src,dst\na,b\n", "").Edges },
		"seems to be a partition of another graph":    func(j *pipeline.Job) { j.Edges = jobOn(t, pathOf(0, 1008, 400), "").Edges },
		"the dataset is no partition": func(j *pipeline.Job) {
			j.Partition.Previous = filepath.Join("..", "compat", "testdata", "format1", "graph")
		},
		"missing, unreadable or damaged": func(j *pipeline.Job) {
			j.Partition.Previous = t.TempDir()
			testutil.NoError(t, os.CopyFS(j.Partition.Previous, os.DirFS(before.Dir)))
			testutil.WriteFiles(t, j.Partition.Previous, map[string]string{before.Tables["assignment"].Files[0].Path: "?"})
		},
	} {
		j := cutting(jobOn(t, edges, ""), 4, before.Dir)
		change(&j)
		_, err := pipeline.Run(t.Context(), j)
		testutil.ErrorContains(t, err, want)
	}
}
