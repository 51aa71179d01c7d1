package update

import (
	"fmt"
	"maps"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/read"
)

// A file that is compressed, converted or sorted has other bytes, so the rows of each update are also known by their digests.

// kindHadRows holds the hadRows of the new graph.
const kindHadRows flow.Typed[hadRows] = "had-rows"

// hadRows has for each edge table the digests of the rows that updates have added, each with the path that they were read from.
// There is one for each file, and one for all the files of an update, which may come again divided otherwise.
type hadRows map[string]map[string]string

// digestsOf returns the blocks of [read.KindDigests] of the new edges.
func digestsOf(b flow.Builder, edges read.Edges) (digests []beam.PCollection) {
	for _, table := range edges.Tables() {
		if table.Source != nil { // The job is refused otherwise.
			digests = append(digests, table.Digests(b))
		}
	}
	return digests
}

// admitRows adds the digests at a task's side to those that the graph has had, and refuses any that are among them.
func (j job) admitRows(t *flow.Task, had hadRows) (hadRows, error) {
	all := hadRows{}
	for _, table := range j.Tables {
		before, given := had[table.Name], digestsIn(t, table.Name)
		all[table.Name] = map[string]string{}
		maps.Copy(all[table.Name], before)
		for _, rows := range given {
			if path, repeated := before[rows.digest]; repeated && !j.Params.Reapply {
				return nil, wording.Errorf("%s: the graph in %s has had these rows already, from %s (leave them out, or give {UpdateParams.Reapply} if they are meant to count again)",
					rows.path, j.Dir, path)
			}
			all[table.Name][rows.digest] = rows.path
		}
	}
	return all, nil
}

type digestedRows struct{ path, digest string }

// digestsIn returns those of the files of an edge table that have rows, and then of them all if there are several.
func digestsIn(t *flow.Task, table string) (all []digestedRows) {
	var whole uint64
	files := map[string]uint64{}
	for _, b := range t.Side(read.KindDigests) {
		if b.Scope != table {
			continue
		}
		for path, digest := range read.KindDigests.Meta(b) {
			files[path] += digest
			whole += digest
		}
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if files[path] != 0 {
			all = append(all, digestedRows{path, fmt.Sprintf("%016x", files[path])})
		}
	}
	if len(all) > 1 {
		all = append(all, digestedRows{fmt.Sprintf("%s and %d more", all[0].path, len(all)-1), fmt.Sprintf("%016x", whole)})
	}
	return all
}
