package table

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"unsafe"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/hopmill/hopmill/internal/arr"
)

// storedValues are the values of a page as Parquet stores them. Its methods
// count them from 0, and convert them.
type storedValues struct {
	class   class
	scale   int
	kind    encoding.Kind
	width   int // in bytes, if it is fixed
	data    []byte
	offsets []uint32
	indexes []int32 // into data, if that is a dictionary
}

// load checks that the page holds n values.
func (v *storedValues) load(page parquet.Page, s shape, n int) error {
	values := page.Data()
	*v = storedValues{class: s.class, scale: s.scale}
	if dictionary := page.Dictionary(); dictionary != nil {
		v.indexes, values = values.Int32()[:n], dictionary.Page().Data()
		n = 0
		for _, i := range v.indexes {
			n = max(n, int(uint32(i))+1)
		}
	}
	v.kind = values.Kind()
	v.data, v.offsets = values.Data()
	switch v.kind {
	case encoding.Int32, encoding.Float:
		v.width = 4
	case encoding.Int96:
		v.width = 12
	case encoding.FixedLenByteArray:
		_, v.width = values.FixedLenByteArray()
	default:
		v.width = 8
	}
	if v.count() < n {
		return errShortPage
	}
	return nil
}

func (v *storedValues) count() int {
	switch v.kind {
	case encoding.Boolean:
		return 8 * len(v.data)
	case encoding.ByteArray:
		return len(v.offsets) - 1
	default:
		return len(v.data) / v.width
	}
}

func (v *storedValues) place(i int) int {
	if v.indexes != nil {
		return int(v.indexes[i])
	}
	return i
}

func (v *storedValues) bytes(i int) []byte {
	if i = v.place(i); v.kind == encoding.ByteArray {
		return v.data[v.offsets[i]:v.offsets[i+1]]
	}
	return v.data[i*v.width:][:v.width]
}

// numbers fills out with the values from lo on.
func (v *storedValues) numbers(out []float64, lo int) {
	switch unsigned := v.class == unsignedClass; {
	case v.kind == encoding.Float:
		widen[float32](out, v, lo)
	case v.kind == encoding.Double:
		widen[float64](out, v, lo)
	case v.kind == encoding.Int32 && unsigned:
		widen[uint32](out, v, lo)
	case v.kind == encoding.Int32:
		widen[int32](out, v, lo)
	case v.kind == encoding.Int64 && unsigned:
		widen[uint64](out, v, lo)
	case v.kind == encoding.Int64:
		widen[int64](out, v, lo)
	default:
		for i := range out {
			out[i] = v.unpack(lo + i)
		}
	}
	if v.scale != 0 {
		unit := math.Pow10(v.scale)
		for i := range out {
			out[i] /= unit
		}
	}
}

func widen[From arr.Number](out []float64, v *storedValues, lo int) {
	values := unsafe.Slice((*From)(unsafe.Pointer(unsafe.SliceData(v.data))), v.count())
	if v.indexes == nil {
		for i, value := range values[lo:][:len(out)] {
			out[i] = float64(value)
		}
		return
	}
	for i, index := range v.indexes[lo:][:len(out)] {
		out[i] = float64(values[index])
	}
}

// unpack returns a boolean, a float16, or the digits of a decimal in bytes.
func (v *storedValues) unpack(i int) float64 {
	switch v.class {
	case booleanClass:
		i = v.place(i)
		return float64(v.data[i/8] >> (i % 8) & 1)
	case floatClass:
		return fromFloat16(binary.LittleEndian.Uint16(v.bytes(i)))
	default:
		return fromBigEndian(v.bytes(i))
	}
}

func fromFloat16(bits uint16) float64 {
	exponent, fraction := uint64(bits>>10&0x1f), uint64(bits&0x3ff)
	var v float64
	switch exponent {
	case 0:
		v = float64(fraction) / (1 << 24)
	case 0x1f:
		v = math.Float64frombits(0x7ff<<52 | fraction<<42)
	default:
		v = math.Float64frombits((exponent-15+1023)<<52 | fraction<<42)
	}
	if bits>>15 == 1 {
		return -v
	}
	return v
}

// fromBigEndian reads an integer of any length in two's complement.
func fromBigEndian(b []byte) float64 {
	if len(b) == 0 {
		return 0
	}
	small, rest := int64(int8(b[0])), b[1:]
	for ; len(rest) > 0 && small == small<<8>>8; rest = rest[1:] {
		small = small<<8 | int64(rest[0])
	}
	if len(rest) == 0 {
		return float64(small)
	}
	large := big.NewInt(small)
	v, _ := large.Lsh(large, uint(8*len(rest))).Add(large, new(big.Int).SetBytes(rest)).Float64()
	return v
}

// decimal returns the exact value of a decimal.
func (v *storedValues) decimal(i int) *big.Rat {
	digits, stored := new(big.Int), v.bytes(i)
	switch {
	case v.kind == encoding.Int32:
		digits.SetInt64(int64(int32(binary.NativeEndian.Uint32(stored))))
	case v.kind == encoding.Int64:
		digits.SetInt64(int64(binary.NativeEndian.Uint64(stored)))
	case len(stored) > 0:
		digits.SetInt64(int64(int8(stored[0]))).Lsh(digits, uint(8*len(stored)-8)).Add(digits, new(big.Int).SetBytes(stored[1:]))
	}
	const mostDigits = 400 // a damaged scale must not take long
	return new(big.Rat).SetFrac(digits, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(min(v.scale, mostDigits))), nil))
}

func (v *storedValues) number(i int) float64 {
	var out [1]float64
	v.numbers(out[:], i)
	return out[0]
}

// integer refuses a float or a decimal that may not be the integer it was.
func (v *storedValues) integer(i int) (_ int64, problem string) {
	if !v.class.isInteger() || v.width == 4 {
		x := v.number(i)
		if x != math.Trunc(x) {
			return 0, fmt.Sprintf("holds %v, which is not a whole number", x)
		} else if math.Abs(x) >= 1<<53 {
			return 0, fmt.Sprintf("holds %v, which is too large to be exact (cast the column to integers or strings)", x)
		}
		return int64(x), ""
	}
	bits := binary.NativeEndian.Uint64(v.bytes(i))
	if v.class == unsignedClass && bits > math.MaxInt64 {
		return 0, fmt.Sprintf("holds %d, which is above %d", bits, int64(math.MaxInt64))
	}
	return int64(bits), ""
}

// text returns a string, or spells another value in *buf.
func (v *storedValues) text(i int, buf *[]byte) (_ []byte, problem string) {
	switch {
	case v.class.isString():
		return v.bytes(i), ""
	case v.class == booleanClass:
		*buf = strconv.AppendBool((*buf)[:0], v.unpack(i) == 1)
	case v.class == unsignedClass && v.width == 8:
		*buf = strconv.AppendUint((*buf)[:0], binary.NativeEndian.Uint64(v.bytes(i)), 10)
	default:
		n, problem := v.integer(i)
		if problem != "" {
			return nil, problem
		}
		*buf = strconv.AppendInt((*buf)[:0], n, 10)
	}
	return *buf, ""
}
