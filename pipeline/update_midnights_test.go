package pipeline_test

import (
	"fmt"
	"testing"

	"github.com/hopmill/hopmill/internal/testing/testutil"
	"github.com/hopmill/hopmill/pipeline"
)

func TestAnUpdateStopsIfARebuildWouldGuessOtherDates(t *testing.T) {
	nodes := func(first, n int, clock string) string {
		return tableOf("id,at", n, func(i int) string { return fmt.Sprintf("%d,2024-01-01T%s:00Z", first+i, clock) })
	}
	edges := func(first, n int, clock string) string {
		return tableOf("src,dst,at", n, func(i int) string { return fmt.Sprintf("0,1,2024-02-%02dT%s:00Z", first+i, clock) })
	}
	timed := func(j *pipeline.Job) { j.EdgeParams.Time, j.NodeParams.Time = "at", "at" }
	const fewer, more = "count as dates in", "would be nearly all midnights"

	d := graphOf(t, edges(1, 1, "10:07"), nodes(0, 8, "00:00"), timed)
	j := updating(t, d, "")
	j.Nodes = csvFile(t, nodes(8, 2, "10:07"))
	d = run(t, j)
	testutil.Equal(t, "tables with dates while 8 of 10 nodes are midnights", len(d.Time.Days), 1)
	j = updating(t, d, "")
	j.Nodes = csvFile(t, nodes(10, 1, "10:07"))
	refused(t, j, fewer)

	d = graphOf(t, edges(1, 7, "00:00"), nodes(0, 2, "10:07"), timed)
	refused(t, updating(t, d, edges(8, 1, "00:00")), more)
	d = graphOf(t, edges(1, 9, "00:00"), nodes(0, 2, "10:07"), timed)
	d = run(t, updating(t, d, edges(10, 3, "10:07")))
	testutil.Equal(t, "tables with dates while 9 of 12 edges are midnights", len(d.Time.Days), 1)
	refused(t, updating(t, d, edges(13, 1, "10:07")), fewer)
}
