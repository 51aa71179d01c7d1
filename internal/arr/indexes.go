package arr

import (
	"fmt"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/par"
)

// CheckIndexes returns an error for the first value of an int32 or int64 array
// that is not the index of one of numNodes nodes. The error calls the array name.
func CheckIndexes(name string, a arrow.Array, numNodes int64) error {
	if Is[int32](a) {
		return checkIndexes(name, Values[int32](a), numNodes)
	}
	return checkIndexes(name, Values[int64](a), numNodes)
}

func checkIndexes[T Int](name string, indexes []T, numNodes int64) error {
	const chunkLen = 1 << 18
	return par.For(par.Chunks(len(indexes), chunkLen), func(c int) error {
		lo, hi := par.Chunk(len(indexes), chunkLen, c)
		if i := firstOutside(indexes[lo:hi], uint64(numNodes)); i >= 0 {
			return fmt.Errorf("%s[%d] is %d, but there are %d nodes", name, lo+i, indexes[lo+i], numNodes)
		}
		return nil
	})
}

func firstOutside[T Int](indexes []T, n uint64) int {
	from := 0
	for ; from+8 <= len(indexes); from += 8 {
		v := indexes[from : from+8]
		if max(uint64(v[0]), uint64(v[1]), uint64(v[2]), uint64(v[3])) >= n || max(uint64(v[4]), uint64(v[5]), uint64(v[6]), uint64(v[7])) >= n {
			break
		}
	}
	for i, v := range indexes[from:] {
		if uint64(v) >= n {
			return from + i
		}
	}
	return -1
}

// Int32s returns the values of an int32 or int64 array, copying only the latter. They must fit.
func Int32s(a arrow.Array) []int32 { return Values[int32](Cast(a, arrow.PrimitiveTypes.Int32)) }
