package compat_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hopmill/hopmill/internal/testing/testutil"
)

// writeInputs writes the tables of the pinned jobs into the current folder. They
// come from PCG and integer arithmetic alone, so nothing in hopmill can change them.
//
// The graph has sparse ids, hubs, nodes without in-edges, parallel edges and equal
// times. Its weights are 0, small or huge, so that some edges hold most of a node's.
func writeInputs(t *testing.T) {
	const nodes, edges, colors = 1000, 8000, 5
	source := rand.NewPCG(1, 2)
	below := func(n int) int { return int(source.Uint64() % uint64(n)) }
	id := func(node int) int { return 7*node - 100 }
	files := map[string]string{}
	table := func(name, header string, rows int, row func(i int) []any) {
		var text strings.Builder
		for i := range rows {
			fmt.Fprintln(&text, row(i)...)
		}
		files[name] = strings.ReplaceAll(header+"\n"+text.String(), " ", ",")
	}
	table("edges.csv", "src dst weight time split kind", edges, func(int) []any {
		dst := below(1 + below(1+below(nodes)))
		src := below(nodes/colors)*colors + (dst+1+below(colors-1))%colors
		weight := []float64{0, 0.25, 1, 1, 2.5, 3, 7, 1e6}[below(8)]
		return []any{id(src), id(dst), weight, below(500), []string{"train", "train", "train", "valid", "test"}[(src+dst+1)/7%5], []string{"buys", "views"}[below(2)]}
	})
	table("nodes.csv", "id part color", nodes, func(i int) []any { return []any{id(i), i / 125, i % colors} })
	table("seeds.csv", "id", 200, func(i int) []any { return []any{id(i * 37 % 200)} })
	table("queries.csv", "id time", 100, func(i int) []any { return []any{id(i / 2), 5 * i} })
	table("follows.csv", "src dst", 1000, func(int) []any { return []any{fmt.Sprint("u", below(200)), fmt.Sprint("u", below(1+below(200)))} })
	table("likes.csv", "src dst", 1000, func(int) []any { return []any{fmt.Sprint("u", below(200)), below(1 + below(300))} })
	table("atoms.csv", "id molecule", 300, func(i int) []any { return []any{i, i / 5} })
	table("bonds.csv", "src dst", 300, func(int) []any {
		first := 5 * below(60)
		return []any{first + below(5), first + below(5)}
	})
	testutil.WriteFiles(t, ".", files)
}
