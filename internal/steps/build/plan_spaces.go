package build

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/ids"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/steps/read"
	"github.com/hopmill/hopmill/transforms/params"
)

// idCensus is what the tallies tell of a type's ids.
type idCensus struct {
	all     read.Tally
	samples []arrow.Array
	shares  []float64 // of the load, for each id of the samples
	load    int64
	keys    []keySample
	// keyTraits are those of the foreign keys, where those make nodes although they may dangle.
	keyTraits ids.Traits
}

// keySample holds some foreign keys, each of which stands for a share of the load.
type keySample struct {
	keys  arrow.Array
	share float64
}

// textLoad returns the load that a block's ids add by being strings. Ranking one
// takes a place in a table and three copies of it, where a unit of load is about 50 bytes.
func textLoad(m read.Tally) int64 {
	if m.TextBytes == 0 {
		return 0
	}
	return m.IDs + m.TextBytes/12
}

// add counts a tally. bothWays says that sources get in-edges too, and weighText that its textLoad counts.
func (c *idCensus) add(b flow.Block, bothWays, weighText bool) {
	m := read.KindTally.Meta(b)
	if m.MayDangle {
		c.keys = append(c.keys, keySample{b.Get("dst"), float64(m.Edges) / float64(b.Get("dst").Len())})
		c.load += m.Edges
		return
	}
	c.all = read.Tally{IDs: c.all.IDs + m.IDs, Integers: c.all.Integers + m.Integers, Traits: c.all.Traits | m.Traits, NotInteger: cmp.Or(c.all.NotInteger, m.NotInteger)}
	load := m.IDs + m.CellBytes/32
	if weighText {
		load += textLoad(m)
	}
	c.addSample(b.Get("id"), load)
	c.addSample(b.Get("dst"), m.Edges)
	if bothWays {
		c.addSample(b.Get("src"), m.Edges)
	}
}

// addKeysAsNodes counts the tally of some foreign keys that may dangle, for [Changes].
func (c *idCensus) addKeysAsNodes(b flow.Block) {
	m := read.KindTally.Meta(b)
	c.keyTraits |= m.Traits
	c.addSample(b.Get("dst"), m.Edges)
}

func (c *idCensus) addSample(sample arrow.Array, standsFor int64) {
	if sample != nil {
		c.samples = append(c.samples, sample)
		c.load += standsFor
		c.shares = append(c.shares, slices.Repeat([]float64{float64(standsFor) / float64(sample.Len())}, sample.Len())...)
	}
}

// cut returns the ids, cut so that shards receive about equal numbers of edges and ids.
func (c *idCensus) cut(shards int) graph.IDSpace {
	idType := (c.all.Traits | c.keyTraits).Type()
	samples := []arrow.Array{idType.Empty()}
	for _, sample := range c.samples {
		sample, _ = ids.Convert(sample, idType)
		samples = append(samples, sample)
	}
	all := arr.Concat(samples)
	c.addKeys(all, idType)
	space := graph.IDSpace{IDType: idType, Traits: c.all.Traits, Splitters: ids.Splitters(all, c.shares, shards)}
	loads := make([]float64, space.Shards())
	for i, shard := range ids.Ranges(space.Splitters, all) {
		loads[shard] += c.shares[i]
	}
	space.Heaviest = int64(slices.Max(loads))
	return space
}

// addKeys gives the share of each sampled key to the sampled id at or before it. A key
// must not start a shard, since it may dangle, and only a type's first shard may be empty.
func (c *idCensus) addKeys(sampled arrow.Array, idType ids.Type) {
	if len(c.keys) == 0 || sampled.Len() == 0 {
		return
	}
	order := arr.Values[int32](arr.Sequence(arrow.PrimitiveTypes.Int32, 0, sampled.Len()))
	compare := ids.Comparer(sampled, sampled)
	slices.SortStableFunc(order, func(a, b int32) int { return compare(int(a), int(b)) })
	sorted := arr.Take(sampled, order)
	for _, s := range c.keys {
		keys, _ := ids.Convert(s.keys, idType)
		for _, after := range ids.Ranges(sorted, keys) {
			c.shares[order[max(0, after-1)]] += s.share
		}
	}
}

