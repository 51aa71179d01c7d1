package transforms

import (
	"slices"
	"sync"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/internal/ranges"
	"github.com/hopmill/hopmill/kernels/csc"
	"github.com/hopmill/hopmill/kernels/reindex"
	"github.com/hopmill/hopmill/kernels/sample"
)

func init() { flow.Register(sampleRun{}) }

// sampleRun makes the batches of a run, from the shards, seeds and features at its side.
type sampleRun struct{ To sink }

// sampling is what the tasks of one bundle share.
type sampling struct {
	graph *sample.Graph
	seeds map[string]seedList
	inlineFeatures

	mu       sync.Mutex
	samplers []*sample.Sampler // those not in use
}

func (s sampleRun) Run(t *flow.Task) error {
	r := flow.MetaOf[run](t.Block())
	shared, err := flow.Shared(t, func() (*sampling, error) { return newSampling(t) })
	if err != nil {
		return err
	}
	sampler, err := shared.borrow(r.hops())
	if err != nil {
		return err
	}
	defer shared.giveBack(sampler)
	rows := &batchRows{run: r}
	batchOf := func(i int64, p pick) (sample.Batch, error) {
		return sampler.Sample(sample.Seeds{Nodes: arr.Of(p.nodes)}, r.key(i))
	}
	if r.Groups.induces() {
		var table reindex.Table
		batchOf = func(_ int64, p pick) (sample.Batch, error) { return r.induceFrom(shared.graph, &table, p) }
	}
	for i, p := range r.picks(groupLayoutsOf(t, r.BatchSize)) {
		if err := t.Context().Err(); err != nil {
			return err
		}
		for j := 0; j < len(p.nodes) && !r.AllNodes; j++ {
			p.nodes[j] = shared.seeds[r.Split.Name](p.nodes[j])
		}
		drawn, err := batchOf(int64(i), p)
		if err == nil {
			err = rows.add(drawn, shared.inlineFeatures)
		}
		if err != nil {
			return r.failed(int64(i), err)
		}
		t.Advance(phaseSample, 1)
	}
	return rows.finish(t, s.To)
}

func newSampling(t *flow.Task) (*sampling, error) {
	g, err := graphOf(t.Side(kindShard), t.Side(kindWeightIndex))
	s := &sampling{graph: g, seeds: map[string]seedList{}, inlineFeatures: inlineFeaturesOf(t)}
	lists := seedRuns(t)
	for split, runs := range lists {
		s.seeds[split] = newSeedList(slices.Concat(runs, lists[everyNode]))
	}
	return s, err
}

// graphOf joins consecutive shards, with the indexes of their weights if they have any.
func graphOf(shardBlocks, weightBlocks []flow.Block) (*sample.Graph, error) {
	var shards []csc.Graph
	for _, b := range shardBlocks {
		shards = append(shards, shardOf(b).Graph)
	}
	indexes := make([]sample.Index, len(weightBlocks))
	for i, b := range weightBlocks {
		for _, c := range b.Columns {
			if c.Name == "weight" {
				shards[i].Weight = c.Array
			} else {
				indexes[i] = append(indexes[i], c.Array)
			}
		}
	}
	g, err := sample.NewGraph(shards...)
	if err != nil || len(indexes) == 0 {
		return g, err
	}
	return g.By(sample.Weighted, indexes...)
}

func (s *sampling) borrow(hops sample.Hops) (*sample.Sampler, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if n := len(s.samplers); n > 0 {
		sampler := s.samplers[n-1]
		s.samplers = s.samplers[:n-1]
		return sampler, nil
	}
	return sample.NewSampler(s.graph, hops)
}

func (s *sampling) giveBack(sampler *sample.Sampler) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.samplers = append(s.samplers, sampler)
}

// seedList returns the index of seed i.
type seedList func(i int64) int64

func newSeedList(runs [][]int64) seedList {
	bounds := []int64{0}
	for _, run := range runs {
		bounds = append(bounds, bounds[len(bounds)-1]+int64(len(run)))
	}
	finder := ranges.NewFinder(bounds)
	return func(i int64) int64 {
		r := finder.Find(i)
		return runs[r][i-bounds[r]]
	}
}
