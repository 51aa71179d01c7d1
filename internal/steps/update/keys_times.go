package update

import (
	"cmp"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/ids"
	"github.com/hopmill/hopmill/internal/base/mem"
	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/input/times"
	"github.com/hopmill/hopmill/internal/storage/columns"
	"github.com/hopmill/hopmill/kernels/patch"
)

// A new row may take its time from a row of either source. Every worker holds the times of all nodes,
// so the row only carries the source index of the other to the numbering, which looks the time up.

// timeSourcesOf returns for each node of a new shard the source index of the one that it takes its time from, or
// patch.None. It returns nil for an old shard, and for a type that takes no times.
func (j job) timeSourcesOf(s source, nodeType int) arrow.Array {
	if s.old || j.Types[nodeType].TimeFrom == "" {
		return nil
	}
	forward, edges := int32(j.relationNamed(j.Types[nodeType].TimeFrom)), s.Reader()
	from := slices.Repeat([]int64{patch.None}, s.IDs.Len())
	for at, row := range s.EachEdge() {
		if r := edges.Relation(at); r != forward && j.Relations[r].Forward == forward {
			from[row-s.First] = s.offset + edges.Src(at)
		}
	}
	return arr.Of(from)
}

// borrowedTimes returns the place ("borrower") of each node of a range that has a new row, and its "time_from".
func borrowedTimes(pairs []pair, added columns.Set) columns.Set {
	fates, sources := arr.Values[uint8](added.Get("fate")), arr.Values[int64](added.Get("time_from"))
	var places, from []int64
	for i, node := range pairs {
		if node.added != patch.None && fates[node.added] == listed {
			places, from = append(places, int64(i)), append(from, sources[node.added])
		}
	}
	return columns.Of("borrower", arr.Of(places)).With("time_from", arr.Of(from))
}

// borrowTimes gives the new rows the times that they take from others. The types that those have come first.
func (j job) borrowTimes(n *numbering, origins []flow.Block) {
	steps := func(b flow.Block) int { return j.Types[n.typeOfRange(int(b.Key))].TimeSteps }
	for _, b := range slices.SortedFunc(slices.Values(origins), func(a, b flow.Block) int { return cmp.Compare(steps(a), steps(b)) }) {
		own, from := n.times[min(n.bounds[b.Key], int64(len(n.times))):], arr.Values[int64](b.Get("time_from"))
		for i, place := range arr.Values[int64](b.Get("borrower")) {
			own[place] = times.Never
			if from[i] == patch.None {
				continue
			}
			if lender := n.indexOf(from[i]); lender != patch.None && n.times[lender] != times.Always {
				own[place] = n.times[lender]
			}
		}
	}
}

// timesOfRange returns any times of the nodes in a block of kindRange. It refuses an old node that would take another than it has.
func (j job) timesOfRange(n *numbering, nodes flow.Block) (arrow.Array, error) {
	of := j.Types[n.typeOfRange(int(nodes.Key))]
	if of.TimeFrom == "" {
		return nodes.Get("node_time"), nil
	}
	before, now := arr.Values[int64](nodes.Get("node_time")), n.times[n.bounds[nodes.Key]:n.bounds[nodes.Key+1]]
	for i, old := range arr.Values[int64](nodes.Get("old")) {
		if old != patch.None && before[i] != now[i] {
			return nil, wording.Errorf("node %q of %s would take another time through column %q than it has in %s, and its edges there do not keep their own times (leave that key as it is, or %s)",
				ids.Format(nodes.Get("id"), i), of.Name, j.Tables[j.tableNamed(of.TimeFrom)].Reference, j.Dir, rebuildHint())
		}
	}
	return arr.Of(mem.Append(nil, now)), nil
}
