package transforms

import (
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/columns"
	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/internal/links"
	"github.com/hopmill/hopmill/io/dataset"
)

// Shards hold in-edges, and a negative keeps its positive's source. So the links
// are sorted once more, by source, for looking up whether a pair is one of them.

func init() { flow.Register(routePairs{}, sortKnown{}, keepNegatives{}) }

const (
	// kindPairs carries pairs to the shard of their sources, its Key, in the int64 columns of
	// kindLinks. Seq is the Key of their block, "at" their rows in it, and Meta a pairRole.
	kindPairs flow.Kind = "pairs"
	// kindKnown holds the links.Known of a shard, its Key, with its first index as Meta.
	kindKnown flow.Kind = "known"
)

type pairRole struct{ Negative, Reversed bool }

// knowLinks returns blocks of kindKnown, and of kindLinks for those of the user's negatives that are sound.
func (s *Batches) knowLinks(b flow.Builder) (known, negatives beam.PCollection) {
	g, p := s.graph, s.params.Negatives
	needed := p.Pairs != "" || *p.withDefaults().Count > 0
	inputs := []beam.PCollection{g.extents, b.Each(routePairs{Needed: needed}, g.links, g.extents, g.schema).Only(kindPairs)}
	if p.Pairs == "" {
		return b.ByKey(sortKnown{}, inputs, g.extents, g.schema).Only(kindKnown), negatives
	}
	given, read := g.readPairs(b, p.Pairs, p.PairParams)
	inputs = append(inputs, b.Each(routePairs{Needed: true, Negative: true}, given, g.extents, g.schema).Only(kindPairs))
	sorted := b.ByKey(sortKnown{}, inputs, g.extents, g.schema)
	kept := b.ByKey(keepNegatives{}, []beam.PCollection{given, sorted.Only(kindAnswer)})
	s.lineage = s.join(read).and(kept)
	return sorted.Only(kindKnown), kept.Only(kindLinks)
}

// routePairs sends links to their sources, and also to their destinations if they are undirected. Negatives always go to both.
type routePairs struct{ Needed, Negative bool }

func (r routePairs) Run(t *flow.Task) error {
	if !r.Needed {
		return nil
	}
	b := t.Block()
	r.send(t, b.Columns, false)
	if r.Negative || mirrored(t) {
		reversed := slices.Clone(b.Columns)
		for i, c := range reversed {
			if other, ok := map[string]string{"src": "dst", "dst": "src"}[c.Name]; ok {
				reversed[i].Name = other
			}
		}
		r.send(t, reversed, true)
	}
	return nil
}

// mirrored reports whether the graph holds a block's links both ways in their own relation. A block is of one table.
func mirrored(t *flow.Task) bool {
	if !flow.MetaOf[extent](t.Side(kindExtent)[0]).Undirected {
		return false
	}
	numbers, relations := arr.Values[int32](t.Block().Get("relation")), graphSchemaOf(t).Relations
	return numbers == nil || !slices.ContainsFunc(relations, func(r dataset.Relation) bool { return r.ReverseOf == relations[numbers[0]].Name })
}

func (r routePairs) send(t *flow.Task, pairs columns.Set, reversed bool) {
	eachRange(arr.Values[int64](pairs.Get("src")), boundsOf(t), func(shard int, at []int32) {
		var set columns.Set
		for _, name := range []string{"src", "dst", "relation", "time"} {
			if column := pairs.Get(name); column != nil {
				set = set.With(name, arr.Of(arr.Int64s(arr.Take(column, at))))
			}
		}
		if r.Negative {
			set = set.With("split", arr.Take(pairs.Get("split"), at)).With("at", arr.Of(at))
		}
		t.Emit(flow.Block{Kind: kindPairs, Key: int64(shard), Seq: t.Block().Key, Meta: flow.JSON(pairRole{r.Negative, reversed}), Columns: set})
	})
}

func pairsOf(set columns.Set) links.Pairs {
	column := func(name string) []int64 { return arr.Values[int64](set.Get(name)) }
	return links.Pairs{Src: column("src"), Dst: column("dst"), Relation: column("relation"), Time: column("time")}
}

