package walk

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/hopmill/hopmill/internal/algo/walking"
	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/input/times"
	"github.com/hopmill/hopmill/internal/leak"
	"github.com/hopmill/hopmill/internal/steps/annotate"
	"github.com/hopmill/hopmill/internal/steps/audit"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/transforms/params"
)

func init() { flow.Register(settleJob{}) }

// kindJob holds the job as its meta.
const kindJob flow.Typed[job] = "walk-job"

// settings are the parameters as they apply to a graph. The manifest records them, and so does a stream.
type settings struct {
	params.WalkParams
	// Weighted and Timed say that the steps follow weights, and go in order of time.
	Weighted bool `json:"weighted"`
	Timed    bool `json:"timed"`
	// Cutoff is TimeCutoff in the graph's unit.
	Cutoff *int64 `json:"cutoff,omitempty"`
	// Starts counts the starts. They are the seeds of Split, or without one all the nodes of SeedType.
	Starts int64  `json:"starts"`
	Split  string `json:"split,omitempty"`
}

// job is what all the tasks of a job share.
type job struct {
	settings
	Rule walking.Rule
	// Walks see the edges up to LastSplit, each from the time that Days gives it.
	LastSplit uint8
	Days      leak.Days `json:",omitempty"`
	// Bounds has the first node of each shard, and then the number of nodes.
	Bounds []int64
	// Every start lies in Begins, and only visits to Counted count.
	Begins, Counted nodeRange
	// CountedType is the last type of the metapath, if there is one.
	CountedType string `json:",omitempty"`
}

// nodeRange is the nodes of one type, or all.
type nodeRange struct{ First, End int64 }

func rangeOf(t dataset.NodeType) nodeRange { return nodeRange{t.Offset, t.Offset + t.NumNodes} }

func jobOf(t *flow.Task) *job {
	j, _ := flow.Shared(t, func() (*job, error) { return new(kindJob.First(t)), nil })
	return j
}

// settleJob applies the parameters to the graph at its side.
type settleJob struct {
	Params   params.WalkParams
	OwnSeeds bool
}

func (s settleJob) Run(t *flow.Task) error {
	p, whole, schema, rule := s.Params, graph.TotalStats(t), graph.SchemaOf(t), audit.RuleOf(t)
	switch {
	case whole.Nodes > core.MaxIndexed:
		return fmt.Errorf("the graph has %d nodes, and walks take up to %d", whole.Nodes, core.MaxIndexed)
	case whole.Part != nil:
		return errors.New("the graph is a part of a partition, and walks need a whole one")
	case p.Visible != "" && !schema.EdgeSplits:
		return wording.New("the graph's edges have no splits, so {WalkParams.Visible} does not apply")
	case schema.EdgeSplits:
		p.Visible = leak.VisibleName(rule.Sight.Counted())
	}
	j := job{
		settings:  settings{WalkParams: p, Weighted: whole.Weighted && !p.Unweighted, Timed: schema.Timed && !p.IgnoreTime},
		Rule:      walking.Rule{Length: p.Length, P: p.P, Q: p.Q, Restart: p.Restart},
		LastSplit: rule.Sight.Counted(), Days: rule.Days, Bounds: graph.BoundsOf(t),
		Begins: nodeRange{End: whole.Nodes}, Counted: nodeRange{End: whole.Nodes},
	}
	if err := j.settleTime(schema); err != nil {
		return err
	}
	if err := j.settleTypes(schema); err != nil {
		return err
	}
	var seedTimes leak.Span
	for _, survey := range annotate.SeedSurveysOf(t, annotate.OfJob) {
		seedTimes = seedTimes.Join(survey.Times)
	}
	if err := j.settleStarts(schema, graph.SplitsOf(t), s.OwnSeeds, seedTimes.Count > 0); err != nil {
		return err
	}
	accepted, err := schema.Allowed.Judge(j.checkTargets(schema, seedTimes, s.Params.Visible != ""))
	if err != nil {
		return err
	}
	kindJob.Emit(t, j)
	entry := core.ManifestEntry{Kind: dataset.KindWalk, Job: core.JobOf("walk", j.settings), Warnings: accepted}
	if s.OwnSeeds {
		entry.Statistics = map[string]int64{"seeds": j.Starts}
	}
	entry.Emit(t)
	return nil
}

