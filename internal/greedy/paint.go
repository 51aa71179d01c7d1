package greedy

import (
	"math"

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
	rows    [][]int32
	starts  []uint64
	unclear []int32
	taken   stamps
}

func (r *reader) read(p *painter, rows Rows, run *run) {
	r.rows, r.starts = r.rows[:0], r.starts[:0]
	for i := run.lo; i < run.hi; i++ {
		row := rows.Of(i)
		at := prefetch.Of(row, 0)
		r.rows, r.starts = append(r.rows, row), append(r.starts, at.At(0), at.At(int64(min(len(row), 16))))
	}
	prefetch.Keep(prefetch.Bytes, r.starts)
	notes := run.notes[:0]
	for i, row := range r.rows {
		notes = r.note(notes, p, row, ^int32(run.lo+i))
	}
	run.notes = notes
}

// note appends the note of a node, whose own entry in colors is self.
func (r *reader) note(notes []int32, p *painter, row []int32, self int32) []int32 {
	r.taken.reset(max(256, min(len(row), len(p.colors))+1))
	r.unclear = mem.Resize(r.unclear[:0], len(row))
	head := len(notes)
	notes = append(notes, 0)
	unclear := markBrief(row, p.brief, (*[256]uint32)(r.taken.at), r.taken.now, r.unclear)
	r.taken.at[briefUncolored], r.taken.at[briefLookUp] = 0, 0
	for _, u := range unclear {
		if c := p.colors[u]; c >= 0 {
			r.taken.add(c)
		} else if c > self {
			notes = append(notes, u)
		}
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

// markBrief stamps the brief color of each neighbor, and returns those that must be looked up. It has no branch to mispredict.
//
//go:noinline
func markBrief(row []int32, brief []uint8, taken *[256]uint32, now uint32, unclear []int32) []int32 {
	n := 0
	for _, u := range row {
		c := brief[u]
		taken[c], unclear[n] = now, u
		n += (int(c) + 1) >> 8
	}
	return unclear[:n]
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
