// Package intern numbers keys in the order in which they are first seen.
package intern

import (
	"math"
	"math/bits"

	"github.com/hopmill/hopmill/internal/mem"
	"github.com/hopmill/hopmill/internal/prefetch"
)

// MaxKeys is the most keys that a table can number.
const MaxKeys = math.MaxInt32 - 1

// Table is what [Ints] and [Strings] have in common.
type Table[K any] interface {
	// Add sets out[i] to the number of keys[i], numbering new keys in order.
	Add(out []int32, keys []K)
	// Keys returns the keys by number. The slice belongs to the table.
	Keys() []K
	// Reset forgets all keys, and keeps the memory.
	Reset()
}

// Key is an integer that [Ints] can number.
type Key interface{ int32 | int64 | uint64 }

// Ints is an open-addressing table of integers. Its zero value is ready.
//
// The hash is a bijection. Its leading b bits choose one of 2^b slots, so the
// rest of it identifies a key that lies in its own slot, and a look-up reads
// nothing else. Under half of the slots are in use, so a number fits beside it:
//
//	| the rest of the hash (64-b bits) | displaced (1) | number + 1 (b-1) |
//
// Most look-ups end there, and [Ints.Add] settles those in branch-free passes
// whose cache misses overlap.
type Ints[K Key] struct {
	slots []uint64 // 0 if free
	keys  []K
}

const minSlots = 1 << 7

// hash mixes twice, so that keys that differ only in their high bits or by a stride still spread.
func hash[K Key](k K) uint64 {
	h := uint64(k) * 0x8bb84b93962eacc9
	return (h ^ h>>32) * 0x9e3779b97f4a7c15
}

// split cuts a key's hash into the place of its own slot, and the rest as it stands there.
func split[K Key](k K, slots int) (place, rest uint64) { return bits.Mul64(hash(k), uint64(slots)) }

// Reset forgets all keys. It costs time in proportion to their number.
func (t *Ints[K]) Reset() {
	used := len(t.keys)
	t.keys = t.keys[:0]
	t.rehash(used)
}

// Keys returns the keys by number. The slice belongs to the table.
func (t *Ints[K]) Keys() []K { return t.keys }

// Place gives each key a new number, even one that has a number already. A
// repeated key is found under its last from then on.
func (t *Ints[K]) Place(keys []K) {
	t.reserve(len(keys))
	t.keys = append(t.keys, keys...)
	t.place(len(t.keys) - len(keys))
}

// run is how many keys go through the passes together.
const run = 256

// lookUps holds, for a run of keys, their own slots, and what stands there for a key that is in it.
type lookUps struct{ slots, rests [run]uint64 }

// place gives slots to the keys from a number on.
func (t *Ints[K]) place(from int) {
	var l lookUps
	for lo := from; lo < len(t.keys); lo += run {
		some := t.keys[lo:min(lo+run, len(t.keys))]
		read(&l, some, t.slots) // for the cache
		for i, k := range some {
			at, mark := t.find(k)
			t.slots[at] = mark | uint64(lo+i+1)
		}
	}
}

// Add sets out[i] to the number of keys[i], numbering new keys in order.
func (t *Ints[K]) Add(out []int32, keys []K) {
	var l lookUps
	for lo := 0; lo < len(keys); lo += run {
		some, to := keys[lo:min(lo+run, len(keys))], out[lo:]
		t.reserve(len(some))
		read(&l, some, t.slots)
		for i := 0; i < len(some); i += 64 {
			hi := min(i+64, len(some))
			t.settle(to[i:], some[i:], confirm(to[i:hi], l.slots[i:hi], l.rests[i:hi], len(t.slots)))
		}
	}
}

// read fills in l. Hashes and loads have a loop each, so that more loads are in flight.
//
//go:noinline
func read[K Key](l *lookUps, keys []K, slots []uint64) {
	for i, k := range keys {
		l.slots[i%run], l.rests[i%run] = split(k, len(slots))
	}
	prefetch.Keep(prefetch.Of(slots, 0), l.slots[:len(keys)])
	for i, place := range l.slots[:len(keys)] {
		l.slots[i] = slots[place]
	}
}

// confirm turns up to 64 slots into numbers, and returns a bit for each that does not hold its key.
//
//go:noinline
func confirm(out []int32, slots, rests []uint64, size int) (missed uint64) {
	slots, rests = slots[:len(out)], rests[:len(out)]
	highest := uint64(size)/2 - 2
	for i := len(out) - 1; i >= 0; i-- {
		number := (slots[i] ^ rests[i]) - 1
		_, above := bits.Sub64(highest, number, 0)
		out[i], missed = int32(number), 2*missed+above
	}
	return missed
}

// settle probes for the missed keys, in order, and inserts the new ones.
func (t *Ints[K]) settle(out []int32, keys []K, missed uint64) {
	for ; missed != 0; missed &= missed - 1 {
		i := bits.TrailingZeros64(missed)
		at, mark := t.find(keys[i])
		if t.slots[at] == 0 {
			t.keys = append(t.keys, keys[i])
			t.slots[at] = mark | uint64(len(t.keys))
		}
		out[i] = int32(t.slots[at]^mark) - 1
	}
}

// find returns the slot that holds k, or the free one where it belongs, and what stands there above its number.
func (t *Ints[K]) find(k K) (at, mark uint64) {
	slots, displaced := t.slots, uint64(len(t.slots))/2
	at, mark = split(k, len(slots))
	for ; slots[at] != 0; at, mark = (at+1)&uint64(len(slots)-1), mark|displaced {
		if number := slots[at] ^ mark; number < displaced && t.keys[number-1] == k {
			break
		}
	}
	return at, mark
}

// reserve makes room for more keys.
func (t *Ints[K]) reserve(more int) {
	n := len(t.keys)
	t.keys = mem.Resize(t.keys, n+more)[:n]
	if 2*(n+more) >= len(t.slots) {
		t.rehash(n + more)
	}
}

func (t *Ints[K]) rehash(keys int) {
	size := max(minSlots, 1<<bits.Len(uint(2*keys)))
	if size <= cap(t.slots) {
		t.slots = t.slots[:size]
		clear(t.slots)
	} else {
		t.slots = mem.Make[uint64](size)
	}
	t.place(0)
}