func (j *job) settleTime(schema graph.Schema) error {
	switch {
	case !schema.Timed && (j.TimeCutoff != "" || j.IgnoreTime):
		return wording.New("the graph has no times, so {WalkParams.TimeCutoff} and {WalkParams.IgnoreTime} do not apply (build it with {EdgeParams.Time})")
	case j.Timed && j.Rule.SecondOrder():
		return wording.New("the graph has times, and walks in order of time take no {WalkParams.P} or {WalkParams.Q} (leave those out, or add {WalkParams.IgnoreTime})")
	case j.TimeCutoff == "":
		return nil
	}
	cutoff, err := times.Moment("WalkParams.TimeCutoff", j.TimeCutoff, *schema.Time, false)
	j.Cutoff = &cutoff
	return err
}

// settleTypes numbers the metapath's relations, and finds the types at which walks begin and count.
func (j *job) settleTypes(schema graph.Schema) error {
	var path []dataset.Relation
	for i, name := range j.Metapath {
		number, found := schema.RelationNumber(name)
		if !found {
			return noRelation(name, schema.Relations)
		}
		path = append(path, schema.Relations[number])
		j.Rule.Metapath = append(j.Rule.Metapath, number)
		if i > 0 && path[i-1].Dst != path[i].Src {
			return wording.Errorf("in {WalkParams.Metapath}, %q ends at the type %q, and %q begins at %q", path[i-1].Name, path[i-1].Dst, name, path[i].Src)
		}
	}
	switch {
	case len(path) > 0 && cmp.Or(j.SeedType, path[0].Src) != path[0].Src:
		return wording.Errorf("{WalkParams.Metapath} begins at the type %q, and {AnnotateParams.SeedType} is %q", path[0].Src, j.SeedType)
	case len(path) > 0:
		j.SeedType = path[0].Src
		j.CountedType = path[len(path)-1].Dst
		j.Counted = rangeOf(schema.NodeTypes[schema.TypeNumber(j.CountedType)])
	case j.TopK > 0 && len(schema.NodeTypes) > 1:
		return wording.New("the graph has several node types, so {WalkParams.TopK} needs a {WalkParams.Metapath}, whose last type is the one that it counts")
	case j.SeedType == "":
		return nil
	}
	seeded, err := schema.Seeded(j.SeedType)
	j.Begins = rangeOf(seeded)
	return err
}

func noRelation(name string, relations []dataset.Relation) error {
	if relations == nil {
		return wording.New("the graph has no relations for {WalkParams.Metapath} to follow (name them with {EdgeParams.Relation} or {EdgeParams.RelationColumn})")
	}
	var names []string
	for _, r := range relations[:min(len(relations), 20)] {
		names = append(names, r.Name)
	}
	return wording.Errorf("{WalkParams.Metapath} has the relation %q, but the graph has %q", name, names)
}

// settleStarts chooses between seeds and all nodes. Walks from all the nodes of a graph
// with timed seeds would show a model the rows that are later than its training seeds.
func (j *job) settleStarts(schema graph.Schema, splits []dataset.Split, own, haveTimes bool) error {
	if !own && (!haveTimes || !schema.Timed || j.Cutoff != nil) {
		j.Starts = j.Begins.End - j.Begins.First
		return j.checkSize()
	}
	switch {
	case own && len(splits) > 1:
		return wording.New("walks have no splits, so their starts are one table of {SeedParams.Tables}")
	case schema.Timed && !haveTimes && splits[0].Seeds > 0:
		return wording.New("the graph has times, so each start needs one (give a table of ids and times with {SeedParams.Tables})")
	case schema.Timed && (j.IgnoreTime || j.TopK > 0):
		return wording.New("the starts are seeds with times, each of which sees other edges, so {WalkParams.IgnoreTime} and {WalkParams.TopK} do not apply (leave out any {SeedParams.Tables}, and give all nodes one {WalkParams.TimeCutoff})")
	}
	j.Split, j.Starts = splits[0].Name, splits[0].Seeds
	return j.checkSize()
}

func (j *job) checkSize() error {
	if nodes := float64(j.Starts) * float64(j.Walks) * float64(j.Length); nodes > 1<<50 {
		return wording.Errorf("the walks would have %.3g nodes in all (lower {WalkParams.Walks} or {WalkParams.Length})", nodes)
	}
	return nil
}
