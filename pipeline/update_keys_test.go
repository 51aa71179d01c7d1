package pipeline_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hopmill/hopmill/internal/testing/beamtest"
	"github.com/hopmill/hopmill/internal/testing/testutil"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/pipeline"
	"github.com/hopmill/hopmill/transforms"
)

// The first night only adds rows. The second also replaces and removes some, and the third adds and replaces.
// A short run has only the second.
func TestUpdatesWithForeignKeysEqualARebuild(t *testing.T) {
	seeds, nights := uint64(1), 1
	if testutil.Long() {
		seeds, nights = 3, 3
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := newShop(t, seed)
			old := run(t, s.whole(""))
			var rebuilt *dataset.Dataset
			if nights == 1 {
				s.night++
			}
			for range nights {
				updated := s.update(old, seed == 1 && s.night == 1)
				rebuilt = run(t, s.whole(old.Dir))
				testutil.NoError(t, pipeline.Verify(t.Context(), updated, pipeline.VerifyParams{}))
				s.checkSameGraph(updated, rebuilt)
				checkChanged(t, old, updated)
				old = updated
			}
			if nights > 1 {
				testutil.Equal(t, "batches", s.batchesOf(old), s.batchesOf(rebuilt))
			}
		})
	}
}

// update runs a night's update: in process, or as a cluster would.
func (s *shop) update(old *dataset.Dataset, remote bool) *dataset.Dataset {
	j := s.change(old)
	p, err := j.ResolvedPipeline(s.t.Context())
	testutil.NoError(s.t, err)
	beamtest.CheckPaths(s.t, p)
	if !remote {
		return run(s.t, j)
	}
	testutil.NoError(s.t, remotest().Run(s.t, p))
	d, err := dataset.Open(s.t.Context(), j.Out)
	testutil.NoError(s.t, err)
	return d
}

func (s *shop) checkSameGraph(got, want *dataset.Dataset) {
	t := s.t
	t.Helper()
	for _, table := range slices.Sorted(maps.Keys(want.Tables)) {
		if !slices.Contains([]string{"graph", "rejected", "dangling_keys"}, table) {
			testutil.Equal(t, fmt.Sprint(table, " of night ", s.night), cellsOf(t, got, table), cellsOf(t, want, table))
		}
	}
	kept := cellsOf(t, got, "dangling_keys")
	for _, key := range cellsOf(t, want, "dangling_keys") {
		testutil.Equal(t, fmt.Sprint("whether the graph knows of ", key), slices.ContainsFunc(kept, func(c cells) bool { return maps.Equal(c, key) }), true)
	}
	describe := func(d *dataset.Dataset) []any {
		all := []any{d.NumNodes, d.NodeTypes, d.Time, d.Statistics["graph_edges"], d.Statistics["max_in_degree"]}
		if s.night == 1 {
			return append(all, d.NumEdges, d.Relations, d.Statistics["null_keys"], d.Statistics["dangling_keys"], d.Statistics["loop_rows"])
		}
		for _, r := range d.Relations { // The graph does not know whether a row that went had a null key or a dangling one.
			all = append(all, r.NumEdges)
			if r.Reference != nil && !s.Graph.DropLoops {
				all = append(all, r.TableRows, r.Reference.NullKeys+r.Reference.DanglingKeys)
			}
		}
		return all
	}
	testutil.Equal(t, "manifest", describe(got), describe(want))
}

func (s *shop) batchesOf(g *dataset.Dataset) []dataset.Batch {
	j := pipeline.Job{Graph: g.Dir, Sample: &transforms.SampleParams{Fanout: []int{2, 2}, BatchSize: 4, EdgeIDs: true}, Out: s.t.TempDir()}
	j.AnnotateParams.SeedType = "users"
	if s.Timed {
		j.Sample.AsOf, j.Sample.Pick = "25", "uniform"
	}
	if s.Dates {
		j.Sample.AsOf = "2024-01-02T12:00"
	}
	return allBatches(s.t, run(s.t, j))
}

