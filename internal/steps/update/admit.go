package update

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/input/table"
	"github.com/hopmill/hopmill/internal/steps/annotate"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/steps/read"
	"github.com/hopmill/hopmill/internal/storage/store"
	"github.com/hopmill/hopmill/io/dataset"
)

func init() { flow.Register(admit{}) }

// kindAdmitted holds an admission.
const kindAdmitted flow.Typed[admission] = "admitted"

// admission is what the old dataset and the reading of the new rows have shown.
type admission struct {
	// Stored has the columns of the old table "nodes" of each type.
	Stored []storedColumns
	// Rejected counts the bad rows of each edge table, which use up edge ids too.
	Rejected []int64
	// BlankRows says that some new rows of links are not predicted. GuessedDays and GuessedOwn are as [job.guessedDays] returns them.
	BlankRows               bool     `json:",omitempty"`
	GuessedDays, GuessedOwn []string `json:",omitempty"`
}

// storedColumns says whether a table has splits, and rows other than the indexes within its type.
type storedColumns struct{ Split, Row bool }

// The statistics that go on from the old graph, and those that the reading of the new rows adds to.
var (
	oldStatistics = []string{
		"loop_rows", "duplicates_dropped", graph.MessageRows, graph.SeedsRoundedUp, graph.SeedsAtNodeTime, read.RoundedWeights, read.UnreadWeights, read.LighterDropped, read.HeavierDropped,
	}
	newStatistics = []string{graph.MessageRows, read.RoundedWeights, "missing_values", "unseen_categories"}
)

// admit takes the manifest entries of reading the new rows. It refuses files and rows that the graph has had
// already, and emits one entry with all that the new manifest keeps of those and of the old one.
type admit struct{ job }

func (j admit) Run(t *flow.Task) error {
	old, err := dataset.Open(t.Context(), j.Dir)
	if err != nil {
		return err
	}
	if old.Digest() != j.Digest {
		return store.Changed(j.Dir, "the graph")
	}
	entry := j.oldEntry(old)
	for _, b := range t.Side(core.KindEntry) {
		addEntry(&entry, core.KindEntry.Meta(b))
	}
	given := entry.Inputs
	a := admission{BlankRows: entry.Statistics[graph.MessageRows] > old.Statistics[graph.MessageRows]}
	a.GuessedDays, a.GuessedOwn = j.guessedDays(old)
	for _, edges := range j.Tables {
		a.Rejected = append(a.Rejected, entry.InputRows[core.Scoped("edges", edges.Name)].Rejected)
	}
	for i, name := range old.NodeTables() {
		f := core.StoredFile{File: old.Tables[name].Files[0]}
		f.Path = store.Join(old.Dir, f.Path)
		names, err := f.ColumnNames(t)
		if err != nil {
			return err
		}
		nextRow := old.NextRow
		if old.NodeTypes != nil {
			nextRow = old.NodeTypes[i].NextRow
		}
		a.Stored = append(a.Stored, storedColumns{slices.Contains(names, "split"), slices.Contains(names, "row") && nextRow != 0})
	}
	entry.Inputs = joinInputs(old.Inputs, given)
	recorded, earlier, err := recordsOf(old)
	if err != nil {
		return err
	}
	if err := j.refuseRepeats(t.Context(), old.Inputs, withoutEmptyTables(given, graph.PlanOf(t)), earlier); err != nil {
		return err
	}
	had, err := j.admitRows(t, earlier.HadRows)
	if err != nil {
		return err
	}
	kindHadRows.Emit(t, had)
	unquote(t, &entry)
	for _, e := range annotate.StoredEncodings(&old.Manifest, recorded) {
		e.Emit(t)
	}
	kindAdmitted.Emit(t, a)
	entry.Emit(t)
	return nil
}

// oldEntry returns what the new manifest takes over from the old one.
func (j job) oldEntry(old *dataset.Dataset) core.ManifestEntry {
	entry := core.ManifestEntry{
		Parent: &dataset.Parent{Path: j.Dir, Digest: j.Digest, Updates: 1}, FittedUntil: old.FittedUntil,
		Job:       core.JobOf("graph", core.GraphJob{GraphParams: j.Graph, OnlyMissingReverses: j.Graph.Undirected && !j.Graph.Dedupe}),
		InputRows: map[string]dataset.InputRows{}, Statistics: map[string]int64{},
	}
	if old.Parent != nil {
		entry.Parent.Updates += old.Parent.Updates
	}
	for name, recorded := range old.Job {
		if step, _, _ := strings.Cut(name, "_"); slices.Contains([]string{"edges", "nodes", "annotate", "seeds"}, step) {
			entry.Job[name] = recorded
		}
	}
	for _, name := range oldStatistics {
		if n, ok := old.Statistics[name]; ok {
			entry.Statistics[name] = n
		}
	}
	if j.Graph.Undirected && j.Graph.Dedupe {
		entry.Statistics["mirrored_rows"] = old.Statistics["mirrored_rows"]
	}
	return entry
}

