package pipeline_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/hopmill/hopmill/internal/testing/testutil"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/pipeline"
	"github.com/hopmill/hopmill/transforms"
)

func TestTopKCountsVisits(t *testing.T) {
	type visit struct {
		Src    string `parquet:"src"`
		Dst    string `parquet:"dst"`
		Weight int64  `parquet:"weight"`
	}
	j := jobOn(t, "src,dst\na,d\nd,c\nc,b\nb,c\n", "")
	j.Sample, j.Walk, j.Shards = nil, &transforms.WalkParams{Length: 5, Walks: 3, TopK: 2}, 2
	var got []visit
	for row, err := range dataset.Rows[visit](t.Context(), run(t, j), "edges") {
		testutil.NoError(t, err)
		got = append(got, row)
	}
	// From a, each walk is a d c b c. Of b and d, which tie, the lower index stays.
	testutil.Equal(t, "edges", got, []visit{{"c", "a", 6}, {"b", "a", 3}, {"c", "b", 6}, {"b", "c", 6}, {"b", "d", 6}, {"c", "d", 6}})
}

func TestVisitsToAnotherTypeStayApartFromTheStarts(t *testing.T) {
	j := jobOn(t, "src,dst\n1,2\n2,1\n", "")
	j.EdgeParams.SrcType, j.EdgeParams.DstType, j.EdgeParams.Relation = "user", "item", "buys"
	j.Sample, j.Walk = nil, &transforms.WalkParams{Metapath: []string{"buys"}, TopK: 1}
	near := run(t, j)
	testutil.NoError(t, pipeline.Verify(t.Context(), near, pipeline.VerifyParams{Edges: j.Edges}))
	next := jobOn(t, "", "")
	next.Edges, next.Sample.Fanout = near.Dir+"/edges", []int{1}
	read := run(t, next)
	testutil.Equal(t, "nodes", read.NumNodes, int64(4))
	testutil.Equal(t, "ends", []string{read.Relations[0].Src, read.Relations[0].Dst}, []string{"item", "user"})
}

func TestSweptWalksReportProgressBeforeTheyEnd(t *testing.T) {
	const nodes, length = 4000, 6
	text := []byte("src,dst\n")
	for i := range nodes { // Each step leads to the other half of the nodes, and so to the other shard.
		text = fmt.Appendf(text, "%d,%d\n", i, (i+nodes/2)%nodes)
	}
	j := jobOn(t, string(text), "")
	j.Sample, j.Walk, j.Shards, j.Memory = nil, &transforms.WalkParams{Length: length, Walks: 1}, 2, 1<<14
	var reported []int64
	j.Progress = func(phase string, done, total int64) {
		if phase == "walking" {
			testutil.Equal(t, "total", total, int64(nodes*length))
			reported = append(reported, done)
		}
	}
	testutil.Equal(t, "strategy", run(t, j).Execution.Strategy, "swept")
	if len(reported) < length || reported[len(reported)-1] != nodes*length {
		t.Errorf("the progress is %v, and not some for each step up to %d", reported, nodes*length)
	}
}

func TestVerifyHoldsWalksToTheirRecord(t *testing.T) {
	j := jobOn(t, "src,dst,split\na,b,train\nb,c,test\nc,d,train\n", "")
	j.EdgeParams.SplitColumn = "split"
	j.Sample, j.Walk = nil, &transforms.WalkParams{Length: 3, Walks: 2, TopK: 2, Visible: "all"}
	d := run(t, j)
	testutil.NoError(t, pipeline.Verify(t.Context(), d, pipeline.VerifyParams{Edges: j.Edges}))
	recorded := d.Job["walk"]
	for _, c := range []struct{ from, to, want string }{
		{`"length":3`, `"length":4`, "is no dead end"},
		{`"length":3`, `"length":2`, "has 3 nodes"},
		{`"top_k":2`, `"top_k":1`, "does not say so"},
		{`"walks":2`, `"walks":1`, "the number of walks"},
		{`"visible":"all"`, `"visible":"train"`, "held out"},
		{`"timed":false`, `"cutoff":-9223372036854775808`, "no such edge"},
	} {
		var compact bytes.Buffer
		testutil.NoError(t, json.Compact(&compact, recorded))
		d.Job["walk"] = bytes.Replace(compact.Bytes(), []byte(c.from), []byte(c.to), 1)
		testutil.ErrorContains(t, pipeline.Verify(t.Context(), d, pipeline.VerifyParams{Edges: j.Edges}), c.want)
	}
}

