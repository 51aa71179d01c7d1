package greedy

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/mem"
	"github.com/hopmill/hopmill/internal/par"
	"github.com/hopmill/hopmill/internal/prefetch"
)

// painter is Jones and Plassmann's algorithm, a window of the order at a time.
//
// All cores read the window's rows. A node whose earlier neighbors all lie
// before the window has its color then. Any other leaves a note of whom it
// waits for, and one core settles the notes in order. So each row is read once,
// however long the chains of waiting are, and no core spins.
type painter struct {
	degree []int32
	// colors holds a color, uncolored, or for a node in the window the complement of its place in the block.
	colors []int32
	// brief is what most look-ups need of colors, in a quarter of the cache.
	brief []uint8
	runs  []run
	taken stamps
}

const (
	uncolored = math.MinInt32

	briefUncolored = 254
	briefLookUp    = 255 // a higher color, or a node in the window

	runWork    = 1 << 13 // what a core takes at a time
	windowRuns = 128
	rowWork    = 16 // the cost of a row, in entries
)

// run is the nodes lo to hi of a block. Each has a note: the number w of nodes
// that it waits for, those nodes, and the w+1 lowest colors that may be free.
type run struct {
	lo, hi int
	notes  []int32
}

func (p *painter) paint(rows Rows) {
	for next := 0; next < len(rows.Nodes); {
		next = p.open(rows.Nodes, next)
		_ = par.ForWith(len(p.runs), func(r *reader, i int) error {
			r.read(p, rows, &p.runs[i])
			return nil
		})
		for _, r := range p.runs {
			p.settle(rows.Nodes[r.lo:r.hi], r.notes)
		}
	}
}

// open makes a window of the nodes from next on, and returns where it ends.
func (p *painter) open(nodes []int32, next int) int {
	p.runs = mem.Resize(p.runs, windowRuns)
	for i := range p.runs {
		r := &p.runs[i]
		r.lo = next
		for work := 0; work < runWork && next < len(nodes); next++ {
			v := nodes[next]
			p.colors[v], p.brief[v] = ^int32(next), briefLookUp
			work += int(p.degree[v]) + rowWork
		}
		if r.hi = next; next == len(nodes) {
			p.runs = p.runs[:i+1]
			break
		}
	}
	return next
}

func (p *painter) settle(nodes, notes []int32) {
	for _, v := range nodes {
		w := int(notes[0])
		free := notes[1+w:]
		if w > 0 {
			p.taken.reset(int(free[w]) + 1)
			for _, u := range notes[1 : 1+w] {
				p.taken.add(p.colors[u])
			}
			for p.taken.has(free[0]) {
				free = free[1:]
			}
		}
		p.colors[v], p.brief[v] = free[0], briefLookUp
		if free[0] < briefUncolored {
			p.brief[v] = uint8(free[0])
		}
		notes = notes[2*w+2:]
	}
}

// reader is a core's scratch space.
type reader struct {
	bounds         []int64
	briefs         []uint8
	unclear, found []int32
	taken          stamps
}

func (r *reader) read(p *painter, rows Rows, run *run) {
	n := run.hi - run.lo
	r.bounds = mem.Resize(r.bounds[:0], 2*n)
	for i := range n {
		r.bounds[i] = int64(rows.key(run.lo + i))
	}
	prefetch.Keep(prefetch.Of(rows.Start, 0), r.bounds[:n])
	for i := n - 1; i >= 0; i-- {
		k := r.bounds[i]
		r.bounds[2*i], r.bounds[2*i+1] = rows.Start[k], rows.Start[k+1]
	}
	const ahead = 8 // rows, whose two ends are fetched while one is read
	notes, entries := run.notes[:0], prefetch.Of(rows.Neighbors, 0)
	prefetch.Keep(entries, r.bounds[:2*min(ahead, n)])
	for i := range n {
		prefetch.Keep(entries, r.bounds[2*min(i+ahead, n):2*min(i+ahead+1, n)])
		notes = r.note(notes, p, rows.Neighbors[r.bounds[2*i]:r.bounds[2*i+1]], ^int32(run.lo+i))
	}
	run.notes = notes
}

// note appends the note of a node, whose own entry in colors is self.
func (r *reader) note(notes []int32, p *painter, row []int32, self int32) []int32 {
	r.taken.reset(max(256, min(len(row), len(p.colors))+1))
	r.briefs = mem.Resize(r.briefs[:0], len(row)+8)
	markBriefs((*[256]uint32)(r.taken.at), r.taken.now, gatherBriefs(r.briefs, p.brief, row))
	unclear := r.taken.has(briefLookUp)
	r.taken.at[briefUncolored], r.taken.at[briefLookUp] = 0, 0
	head := len(notes)
	if notes = append(notes, 0); unclear {
		notes = r.lookUp(notes, p.colors, row, self)
	}
	waits := len(notes) - head - 1
	notes[head] = int32(waits)
	for c := int32(0); waits >= 0; c++ {
		if !r.taken.has(c) {
			notes, waits = append(notes, c), waits-1
		}
	}
	return notes
}

// lookUp takes the colors that are not brief, and appends the neighbors to wait for.
func (r *reader) lookUp(notes, colors, row []int32, self int32) []int32 {
	r.unclear = r.unclear[:0]
	for i := 0; i < len(row); i += 8 {
		b := binary.LittleEndian.Uint64(r.briefs[i:])
		for full := (b&^highBits + highBits>>7) & b & highBits; full != 0; full &= full - 1 {
			r.unclear = append(r.unclear, row[i+bits.TrailingZeros64(full)/8])
		}
	}
	r.found = mem.Resize(r.found[:0], len(r.unclear))
	arr.Gather(r.found, colors, r.unclear)
	n := len(notes)
	notes = mem.Resize(notes, n+len(r.found))
	for i, c := range r.found {
		if c >= 0 {
			r.taken.add(c)
			continue
		}
		notes[n] = r.unclear[i]
		n += int(uint64(int64(self)-int64(c)) >> 63)
	}
	return notes[:n]
}

const highBits = 0x8080808080808080

// gatherBriefs returns the brief color of each neighbor, padded to whole words. It is a
// loop of its own because some processors hold back each load until all earlier stores have addresses.
//
//go:noinline
func gatherBriefs(out, brief []uint8, row []int32) []uint8 {
	binary.LittleEndian.PutUint64(out[len(row):], briefUncolored*(highBits>>7))
	arr.Gather(out, brief, row)
	return out[:(len(row)+7)&^7]
}

//go:noinline
func markBriefs(taken *[256]uint32, now uint32, briefs []uint8) {
	for ; len(briefs) >= 8; briefs = briefs[8:] {
		b := binary.LittleEndian.Uint64(briefs)
		taken[uint8(b)], taken[uint8(b>>8)], taken[uint8(b>>16)], taken[uint8(b>>24)] = now, now, now, now
		taken[uint8(b>>32)], taken[uint8(b>>40)], taken[uint8(b>>48)], taken[uint8(b>>56)] = now, now, now, now
	}
}

// stamps is a set of colors that empties in constant time, up to 2^32 times.
type stamps struct {
	at  []uint32
	now uint32
}

// reset empties the set, and makes room for the colors below n. Higher ones may be forgotten.
func (s *stamps) reset(n int) {
	if s.now++; n > len(s.at) {
		s.at = make([]uint32, max(n, 2*len(s.at)))
	}
}

func (s *stamps) add(c int32) {
	if uint(c) < uint(len(s.at)) {
		s.at[c] = s.now
	}
}

func (s *stamps) has(c int32) bool { return uint(c) < uint(len(s.at)) && s.at[c] == s.now }
