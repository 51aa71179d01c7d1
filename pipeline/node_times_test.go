package pipeline_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hopmill/hopmill/internal/testing/beamtest"
	"github.com/hopmill/hopmill/internal/testing/testutil"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/pipeline"
	"github.com/hopmill/hopmill/transforms"
)

// shopOfRows returns a job on two tables. Orders have times and refer to users, who have none.
func shopOfRows(t *testing.T, orders, seeds string) pipeline.Job {
	j := jobOn(t, orders, "")
	j.EdgeParams = transforms.EdgeParams{Src: "id", Dst: "user", SrcType: "order", DstType: "user", Reverse: true}
	j.Nodes, j.NodeParams = j.Edges, transforms.NodeParams{Type: "order", Time: "at"}
	j.Seeds = transforms.SeedParams{Type: "user", Tables: []transforms.SeedTable{{Path: jobOn(t, seeds, "").Edges}}}
	j.Sample = &transforms.SampleParams{Fanout: []int{-1, -1}, KeepOrder: true}
	return j
}

// ordersSeen returns the indexes of the orders that each seed of a batch sees.
func ordersSeen(b dataset.Batch) string {
	seen := make([][]int64, len(b.SeedTime))
	for at, seed := range b.NodeSeed {
		if b.NodeTime[at] != math.MinInt64 {
			seen[seed] = append(seen[seed], b.SampleIndex[at])
			slices.Sort(seen[seed])
		}
	}
	return fmt.Sprint(seen)
}

func TestSeedsSeeTheNodesThatTheirRuleAllows(t *testing.T) {
	const (
		numbers = "id,user,at\n0,a,10\n1,a,20\n2,a,30\n3,a,40\n4,b,5\n"
		dates   = "id,user,at\n0,a,1950-01-01\n1,a,1950-01-02\n2,a,1950-01-03\n3,a,1950-01-03T14:00\n4,b,1950-01-01\n"
	)
	for _, c := range []struct {
		orders, seeds string
		sample        transforms.SampleParams
		want          string
	}{
		{numbers, "a,30\na,41\nb,5", transforms.SampleParams{}, "[[0 1] [0 1 2 3] []]"},
		{numbers, "a,30\na,41\nb,5", transforms.SampleParams{TimeRule: "until", TimeCutoff: "30.5"}, "[[0 1 2] [0 1 2] [4]]"},
		{numbers, "a,30\na,41", transforms.SampleParams{TimeWindow: "10"}, "[[1] [3]]"},
		{numbers, "a,30\na,41", transforms.SampleParams{TimeWindow: "10", TimeRule: "until"}, "[[2] [3]]"},
		{dates, "a,1950-01-03T15:00\na,1950-01-04", transforms.SampleParams{TimeWindow: "2d"}, "[[0 1 3] [1 2 3]]"},
		{dates, "a,1950-01-03\na,1950-01-04", transforms.SampleParams{TimeRule: "until"}, "[[0 1 2] [0 1 2 3]]"},
	} {
		j := shopOfRows(t, c.orders, "id,at\n"+c.seeds+"\n")
		j.Sample.TimeRule, j.Sample.TimeWindow, j.Sample.TimeCutoff = c.sample.TimeRule, c.sample.TimeWindow, c.sample.TimeCutoff
		testutil.Equal(t, fmt.Sprintf("the orders under %+v", c.sample), ordersSeen(allBatches(t, runVerified(t, j))[0]), c.want)
	}
}

func TestNodeTimesAreTheSameOnEveryWay(t *testing.T) {
	job := func() pipeline.Job {
		return shopOfRows(t, "id,user,at\n0,a,10\n1,b,20\n2,a,30\n3,c,40\n", "id,at\na,35\nb,35\nc,50\n")
	}
	want := allBatches(t, runVerified(t, job()))
	testutil.Equal(t, "the times of the orders", want[0].NodeTime[3:], []int64{10, 30, 20, 40})
	j := preparedWithSeeds(t, job())
	j.Memory = 1
	testutil.Equal(t, "the batches of the exchange", allBatches(t, runOn(t, beamtest.Direct, j)), want)
}

func TestAllNodesAreSeedsOnceTheyExist(t *testing.T) {
	j := shopOfRows(t, "id,user,at\n0,a,10\n1,b,20\n2,a,30\n", "")
	j.Seeds = transforms.SeedParams{}
	j.Sample.AsOf, j.Sample.SeedType = "20", "order"
	b := allBatches(t, runVerified(t, j))[0]
	testutil.Equal(t, "the seeds' times and their nodes'", [][]int64{b.SeedTime, b.NodeTime[:b.NodesPerHop[0]]}, [][]int64{{20, 20}, {10, 20}})

	j = jobOn(t, "user,item\na,x\nb,y\nc,y\n", "")
	j.EdgeParams = transforms.EdgeParams{Src: "user", Dst: "item", SrcType: "user", DstType: "item", Links: true}
	j.Sample = &transforms.SampleParams{Fanout: []int{-1}, AllNodes: true, SeedType: "item", KeepOrder: true}
	b = allBatches(t, runVerified(t, j))[0]
	testutil.Equal(t, "the items of a graph of links, and their users", [][]int32{b.NodesPerHop, b.NodeType}, [][]int32{{2, 3}, {0, 0, 1, 1, 1}})
}