// addEntry adds what an entry says of the new rows as they were read. What it says of their graph does not hold for the new one.
func addEntry(to *core.ManifestEntry, e core.ManifestEntry) {
	to.Inputs = append(to.Inputs, e.Inputs...)
	to.Warnings = append(to.Warnings, slices.DeleteFunc(e.Warnings, isAboutMidnights)...)
	for role, rows := range e.InputRows {
		to.InputRows[role] = core.AddRows(to.InputRows[role], rows)
	}
	for _, name := range newStatistics {
		if n := e.Statistics[name]; n != 0 {
			to.Statistics[name] += n
		}
	}
}

// joinInputs returns all the files that the new graph has had. Of node tables and removals, which may be given again, it keeps the last with each path.
func joinInputs(old, given []dataset.Input) []dataset.Input {
	again := map[[2]string]bool{}
	for _, f := range given {
		again[[2]string{f.Role, f.Path}] = !holdsEdges(f)
	}
	return append(slices.DeleteFunc(slices.Clone(old), func(f dataset.Input) bool { return again[[2]string{f.Role, f.Path}] }), given...)
}

func holdsEdges(f dataset.Input) bool { return strings.HasPrefix(f.Role, "edges") }

// refuseRepeats refuses a file of edges that the graph has had, whatever its name is now. Other files do no harm
// when they are applied again, so those are refused only if the update has nothing else.
func (j job) refuseRepeats(ctx context.Context, old, given []dataset.Input, earlier record) error {
	if j.Params.Reapply {
		return nil
	}
	had := map[string][]dataset.Input{}
	for _, f := range old {
		had[f.Fingerprint] = append(had[f.Fingerprint], f)
	}
	var repeated error
	news := j.Params.Expire != "" && j.Params.Expire != earlier.Expire
	for _, f := range given {
		at := slices.IndexFunc(had[f.Fingerprint], func(before dataset.Input) bool { return isRepeat(f, before) })
		switch {
		case at < 0:
			news = true
		case !hasRows(ctx, f.Path):
		case holdsEdges(f):
			return j.repeatError(f, had[f.Fingerprint][at])
		default:
			repeated = j.repeatError(f, had[f.Fingerprint][at])
		}
	}
	if news {
		return nil
	}
	return repeated
}

// withoutEmptyTables leaves out the files of the edge tables that have no new rows.
func withoutEmptyTables(given []dataset.Input, changes graph.Plan) []dataset.Input {
	rows := map[string]int64{"edges": changes.Edges}
	for _, r := range changes.Schema.Relations {
		rows[core.Scoped("edges", r.Table)] = r.TableRows
	}
	return slices.DeleteFunc(slices.Clone(given), func(f dataset.Input) bool { return holdsEdges(f) && rows[f.Role] == 0 })
}

// isRepeat reports whether two files with one fingerprint are the same change. A fingerprint leaves out the middle
// of a large file, where a table of all nodes may have other values than the night before.
func isRepeat(f, before dataset.Input) bool {
	const fingerprinted = 128 << 10
	if holdsEdges(f) {
		return f.Role == before.Role
	}
	sameRole := f.Role == before.Role || before.Role == "nodes" && strings.HasPrefix(f.Role, "nodes")
	return sameRole && (f.Bytes <= fingerprinted || f.Modified.Equal(before.Modified))
}

func (j job) repeatError(f, before dataset.Input) error {
	as := ""
	if before.Path != f.Path {
		as = fmt.Sprintf(", as %s", before.Path)
	}
	return wording.Errorf("%s: the graph in %s has had this file already%s (leave it out, or give {UpdateParams.Reapply} if it is meant to count again)", f.Path, j.Dir, as)
}

// hasRows reports false for a table that is known to have none, as on a night without changes.
func hasRows(ctx context.Context, path string) bool {
	opened, err := table.Open(ctx, path, []table.Column{{Usual: slices.Concat(read.UsualIDs, []string{"src", "edge_id"}), Position: 1}}, table.Options{})
	for i := 0; err == nil && i < len(opened.Splits); i++ {
		err = opened.Splits[i].Read(ctx, func(table.Chunk) error { return errors.New("there is a row") })
	}
	return err != nil
}
