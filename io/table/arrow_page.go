package table

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/parquet-go/parquet-go/encoding"
)

// arrowPages lays an array out as pages, so that its values are converted as
// those of Parquet are. It panics where the array is damaged.
type arrowPages struct {
	shape      shape
	column     arrow.Array
	lists      array.ListLike    // the column, if it holds lists
	leaves     arrow.Array       // the column, or the elements of its lists
	dictionary *array.Dictionary // the leaves, if they stand for values
	values     arrow.Array

	row     int
	at, end int // the leaves of the list before row that are yet to be given

	data, repetitions, definitions []byte
	offsets                        []uint32
}

func (a *arrowPages) start(column arrow.Array, s shape) {
	a.shape, a.column, a.leaves, a.lists, a.row, a.at, a.end = s, column, column, nil, 0, 0, 0
	if s.list {
		a.lists = column.(array.ListLike)
		a.leaves = a.lists.ListValues()
	}
	a.dictionary, _ = a.leaves.(*array.Dictionary)
	a.values = a.leaves
}

func (a *arrowPages) next(p *page) (more bool, err error) {
	if a.dictionary != nil {
		a.values = a.dictionary.Dictionary()
	}
	a.data, a.repetitions, a.definitions, a.offsets = a.data[:0], a.repetitions[:0], a.definitions[:0], append(a.offsets[:0], 0)
	for len(a.definitions) < chunkRows && len(a.data) < chunkBytes && (a.row < a.column.Len() || a.at < a.end) {
		switch {
		case a.lists == nil:
			a.row += a.addLeaves(a.row, a.column.Len())
		case a.at < a.end:
			a.addElements()
		default:
			a.startList()
		}
	}
	*p = page{
		storedValues: storedValues{valueType: a.shape.valueType, data: a.data, offsets: a.offsets},
		repetitions:  a.repetitions, definitions: a.definitions, valueLevel: a.shape.valueLevel, end: len(a.definitions),
	}
	return p.end > 0, nil
}

func (a *arrowPages) startList() {
	first, level := len(a.repetitions), byte(nullList)
	if a.lists.IsValid(a.row) {
		lo, hi := a.lists.ValueOffsets(a.row)
		if lo < 0 || hi < lo || hi > int64(a.leaves.Len()) || hi-lo > maxPageEntries {
			panic(errors.New("a list lies outside its values"))
		}
		a.at, a.end, level = int(lo), int(hi), emptyList
	}
	if a.row++; a.at < a.end {
		a.addElements()
		a.repetitions[first] = 0
	} else {
		a.repetitions, a.definitions = append(a.repetitions, 0), append(a.definitions, level)
	}
}

func (a *arrowPages) addElements() {
	n := a.addLeaves(a.at, a.end)
	a.at, a.repetitions = a.at+n, appendRepeated(a.repetitions, 1, n)
}

func appendRepeated(out []byte, b byte, n int) []byte {
	out = slices.Grow(out, n)[:len(out)+n]
	for i := len(out) - n; i < len(out); i++ {
		out[i] = b
	}
	return out
}

// addLeaves adds some of those from lo to hi, at least one, and returns how many.
func (a *arrowPages) addLeaves(lo, hi int) int {
	s := &a.shape
	hi = min(hi, lo+chunkRows)
	if a.dictionary == nil && a.leaves.NullN() == 0 && a.storedAlike() {
		a.data, a.definitions = append(a.data, a.bytes(lo, hi)...), appendRepeated(a.definitions, s.valueLevel, hi-lo)
		return hi - lo
	}
	i := lo
	for ; i < hi && (i == lo || len(a.data) < chunkBytes); i++ {
		at, valid := i, s.class != nullClass && a.leaves.IsValid(i)
		if valid && a.dictionary != nil {
			if at = a.dictionary.GetValueIndex(i); at < 0 || at >= a.values.Len() {
				panic(errors.New("a value is missing from the dictionary"))
			}
			valid = a.values.IsValid(at)
		}
		if a.definitions = append(a.definitions, s.valueLevel); valid {
			a.addValue(at)
		} else {
			a.definitions[len(a.definitions)-1]--
		}
	}
	return i - lo
}

// storedAlike reports whether the values have the same bytes in a page.
func (a *arrowPages) storedAlike() bool {
	t, fixed := a.values.DataType().(arrow.FixedWidthDataType)
	return fixed && t.BitWidth() == 8*a.shape.width && a.shape.class != decimalClass
}

// bytes returns values of a fixed width. Arrays from a file have no offset.
func (a *arrowPages) bytes(lo, hi int) []byte {
	return slices.Clip(a.values.Data().Buffers()[1].Bytes())[lo*a.shape.width : hi*a.shape.width]
}

func (a *arrowPages) addValue(i int) {
	switch v := a.values.(type) {
	case interface{ Value(int) string }:
		a.data = append(a.data, v.Value(i)...)
	case interface{ Value(int) []byte }:
		a.data = append(a.data, v.Value(i)...)
	case *array.Boolean:
		if a.data = append(a.data, 0); v.Value(i) {
			a.data[len(a.data)-1] = 1
		}
	case *array.Int8:
		a.data = binary.NativeEndian.AppendUint32(a.data, uint32(v.Value(i)))
	case *array.Int16:
		a.data = binary.NativeEndian.AppendUint32(a.data, uint32(v.Value(i)))
	case *array.Uint8:
		a.data = binary.NativeEndian.AppendUint32(a.data, uint32(v.Value(i)))
	case *array.Uint16:
		a.data = binary.NativeEndian.AppendUint32(a.data, uint32(v.Value(i)))
	default:
		if a.data = append(a.data, a.bytes(i, i+1)...); a.shape.class == decimalClass { // Parquet's are big-endian
			slices.Reverse(a.data[len(a.data)-a.shape.width:])
		}
	}
	if a.shape.kind == encoding.ByteArray {
		a.offsets = append(a.offsets, uint32(len(a.data)))
	}
}