func TestAnUpdateStopsWhereItCannotFollowKeys(t *testing.T) {
	table := func(nodeType, text string) pipeline.NodeTable {
		return pipeline.NodeTable{Path: csvFile(t, text), NodeParams: transforms.NodeParams{Type: nodeType}}
	}
	days, orders := table("days", "id,at\n1,2024-01-01T10:00\n2,2024-01-02T10:00\n"), table("orders", "id,day\n5,1\n6,9\n")
	days.Time = "at"
	orders.References, orders.TimeFrom = []transforms.Reference{{Column: "day", Type: "days"}}, "day"
	old := run(t, pipeline.Job{NodeTables: []pipeline.NodeTable{days, orders}, Prepare: new(pipeline.Prepare), Out: t.TempDir()})
	untimed := table("orders", "id,day\n7,1\n")
	untimed.References = []transforms.Reference{{Column: "day", Type: "days", Implied: true}}
	for _, c := range []struct {
		rows   pipeline.NodeTable
		remove string
		want   string
	}{
		{rows: table("days", "id,at\n9,2024-01-03T10:00\n"), want: `the new node "9" of days has an id that dangled in column "day" of orders`},
		{rows: table("days", "id,at\n3,2024-01-03\n"), want: `some new rows at the ends of "orders_day" have dates`},
		{rows: table("orders", "id,day\n5,2\n"), want: `node "5" of orders would take another time through column "day"`},
		{rows: untimed, want: "the new nodes would have other references"},
		{remove: "days", want: `node "1" of days goes, and rows of orders that stay take their times from it`},
		{remove: "orders_day", want: `the edges of "orders_day" are the keys in column "day" of orders`},
	} {
		j := pipeline.Job{Graph: old.Dir, Update: new(transforms.UpdateParams), Out: t.TempDir()}
		if c.remove == "" {
			j.NodeTables = []pipeline.NodeTable{c.rows}
		} else {
			j.Update.Remove = []transforms.Removal{{Name: c.remove, Path: csvFile(t, "id\n1\n")}}
		}
		if _, err := pipeline.Run(t.Context(), j); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestAKeyDoesNotKeepTheNodeThatItNames(t *testing.T) {
	old := run(t, pipeline.Job{
		Edges: csvFile(t, "src,dst\n1,1\n1,2\n"), EdgeParams: transforms.EdgeParams{Relation: "knows", SrcType: "users", DstType: "users"},
		NodeTables: []pipeline.NodeTable{
			{Path: csvFile(t, "id\n1\n"), NodeParams: transforms.NodeParams{Type: "users"}},
			{Path: csvFile(t, "id,user\n5,1\n6,2\n"), NodeParams: transforms.NodeParams{Type: "orders", References: []transforms.Reference{{Column: "user", Type: "users"}}}},
		},
		Prepare: new(pipeline.Prepare), Out: t.TempDir(),
	})
	removal := transforms.Removal{Name: "knows", Path: csvFile(t, "src,dst\n1,2\n")}
	d := run(t, pipeline.Job{Graph: old.Dir, Update: &transforms.UpdateParams{Remove: []transforms.Removal{removal}, IsolatedNodes: "drop"}, Out: t.TempDir()})
	testutil.Equal(t, "nodes, edges and dangling keys", []int64{d.NumNodes, d.Statistics["graph_edges"], d.Statistics["dangling_keys"]}, []int64{3, 3, 1})
}

func TestKeysThatNameARemovedNodeBecomeNull(t *testing.T) {
	table := func(nodeType, text string) pipeline.NodeTable {
		return pipeline.NodeTable{Path: csvFile(t, text), NodeParams: transforms.NodeParams{Type: nodeType}}
	}
	orders := table("orders", "id,user\n5,1\n6,2\n")
	orders.References = []transforms.Reference{{Column: "user", Type: "users"}}
	old := run(t, pipeline.Job{NodeTables: []pipeline.NodeTable{table("users", "id\n1\n2\n"), orders}, Prepare: new(pipeline.Prepare), Out: t.TempDir()})
	j := updating(t, old, "", "id\n2\n")
	j.Update.Remove[0].Name, j.NodeTables = "users", []pipeline.NodeTable{table("orders", "id,user\n7,2\n")}
	d := runUpdate(t, j)
	testutil.Equal(t, "null keys, dangling keys and digests", []int64{d.Statistics["null_keys"], d.Statistics["dangling_keys"], d.Tables["dangling_keys"].Rows}, []int64{2, 0, 0})
	j = updating(t, d, "")
	j.NodeTables = []pipeline.NodeTable{table("users", "id\n2\n")}
	testutil.Equal(t, "edges once the id is back", run(t, j).Statistics["graph_edges"], 2)
}

func TestAnUpdateStopsAfterBadRowsInJoinedTablesWithKeys(t *testing.T) {
	j := pipeline.Job{Prepare: new(pipeline.Prepare), Out: t.TempDir()}
	j.SkipBadRows = true
	j.NodeTables = []pipeline.NodeTable{{Path: csvFile(t, "id,boss\n1,\n,1\n2,1\n"), NodeParams: transforms.NodeParams{
		Type: "staff", References: []transforms.Reference{{Column: "boss", Type: "staff"}},
		Join: []transforms.JoinedTable{{Path: csvFile(t, "id,age\n1,50\n2,30\n")}}, Features: []string{"age"},
	}}}
	refused(t, updating(t, run(t, j), "", "id\n2\n"), "does not record in which of the tables of staff it skipped bad rows")
}
