package journal

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/hopmill/hopmill/internal/storage/store"
	"github.com/hopmill/hopmill/io/dataset"
)

// An update may replace the only copy of its parent, so its folder must never be without a dataset. Its files have
// other names than the parent's. They are moved in beside those, the manifest is replaced in one step, and then the old files go.
//
// Some files of a partition keep their names, since users name them: partition.txt and the manifests of the parts. The old ones
// go just before that step and the new ones come just after it, so that old and new parts never open side by side. No update reads them.

// keepsName reports whether a file has the same name after each update.
func keepsName(name string) bool {
	return path.Dir(name) == "." || path.Base(name) == dataset.ManifestName
}

// standsApart reports whether a dataset is an update none of whose tables' files has the name of one in the dataset in dir.
func standsApart(ctx context.Context, dir string, m dataset.Manifest) bool {
	if m.Updates() == 0 {
		return false
	}
	old, err := dataset.Open(ctx, dir)
	if err != nil {
		return false
	}
	if old.Digest() == m.Digest() { // An earlier attempt got as far as the manifest.
		return true
	}
	taken := map[string]bool{}
	for _, f := range old.AllFiles() {
		taken[f.Path] = !keepsName(f.Path)
	}
	return !slices.ContainsFunc(m.AllFiles(), func(f dataset.File) bool { return taken[f.Path] })
}

// swapInPlace is the rest of [swap] for a dataset that [standsApart]. old has the files that go.
func swapInPlace(ctx context.Context, lock store.Held, dir string, m dataset.Manifest, old map[string]bool, moves map[string]string) error {
	var beside, named []string
	for _, name := range slices.Sorted(maps.Keys(moves)) {
		if keepsName(name) {
			named = append(named, name)
		} else {
			beside = append(beside, name)
		}
	}
	move := func(_ int, name string) error { return moveIn(ctx, moves[name], store.Join(dir, name)) }
	remove := func(_ int, name string) error { return store.Remove(ctx, store.Join(dir, name)) }
	if err := store.Each(ctx, dir, beside, move); err != nil {
		return err
	}
	if err := lock.Confirm(ctx); err != nil {
		return err
	}
	oldManifests, _ := manifestsApart(old)
	if err := store.Each(ctx, dir, append(oldManifests, named...), remove); err != nil {
		return err
	}
	if err := writeJSON(ctx, store.Join(dir, dataset.ManifestName), m); err != nil {
		return err
	}
	if err := store.Each(ctx, dir, named, move); err != nil {
		return err
	}
	return removeWithJournal(ctx, dir, old)
}

func removeWithJournal(ctx context.Context, dir string, names map[string]bool) error {
	err := store.Each(ctx, dir, slices.Sorted(maps.Keys(names)), func(_ int, name string) error { return removeAndPrune(ctx, dir, name) })
	if err != nil {
		return err
	}
	return store.Remove(ctx, store.Join(dir, journalName))
}

// Tidy removes what a commit that was cut short left beside the dataset in dir. It does nothing if there is no dataset.
func Tidy(ctx context.Context, dir string) error {
	if !Unfinished(ctx, dir) {
		return nil
	}
	lock, err := store.Await(ctx, store.Join(dir, lockName))
	if errors.Is(err, store.ErrLocked) {
		return busy(dir, err)
	} else if err != nil {
		return err
	}
	defer lock.Unlock()
	d, err := dataset.Open(ctx, dir)
	if errors.Is(err, dataset.ErrNoDataset) {
		return nil
	} else if err != nil {
		return err
	}
	left, err := leftovers(ctx, dir)
	if err != nil {
		return err
	}
	for _, f := range d.AllFiles() {
		delete(left, f.Path)
	}
	return removeWithJournal(ctx, dir, left)
}
