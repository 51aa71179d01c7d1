package links

import (
	"cmp"
	"math"
	"slices"

	"github.com/hopmill/hopmill/internal/mem"
	"github.com/hopmill/hopmill/internal/par"
)

// Known holds the pairs that are no negatives, for the sources from First on.
type Known struct {
	First int64
	// The pairs of source First+i are Offsets[i] to Offsets[i+1]. Keys ascend within
	// them, and Since has the earliest time of each, or is nil without time.
	Offsets, Keys, Since []int64
}

// Always is the time of a pair that is never a negative.
const Always = math.MinInt64

// A key is a relation and a destination, below 2^40.
func keyOf(relation, dst int64) int64 { return relation<<40 | dst }

// NewKnown sorts pairs whose sources are the given number of nodes from first on.
func NewKnown(first int64, nodes int, pieces []Pairs) Known {
	type entry struct{ key, since int64 }
	ends, timed := mem.Make[int64](nodes+2), false
	for _, p := range pieces {
		for _, src := range p.Src {
			ends[src-first+2]++
		}
		timed = timed || p.Time != nil
	}
	for i := range nodes {
		ends[i+2] += ends[i+1]
	}
	entries := mem.Make[entry](int(ends[nodes+1]))
	for _, p := range pieces {
		for i, src := range p.Src {
			entries[ends[src-first+1]] = entry{keyOf(valueOr0(p.Relation, i), p.Dst[i]), valueOr0(p.Time, i)}
			ends[src-first+1]++
		}
	}
	const run = 1024
	par.Do(par.Chunks(nodes, run), func(c int) {
		for node, end := par.Chunk(nodes, run, c); node < end; node++ {
			slices.SortFunc(entries[ends[node]:ends[node+1]], func(a, b entry) int {
				if a.key != b.key {
					return cmp.Compare(a.key, b.key)
				}
				return cmp.Compare(a.since, b.since)
			})
		}
	})
	k := Known{First: first, Offsets: mem.Make[int64](nodes + 1), Keys: mem.Make[int64](len(entries))[:0]}
	for node := range nodes {
		for at := ends[node]; at < ends[node+1]; at++ {
			if e := entries[at]; at == ends[node] || e.key != entries[at-1].key {
				if k.Keys = append(k.Keys, e.key); timed {
					k.Since = append(k.Since, e.since)
				}
			}
		}
		k.Offsets[node+1] = int64(len(k.Keys))
	}
	return k
}

// Holds is [Known.Has] for pair i.
func (k *Known) Holds(p Pairs, i int) bool {
	return k.Has(p.Src[i], p.Dst[i], valueOr0(p.Relation, i), valueOr0(p.Time, i))
}

// Has reports whether a pair is known, with time at or before the given one.
func (k *Known) Has(src, dst, relation, time int64) bool {
	lo := k.Offsets[src-k.First]
	at, found := slices.BinarySearch(k.Keys[lo:k.Offsets[src-k.First+1]], keyOf(relation, dst))
	return found && (k.Since == nil || k.Since[lo+int64(at)] <= time)
}
