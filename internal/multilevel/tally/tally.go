// Package tally adds up ratings of the few keys, out of many, that one node touches.
package tally

import "github.com/hopmill/hopmill/internal/mem"

// Number is a type of rating.
type Number interface {
	int32 | int64 | float32 | float64
}

// Tally maps keys in [0, n) to sums of positive ratings. Clearing it costs
// only as much as filling it did. The zero value is ready for [Tally.Grow].
type Tally[V Number] struct {
	sums []V
	keys []int32
	used int
}

// Grow makes room for keys in [0, n). The tally must be clear.
func (t *Tally[V]) Grow(n int) {
	if n > len(t.sums) {
		t.sums, t.keys = mem.Make[V](n), make([]int32, n+1)
	}
}

// Add adds a rating, which must be positive, to the sum of key.
func (t *Tally[V]) Add(key int32, rating V) {
	sum, used := t.sums[key], t.used
	t.keys[used] = key
	if sum == 0 { // compiles without a branch
		used++
	}
	t.sums[key], t.used = sum+rating, used
}

// AddLabels adds ratings[i], or 1 if ratings is nil, to the sum of label[at[i]].
func (t *Tally[V]) AddLabels(label, at, ratings []int32) {
	sums, keys, used := t.sums, t.keys, t.used
	if ratings == nil {
		for _, v := range at {
			key := label[v]
			sum := sums[key]
			keys[used], sums[key] = key, sum+1
			if sum == 0 {
				used++
			}
		}
	} else {
		ratings = ratings[:len(at)]
		for i, v := range at {
			key := label[v]
			sum := sums[key]
			keys[used], sums[key] = key, sum+V(ratings[i])
			if sum == 0 {
				used++
			}
		}
	}
	t.used = used
}

// Keys returns the keys that have a sum, in the order of their first ratings.
// They are valid until the tally is cleared.
func (t *Tally[V]) Keys() []int32 { return t.keys[:t.used] }

// Get returns the sum of key, or 0.
func (t *Tally[V]) Get(key int32) V { return t.sums[key] }

// Clear forgets all sums.
func (t *Tally[V]) Clear() {
	for _, key := range t.keys[:t.used] {
		t.sums[key] = 0
	}
	t.used = 0
}
