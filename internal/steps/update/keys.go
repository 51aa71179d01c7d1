package update

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/ids"
	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/build"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/steps/prepared"
	"github.com/hopmill/hopmill/internal/steps/read"
	"github.com/hopmill/hopmill/internal/storage/columns"
	"github.com/hopmill/hopmill/internal/storage/store"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/kernels/patch"
	"github.com/hopmill/hopmill/transforms/params"
)

// Each column of foreign keys is an edge table. Among the new rows every key makes a node, which goes again unless
// the old graph or another table has it, and the key then dangles. A new row for an old node replaces all its keys.

func init() { flow.Register(findReplaced{}) }

// kindReplaced has the "index" of each node of an old shard, its Key, that gets a new row with foreign keys.
const kindReplaced flow.Kind = "replaced-nodes"

// rebuildHint returns the way out wherever the old graph holds too little.
func rebuildHint() string {
	return wording.Sprintf("run {Job.Prepare} on the whole tables with {Job.Like}, which keeps the nodes' rows")
}

// referenceOf returns the edge table of that name if it is a column of foreign keys, or else nil.
func referenceOf(recorded core.StoredJob, table string) *read.TableSpec {
	for _, n := range recorded.Nodes {
		for _, s := range read.ReferenceSpecs(*n) {
			if s.Name == table {
				return &s
			}
		}
	}
	return nil
}

// sameReferences reports whether two node tables have the same, in any order, and take their times through the same one.
func sameReferences(a, b params.NodeParams) bool {
	isOther := func(r params.Reference) bool { return !slices.Contains(b.References, r) }
	return a.TimeFrom == b.TimeFrom && len(a.References) == len(b.References) && !slices.ContainsFunc(a.References, isOther)
}

// addKeyTables adds an edge table for each column of foreign keys, and says which types take their times through one.
func (j *job) addKeyTables(old *dataset.Dataset, recorded core.StoredJob, earlier record) error {
	var tables []params.NodeParams
	for _, name := range slices.Sorted(maps.Keys(recorded.Nodes)) {
		tables = append(tables, *recorded.Nodes[name])
	}
	for _, r := range old.Relations {
		spec := referenceOf(recorded, r.Table)
		if r.Reference == nil || spec == nil {
			continue
		}
		rows, rejected := recorded.Nodes[r.Src], old.InputRows[core.Scoped("nodes", r.Src)].Rejected
		if earlier.NextEdgeIDs == nil && rows.Join != nil && rejected > 0 {
			return wording.Errorf("%s does not record in which of the tables of %s it skipped bad rows, and so at which edge id their keys go on (correct those rows, and %s)", old.Dir, r.Src, rebuildHint())
		}
		j.Tables = append(j.Tables, edgeTable{TableSpec: *spec, Rows: r.TableRows, NextID: cmp.Or(earlier.NextEdgeIDs[r.Table], r.TableRows+rejected), Keys: *r.Reference})
		if own := &j.Types[j.typeNamed(r.Src)]; rows.TimeFrom == spec.Reference {
			own.TimeFrom, own.TimeSteps = r.Name, len(graph.TimeSources(tables, *rows))
		}
	}
	for _, f := range old.Tables[graph.TableDangling].Files {
		f.Path = store.Join(old.Dir, f.Path)
		j.Dangling = append(j.Dangling, core.StoredFile{File: f})
	}
	return nil
}

func (j job) keyRemovalError(path string, table edgeTable) error {
	return wording.Errorf("%s: the edges of %q are the keys in column %q of %s (give their rows again in {Job.Nodes} with that column blank, or remove the rows with {UpdateParams.Remove} %[4]s=%[1]s)",
		path, table.Name, table.Reference, table.Src)
}

// findReplaced looks the ids of the new rows with foreign keys up in an old shard.
type findReplaced struct{}

func (findReplaced) Run(t *flow.Task) error {
	file := kindOldShard.Meta(t.Block())
	given := slices.DeleteFunc(slices.Clone(t.Side(build.KindReferring)), func(b flow.Block) bool { return build.KindReferring.Meta(b) != file.Scope })
	if len(given) == 0 || file.Rows == 0 {
		return nil
	}
	s, release, err := prepared.MapShard(t, file, false)
	if err != nil {
		return err
	}
	defer release()
	var indexes []int64
	for _, b := range given {
		rows, _ := ids.Convert(b.Get("id"), ids.TypeOf(s.IDs))
		if ids.TypeOf(b.Get("id")) == ids.TypeOf(s.IDs) { // They still ascend, so only a run of them can be in the shard.
			ends := ids.Ranges(rows, arr.Take(s.IDs, []int32{0, int32(s.IDs.Len() - 1)}))
			rows = arr.Slice(rows, int(max(0, ends[0]-1)), int(ends[1]))
		}
		for _, place := range ids.Find(s.IDs, rows) {
			if place >= 0 {
				indexes = append(indexes, s.First+int64(place))
			}
		}
	}
	t.Emit(flow.Block{Kind: kindReplaced, Key: t.Block().Key, Columns: columns.Of("index", arr.Of(indexes))})
	return nil
}

// idle reports whether all the old edges stay.
func (s *sieve) idle() bool {
	return len(s.Params.Remove) == 0 && s.Params.Expire == "" && len(s.replaced) == 0
}

// given returns the sieve that also drops the keys whose nodes are not in the new graph.
func (s *sieve) given(n *numbering) *sieve {
	own := *s
	own.final = n
	return &own
}

// losesRow reports whether a node's row goes, and so all its keys.
func (s *sieve) losesRow(node int64) bool { return s.removed.has(node) || s.replaced.has(node) }

// dropsKey is [sieve.drops] for the edge of a foreign key, or for its reverse.
func (s *sieve) dropsKey(e edge) bool {
	row, named := e.src, e.dst
	if s.Relations[e.relation].Forward != e.relation {
		row, named = named, row
	}
	return s.losesRow(row) || s.removed.has(named) || s.final != nil && s.final.indexOf(named) == patch.None
}

// surveyKey does the work of [surveyShard] for the edge of a foreign key, whose ends are yet to get their source's offset.
// A key shows that its own node has a row. It keeps the node that it names only if it implies that.
func (s *sieve) surveyKey(e edge, offset int64, kept bool, named, lost *bitmap, sum *losses) {
	r := s.Relations[e.relation]
	if r.Forward != e.relation {
		return
	}
	named.add(e.src)
	if s.Tables[r.Table].Implied && kept {
		named.add(e.dst)
	} else if s.Tables[r.Table].Implied {
		lost.add(e.dst)
	}
	if !s.losesRow(offset + e.src) {
		return
	}
	sum.Rows[r.Table]++
	if e.src == e.dst {
		sum.Loops++
	}
}

// indexOf returns the new index of a source index, or patch.None.
func (n *numbering) indexOf(node int64) int64 {
	if arr.Is[int32](n.index) {
		return int64(arr.Values[int32](n.index)[node])
	}
	return arr.Values[int64](n.index)[node]
}
