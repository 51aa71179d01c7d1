package transforms

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/internal/rng"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/kernels/sample"
)

func init() { flow.Register(planBatches{}) }

// kindRun and kindExchangedRun, one for each strategy, hold a run as their Meta.
// Keys count from 0 in the order of the batches.
const (
	kindRun          flow.Kind = "run"
	kindExchangedRun flow.Kind = "exchanged-run"
)

// run is some batches of one epoch: the work of a task, and the rows of a file.
type run struct {
	sampleJob
	Split    dataset.Split
	AllNodes bool // a seed's place is its index
	Epoch    int
	// It has Slots slots: First, and each Stride after.
	First, Stride, Slots int64
	// Wave numbers the runs whose frontiers a shard takes in one task.
	Wave int64
}

// batch returns the number of the run's i-th batch.
func (r run) batch(i int64) int64 { return (r.First + i*r.Stride) % r.Split.Batches }

func (r run) key(i int64) sample.Key {
	return sample.Key{RandomSeed: r.RandomSeed, Split: r.Split.Name, Epoch: r.Epoch, Batch: r.batch(i)}
}

// failed says which of the run's batches an error is about.
func (r run) failed(i int64, err error) error {
	return fmt.Errorf("split %q, epoch %d, batch %d: %w", r.Split.Name, r.Epoch, r.batch(i), err)
}

