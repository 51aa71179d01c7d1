package partition

import (
	"cmp"
	"errors"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/annotate"
	"github.com/hopmill/hopmill/internal/steps/audit"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/transforms/params"
)

func init() { flow.Register(announceParts{}, listParts{}) }

// cutting is what the steps that cut out the parts need to know.
type cutting struct{ Parts, Hops int }

// WriteParts implements transforms.WriteParts.
//
// A task sees one shard, one block of a table or one part. The shards and the parts first find the halos
// together. The shards and the blocks then push their rows to the parts that hold them. The whole graph
// is audited, since a part has too few of its rows to show what leaks.
func WriteParts(s beam.Scope, p Partition, h params.HaloParams) core.Receipts {
	var err error
	if p.graph == nil {
		err = errors.New("the parts of a hypergraph have no halos")
	}
	b := core.NewBuilder(p.Env, s, "WriteParts", h.Validate(), err)
	g, c := *p.graph, cutting{p.params.Parts, h.Hops}
	audited, _ := audit.Add(g, b, audit.Request{DecideRule: audit.DecideRule{Purpose: audit.StoresGraph}})

	inputs := []beam.PCollection{g.Shards, loadNodeTable(b, g)}
	sides := append(slices.Clip(g.Encodings), g.Stats, g.Schema)
	if c.Hops == 0 {
		sides = append(sides, p.parts)
	} else {
		inputs = append(inputs, findHalos(b, g, p.parts, c))
	}
	features, hasFeatures := annotate.LoadFeatures(g, b, core.TableEdgeFeatures)
	senders := []flow.Output{b.ByKey(sendRows{c, hasFeatures}, inputs, sides...)}
	listing := []beam.PCollection{p.parts, g.Schema, audited.Only(audit.KindRule)}
	if dealt, ok := dealSeedsAndLinks(b, g, p.parts, dealRows{c, hasFeatures}); ok {
		senders = append(senders, dealt)
		listing = append(listing, dealt.Only(kindTraining))
	}
	var pieces, edgeIDs []beam.PCollection
	for _, sent := range senders {
		pieces = append(pieces, sent.Pieces(kindPiece))
		if hasFeatures {
			edgeIDs = append(edgeIDs, sent.Pieces(kindEdgeIDs))
		}
	}
	if hasFeatures {
		pieces = append(pieces, fetchEdgeFeatures(b, g, features, edgeIDs))
	}

	sides = slices.Concat(g.Entries, g.Encodings)
	if g.Seeds != nil {
		listing = append(listing, cmp.Or(g.Seeds.Summary, g.Seeds.Order()))
		sides = append(sides, g.Seeds.Order())
	}
	if p.origin.IsValid() {
		listing = append(listing, p.origin)
	}
	listed := b.Once(listParts{c.Parts}, listing...)
	written := b.ByKey(writePart{c}, append(pieces, listed.Only(kindPart)), sides...)
	return core.Receipts{Lineage: p.With(b.Once(announceParts{c.Parts, h}), audited, written), Table: core.TableHalo}
}

// announceParts records the parameters, and says how many parts there are to write.
type announceParts struct {
	Parts int
	Halo  params.HaloParams
}

func (a announceParts) Run(t *flow.Task) error {
	core.ManifestEntry{Job: core.JobOf("halo", a.Halo)}.Emit(t)
	t.Expect(core.PhaseWrite, int64(a.Parts))
	return nil
}

// kindPart stands for a part, its Key.
const kindPart flow.Typed[allParts] = "part"

// allParts is what each part knows of the whole. The counts are those of whichever part has the most.
type allParts struct {
	Nodes                     int64
	MostOwned, MostTrainSeeds int64
	MostOwnedByType           []int64            `json:",omitempty"`
	Links                     *dataset.PartLinks `json:",omitempty"`
	Seeds                     graph.SeedFacts    `json:",omitzero"`
	// Updates is as in [dataset.PartitionUpdate].
	Updates int `json:",omitempty"`
}

// listParts compares the parts, so that their trainers can take equal steps.
type listParts struct{ Parts int }

func (l listParts) Run(t *flow.Task) error {
	owner, schema := ownersOf(t), graph.SchemaOf(t)
	all := allParts{Nodes: int64(len(owner)), MostOwned: l.mostOwned(owner), MostTrainSeeds: l.mostTraining(t, contentSeeds)}
	all.Seeds = graph.SeedFactsOf(t)
	if len(t.Side(kindOrigin)) > 0 {
		all.Updates = kindOrigin.First(t).Updates + 1
	}
	if graph.SplitsOf(t) == nil {
		all.MostTrainSeeds = all.MostOwned
	}
	for _, nodes := range schema.NodeTypes {
		all.MostOwnedByType = append(all.MostOwnedByType, l.mostOwned(owner[nodes.Offset:][:nodes.NumNodes]))
	}
	if schema.Links {
		all.Links = audit.RuleOf(t).ForParts(schema, l.Parts)
		all.Links.MostTrain = l.mostTraining(t, contentLinks)
	}
	for part := range l.Parts {
		t.Emit(kindPart.Block(int64(part), all, nil))
	}
	return nil
}

// mostOwned returns the most of some nodes that one part owns.
func (l listParts) mostOwned(owner []int32) int64 {
	owned := make([]int64, l.Parts)
	for _, part := range owner {
		owned[part]++
	}
	return slices.Max(owned)
}

// mostTraining returns the most training seeds or links that one part was dealt.
func (l listParts) mostTraining(t *flow.Task, of content) int64 {
	dealt := make([]int64, l.Parts)
	for _, b := range t.Side(kindTraining) {
		if kindTraining.Meta(b) != of {
			continue
		}
		for part, count := range arr.Values[int64](b.Get("count")) {
			dealt[part] += count
		}
	}
	return slices.Max(dealt)
}

// ownersOf joins the blocks of kindParts at a task's side.
func ownersOf(t *flow.Task) []int32 {
	owner, _ := flow.Shared(t, func() ([]int32, error) { return core.Int32s(core.JoinColumns(t.Side(kindParts)), "part"), nil })
	return owner
}

// schemaOf is [graph.SchemaOf] for steps that ask once for each part.
func schemaOf(t *flow.Task) *graph.Schema {
	schema, _ := flow.Shared(t, func() (*graph.Schema, error) { return new(graph.SchemaOf(t)), nil })
	return schema
}
