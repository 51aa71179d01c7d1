package update

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/storage/store"
	"github.com/hopmill/hopmill/internal/storage/unpack"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/transforms/params"
)

// A nightly job names the same folders every night, and on some nights they have nothing new.

// IsEmptyFolder reports whether a pattern finds no files, and is no mistake: it is a folder
// that exists, or a glob or a folder in a bucket from which the graph has had files.
func IsEmptyFolder(ctx context.Context, old *dataset.Dataset, pattern string) bool {
	if _, err := store.Match(ctx, pattern); !errors.Is(err, fs.ErrNotExist) {
		return false
	}
	if !store.Remote(pattern) && !isGlob(pattern) {
		info, err := os.Stat(pattern)
		return err == nil && info.IsDir()
	}
	return slices.ContainsFunc(old.Inputs, func(f dataset.Input) bool { return f.Path != pattern && liesIn(f.Path, pattern) })
}

// FindNewRemovals is [FindNewNodes] for a table of removals. Old ones would remove what has come back since.
func FindNewRemovals(ctx context.Context, old *dataset.Dataset, pattern string) NewFiles {
	return findUnseen(ctx, old, roleRemove, pattern)
}

// FindNewNodes returns the files of a folder or glob of nodes that are new, or have changed. The others would bring back removed nodes and replaced values.
func FindNewNodes(ctx context.Context, old *dataset.Dataset, nodeType, pattern string) NewFiles {
	return findUnseen(ctx, old, core.Scoped("nodes", nodeType), pattern)
}

func findUnseen(ctx context.Context, old *dataset.Dataset, role, pattern string) (found NewFiles) {
	files, err := store.Match(ctx, pattern)
	if err != nil || files[0].Path == pattern { // The update reports a table that it cannot read.
		return found
	}
	for _, f := range files {
		untouched := slices.ContainsFunc(old.Inputs, func(before dataset.Input) bool { return before.Modified.Equal(f.Modified) && before.Bytes == f.Size })
		replaced := len(files) == 1 && !untouched // A folder's only file may be written anew every night, at times with the same rows.
		if replaced || !hasHad(ctx, old, role, f) {
			found.Paths = append(found.Paths, f.Path)
		}
	}
	if len(found.Paths) == len(files) {
		return NewFiles{}
	}
	found.None = found.Paths == nil
	return found
}

// Repeats says how the changes of an update, besides its edges, compare with those that the graph has had.
type Repeats struct {
	// All says that it has had them all. Folders says that some table is a folder, a glob or a Delta Lake table.
	All, Folders bool
}

// FindRepeats looks at an update's removals and expiry, and at the paths of its node tables, by node type.
func FindRepeats(ctx context.Context, old *dataset.Dataset, p params.UpdateParams, nodes map[string][]string) (r Repeats, _ error) {
	_, earlier, err := recordsOf(old)
	if err != nil {
		return r, err
	}
	patterns := map[string][]string{}
	for nodeType, paths := range nodes {
		patterns[core.Scoped("nodes", nodeType)] = paths
	}
	for _, removal := range p.Remove {
		patterns[roleRemove] = append(patterns[roleRemove], removal.Path)
	}
	if p.Reapply && len(patterns) > 0 || p.Expire != "" && p.Expire != earlier.Expire {
		return r, nil
	}
	for role := range patterns {
		for _, pattern := range patterns[role] {
			files, err := store.Match(ctx, pattern)
			if err != nil || slices.ContainsFunc(files, func(f store.Info) bool { return !hasHad(ctx, old, role, f) }) {
				return Repeats{}, nil // The update reports a table that it cannot read.
			}
			r.Folders = r.Folders || files[0].Path != pattern
		}
	}
	r.All = true
	return r, nil
}

// hasHad reports whether a file of nodes or of removals is as it was when the graph last had it.
// Under another name, the same contents may undo a change that came in between.
func hasHad(ctx context.Context, old *dataset.Dataset, role string, f store.Info) bool {
	given := dataset.Input{Role: role, Bytes: f.Size, Modified: f.Modified}
	err := store.Read(ctx, f.Path, func(file *io.SectionReader, _ store.Info) (err error) {
		_, given.Fingerprint, err = unpack.Ends(file, nil)
		return err
	})
	return err == nil && slices.ContainsFunc(old.Inputs, func(before dataset.Input) bool {
		return before.Fingerprint == given.Fingerprint && isRepeat(given, before) && store.Canonical(before.Path) == store.Canonical(f.Path)
	})
}