func TestNodeTimesThatStopTheJob(t *testing.T) {
	const orders = "id,user,at\n0,a,1700000000\n"
	timedEdges := func(edges string) pipeline.Job {
		j := jobOn(t, "src,dst,t\n"+edges, "id,since\na,1700000000\nb,1700000005\n")
		j.EdgeParams, j.NodeParams.Time, j.Sample.Fanout = transforms.EdgeParams{Time: "t", Links: true}, "since", []int{1}
		return j
	}
	until := func(j pipeline.Job) pipeline.Job {
		j.Sample.TimeRule = "until"
		return j
	}
	early := shopOfRows(t, orders, "id,at\n0,1699999999\n")
	early.Seeds.Type = "order"
	forgotten := shopOfRows(t, orders, "id,at\na,1700000001\n")
	forgotten.NodeTables = []pipeline.NodeTable{{Path: jobOn(t, "id,at\na,1700000000\n", "").Edges, NodeParams: transforms.NodeParams{Type: "user"}}}
	for want, j := range map[string]pipeline.Job{
		`seed "0" has the time 1699999999, and its node exists only from`: early,
		`the link from "a" to "b" has the time 1700000001`:                timedEdges("a,b,1700000001\n"),
		"the times seem to be in two units":                               timedEdges("a,b,1700000009000\n"),
		`node "c" has edges but no row in the node table, and so no time`: timedEdges("a,c,1700000009\n"),
		`has the column "at"`:                                             forgotten,
		"a link would see itself":                                         until(timedEdges("a,b,1700000009\n")),
		"were rounded up":                                                 until(shopOfRows(t, orders, "id,at\na,1699999999.5\n")),
		"some rows have only a date":                                      until(shopOfRows(t, "id,user,at\n0,a,2024-01-02\n", "id,at\na,2024-01-02T09:00\n")),
	} {
		_, err := pipeline.Run(t.Context(), j)
		testutil.ErrorContains(t, err, want)
	}
}

func TestVerifyHoldsBatchesToTheirRule(t *testing.T) {
	j := shopOfRows(t, "id,user,at\n0,a,10\n1,a,20\n", "id,at,y\na,20,1\n")
	j.Sample.TimeRule, j.Seeds.Label = "until", "y"
	d := runOn(t, beamtest.Direct, j)
	recorded := string(d.Job["sample"])
	for claim, want := range map[string]string{
		`"before"`:             "is not before its seed's",
		`"until", "window": 5`: "before the window",
		`"until", "cutoff": 9`: "beyond the cutoff",
	} {
		d.Job["sample"] = []byte(strings.Replace(recorded, `"until"`, claim, 1))
		testutil.ErrorContains(t, pipeline.Verify(t.Context(), d, pipeline.VerifyParams{}), want)
	}
	d.Job["sample"], d.SeedLabel.NumClasses = []byte(recorded), 1
	testutil.ErrorContains(t, pipeline.Verify(t.Context(), d, pipeline.VerifyParams{}), "label 1 is outside the 1 classes")
}

// The only destination that exists at the first link's time, besides its own, is c.
func TestNegativesExistAtTheirTime(t *testing.T) {
	j := jobOn(t, "src,dst,t\na,b,5\nc,a,5\nd,e,0\nb,d,9\n", "id,since\na,1\nb,1\nc,1\nd,8\ne,8\n")
	j.EdgeParams, j.NodeParams.Time, j.AllowLeak = transforms.EdgeParams{Time: "t", Links: true}, "since", []string{"early-seeds"}
	j.Sample = &transforms.SampleParams{Fanout: []int{-1}, KeepOrder: true, Negatives: transforms.NegativeParams{Count: new(8)}}
	negatives := pairsWith(allBatches(t, runOn(t, beamtest.Direct, j))[0], 0)
	testutil.Equal(t, "the negatives of the first link", negatives[:8], slices.Repeat([][2]int64{{0, 2}}, 8))
}

func TestARowWithoutASplitMayBeEarlierThanItsNode(t *testing.T) {
	withSplit := func(split string) pipeline.Job {
		j := jobOn(t, "src,dst,t,split\n1,2,5,train\n1,3,2,"+split+"\n2,3,9,test\n", "id,born\n1,0\n2,0\n3,4\n")
		j.EdgeParams = transforms.EdgeParams{Time: "t", SplitColumn: "split"}
		j.NodeParams.Time = "born"
		j.Sample = &transforms.SampleParams{Fanout: []int{-1}, BatchSize: 1}
		return j
	}
	stopsFor(t, withSplit("train"), "early-seeds", "its node exists only from 4 on")
	testutil.Equal(t, "rows that only carry messages", runVerified(t, withSplit("")).Statistics["message_rows"], 1)
}
