package params

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hopmill/hopmill/internal/base/handle"
	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/leak"
	"github.com/hopmill/hopmill/kernels/walk"
)

// WalkParams say which random walks to take. The zero value takes DeepWalk's from every node.
// Walks follow the graph's weights if it has any, and go in order of time if it has times.
type WalkParams struct {
	// Length is the most nodes in a walk, with its start. The default is 80.
	Length int `json:"length"`
	// Walks is how many begin at each start. The default is 10.
	Walks int `json:"walks"`
	// P and Q are node2vec's parameters, as in [walk.Options]. The default of each is 1.
	P float64 `json:"p"`
	Q float64 `json:"q"`
	// Restart is the probability that a step leads back to the start.
	Restart float64 `json:"restart"`
	// Metapath names the relations that the steps follow in turn. After the last comes the first.
	Metapath []string `json:"metapath,omitempty"`
	// TopK, if set, also finds the nodes that each start's walks visit most, up to that many.
	TopK int `json:"top_k,omitempty"`

	// Unweighted ignores the graph's weights, and IgnoreTime lets a walk take its edges in any order of time.
	Unweighted bool `json:"unweighted,omitempty"`
	IgnoreTime bool `json:"ignore_time,omitempty"`
	// Visible names the splits of edges that walks may take: "train", the default, "train,valid" or "all".
	Visible string `json:"visible,omitempty"`
	// TimeCutoff leaves out the edges from that time on. It is written like the graph's times.
	// Walks from all nodes need one that leaves out the future of the graph's seeds and held-out links.
	TimeCutoff string `json:"time_cutoff,omitempty"`

	// Seeds has the starts, in one split. The walks of a seed with a time take only earlier edges. By default all nodes are
	// starts, or those of SeedType or of the Metapath's first type. But a graph that has seeds with times walks from
	// its training seeds, unless there is a TimeCutoff.
	Seeds    *handle.Seeds `json:"-"`
	SeedType string        `json:"seed_type,omitempty"`
	// KeepOrder leaves the starts in their order, which is otherwise shuffled in each round. It changes no walk.
	KeepOrder bool `json:"keep_order,omitempty"`
	// RandomSeed decides every step and shuffle.
	RandomSeed int64 `json:"random_seed"`

	// Share says which walks a stream has.
	Share WalkShare `json:"share,omitzero"`
}

// WalkShare says which walks a stream has. The zero value is the walks that a dataset would hold.
type WalkShare struct {
	// A stream has the epochs from StartEpoch to before Epochs, whose default is 1. Each has new walks.
	StartEpoch, Epochs int
	// Ranks cuts each epoch into that many runs of one length, of which the stream has number Rank.
	// The last wraps around to the epoch's first walks.
	Rank, Ranks int
}

// WithDefaults fills in the fields that are left out.
func (p WalkParams) WithDefaults() WalkParams {
	p.Length = cmp.Or(p.Length, walk.DefaultLength)
	p.Walks = cmp.Or(p.Walks, 10)
	p.P = cmp.Or(p.P, 1)
	p.Q = cmp.Or(p.Q, 1)
	return p
}

// Validate names every field that is wrong.
func (p WalkParams) Validate() error {
	p = p.WithDefaults()
	errs := []error{walk.Options{Length: p.Length, P: p.P, Q: p.Q, Restart: p.Restart}.Validate()}
	refuse := func(wrong bool, err error) {
		if wrong {
			errs = append(errs, err)
		}
	}
	_, notVisible := leak.ParseVisible(p.Visible)
	s := p.Share
	refuse(p.Walks < 1 || p.Walks > math.MaxInt32, fmt.Errorf("walks is %d, outside 1 to 2^31", p.Walks))
	refuse(p.TopK < 0, wording.Errorf("{WalkParams.TopK} is %d, below 0", p.TopK))
	refuse(p.TopK > 0 && float64(p.Walks)*float64(p.Length) > 1<<30, wording.New("{WalkParams.TopK} counts up to 2^30 visits from a start (lower {WalkParams.Walks} or {WalkParams.Length})"))
	refuse(len(p.Metapath) > 0 && (p.P != 1 || p.Q != 1), wording.New("{WalkParams.P} and {WalkParams.Q} do not apply to a {WalkParams.Metapath}"))
	refuse(slices.Contains(p.Metapath, ""), wording.New("{WalkParams.Metapath} has an empty name"))
	refuse(notVisible != nil, wording.Errorf("{WalkParams.Visible} is %q, not train, train,valid or all", p.Visible))
	refuse(s.Rank < 0 || s.Rank >= cmp.Or(s.Ranks, 1), fmt.Errorf("rank is %d, which is not among %d ranks, counted from 0", s.Rank, cmp.Or(s.Ranks, 1)))
	refuse(s.StartEpoch < 0 || s.StartEpoch >= cmp.Or(s.Epochs, 1) || s.Epochs > math.MaxInt32,
		fmt.Errorf("the first epoch is %d, which is not among %d epochs, counted from 0, or those are over 2^31", s.StartEpoch, cmp.Or(s.Epochs, 1)))
	return invalid(errs...)
}

// ValidateForDataset is [WalkParams.Validate] for walks that are stored.
func (p WalkParams) ValidateForDataset() error {
	if p.Share != (WalkShare{}) {
		return invalid(p.Validate(), wording.New("{WalkShare.Epochs}, {WalkShare.StartEpoch}, {WalkShare.Rank} and {WalkShare.Ranks} are for a stream (store more walks with {WalkParams.Walks})"))
	}
	return p.Validate()
}

// ValidateForStream is [WalkParams.Validate] for walks that are streamed.
func (p WalkParams) ValidateForStream() error {
	if p.TopK != 0 {
		return invalid(p.Validate(), wording.New("{WalkParams.TopK} writes a table, so it needs an output folder (name one with {Job.Out})"))
	}
	return p.Validate()
}
