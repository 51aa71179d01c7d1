// Package journal turns staged files into a dataset, so that a folder holds a
// whole dataset or none whenever the process dies.
//
// The order is: record every path that hopmill owns in a journal; remove the
// old manifest and the old files; move the new files in; write the manifest;
// remove the journal. A dataset within the dataset likewise loses its manifest
// first, and gets it last. Only files that a manifest or journal lists are
// removed, and the reports beside them. An update replaces its parent without a moment in between.
package journal

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/hopmill/hopmill/internal/storage/claim"
	"github.com/hopmill/hopmill/internal/storage/store"
	"github.com/hopmill/hopmill/io/dataset"
)

const (
	journalName = "_commit.json"
	lockName    = "_commit.lock"
)

type journal struct {
	Owned []string `json:"owned"`
}

// Check returns the error that [Do] would give because of what dir holds, for a
// dataset with these tables. It lets a job fail before it does its work.
func Check(ctx context.Context, dir string, tables []string, overwrite bool) error {
	_, err := inspect(ctx, dir, tables, overwrite)
	return err
}

// Unfinished reports whether a commit to dir was cut short, so that its staged files are still needed.
func Unfinished(ctx context.Context, dir string) bool {
	_, err := store.Stat(ctx, store.Join(dir, journalName))
	return err == nil
}

// Do commits a dataset. staged gives, for each path in the manifest, where that
// file is now. Calling it again with the same arguments finishes an attempt
// that was cut short, and does nothing after one that succeeded.
//
// It fails if ctx carries a claim that was revoked, or whose input has changed.
func Do(ctx context.Context, dir string, m dataset.Manifest, staged map[string]string, overwrite bool) error {
	lock, err := store.Await(ctx, store.Join(dir, lockName))
	if errors.Is(err, store.ErrLocked) {
		return busy(dir, err)
	} else if err != nil {
		return err
	}
	defer lock.Unlock()
	job := claim.From(ctx)
	if err := job.Held(ctx); err != nil {
		return err
	}
	moves, err := movesLeft(ctx, dir, m, staged)
	if err != nil {
		return err
	}
	repeated := len(moves) < len(staged)
	owned, err := inspect(ctx, dir, slices.Collect(maps.Keys(m.Tables)), overwrite || repeated)
	if err != nil {
		return err
	}
	if err := refuseForeignFiles(ctx, dir, m.Files, owned); err != nil {
		return err
	}
	if !repeated { // Otherwise an earlier attempt has done these, and is only being finished.
		if err := cmp.Or(job.Inputs.Check(ctx), ownReports(ctx, dir, owned)); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := lock.Confirm(ctx); err != nil {
		return err
	}
	// From here on the old dataset is given up, so a cancellation comes too late.
	return swap(context.WithoutCancel(ctx), lock, dir, m, owned, moves)
}

// movesLeft returns the staged files that an earlier attempt has not moved in.
func movesLeft(ctx context.Context, dir string, m dataset.Manifest, staged map[string]string) (map[string]string, error) {
	moves := map[string]string{}
	sums := map[string]store.Sum{}
	for _, f := range m.AllFiles() {
		sums[f.Path] = store.Sum{Bytes: f.Bytes, CRC32: f.CRC32}
	}
	var mu sync.Mutex
	return moves, store.Each(ctx, dir, slices.Sorted(maps.Keys(sums)), func(_ int, name string) error {
		_, err := store.Stat(ctx, staged[name])
		if err == nil {
			mu.Lock()
			defer mu.Unlock()
			moves[name] = staged[name]
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if sum, _ := store.SumOf(ctx, store.Join(dir, name)); sum != sums[name] {
			return fmt.Errorf("%w (every worker must see the same work folder)", err)
		}
		return nil
	})
}

func swap(ctx context.Context, lock store.Held, dir string, m dataset.Manifest, owned map[string]bool, moves map[string]string) error {
	old := maps.Clone(owned)
	for _, f := range m.AllFiles() {
		owned[f.Path] = true
		delete(old, f.Path)
	}
	if err := writeJSON(ctx, store.Join(dir, journalName), journal{slices.Sorted(maps.Keys(owned))}); err != nil {
		return err
	}
	if standsApart(ctx, dir, m) {
		return swapInPlace(ctx, lock, dir, m, old, moves)
	}
	remove := func(name string) error { return removeAndPrune(ctx, dir, name) }
	move := func(name string) error { return moveIn(ctx, moves[name], store.Join(dir, name)) }
	oldManifests, oldFiles := manifestsApart(old)
	newManifests, newFiles := manifestsApart(moves)
	for _, step := range []struct {
		do    func(string) error
		names []string
	}{{remove, []string{dataset.ManifestName}}, {remove, append(oldManifests, newManifests...)}, {remove, oldFiles}, {move, newFiles}, {move, newManifests}} {
		if err := store.Each(ctx, dir, step.names, func(_ int, name string) error { return step.do(name) }); err != nil {
			return err
		}
	}
	if err := lock.Confirm(ctx); err != nil {
		return err
	}
	if err := writeJSON(ctx, store.Join(dir, dataset.ManifestName), m); err != nil {
		return err
	}
	return store.Remove(ctx, store.Join(dir, journalName))
}

// manifestsApart sorts paths into the manifests of the datasets within this one, and the rest.
func manifestsApart[V any](paths map[string]V) (manifests, rest []string) {
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		if path.Base(name) == dataset.ManifestName {
			manifests = append(manifests, name)
		} else {
			rest = append(rest, name)
		}
	}
	return manifests, rest
}

// removeAndPrune removes a file, and the folders within dir that it leaves empty.
func removeAndPrune(ctx context.Context, dir, name string) error {
	err := store.Remove(ctx, store.Join(dir, name))
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		store.Prune(store.Join(dir, folder))
	}
	return err
}

func moveIn(ctx context.Context, from, to string) error {
	if !store.Remote(to) { // Renaming over a file makes ext4 flush the new one first.
		if err := store.Remove(ctx, to); err != nil {
			return err
		}
	}
	return store.Move(ctx, from, to)
}

func writeJSON(ctx context.Context, path string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return store.Replace(ctx, path, append(data, '\n'))
}
