package report

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/hopmill/hopmill/internal/store"
)

// DefaultName is a report's name in its dataset. Readers of tables pass over names that start with an underscore.
const DefaultName = "_report.html"

// signature stands near the start of every report.
const signature = `<meta name="generator" content="hopmill report">`

// CheckPath refuses a path that a reader of the dataset in dir, or the next job there, would stumble over.
func CheckPath(dir, path string) error {
	if extension := strings.ToLower(filepath.Ext(path)); extension != ".html" && extension != ".htm" {
		return fmt.Errorf("--out is %q, but it names the page's file, which ends in .html", path)
	}
	// Abs treats two URLs alike, so it serves for buckets too.
	from, _ := filepath.Abs(dir)
	to, _ := filepath.Abs(path)
	if within, err := filepath.Rel(from, to); err == nil && filepath.IsLocal(within) && store.InTable(filepath.Base(to)) && filepath.Dir(within) != "." {
		return fmt.Errorf("%s would be taken for part of a table (choose another --out)", path)
	}
	return store.Check(path)
}

func checkReplaceable(ctx context.Context, path string) error {
	r, _, err := store.Open(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	start, err := io.ReadAll(io.NewSectionReader(r, 0, 256))
	if err == nil && !bytes.Contains(start, []byte(signature)) {
		return fmt.Errorf("%s is not a hopmill report, and would be replaced (move it, or choose another --out)", path)
	}
	return err
}
