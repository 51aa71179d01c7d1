package transforms

import (
	"slices"
	"sort"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/columns"
	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/internal/links"
	"github.com/hopmill/hopmill/internal/rng"
)

// Negatives are drawn where their source's links are known: from mapped blocks,
// or in one exchange to the shards and one back.

func init() { flow.Register(askNegatives{}, drawNegatives{}) }

// kindNegatives answers a run, its Key, with the destinations ("dst") that were drawn for some of its positives ("at").
const kindNegatives flow.Kind = "negatives"

func (r run) negatives(t *flow.Task) links.Negatives {
	n := links.Negatives{Relations: r.Relations, Splits: 1}
	if r.EdgeSplits {
		n.Split, n.Splits = slices.Index(ratioSplits, r.Split.Name), len(ratioSplits)
	}
	if r.Negatives.By == negativesByDegree {
		n.Degrees, _ = flow.Shared(t, func() (*links.Degrees, error) {
			var colPtrs [][]int64
			for _, b := range t.Side(kindTrainDegrees) {
				colPtrs = append(colPtrs, arr.Values[int64](b.Get("colptr")))
			}
			return links.NewDegrees(colPtrs), nil
		})
	}
	return n
}

func (r run) negativeKey(i int64) rng.Key {
	return rng.Root(r.RandomSeed, "negatives").WithText(r.Split.Name).With(int64(r.Epoch)).With(r.batch(i))
}

// mappedNegatives draws for the run's i-th batch from the blocks at the task's side.
func mappedNegatives(t *flow.Task, r run, i int64, p pick) []int64 {
	ratio := r.ratio()
	if ratio == 0 {
		return nil
	}
	known, _ := flow.Shared(t, func() (all []*links.Known, _ error) {
		for _, b := range t.Side(kindKnown) {
			all = append(all, knownOf(b))
		}
		return all, nil
	})
	drawn, n, key := make([]int64, ratio*p.seeds), r.negatives(t), r.negativeKey(i)
	for place, src := range p.nodes {
		shard := sort.Search(len(known), func(s int) bool { return known[s].First > src }) - 1
		n.Draw(drawn[place*ratio:][:ratio], known[shard], p.pairs(), place, key, place)
	}
	return drawn
}

// askNegatives sends a run's positives to the shards of their sources, as [askForDraws] does its frontiers.
type askNegatives struct{}

func (askNegatives) Run(t *flow.Task) error {
	r := flow.MetaOf[run](t.Input(kindExchangedRun)[0])
	if r.ratio() == 0 {
		return nil
	}
	var batches []columns.Set
	for _, p := range answeredPicks(t, r) {
		set := columns.Of("src", arr.Of(p.nodes)).With("place", arr.Sequence(arr.TypeOf[int32](), 0, p.seeds))
		if r.Typed {
			set = set.With("relation", arr.Of(p.relation))
		}
		if r.Timed {
			set = set.With("time", arr.Of(p.time))
		}
		batches = append(batches, set)
	}
	for shard, set := range cutByShard(t, batches, "src", "") {
		r.ask(t, shard, set)
	}
	return nil
}

type drawNegatives struct{}

func (drawNegatives) LoadsItself() []flow.Kind { return []flow.Kind{kindKnown} }

func (drawNegatives) Run(t *flow.Task) error {
	b, err := t.Side(kindKnown)[t.Block().Key%maxShards].Load(t.Context())
	if err != nil {
		return err
	}
	known := knownOf(b)
	for _, q := range t.Input(kindQuestion) {
		r, pairs, places, lo := flow.MetaOf[run](q), pairsOf(q.Columns), arr.Values[int32](q.Get("place")), 0
		n, ratio := r.negatives(t), r.ratio()
		drawn := make([]int64, ratio*len(places))
		for i, hi := range arr.Values[int32](q.Get("ends")) {
			for key := r.negativeKey(int64(i)); lo < int(hi); lo++ {
				n.Draw(drawn[lo*ratio:][:ratio], known, pairs, lo, key, int(places[lo]))
			}
		}
		t.Emit(flow.Block{Kind: kindNegatives, Key: q.Seq, Seq: q.Key, Columns: columns.Of("dst", arr.Of(drawn)).With("at", q.Get("at"))})
	}
	return nil
}

// answeredNegatives returns what was drawn for each of a run's batches.
func answeredNegatives(t *flow.Task, r run, picks []pick) [][]int64 {
	ratio, batches := r.ratio(), make([][]int64, len(picks))
	all := make([]int64, ratio*len(joinPicks(picks)))
	for _, a := range t.Input(kindNegatives) {
		drawn := arr.Values[int64](a.Get("dst"))
		for i, at := range arr.Values[int32](a.Get("at")) {
			copy(all[int(at)*ratio:][:ratio], drawn[i*ratio:])
		}
	}
	for i, p := range picks {
		batches[i], all = all[:ratio*p.seeds], all[ratio*p.seeds:]
	}
	return batches
}
