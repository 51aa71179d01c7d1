// Package badrow holds what every layer says alike of an input row that cannot be used.
package badrow

import "fmt"

// Table is the table of a dataset that lists the rows that were set aside.
const Table = "rejected"

// Error returns the error for a row that skipping would set aside.
func Error(place, reason string) error {
	return fmt.Errorf("%s: %s (--on-bad-row skip sets such rows aside)", place, reason)
}