// pick is the nodes that a batch starts from, the seeds first: their places in the split's list, or their indexes.
type pick struct {
	nodes []int64
	seeds int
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
		picks[i] = pick{places, len(places)}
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

// epochSeeds returns how many of a split's seeds an epoch takes.
func (p SampleParams) epochSeeds(s dataset.Split) int64 {
	if s.Train && p.MaxSeeds > 0 {
		return min(s.Seeds, int64(p.MaxSeeds))
	}
	return s.Seeds
}

// sampleJob is the parameters as they apply to a graph.
type sampleJob struct {
	SampleParams
	Weighted bool `json:"weighted"`
	// The widths of the features in each batch.
	NodeWidth int `json:"inline_node_width,omitempty"`
	EdgeWidth int `json:"inline_edge_width,omitempty"`
}

// planBatches cuts the epochs into runs.
type planBatches struct {
	Params     SampleParams
	Memory     int64
	AlwaysMaps bool
}

// strategy returns the kind of the runs, and reports it.
func (s planBatches) strategy(t *flow.Task, g extent) flow.Kind {
	if g.Weighted {
		g.Bytes += 8 * g.Edges // the index of the weights
	}
	if s.AlwaysMaps || g.Bytes <= s.Memory/2 {
		fact{Strategy: "mapped"}.emit(t)
		return kindRun
	}
	fact{Strategy: "exchange"}.emit(t)
	return kindExchangedRun
}

func (s planBatches) Run(t *flow.Task) error {
	whole, e, splits := wholeExtent(t), encodingOf(t), splitsOf(t)
	r := run{sampleJob: sampleJob{SampleParams: s.Params, Weighted: whole.Weighted}, AllNodes: splits == nil && !s.Params.Groups.set()}
	if r.EdgeIDs = r.EdgeIDs || e.EdgeFeatures != nil; r.InlineFeatures {
		if r.NodeWidth, r.EdgeWidth = widthOf(e.NodeFeatures), widthOf(e.EdgeFeatures); r.NodeWidth+r.EdgeWidth == 0 {
			return errors.New("--inline-features needs features, and the graph has none")
		}
	}
	if splits == nil {
		splits = []dataset.Split{{Name: splitAll, Train: true, Seeds: whole.owned()}}
	}
	if p := whole.Part; p != nil && p.Parts > 1 && len(r.Fanout) > p.Hops() && !r.Groups.induces() {
		fact{Warnings: []string{fmt.Sprintf("the part has a halo of %d hops, so neighborhoods of %d end early at its border (partition with --halo %[2]d)", p.Hops(), len(r.Fanout))}}.emit(t)
	}
	groups := groupLayoutsOf(t, r.BatchSize)
	r.report(t, splits, groups)
	if name := r.Share.Split; name != "" {
		at := slices.IndexFunc(splits, func(s dataset.Split) bool { return s.Name == name })
		if at < 0 {
			return fmt.Errorf("no split is named %q; there are %q", name, splitNames(splits))
		}
		splits = splits[at : at+1]
	}
	runs, perRun := int64(0), r.batchesPerRun(whole, len(groups.parts(splitAll)))
	// A run's frontier takes up to about 16 MiB over all shards, and a task's share an eighth of the budget.
	kind, perWave := s.strategy(t, whole), (max(2, s.Memory>>27) * int64(len(t.Side(kindExtent))))
	for _, r.Split = range splits {
		r.cut(perRun, func(r run) {
			r.Wave = runs / perWave
			t.Emit(flow.Block{Kind: kind, Key: runs, Meta: flow.JSON(r)})
			runs++
		})
	}
	if runs == 0 { // a run of no batches gives the table its schema
		t.Emit(flow.Block{Kind: kind, Meta: flow.JSON(r)})
	}
	return nil
}

func splitNames(splits []dataset.Split) (names []string) {
	for _, s := range splits {
		names = append(names, s.Name)
	}
	return names
}

// report fills in the splits' batches and epochs, and emits them as a fact.
func (j sampleJob) report(t *flow.Task, splits []dataset.Split, groups groupLayouts) {
	f := fact{Job: job("sample", j), Splits: splits, Statistics: map[string]int64{"seeds": 0}}
	for i := range splits {
		s := &splits[i]
		if s.Batches, s.Epochs = j.batches(*s, groups), 1; s.Train {
			s.Epochs = j.Epochs
		}
		if f.Statistics["seeds"] += s.Seeds; s.Seeds == 0 {
			f.Warnings = append(f.Warnings, fmt.Sprintf("the split %q has no seeds, and so no batches", s.Name))
		}
		t.Expect(phaseSample, s.Batches*int64(s.Epochs))
	}
	f.emit(t)
}

// batches returns how many an epoch of a split has.
func (j sampleJob) batches(s dataset.Split, groups groupLayouts) int64 {
	if j.Groups.set() {
		return groups.batches(s.Name, j.Groups)
	}
	return (j.epochSeeds(s) + int64(j.BatchSize) - 1) / int64(j.BatchSize)
}

// cut emits the runs of r.Split that belong to the share.
func (r run) cut(perRun int64, emit func(run)) {
	share := r.Share
	r.Stride = int64(max(1, share.Ranks))
	if !r.Split.Train {
		if share.StartEpoch = 0; share.Split == "" {
			share.StartBatch = 0
		}
	}
	for r.Epoch = share.StartEpoch; r.Epoch < r.Split.Epochs && r.Split.Batches > 0; r.Epoch++ {
		slots := r.Split.Batches
		if left := slots - share.StartBatch; r.Split.Train && left > 0 {
			slots = share.StartBatch + (left+r.Stride-1)/r.Stride*r.Stride
		}
		skipped := (max(0, min(share.StartBatch, slots)-int64(share.Rank)) + r.Stride - 1) / r.Stride
		for r.First = int64(share.Rank) + skipped*r.Stride; r.First < slots; r.First += perRun * r.Stride {
			r.Slots = min(perRun, (slots-r.First+r.Stride-1)/r.Stride)
			emit(r)
		}
		share.StartBatch = 0
	}
}

// batchesPerRun bounds a run's size from the parameters and the whole graph
// alone, so that files are the same however the job runs. Real graphs fill a
// fifth or so of the bound.
func (j sampleJob) batchesPerRun(g extent, parts int) int64 {
	const runValues = 6 << 20 // of 16 bytes, as an edge takes
	frontier := float64(min(int64(j.BatchSize), g.Nodes))
	nodes, values := frontier, frontier+16
	for _, fanout := range j.Fanout {
		edges := min(frontier*float64(g.MaxDegree), float64(g.Edges))
		if fanout != sample.All && (j.Replace || frontier*float64(fanout) < edges) {
			edges = frontier * float64(fanout)
		}
		values, frontier = values+edges, min(edges, float64(g.Nodes))
		if nodes = min(nodes+frontier, float64(g.Nodes)); j.Expand == sample.ExpandAll {
			frontier = nodes
		}
	}
	if j.Groups.induces() {
		share := min(1, float64(j.Groups.PartsPerBatch)/float64(parts))
		nodes, values = share*float64(g.Nodes), float64(share*float64(g.Nodes+g.Edges))+16
	}
	values += (nodes*float64(j.NodeWidth) + values*float64(j.EdgeWidth)) / 4
	return int64(max(1, runValues/values))
}
