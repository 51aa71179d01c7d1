package inputs

import (
	"context"
	"math"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/zeebo/xxh3"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/ids"
	"github.com/hopmill/hopmill/internal/base/rng"
)

// Path returns that of the portion's file.
func (p Portion) Path() string {
	switch {
	case p.Graph != nil:
		return p.Graph.Path
	case p.Layout != nil:
		return p.Layout.Path
	}
	return p.Split.Path
}

// Digest returns the sum of a hash of each good row, in all the columns that are read. It depends neither on the order of the rows
// nor on the file's format, and the digests of a table's portions add up. It is 0 without rows. Manifests hold it, so it must not change.
func (p Portion) Digest(ctx context.Context) (sum uint64, err error) {
	if p.Split == nil {
		err = p.Read(ctx, func(r Rows) error {
			sum += named{keys: []arrow.Array{r.Src, r.Dst}, weight: r.Weight}.digest()
			return nil
		}, nil)
		return sum, err
	}
	err = p.readChunks(ctx, func(c Chunk) error {
		sum += p.name(c.Columns).digest()
		return nil
	})
	return sum, err
}

func (a named) digest() (sum uint64) {
	columns := append([]arrow.Array{a.keys[0], a.keys[1], a.id, a.time, a.split, a.relation}, a.cells...)
	if a.weight != nil {
		columns = append(columns, arr.Of(arr.ValuesAs[float64](a.weight)))
	}
	rows := make([]rng.Key, a.keys[0].Len())
	for _, column := range columns {
		if column == nil {
			continue
		}
		hash := hasherOf(column)
		for i := range rows {
			rows[i] = rows[i].With(hash(i))
		}
	}
	for _, row := range rows {
		sum += uint64(row)
	}
	return sum
}

// hasherOf returns a function that hashes a cell. Digits count as their integer, and fractions as float32, since formats differ in both.
func hasherOf(column arrow.Array) func(i int) int64 {
	hash := valueHasherOf(column)
	if column.NullN() == 0 {
		return hash
	}
	return func(i int) int64 {
		if column.IsNull(i) {
			return math.MinInt64
		}
		return hash(i)
	}
}

func valueHasherOf(column arrow.Array) func(i int) int64 {
	switch c := column.(type) {
	case *array.Int64:
		return c.Value
	case *array.Uint64:
		return func(i int) int64 { return int64(c.Value(i)) }
	case *array.Float32:
		return func(i int) int64 { return hashNumber(c.Value(i)) }
	case *array.Float64:
		return func(i int) int64 { return hashNumber(float32(c.Value(i))) }
	case *array.Struct: // A time has its whole part and its billionths, and then says how it was written.
		whole, billionths := arr.Values[int64](c.Field(0)), arr.Values[int32](c.Field(1))
		return func(i int) int64 { return int64(rng.Key(billionths[i]).With(whole[i])) }
	case *array.List:
		item := hasherOf(c.ListValues())
		return func(i int) int64 {
			var key rng.Key
			for at, end := c.ValueOffsets(i); at < end; at++ {
				key = key.With(item(int(at)))
			}
			return int64(key)
		}
	}
	return func(i int) int64 { return hashText(column.ValueStr(i)) }
}

func hashNumber(v float32) int64 {
	if math.IsNaN(float64(v)) {
		return math.MinInt64
	}
	return int64(math.Float32bits(v))
}

func hashText(text string) int64 {
	for _, t := range [...]ids.Type{ids.Int64, ids.Uint64} {
		if bits, ok := ids.Parse(text, t); ok {
			return int64(bits)
		}
	}
	return int64(xxh3.HashString(text))
}
