package verify

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/hopmill/hopmill/internal/base/par"
	"github.com/hopmill/hopmill/internal/storage/store"
	"github.com/hopmill/hopmill/io/dataset"
)

// Sizes checks that each listed file is there, with the right size. It reads none.
func Sizes(ctx context.Context, d *dataset.Dataset) error {
	files := d.AllFiles()
	return par.For(len(files), func(i int) error {
		info, err := store.Stat(ctx, store.Join(d.Dir, files[i].Path))
		if err != nil {
			return fmt.Errorf("%w, but the manifest lists it", err)
		}
		if info.Size != files[i].Bytes {
			return fmt.Errorf("%s: the file has %d bytes, and the manifest says %d", info.Path, info.Size, files[i].Bytes)
		}
		return nil
	})
}

func checkFiles(ctx context.Context, d *dataset.Dataset) error {
	if err := Sizes(ctx, d); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(d.Tables)) {
		if err := checkListing(ctx, d, name); err != nil {
			return err
		}
	}
	files := d.AllFiles()
	return par.For(len(files), func(i int) error { return checkFile(ctx, store.Join(d.Dir, files[i].Path), files[i]) })
}

// checkListing checks that a reader of the table's folder sees the rows that a reader of the manifest does.
func checkListing(ctx context.Context, d *dataset.Dataset, name string) error {
	table := d.Tables[name]
	manifest := store.Join(d.Dir, dataset.ManifestName)
	listed := map[string]bool{}
	var rows int64
	for i, f := range table.Files {
		if path.Dir(f.Path) != name || i > 0 && f.Path <= table.Files[i-1].Path {
			return fmt.Errorf("%s: the file %s is out of place in the table %q", manifest, f.Path, name)
		}
		listed[path.Base(f.Path)] = true
		rows += f.Rows
	}
	if rows != table.Rows || len(listed) == 0 {
		return fmt.Errorf("%s: the table %q has %d rows, but its %d files have %d", manifest, name, table.Rows, len(listed), rows)
	}
	found, err := store.List(ctx, store.Join(d.Dir, name))
	for _, file := range found {
		if !listed[file] && store.InTable(file) && !leftByCommit(ctx, d, name+"/"+file) {
			return fmt.Errorf("%s: the manifest does not list this file, but a reader of the folder takes it for part of the table", store.Join(d.Dir, name, file))
		}
	}
	return err
}

func checkFile(ctx context.Context, file string, f dataset.File) error {
	sum, err := store.SumOf(ctx, file)
	if err != nil {
		return err
	}
	if sum.CRC32 != f.CRC32 {
		return fmt.Errorf("%s: the file is damaged: its checksum is %s, and the manifest says %s", file, sum.CRC32, f.CRC32)
	}
	if path.Ext(f.Path) != ".parquet" {
		return nil
	}
	return withParquet(ctx, file, func(opened *parquet.File) error {
		if opened.NumRows() != f.Rows {
			return fmt.Errorf("the file has %d rows, and the manifest says %d", opened.NumRows(), f.Rows)
		}
		return nil
	})
}

// withParquet opens a file for use, and adds its path to the error.
func withParquet(ctx context.Context, path string, use func(*parquet.File) error) error {
	r, info, err := store.Open(ctx, path)
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	opened, err := parquet.OpenFile(r, info.Size, parquet.SkipPageIndex(true))
	if err == nil {
		err = use(opened)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
