package transforms

import (
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/kernels/reindex"
	"github.com/hopmill/hopmill/kernels/sample"
)

func init() { flow.Register(advanceRun{}) }

// exchange samples without any worker holding the graph. In each hop a run sends
// its frontier to the shards, they draw, and the run reindexes what comes back.
// A draw is a function of its key, hop and node, so the batches are those of [sampleRun].
func (s Batches) exchange(b flow.Builder, runs beam.PCollection, to sink) flow.Output {
	inputs := []beam.PCollection{runs}
	if s.seeds.IsValid() {
		questions := b.Spread(askSeeds{}, runs, append(s.groupSizes(), s.seedCounts)...).Only(kindQuestion)
		inputs = append(inputs, b.ByKey(answerSeeds{}, []beam.PCollection{s.seeds, questions}).Only(kindAnswer))
	}
	for hop := range s.params.rounds() {
		advanced := b.ByKey(advanceRun{Hop: hop}, inputs, append(s.groupSizes(), s.graph.extents)...)
		drawn := b.ByKey(drawInShard{hop}, []beam.PCollection{advanced.Only(kindQuestion)}, s.topology...)
		inputs = []beam.PCollection{advanced.Only(kindGrowing), drawn.Only(kindAnswer)}
	}
	return b.ByKey(advanceRun{s.params.rounds(), to}, inputs, s.features...)
}

// kindGrowing holds a run's batches as far as they have been sampled, in the
// columns of the table "batches". Its Key and Meta are those of the run.
const kindGrowing flow.Kind = "growing"

// growing is one such batch.
type growing struct {
	nodes, edgeIDs                     []int64
	src, dst, nodesPerHop, edgesPerHop []int32
}

func growingAt(b flow.Block, i int) growing {
	return growing{
		listAt[int64](b.Get("sample_index"), i), listAt[int64](b.Get("edge_id"), i),
		listAt[int32](b.Get("edge_src"), i), listAt[int32](b.Get("edge_dst"), i),
		listAt[int32](b.Get("nodes_per_hop"), i), listAt[int32](b.Get("edges_per_hop"), i),
	}
}

func (g growing) batch() sample.Batch {
	ints := func(values []int32) *array.Int32 { return arr.Of(values).(*array.Int32) }
	return sample.Batch{
		Nodes: arr.Of(g.nodes).(*array.Int64), EdgeIDs: arr.Of(g.edgeIDs).(*array.Int64),
		Src: ints(g.src), Dst: ints(g.dst), NodesPerHop: ints(g.nodesPerHop), EdgesPerHop: ints(g.edgesPerHop),
	}
}

// frontier returns the nodes that the next hop draws for, which are the last ones.
func (g growing) frontier(r run) []int64 {
	if r.Expand == sample.ExpandAll || r.Groups.induces() {
		return g.nodes
	}
	return g.nodes[len(g.nodes)-int(g.nodesPerHop[len(g.nodesPerHop)-1]):]
}

// grow adds a hop, given how many neighbors each node of the frontier drew.
func (g growing) grow(table *reindex.Table, counts []int32, neighbors, edgeIDs []int64) (growing, error) {
	counts = append(make([]int32, len(g.nodes)-len(counts)), counts...)
	hop, err := table.Reindex(arr.Of(g.nodes), arr.Of(neighbors), arr.Of(counts))
	if err != nil {
		return g, err
	}
	positions := func(a arrow.Array) []int32 { return arr.Convert[int32](arr.Values[int64](a)) }
	return growing{
		slices.Clone(arr.Values[int64](hop.Nodes)), slices.Concat(g.edgeIDs, edgeIDs),
		slices.Concat(g.src, positions(hop.Src)), slices.Concat(g.dst, positions(hop.Dst)),
		append(slices.Clip(g.nodesPerHop), int32(hop.Nodes.Len()-len(g.nodes))), append(slices.Clip(g.edgesPerHop), int32(len(neighbors))),
	}, nil
}

// advanceRun takes in a run's seeds or its last hop. It then asks the shards
// for hop Hop, counted from 0, or finishes the run if there is none.
type advanceRun struct {
	Hop int
	To  sink
}

func (a advanceRun) Run(t *flow.Task) error {
	r, batches, err := a.takeIn(t)
	if err != nil {
		return err
	}
	last, rows := a.Hop == r.rounds(), &batchRows{run: r}
	if !last {
		rows.run.NodeWidth, rows.run.EdgeWidth = 0, 0
	}
	features := inlineFeaturesOf(t)
	for i, b := range batches {
		if err := rows.add(b.batch(), features); err != nil {
			return r.failed(int64(i), err)
		}
	}
	if last {
		t.Advance(phaseSample, r.Slots)
		return rows.finish(t, a.To)
	}
	t.Emit(flow.Block{Kind: kindGrowing, Key: t.Block().Key, Meta: flow.JSON(r), Columns: rows.columns()})
	askForDraws(t, r, batches)
	return nil
}

func (a advanceRun) takeIn(t *flow.Task) (r run, batches []growing, err error) {
	if a.Hop == 0 {
		r = flow.MetaOf[run](t.Input(kindExchangedRun)[0])
		for _, p := range answeredPicks(t, r) {
			batches = append(batches, r.start(p))
		}
		return r, batches, nil
	}
	state, asked := t.Input(kindGrowing)[0], 0
	r = flow.MetaOf[run](state)
	for i := range int(r.Slots) {
		batches = append(batches, growingAt(state, i))
		asked += len(batches[i].frontier(r))
	}
	d, err := joinDraws(t.Input(kindAnswer), asked, r.EdgeIDs)
	table, grow := new(reindex.Table), growing.grow
	if r.Groups.induces() {
		grow = growing.induce
	}
	for i, lo := 0, 0; i < len(batches) && err == nil; i++ {
		hi := lo + len(batches[i].frontier(r))
		from, to := d.starts[lo], d.starts[hi]
		batches[i], err = grow(batches[i], table, d.counts[lo:hi], d.neighbors[from:to], d.edgeIDs[min(from, len(d.edgeIDs)):min(to, len(d.edgeIDs))])
		lo = hi
	}
	if err != nil {
		return r, nil, r.failed(0, err)
	}
	return r, batches, nil
}
