package transforms

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/internal/ids"
)

// idSpace is the ids of a node type. Shards are numbered across the types; each
// type has one at least, and none spans two.
type idSpace struct {
	Type       string `json:",omitempty"` // empty in a plain graph
	IDType     ids.Type
	FirstShard int

	splitters arrow.Array // the lowest id of each of its shards but the first
}

func (s idSpace) shards() int { return s.splitters.Len() + 1 }

// idCensus is what the tallies tell of a type's ids.
type idCensus struct {
	all     tally
	samples []arrow.Array
	shares  []float64 // of the load, for each id of the samples
	load    int64
}

// add counts a tally. bothWays says that sources get in-edges too.
func (c *idCensus) add(b flow.Block, bothWays bool) {
	m := flow.MetaOf[tally](b)
	c.all = tally{IDs: c.all.IDs + m.IDs, Integers: c.all.Integers + m.Integers, Traits: c.all.Traits | m.Traits, NotInteger: cmp.Or(c.all.NotInteger, m.NotInteger)}
	c.addSample(b.Get("id"), m.IDs+m.CellBytes/32)
	if c.addSample(b.Get("dst"), m.Edges); bothWays {
		c.addSample(b.Get("src"), m.Edges)
	}
}

func (c *idCensus) addSample(sample arrow.Array, standsFor int64) {
	if sample != nil {
		c.samples, c.load = append(c.samples, sample), c.load+standsFor
		c.shares = append(c.shares, slices.Repeat([]float64{float64(standsFor) / float64(sample.Len())}, sample.Len())...)
	}
}

// splitters cuts the ids so that shards receive about equal numbers of edges and ids.
func (c *idCensus) splitters(shards int) arrow.Array {
	idType := c.all.Traits.Type()
	samples := []arrow.Array{idType.Empty()}
	for _, sample := range c.samples {
		sample, _ = ids.Convert(sample, idType)
		samples = append(samples, sample)
	}
	return ids.Splitters(arr.Concat(samples), c.shares, shards)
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

// spaces shares the shards among the node types by their loads.
func (s planIDs) spaces(tallies []flow.Block) (spaces []idSpace, warnings []string) {
	censuses, load, first := map[string]*idCensus{}, int64(0), 0
	for _, table := range s.Tables {
		censuses[table.Src], censuses[table.Dst] = new(idCensus), new(idCensus)
	}
	for _, b := range tallies {
		name, bothWays := s.typeOf(b)
		censuses[name].add(b, bothWays)
	}
	for _, c := range censuses {
		load += c.load
	}
	for _, name := range slices.Sorted(maps.Keys(censuses)) {
		c := censuses[name]
		share := float64(c.load) / float64(max(1, load))
		space := idSpace{name, c.all.Traits.Type(), first, c.splitters(max(1, int(share*float64(s.shardsFor(load)))))}
		spaces, warnings, first = append(spaces, space), append(warnings, c.warnings(name)...), first+space.shards()
	}
	return spaces, warnings
}

// typeOf returns the node type of a tally's ids, and whether its edges also run back.
func (s planIDs) typeOf(b flow.Block) (name string, bothWays bool) {
	switch table := int(b.Key >> tableShift); {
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

func (s planIDs) shardsFor(load int64) int {
	// Pieces number blocks times shards, so large graphs get larger shards. Building
	// one takes about 50 bytes an edge, and a worker should have room for a few.
	largest := min(max(s.Memory/256, 1<<16), 1<<26)
	return cmp.Or(s.Shards, int(min(max(min(load>>20, 63), load/largest)+1, maxShards)))
}