// What becomes of one of the user's negatives.
const (
	negativeSound uint8 = iota
	negativeIsLoop
	negativeIsEdge
	negativeInLaterSplit
)

// sortKnown sorts the pairs of a shard, and answers the user's negatives with their "verdict".
// Those are then known too, so that none is drawn for another split.
type sortKnown struct{}

func (sortKnown) Run(t *flow.Task) error {
	if !graphSchemaOf(t).Links {
		return nil
	}
	key, bounds := t.Block().Key, boundsOf(t)
	var (
		pieces    []links.Pairs
		negatives []flow.Block
	)
	for _, b := range t.Input(kindPairs) {
		if flow.MetaOf[pairRole](b).Negative {
			negatives = append(negatives, b)
		} else {
			pieces = append(pieces, pairsOf(b.Columns))
		}
	}
	known := links.NewKnown(bounds[key], int(bounds[key+1]-bounds[key]), pieces)
	if len(negatives) > 0 {
		judge(t, &known, negatives)
		for _, b := range negatives {
			p := pairsOf(b.Columns)
			if p.Time != nil {
				p.Time = slices.Repeat([]int64{links.Always}, len(p.Time))
			}
			pieces = append(pieces, p)
		}
		known = links.NewKnown(known.First, len(known.Offsets)-1, pieces)
	}
	t.Emit(flow.Block{Kind: kindKnown, Key: key, Meta: flow.JSON(known.First), Columns: columns.Of("offsets", arr.Of(known.Offsets)).
		With("keys", arr.Of(known.Keys)).With("since", arr.Of(known.Since))})
	return nil
}

func knownOf(b flow.Block) *links.Known {
	column := func(name string) []int64 { return arr.Values[int64](b.Get(name)) }
	return &links.Known{First: flow.MetaOf[int64](b), Offsets: column("offsets"), Keys: column("keys"), Since: column("since")}
}

// judge keeps a pair that stands in several splits for the last, since evaluation sets are the ones that are fixed.
func judge(t *flow.Task, edges *links.Known, negatives []flow.Block) {
	last := map[[3]int64]uint8{}
	for _, b := range negatives {
		p := pairsOf(b.Columns)
		for i, split := range arr.Values[uint8](b.Get("split")) {
			last[p.Ends(i)] = max(last[p.Ends(i)], split)
		}
	}
	for _, b := range negatives {
		if flow.MetaOf[pairRole](b).Reversed {
			continue
		}
		p := pairsOf(b.Columns)
		verdicts := make([]uint8, len(p.Src))
		for i, split := range arr.Values[uint8](b.Get("split")) {
			switch {
			case p.Src[i] == p.Dst[i]:
				verdicts[i] = negativeIsLoop
			case edges.Holds(p, i):
				verdicts[i] = negativeIsEdge
			case split < last[p.Ends(i)]:
				verdicts[i] = negativeInLaterSplit
			}
		}
		answer(t, b, columns.Of("verdict", arr.Of(verdicts)))
	}
}

// keepNegatives leaves out the user's negatives that are not sound, and counts them.
type keepNegatives struct{}

func (keepNegatives) Run(t *flow.Task) error {
	b := t.Input(kindLinks)[0]
	var (
		kept   []int32
		counts [negativeInLaterSplit + 1]int64
		set    columns.Set
	)
	for i, verdict := range flagsOf(t, "verdict", b.Get("src").Len()) {
		if counts[verdict]++; verdict == negativeSound {
			kept = append(kept, int32(i))
		}
	}
	for _, c := range b.Columns {
		set = set.With(c.Name, arr.Take(c.Array, kept))
	}
	counted(t, map[string]int64{
		"negatives_that_are_loops": counts[negativeIsLoop], "negatives_that_are_edges": counts[negativeIsEdge], "negatives_in_several_splits": counts[negativeInLaterSplit],
	})
	t.Emit(flow.Block{Kind: kindLinks, Key: b.Key, Columns: set})
	return nil
}
