package update

import (
	"bytes"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/storage/delta"
	"github.com/hopmill/hopmill/internal/storage/store"
	"github.com/hopmill/hopmill/internal/storage/unpack"
	"github.com/hopmill/hopmill/io/dataset"
)

// Appending to a file, rewriting it or compacting a table puts old rows into files that look new, and those rows would count twice.

// comparison sets the files that a pattern finds beside those that a graph has had for one edge table.
type comparison struct {
	// prepared is the pattern that the graph was prepared from.
	graph, prepared, pattern string
	// fresh has the files that are not among had, and absent the inputs that are not among files.
	files, fresh []store.Info
	had, absent  []dataset.Input
}

// refuseGrown fails if a new file begins with all of a file of that name which the graph has had.
func (c comparison) refuseGrown(ctx context.Context) error {
	byName := map[string][]dataset.Input{}
	for _, before := range c.absent {
		byName[filepath.Base(before.Path)] = append(byName[filepath.Base(before.Path)], before)
	}
	for _, f := range c.fresh {
		for _, before := range byName[filepath.Base(f.Path)] {
			grown, err := beginsWith(ctx, f, before)
			if err != nil {
				return err
			}
			if grown {
				return wording.Errorf("%s: the graph in %s has had the first %d bytes of this file already, as %s, so those rows would count twice "+
					"(put the new rows in a file of their own, or run {Job.Prepare} on the whole table with {Job.Like})", f.Path, c.graph, before.Bytes, before.Path)
			}
		}
	}
	return nil
}

// beginsWith reports whether a file is an earlier one with more bytes at its end. A single line does not count, since it may be a header.
func beginsWith(ctx context.Context, f store.Info, before dataset.Input) (grown bool, _ error) {
	if before.Bytes == 0 || before.Bytes >= f.Size {
		return false, nil
	}
	err := store.Read(ctx, f.Path, func(file *io.SectionReader, _ store.Info) error {
		head, fingerprint, err := unpack.Ends(io.NewSectionReader(file, 0, before.Bytes), nil)
		grown = fingerprint == before.Fingerprint && bytes.Contains(bytes.TrimSpace(head), []byte("\n"))
		return err
	})
	return grown, err
}

// refuseRewritten fails if a file that the graph has had is gone or has changed, in a table that keeps its rows. That is the table which the graph
// was prepared from, a Delta Lake table, or any that still has old files. Other places hold only each night's rows, so their files come and go.
func (c comparison) refuseRewritten(ctx context.Context) error {
	moved := c.isMoved()
	at := slices.IndexFunc(c.absent, func(f dataset.Input) bool { return liesIn(f.Path, c.prepared) && (moved || liesIn(f.Path, c.pattern)) })
	if at < 0 {
		at = slices.IndexFunc(c.absent, func(f dataset.Input) bool { return liesIn(f.Path, c.pattern) })
		if at < 0 || !c.keepsRows(ctx) {
			return nil
		}
	}
	return wording.Errorf("%s: the graph in %s was made from %s, which is gone or has changed, so the new files may hold old rows (if old files were only deleted, "+
		"give {UpdateParams.Reapply}; otherwise name only the new rows with {Job.Edges}, from a file or a glob of their own, or run {Job.Prepare} on the whole table with {Job.Like})",
		c.pattern, c.graph, c.absent[at].Path)
}

// isMoved reports whether the pattern is a folder that has files of the table which the graph was prepared from, in another place.
func (c comparison) isMoved() bool {
	if isGlob(c.pattern) || c.files[0].Path == c.pattern || liesIn(store.Location(c.pattern), c.prepared) {
		return false
	}
	return c.countPrepared(c.had) > c.countPrepared(c.absent)
}

func isGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?[") }

func (c comparison) countPrepared(inputs []dataset.Input) (n int) {
	for _, f := range inputs {
		if liesIn(f.Path, c.prepared) {
			n++
		}
	}
	return n
}

// keepsRows reports whether the pattern is a Delta Lake table, or finds rows that the graph has had beside other files.
func (c comparison) keepsRows(ctx context.Context) bool {
	if log, err := store.Present(ctx, store.Join(store.Location(c.pattern), delta.LogFolder)); err == nil && len(log) > 0 {
		return true
	}
	fresh := map[string]bool{}
	for _, f := range c.fresh {
		fresh[f.Path] = true
	}
	return len(fresh) > 0 && slices.ContainsFunc(c.files, func(f store.Info) bool { return !fresh[f.Path] && hasRows(ctx, f.Path) })
}

// liesIn reports whether a pattern would find a file, were it there.
func liesIn(path, pattern string) bool {
	root := filepath.Clean(store.Canonical(store.Location(pattern)))
	for path = filepath.Clean(store.Canonical(path)); path != filepath.Dir(path); path = filepath.Dir(path) {
		if matches, _ := filepath.Match(root, path); matches || path == root {
			return true
		}
	}
	return false
}