func TestWalksTakeNoEdgeFromTheFutureOfATarget(t *testing.T) {
	// The edges without a split only carry messages, and the last of them is later than the link of valid.
	j := jobOn(t, "src,dst,t,split\na,b,1,\nb,c,5,train\na,d,5,valid\nc,d,7,\nb,d,9,test\n", "")
	j.EdgeParams = transforms.EdgeParams{Time: "t", SplitColumn: "split"}
	j.Sample = nil
	walk := func(cutoff, visible string) pipeline.Job {
		j.Walk, j.Out = &transforms.WalkParams{Walks: 1, TimeCutoff: cutoff, Visible: visible}, t.TempDir()
		return j
	}
	steps := func(j pipeline.Job) int64 { return run(t, j).Statistics["walk_steps"] }
	for _, cutoff := range []string{"", "8"} {
		stopsFor(t, walk(cutoff, ""), "early-seeds", "TimeCutoff 5, the time of the first held-out link")
	}
	testutil.Equal(t, "steps before valid", steps(walk("5", "")), 1)
	testutil.Equal(t, "steps where the splits meet", steps(walk("6", "")), 3)
	run(t, walk("", "train,valid"))

	prepare := j
	prepare.Walk, prepare.Prepare, prepare.Out = nil, new(pipeline.Prepare), t.TempDir()
	prepare.Seeds.Tables = []transforms.SeedTable{{Split: "train", Path: jobOn(t, "", "id,t\na,7\n").Nodes}}
	j = pipeline.Job{Graph: run(t, prepare).Dir}
	stopsFor(t, walk("7", ""), "early-seeds", "Visible train if the walks are for the seeds alone")
	stopsFor(t, walk("8", "train"), "early-seeds", "TimeCutoff 7, the time of the first seed")
	testutil.Equal(t, "steps before the seed", steps(walk("7", "train")), 3)
}

func TestWalksCountADateAsItsDayBesideLaterTimesOfDay(t *testing.T) {
	links := jobOn(t, "src,dst,t,split\na,b,2024-03-09T10:00:00Z,train\nb,c,2024-03-09T11:00:00Z,valid\n", "").Edges
	walk := func(date, cutoff string) pipeline.Job {
		dated := jobOn(t, "src,dst,t\nc,a,"+date+"\n", "").Edges
		return pipeline.Job{Out: t.TempDir(), Walk: &transforms.WalkParams{Walks: 1, TimeCutoff: cutoff}, EdgeTables: []pipeline.EdgeTable{
			{Path: links, EdgeParams: transforms.EdgeParams{SrcType: "user", DstType: "user", Relation: "pays", Time: "t", SplitColumn: "split"}},
			{Path: dated, EdgeParams: transforms.EdgeParams{SrcType: "user", DstType: "user", Relation: "knows", Time: "t"}},
		}}
	}
	stopsFor(t, walk("2024-03-09", ""), "early-seeds", "TimeCutoff 2024-03-09T11:00:00Z")
	testutil.Equal(t, "steps before the link", run(t, walk("2024-03-09", "2024-03-09T11:00:00Z")).Statistics["walk_steps"], 1)
	testutil.Equal(t, "steps with an earlier date", run(t, walk("2024-03-08", "")).Statistics["walk_steps"], 3)
}

func TestWalksPassOverSeedsWithoutTimes(t *testing.T) {
	j := jobOn(t, "src,dst,t\na,b,1\nb,c,2\n", "")
	j.EdgeParams.Time, j.AnnotateParams.Ratios = "t", []float64{0.5, 0.5}
	j.Sample, j.Prepare = nil, new(pipeline.Prepare)
	d := run(t, pipeline.Job{Graph: run(t, j).Dir, Walk: &transforms.WalkParams{Walks: 1}, Out: t.TempDir()})
	testutil.Equal(t, "steps", d.Statistics["walk_steps"], 3)
}
