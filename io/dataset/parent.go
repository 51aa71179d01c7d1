package dataset

import (
	"crypto/sha256"
	"fmt"
)

// Parent names the prepared graph that an update started from.
type Parent struct {
	// Path is its folder, as the update was given it. After an update in place, that holds the new graph.
	Path string `json:"path"`
	// Digest is its [Manifest.Digest].
	Digest string `json:"digest"`
	// Updates counts those that led from the graph that was prepared to this one.
	Updates int `json:"updates"`
}

// Digest identifies a dataset by its files. It is the SHA-256, in hexadecimal, of a line
// "PATH BYTES CRC32" for each of [Manifest.AllFiles].
func (m *Manifest) Digest() string {
	h := sha256.New()
	for _, f := range m.AllFiles() {
		_, _ = fmt.Fprintln(h, f.Path, f.Bytes, f.CRC32)
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}

// Updates counts those that led to a prepared graph or a partition. It is 0 for any other dataset.
func (m *Manifest) Updates() int {
	switch {
	case m.Parent != nil:
		return m.Parent.Updates
	case m.Partition != nil && m.Partition.Update != nil:
		return m.Partition.Update.Updates
	}
	return 0
}
