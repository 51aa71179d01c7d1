package table

import (
	"bytes"
	"errors"
	"io"
	"math"
	"runtime"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/parquet-go/parquet-go"
)

// A cellCursor copies rows out of their pages. It reads nulls, lists, and values
// that must be converted.
type cellCursor struct {
	shape  shape
	budget int // bytes of strings and lists that it buffers, give or take a row

	pages  parquet.Pages
	vacant bool // the group has only nulls, so its pages need not be read
	page   cellPage
	unread int64 // rows of the group that are yet to be buffered

	out         builder
	rows, taken int    // in out
	problem     string // with the row after those
	spelled     []byte
}

func newCellCursor(s shape, f field, budget int) *cellCursor {
	c := &cellCursor{shape: s, budget: budget, out: builder{kind: f.Kind, optional: f.Optional}}
	c.out.reset()
	return c
}

func (c *cellCursor) start(g parquet.RowGroup) {
	chunk := g.ColumnChunks()[c.shape.leaf.Index()]
	c.pages, c.unread = chunk.Pages(), g.NumRows()
	counted, ok := chunk.(*parquet.FileColumnChunk)
	c.vacant = !c.shape.list && (c.shape.class == nullClass || ok && c.shape.valueLevel > 0 && counted.NullCount() == c.unread)
}

func (c *cellCursor) stop() {
	c.page.release()
	_ = c.pages.Close()
}

func (c *cellCursor) ready(most int) (n int, problem string, err error) {
	c.out.drop(c.taken)
	c.rows, c.taken = c.rows-c.taken, 0
	for c.rows < most && c.unread > 0 && c.problem == "" && (c.rows == 0 || c.out.size() < c.budget) {
		n, err := c.read(int(min(int64(most-c.rows), c.unread)))
		if err != nil {
			return 0, "", err
		}
		c.rows, c.unread = c.rows+n, c.unread-int64(n)
	}
	if c.unread == 0 && c.page.left() > 0 {
		return 0, "", errManyValues
	}
	return min(c.rows, most), c.problem, nil
}

func (c *cellCursor) take(n int) (arrow.Array, *badCell) {
	c.taken = n
	return c.out.array(n), nil
}

// read buffers up to most rows, and stops before one that has a problem.
func (c *cellCursor) read(most int) (n int, err error) {
	if c.vacant {
		return c.counted(c.out.addMissing(isNull)), nil
	}
	switch more, err := c.advance(); {
	case err != nil:
		return 0, err
	case !more:
		return 0, errFewValues
	case c.shape.list:
		problem, err := c.readList()
		return c.counted(problem), err
	case c.out.kind == Number:
		return c.readNumbers(min(most, c.page.left())), nil
	}
	return c.counted(c.readValue()), nil
}

// counted returns the rows gained by reading one.
func (c *cellCursor) counted(problem string) int {
	if c.problem = problem; problem != "" {
		return 0
	}
	return 1
}

// advance reads pages until an entry is next, and reports whether one is.
func (c *cellCursor) advance() (more bool, err error) {
	for c.page.left() == 0 {
		c.page.release()
		page, err := c.readPage()
		switch {
		case errors.Is(err, io.EOF):
			return false, nil
		case err != nil:
			return false, err
		case page == nil:
			continue
		}
		if err := c.page.load(page, c.shape); err != nil {
			return false, err
		}
	}
	return true, nil
}

// readPage returns nil for a version 2 page of no entries, which pyarrow may
// write in a list column. parquet-go passes it, but panics as it has no levels.
// Were a page with rows passed in this way, the group would end short of them.
func (c *cellCursor) readPage() (parquet.Page, error) {
	defer func() {
		r := recover()
		if err, ok := r.(runtime.Error); r != nil && (!ok || !c.shape.list || !strings.Contains(err.Error(), "nil pointer")) {
			panic(r)
		}
	}()
	return c.pages.ReadPage()
}

// readNumbers reads n rows of the page at once, or those before a bad null.
func (c *cellCursor) readNumbers(n int) int {
	b := &c.out
	if present := c.page.present(n); present < n && !b.optional {
		n, c.problem = present, isNull
	}
	b.numbers = c.page.appendNumbers(b.numbers, n)
	if b.optional {
		for _, v := range b.numbers[len(b.numbers)-n:] {
			b.present = append(b.present, !math.IsNaN(v))
		}
	}
	return n
}

func (c *cellCursor) readValue() (problem string) {
	b, p := &c.out, &c.page
	i, ok := p.next()
	switch {
	case !ok:
		return b.addMissing(isNull)
	case b.kind == Time:
		return c.readTime(i)
	case b.kind == Integer && p.class == floatClass && math.IsNaN(p.number(i)):
		return b.addMissing(isNull)
	case b.kind == Integer:
		v, problem := p.integer(i)
		b.integers = append(b.integers, uint64(v))
		return b.endRow(problem)
	case b.kind.isList():
		return b.add(p.bytes(i))
	}
	text, problem := p.text(i, &c.spelled)
	if problem != "" {
		return problem
	} else if len(text) == 0 {
		return b.addMissing(isEmpty)
	}
	return b.endRow(b.addString(text))
}

// readList reads one row, which may go on in later pages.
func (c *cellCursor) readList() (problem string, err error) {
	p := &c.page
	if p.repetitions[p.pos] != 0 {
		return "", errors.New("a list has no start")
	}
	if level := p.definitions[p.pos]; level < c.shape.elementLevel {
		if p.pos++; level < c.shape.listLevel {
			return c.out.addMissing(isNull), nil
		}
		return c.out.endRow(""), nil
	}
	for more := true; more; more = more && p.repetitions[p.pos] != 0 {
		n := p.left()
		if i := bytes.IndexByte(p.repetitions[p.pos+1:], 0); i >= 0 {
			n = i + 1
		}
		if problem := c.readElements(n); problem != "" {
			return problem, nil
		}
		if more, err = c.advance(); err != nil {
			return "", err
		}
	}
	return c.out.endRow(""), nil
}

func (c *cellCursor) readElements(n int) (problem string) {
	if c.out.kind == Numbers {
		c.out.numbers = c.page.appendNumbers(c.out.numbers, n)
		return ""
	}
	for ; n > 0 && problem == ""; n-- {
		var text []byte
		if i, ok := c.page.next(); ok {
			text, problem = c.page.text(i, &c.spelled)
		}
		if len(text) > 0 {
			problem = c.out.addString(text)
		}
	}
	return problem
}
