// Package compat_test holds what every release must keep: the batches of a
// random seed, and datasets that earlier releases stored. docs/compatibility.md
// states the promises.
package compat_test
