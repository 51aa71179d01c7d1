package compat_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/hopmill/hopmill/internal/testing/testutil"
)

type walk struct {
	Nodes []int32 `parquet:"walk,list"`
}

// The nodes a, b and c form a cycle, and d leads to the dead end e.
func TestWalksOf020Open(t *testing.T) {
	d := open020(t, "walks")
	var want []walk
	for _, nodes := range [][]int32{{0, 1, 2, 0, 1}, {1, 2, 0, 1, 2}, {2, 0, 1, 2, 0}, {3, 4}, {4}} {
		want = append(want, walk{nodes}, walk{nodes})
	}
	testutil.Equal(t, "walks", rows[walk](t, d, "walks"), want)
	type visits struct {
		Node  string `parquet:"src"`
		Start string `parquet:"dst"`
		Count int64  `parquet:"weight"`
	}
	testutil.Equal(t, "most visited", rows[visits](t, d, "edges"), []visits{
		{"b", "a", 4}, {"c", "a", 2}, {"c", "b", 4}, {"a", "b", 2}, {"a", "c", 4}, {"b", "c", 2}, {"e", "d", 2},
	})
}

// Until 25 ada has posted only in room 1, and until 35 bo only in room 2.
func TestTypedAndTimedWalksOf020Open(t *testing.T) {
	type timedWalk struct {
		Nodes []int32 `parquet:"walk,list"`
		Time  int64   `parquet:"seed_time"`
	}
	testutil.Equal(t, "walks", rows[timedWalk](t, open020(t, "timed-walks"), "walks"), []timedWalk{{[]int32{2, 0}, 25}, {[]int32{3, 1}, 35}})
	type visits struct {
		Room  int64  `parquet:":START_ID(room)"`
		User  string `parquet:":END_ID(user)"`
		Count int64  `parquet:"weight"`
	}
	testutil.Equal(t, "most visited", rows[visits](t, open020(t, "visited"), "edges"), []visits{{1, "ada", 1}, {2, "bo", 1}})
}

func TestSplitsByTimeOf020Open(t *testing.T) {
	type post struct {
		Time  int64  `parquet:"time"`
		Split string `parquet:"split"`
	}
	testutil.Equal(t, "splits", rows[post](t, open020(t, "timed-splits"), "splits"), []post{{10, "train"}, {20, "train"}, {30, "valid"}, {40, "test"}})
}

func TestForestsOf020Open(t *testing.T) {
	type edge struct {
		Src    int64 `parquet:"src"`
		Dst    int64 `parquet:"dst"`
		Weight int64 `parquet:"weight"`
	}
	type member struct {
		ID        int64 `parquet:"id"`
		Component int64 `parquet:"component"`
	}
	d := open020(t, "forest")
	testutil.Equal(t, "forest", rows[edge](t, d, "forest"), []edge{{20, 10, 1}, {30, 20, 2}, {10, 40, 1}, {40, 50, 5}})
	testutil.Equal(t, "weight", d.ForestWeight, "9")
	testutil.Equal(t, "components", rows[member](t, d, "components"), []member{{10, 10}, {20, 10}, {30, 10}, {40, 10}, {50, 10}})
	testutil.Equal(t, "heaviest edges", rows[edge](t, open020(t, "sparse"), "edges"), []edge{{30, 10, 3}, {30, 20, 2}, {40, 30, 4}, {50, 40, 7}})
}

// Part 0 sends page 10, and part 1 sends 30 and 50.
func TestAScheduleOf020Opens(t *testing.T) {
	type message struct {
		Src   int64 `parquet:"src"`
		Dst   int64 `parquet:"dst"`
		Round int32 `parquet:"round"`
		Nodes int64 `parquet:"nodes"`
	}
	testutil.Equal(t, "rounds", rows[message](t, open020(t, "rounds"), "rounds"), []message{{0, 1, 0, 1}, {1, 0, 0, 2}})
}

// The two requests that leave a switch take its two up-links, in either order.
func TestRoutesOf020Open(t *testing.T) {
	type route struct {
		Dst   int64   `parquet:"dst"`
		Links []int32 `parquet:"up_links,list"`
	}
	r := rows[route](t, open020(t, "routes"), "routes")
	first, third := r[0].Links[0], r[2].Links[0]
	testutil.Equal(t, "routes", r, []route{{2, []int32{first}}, {3, []int32{1 - first}}, {0, []int32{third}}, {1, []int32{1 - third}}})
}

// Only the halves 1, 2 and 3, 4 cut a single net.
func TestAPartitionOfAHypergraphOf020Opens(t *testing.T) {
	type member struct {
		ID   int64 `parquet:"id"`
		Part int32 `parquet:"part"`
	}
	d := open020(t, "hypergraph")
	got := rows[member](t, d, "assignment")
	part := got[0].Part
	testutil.Equal(t, "parts", got, []member{{1, part}, {2, part}, {3, 1 - part}, {4, 1 - part}})
	testutil.Equal(t, "nets, and connectivity less 1", []int64{d.Statistics["nets"], d.Partition.Connectivity}, []int64{3, 1})
}

func TestAGeneratedGridOf020Opens(t *testing.T) {
	type edge struct {
		Src int64 `parquet:"src"`
		Dst int64 `parquet:"dst"`
	}
	got := rows[edge](t, open020(t, "grid"), "edges")
	slices.SortFunc(got, func(a, b edge) int { return cmp.Or(cmp.Compare(a.Src, b.Src), cmp.Compare(a.Dst, b.Dst)) })
	testutil.Equal(t, "edges", got, []edge{{0, 1}, {0, 2}, {1, 3}, {2, 3}})
}
