package update

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/storage/store"
	"github.com/hopmill/hopmill/internal/storage/unpack"
	"github.com/hopmill/hopmill/io/dataset"
)

// NewFiles says which files of a table a graph has not had.
type NewFiles struct {
	// Paths is nil if all are new, or if None is.
	Paths []string
	None  bool
}

// FindNewFiles compares the files of a folder, glob or Delta Lake table with those that the manifest lists for one of the graph's edge tables.
// Unless reapply is set, it fails if the new files may hold old rows. A file that the graph has had, and that is named by itself, is left for the
// update to accept or refuse.
func FindNewFiles(ctx context.Context, old *dataset.Dataset, table, pattern string, reapply bool) (found NewFiles, _ error) {
	files, err := store.Match(ctx, pattern)
	if err != nil {
		return found, err
	}
	var recorded struct{ Path string }
	role := core.Scoped("edges", table)
	if err := json.Unmarshal(old.Job[role], &recorded); err != nil {
		return found, fmt.Errorf("%s: the manifest's job: %w", old.Dir, err)
	}
	had := slices.DeleteFunc(slices.Clone(old.Inputs), func(f dataset.Input) bool { return f.Role != role })
	fresh, absent := slices.Clone(files), had
	for _, nameOf := range []func(string) string{store.Canonical, filepath.Base} { // The latter finds those of a folder that was moved.
		if fresh, absent, err = withoutMatches(ctx, fresh, absent, nameOf); err != nil {
			return found, err
		}
	}
	if !reapply {
		c := comparison{graph: old.Dir, prepared: recorded.Path, pattern: pattern, files: files, fresh: fresh, had: had, absent: absent}
		if err := cmp.Or(c.refuseGrown(ctx), c.refuseRewritten(ctx)); err != nil {
			return found, err
		}
	}
	if len(fresh) == len(files) || files[0].Path == pattern {
		return found, nil
	}
	for _, f := range fresh {
		found.Paths = append(found.Paths, f.Path)
	}
	found.None = len(fresh) == 0
	return found, nil
}

// withoutMatches pairs files with the inputs that they are, among those of the same name, and returns the rest of both.
func withoutMatches(ctx context.Context, files []store.Info, inputs []dataset.Input, nameOf func(path string) string) (fresh []store.Info, left []dataset.Input, _ error) {
	byName := map[string][]dataset.Input{}
	for _, f := range inputs {
		byName[nameOf(f.Path)] = append(byName[nameOf(f.Path)], f)
	}
	for _, f := range files {
		name := nameOf(f.Path)
		at, err := placeAmong(ctx, f, byName[name])
		if err != nil {
			return nil, nil, err
		}
		if at < 0 {
			fresh = append(fresh, f)
		} else {
			byName[name] = slices.Delete(byName[name], at, at+1)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		left = append(left, byName[name]...)
	}
	return fresh, left, nil
}

// placeAmong returns that of the input which is the file, or -1. A file that was copied has another time, and is known by its fingerprint.
func placeAmong(ctx context.Context, f store.Info, inputs []dataset.Input) (int, error) {
	at := slices.IndexFunc(inputs, func(before dataset.Input) bool {
		return before.Bytes == f.Size && before.Path == f.Path && before.Modified.Equal(f.Modified)
	})
	if at >= 0 || !slices.ContainsFunc(inputs, func(before dataset.Input) bool { return before.Bytes == f.Size }) {
		return at, nil
	}
	err := store.Read(ctx, f.Path, func(file *io.SectionReader, _ store.Info) error {
		_, fingerprint, err := unpack.Ends(file, nil)
		at = slices.IndexFunc(inputs, func(before dataset.Input) bool { return before.Fingerprint == fingerprint })
		return err
	})
	return at, err
}
