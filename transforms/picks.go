package transforms

import (
	"errors"
	"slices"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/internal/links"
	"github.com/hopmill/hopmill/internal/ranges"
	"github.com/hopmill/hopmill/internal/rng"
)

// pick is the rows of a list of seeds that a batch starts from.
type pick struct {
	// nodes holds their places in the list, until [run.cells] have been filled in,
	// and then their indexes. For links, those are the sources.
	nodes []int64
	// seeds counts the first rows. Any others are the further nodes of some parts, or the user's negatives.
	seeds                       int
	time, dst, edgeID, relation []int64
}

func (p pick) pairs() links.Pairs {
	return links.Pairs{Src: p.nodes, Dst: p.dst, EdgeID: p.edgeID, Relation: p.relation, Time: p.time}
}

// cell is a column of kindSeeds, and where a pick keeps it.
type cell struct {
	name string
	of   func(*pick) *[]int64
}

// cells returns the columns that the run's seeds have, with "index" last.
func (r run) cells() (all []cell) {
	if r.Timed {
		all = append(all, cell{"time", func(p *pick) *[]int64 { return &p.time }})
	}
	if r.Links {
		all = append(all, cell{"dst", func(p *pick) *[]int64 { return &p.dst }}, cell{"edge_id", func(p *pick) *[]int64 { return &p.edgeID }})
	}
	if r.Links && r.Typed {
		all = append(all, cell{"relation", func(p *pick) *[]int64 { return &p.relation }})
	}
	return append(all, cell{"index", func(p *pick) *[]int64 { return &p.nodes }})
}

var errSeedsLackTimes = errors.New("with --time, each seed needs a time of its own (give a table of ids and times with --seeds, or predict the edges with --links)")

// list returns the name of the run's list of seeds.
func (r run) list() string {
	if r.Links {
		return linkList(r.Split.Name)
	}
	return r.Split.Name
}

// picks returns the places that each of the run's batches starts from.
func (r run) picks(groups groupLayouts) []pick {
	switch {
	case r.Slots == 0:
		return nil
	case r.Groups.induces():
		return r.pickParts(groups)
	case r.Groups.set():
		return r.pickFromGroups(groups[r.Split.Name])
	}
	order, size, picks := r.order(), int64(r.BatchSize), make([]pick, r.Slots)
	for i := range picks {
		first := r.batch(int64(i)) * size
		places := make([]int64, min(size, r.epochSeeds(r.Split)-first))
		for j := range places {
			places[j] = order(first + int64(j))
		}
		picks[i] = pick{nodes: append(places, r.givenNegatives(r.batch(int64(i)))...), seeds: len(places)}
	}
	return picks
}

// order returns which seed stands at each position of the run's epoch.
func (r run) order() func(position int64) int64 {
	shuffled := rng.NewPermutation(rng.Root(r.RandomSeed, "shuffle").WithText(r.Split.Name).With(int64(r.Epoch)), r.Split.Seeds)
	switch n := r.epochSeeds(r.Split); {
	case !r.KeepOrder:
		return shuffled.At
	case n < r.Split.Seeds: // a fresh subset, in the seeds' order
		subset := make([]int64, n)
		for i := range subset {
			subset[i] = shuffled.At(int64(i))
		}
		slices.Sort(subset)
		return func(position int64) int64 { return subset[position] }
	}
	return func(position int64) int64 { return position }
}

// seedList is the blocks of a list of seeds.
type seedList struct {
	blocks []flow.Block
	bounds []int64
	finder ranges.Finder
}

func seedListsOf(t *flow.Task) map[string]seedList {
	blocks, lists := map[string][]flow.Block{}, map[string]seedList{}
	for _, b := range t.Side(kindSeeds) {
		name := flow.MetaOf[string](b)
		blocks[name] = append(blocks[name], b)
	}
	for name, own := range blocks {
		l := seedList{blocks: slices.Concat(own, blocks[everyNode]), bounds: []int64{0}}
		for i, b := range l.blocks {
			l.bounds = append(l.bounds, l.bounds[i]+int64(b.Get("index").Len()))
		}
		l.finder = ranges.NewFinder(l.bounds)
		lists[name] = l
	}
	return lists
}

// mappedPicks returns the rows that each of a run's batches starts from, out of the seeds at the task's side.
func mappedPicks(t *flow.Task, r run) ([]pick, error) {
	picks := r.picks(groupLayoutsOf(t, r.BatchSize))
	if r.AllNodes {
		return picks, nil
	}
	lists, _ := flow.Shared(t, func() (map[string]seedList, error) { return seedListsOf(t), nil })
	l := lists[r.list()]
	for _, c := range r.cells() {
		values := make([][]int64, len(l.blocks))
		for i, b := range l.blocks {
			if b.Get(c.name) == nil {
				return nil, errSeedsLackTimes
			}
			values[i] = arr.Values[int64](b.Get(c.name))
		}
		for i, p := range picks {
			own := make([]int64, len(p.nodes))
			for j, place := range p.nodes {
				block := l.finder.Find(place)
				own[j] = values[block][place-l.bounds[block]]
			}
			*c.of(&picks[i]) = own
		}
	}
	return picks, nil
}