func (c *idCensus) warnings(name string) []string {
	which := "ids"
	if name != "" {
		which = "the ids of " + name
	}
	switch all := c.all; {
	case all.NotInteger != "" && all.Integers >= (all.IDs+3)/4:
		return []string{fmt.Sprintf("%s are read as strings, because %q is not a plain integer although many others are; "+
			"1, 01 and 1.0 are then different nodes", which, all.NotInteger)}
	case all.NotInteger == "" && all.Traits.Conflict():
		return []string{which + " are read as strings, because no integer type holds both the negative ones and those from 2^63 on"}
	}
	return nil
}

// censuses counts the tallies of each node type, and returns the load of all.
func (s PlanIDs) censuses(tallies []flow.Block, weighText bool) (censuses map[string]*idCensus, load int64) {
	censuses = map[string]*idCensus{}
	for _, table := range s.Tables {
		censuses[table.Src], censuses[table.Dst] = new(idCensus), new(idCensus)
	}
	for _, b := range tallies {
		name, bothWays := s.typeOf(b)
		if s.Changes && read.KindTally.Meta(b).MayDangle {
			censuses[name].addKeysAsNodes(b)
		} else {
			censuses[name].add(b, bothWays, weighText)
		}
	}
	for _, c := range censuses {
		load += c.load
	}
	return censuses, load
}

// spaces shares the shards among the node types by their loads. The length of
// ids counts only where the shards would otherwise be too large for the budget.
func (s PlanIDs) spaces(tallies []flow.Block, memory int64) (spaces []graph.IDSpace, warnings []string) {
	censuses, load := s.censuses(tallies, false)
	weighed, heavier := s.censuses(tallies, true)
	if s.Shards == 0 && heavier/largestShard(memory) >= int64(s.shardsFor(load, memory)) {
		censuses, load = weighed, heavier
	}
	first := 0
	for _, name := range slices.Sorted(maps.Keys(censuses)) {
		c := censuses[name]
		share := float64(c.load) / float64(max(1, load))
		space := c.cut(max(1, int(share*float64(s.shardsFor(load, memory)))))
		space.Type, space.FirstShard = name, first
		spaces = append(spaces, space)
		warnings = append(warnings, c.warnings(name)...)
		first += space.Shards()
	}
	return spaces, warnings
}

// typeOf returns the node type of a tally's ids, and whether its edges also run back.
func (s PlanIDs) typeOf(b flow.Block) (name string, bothWays bool) {
	switch table := int(b.Key >> core.TableShift); {
	case s.Tables[0].Name == "":
		return "", s.Undirected || s.BothEnds
	case table >= len(s.Tables):
		return s.Lists[table-len(s.Tables)], false
	case b.Seq > 0:
		return s.Tables[table].Dst, false
	default:
		return s.Tables[table].Src, s.Undirected || s.BothEnds || s.Tables[table].Reverse
	}
}

// largestShard returns the most load that a shard gets, but for hubs. Building one
// takes about 50 bytes an edge, and a worker should have room for a few.
func largestShard(memory int64) int64 { return min(max(memory/256, 1<<16), 1<<24) }

// ShardsFor returns the number of shards for a load of that many nodes and edges.
func ShardsFor(env params.Env, load, memory int64) int {
	return PlanIDs{Shards: env.Shards, Workers: env.Workers}.shardsFor(load, memory)
}

// shardsFor returns a shard for each million edges, which are built in cache, until there are enough to keep all
// cores busy. Shards then grow, since fewer make larger pieces. Each worker gets many, so that one slow shard matters little.
func (s PlanIDs) shardsFor(load, memory int64) int {
	enough := max(64, 16*int64(s.Workers))
	if s.Changes && s.Shards == 0 && load < 8<<20 {
		return int(max(min(load>>16, 7), load/largestShard(memory))) + 1
	}
	return cmp.Or(s.Shards, int(min(max(min(load>>20, enough-1), load/largestShard(memory))+1, params.MaxShards)))
}
