package transforms

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/columns"
	"github.com/hopmill/hopmill/internal/features"
	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/internal/ids"
	"github.com/hopmill/hopmill/io/table"
)

func init() { flow.Register(findSeeds{}, listSeeds{}) }

// Seeds is a handle on one or more splits, each an ordered list of distinct nodes of a graph.
type Seeds struct {
	lineage
	blocks, counts, splits beam.PCollection
	// For seeds that were read from tables: blocks of kindMembers, and the splits' names, the training one first.
	members beam.PCollection
	names   []string
}

// SeedTable is a table of node ids: a file, folder or glob.
type SeedTable struct {
	// Split names its seeds. It may be empty if there is one table, and is then "all".
	Split string `json:"split"`
	Path  string `json:"path"`
}

// SeedParams say where the seeds are.
type SeedParams struct {
	Tables []SeedTable `json:"tables"`
	// TrainSplit says which split trains. The default is the only one, or else "train".
	TrainSplit string `json:"train_split"`
	// ID holds the ids, by name or 1-based position. By default the usual names
	// are recognized, NodeID first among them, and a table of one column gives that.
	ID     string `json:"id,omitempty"`
	NodeID string `json:"-"`
	// Text describes delimited text. What is left empty is detected.
	Text table.Options `json:"text,omitzero"`
}

// Validate names every field that is wrong.
func (p SeedParams) Validate() error {
	errs := []error{prefixed(p.Text, "seed-").Validate()}
	if len(p.Tables) == 0 || len(p.Tables) > maxSplits {
		return fmt.Errorf("there are %d seed tables, outside 1 to %d", len(p.Tables), maxSplits)
	}
	if len(p.Tables) > 1 && slices.ContainsFunc(p.Tables, func(t SeedTable) bool { return t.Split == "" }) {
		return errors.New("each of several seed tables needs the name of its split, as in --seeds train=PATH")
	}
	p = p.withDefaults()
	names := p.names()
	if len(slices.Compact(slices.Clone(names))) < len(names) {
		errs = append(errs, errors.New("a split has two seed tables (a folder or a glob gives it several files)"))
	}
	if names[0] != p.TrainSplit {
		errs = append(errs, noTrainSplit(p.TrainSplit, names))
	}
	return errors.Join(errs...)
}

// withDefaults also puts the tables in the order of their splits.
func (p SeedParams) withDefaults() SeedParams {
	if p.Tables = slices.Clone(p.Tables); len(p.Tables) == 1 {
		p.Tables[0].Split = cmp.Or(p.Tables[0].Split, splitAll)
		p.TrainSplit = cmp.Or(p.TrainSplit, p.Tables[0].Split)
	}
	p.TrainSplit = cmp.Or(p.TrainSplit, splitTrain)
	slices.SortFunc(p.Tables, func(a, b SeedTable) int { return compareSplits(a.Split, b.Split, p.TrainSplit) })
	return p
}

func (p SeedParams) names() (names []string) {
	for _, t := range p.Tables {
		names = append(names, t.Split)
	}
	return names
}

func (p SeedParams) column() table.Column {
	c := table.Column{Select: p.ID, Usual: usualIDs, Position: 1, Flag: "--seed-id"}
	if _, err := strconv.Atoi(p.NodeID); err != nil && p.NodeID != "" {
		c.Usual = append([]string{p.NodeID}, usualIDs...)
	}
	return c
}

// ReadSeeds reads tables of node ids, and finds them in the graph. A repeated
// seed counts once, where it first stands, with a warning. One that is not in
// the graph is a bad row, except that a part of a partition keeps the seeds that it owns and counts the rest.
func ReadSeeds(s beam.Scope, g Graph, p SeedParams) Seeds {
	b := g.env.stages(s, "ReadSeeds", p.Validate())
	p = p.withDefaults()
	seeds := Seeds{lineage: lineage{env: g.env}, names: p.names()}
	var blocks []beam.PCollection
	for i, t := range p.Tables {
		list := listTable{Role: "seeds", Table: i, Source: features.Source{Path: t.Path, Keys: []table.Column{p.column()}, Text: prefixed(p.Text, "seed-")}}
		if i == 0 {
			list.Job = job("seeds", p)
		}
		rows := list.read(b)
		seeds.lineage, blocks = seeds.and(rows.listed), append(blocks, rows.blocks)
	}
	rows := flow.Flatten(b.Scope, blocks...)
	found := b.ByKey(findSeeds{}, []beam.PCollection{g.nodes, b.Each(askShards{}, rows, g.plan).Only(kindQuestion)})
	seeds.members = found.Only(kindMembers)
	listed := b.ByKey(listSeeds{seeds.names}, []beam.PCollection{rows, found.Only(kindAnswer)}, g.extents)
	seeds.blocks, seeds.lineage = listed.Only(kindSeeds), seeds.and(found, listed)
	seeds.counts = listed.Only(kindSeedCount)
	seeds.splits = b.Once(countSplits{Known: seeds.names, Train: p.TrainSplit}, seeds.counts).Only(kindSplits)
	return seeds
}

// kindMembers gives for each node of a shard, its Key, the first seed table that lists it ("table"), counted from 1, or 0.
const kindMembers flow.Kind = "members"

// findSeeds answers the blocks of seeds that ask a shard.
type findSeeds struct{}

func (findSeeds) Run(t *flow.Task) error {
	known := t.Input(kindNodes)[0].Get("id")
	seen, first, shared := make([]int32, known.Len()), make([]int32, known.Len()), int64(0)
	for _, q := range t.Input(kindQuestion) {
		ranks, inOthers := findOnce(known, q, seen)
		for _, rank := range ranks {
			if rank >= 0 {
				first[rank] = cmp.Or(first[rank], seen[rank])
			}
		}
		shared += inOthers
		answer(t, q, columns.Of("rank", arr.Of(ranks)))
	}
	counted(t, map[string]int64{"seeds_in_several_splits": shared})
	t.Emit(flow.Block{Kind: kindMembers, Key: t.Block().Key, Columns: columns.Of("table", arr.Of(first))})
	return nil
}

// listSeeds turns a block of rows into seeds.
type listSeeds struct{ Names []string }

func (l listSeeds) Run(t *flow.Task) error {
	b := t.Input(kindTableRows)[0]
	indexes := indexesOf(t, b.Get("id").Len(), boundsOf(t))
	isPart := flow.MetaOf[extent](t.Side(kindExtent)[0]).Part != nil
	seeds, others := indexes[:0], 0
	for i, index := range indexes {
		if index == unknownID && isPart {
			others++
		} else if index == unknownID {
			return fmt.Errorf("%s: seed %q is not in the graph (a node without edges needs a row in --nodes)", placeOf(b, i), ids.Format(b.Get("id"), i))
		} else if index != repeatedID {
			seeds = append(seeds, index)
		}
	}
	counted(t, map[string]int64{"repeated_seeds": int64(len(indexes) - len(seeds) - others), "seeds_of_other_parts": int64(others)})
	emitSeeds(t, l.Names[b.Key>>tableShift], b.Key, seeds)
	return nil
}
