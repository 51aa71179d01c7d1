package partition

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/ids"
	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/input/table"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/steps/read"
	"github.com/hopmill/hopmill/internal/storage/columns"
	"github.com/hopmill/hopmill/internal/storage/store"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/kernels/partition"
	"github.com/hopmill/hopmill/transforms/params"
)

// The stages here give each node the part that its id has in the previous partition.

func init() { flow.Register(listPrevious{}, routePrevious{}, matchPrevious{}) }

const (
	// kindOrigin holds an origin as its meta.
	kindOrigin flow.Typed[origin] = "origin"
	// kindOldNodes carries the "id", "part" and "index" of some nodes of the previous partition to the shard that may have them, its Key.
	kindOldNodes flow.Kind = "old-nodes"
	// kindPrevious holds the previous "part" (int32) of each node of a shard, its Key.
	kindPrevious flow.Kind = "previous"
)

// origin is what an update needs to know of the previous partition's manifest.
type origin struct {
	Dir, CRC32 string
	Nodes      int64
	Sample     dataset.EdgeSample `json:",omitempty"`
	// Counted covers the edges that it or an earlier one counted. Its time is in TimeUnit.
	Counted  dataset.CountedEdges
	TimeUnit string
	// NumberUnit is the unit that was named for the bare numbers among its times.
	NumberUnit string
	// Leaks says that it was accepted although it may follow held-out edges.
	Leaks bool
	// Ranges says that its parts are ranges of ids, and Blind that not even their borders depend on edges.
	Ranges, Blind bool
	// Edgeless says that it had no edge to follow.
	Edgeless bool
	// Hashed says that it has tableCountedEdges, and Untyped that the hashes there are of ids alone.
	Hashed, Untyped bool
	// Updates counts those that led to it from a fresh partition.
	Updates int
}

// OpenPrevious opens a partition that can be updated to that many parts, or with 0 to any number. It also returns its parameters.
func OpenPrevious(ctx context.Context, dir string, parts int) (d *dataset.Dataset, p params.PartitionParams, err error) {
	if d, err = dataset.Open(ctx, dir); err != nil {
		return nil, p, wording.Errorf("{PartitionParams.Previous}: %w", err)
	}
	switch {
	case d.Part != nil:
		return nil, p, wording.Errorf("%s is one part of a partition (give {PartitionParams.Previous} the folder that holds %q)", dir, "parts")
	case d.Partition == nil || len(d.Tables[d.TablesByType(tableAssignment)[0]].Files) == 0:
		return nil, p, wording.Errorf("%s: the dataset is no partition ({PartitionParams.Previous} takes what {Job.Partition} wrote)", dir)
	case parts != 0 && parts != d.Partition.Parts:
		return nil, p, wording.Errorf("%s has %d parts, and {PartitionParams.Parts} is %d (an update keeps their number; for another, leave out {PartitionParams.Previous})",
			dir, d.Partition.Parts, parts)
	}
	if err := json.Unmarshal(d.Job["partition"], &p); err != nil {
		return nil, p, fmt.Errorf("%s: the manifest's job: %w", dir, err)
	}
	p.Parts = d.Partition.Parts
	return d, p, nil
}

// previousBlocks is what an update has read. Its PCollections are not valid in any other job.
type previousBlocks struct {
	// parts has blocks of kindPrevious, origin that of kindOrigin, and evidence that and those of kindTrace and kindLeftTrain.
	parts, origin, evidence beam.PCollection
	// counted has any rows of tableCountedEdges that are handed on.
	counted []beam.PCollection
}

// readPrevious wires the stages of an update. hashed is that of [addHashes], or nil if the graph is known to have no splits.
func readPrevious(b flow.Builder, g graph.Graph, p params.PartitionParams, hashed *flow.Output) previousBlocks {
	listed := b.Once(listPrevious{p.Previous, p.Parts})
	routed := b.Spread(routePrevious{p.Previous, p.Parts}, listed.Only(core.KindFileOf(tableAssignment)), g.Plan)
	// Both sides are in order of their ids, so a file has pieces for only a few shards.
	old := listed.Only(kindOrigin)
	matched := b.ByKey(matchPrevious{}, []beam.PCollection{g.Nodes, routed.Only(kindOldNodes)}, old)
	traced := b.Each(traceSample{}, g.Shards, g.Stats, old, matched.Only(kindSampledNodes))
	previous := previousBlocks{parts: matched.Only(kindPrevious), origin: old}
	evidence := []beam.PCollection{old, traced.Only(kindTrace)}
	if hashed != nil {
		compared := compareWithPrevious(b, g, listed.Only(core.KindFileOf(tableCountedEdges)), *hashed)
		evidence = append(evidence, compared.Only(kindLeftTrain))
		previous.counted = append(previous.counted, compared.Only(core.KindRows))
	}
	previous.evidence = flow.Flatten(b.Scope, evidence...)
	return previous
}

// listPrevious emits the origin, and a [core.StoredFile] for each file of the previous assignment and of its tableCountedEdges.
type listPrevious struct {
	Dir   string
	Parts int
}

func (l listPrevious) Run(t *flow.Task) error {
	d, p, err := OpenPrevious(t.Context(), l.Dir, l.Parts)
	if err != nil {
		return err
	}
	o := origin{Dir: l.Dir, Nodes: d.NumNodes, Counted: d.Partition.CountedEdges, Sample: d.Partition.EdgeSample, Ranges: p.Method == params.MethodBlock}
	if u := d.Partition.Update; u != nil {
		o.Leaks = u.FollowsHeldOut
		o.Counted.Until = cmp.Or(u.FollowsUntil, o.Counted.Until)
	}
	if d.Time != nil {
		o.TimeUnit = d.Time.Unit
		o.NumberUnit = d.Time.NumberUnit
	}
	o.Blind = o.Ranges && !slices.Contains(p.Balance, balanceEdges)
	o.Edgeless = len(o.Sample) == 0 && d.Partition.Cut == 0
	o.Hashed = len(d.Tables[tableCountedEdges].Files) > 0
	o.Untyped = d.NodeTypes == nil
	o.Updates = d.Updates()
	for _, f := range d.Files {
		if f.Path == filePlainParts {
			o.CRC32 = f.CRC32
		}
	}
	kindOrigin.Emit(t, o)
	var key, first int64
	for i, name := range d.TablesByType(tableAssignment) {
		for _, f := range d.Tables[name].Files {
			stored := core.StoredFile{File: f, Table: tableAssignment, First: first}
			stored.Path = store.Join(l.Dir, f.Path)
			if d.NodeTypes != nil {
				stored.Scope = d.NodeTypes[i].Name
			}
			t.Emit(core.KindFileOf(tableAssignment).Block(key, stored, nil))
			key++
			first += f.Rows
		}
	}
	if o.Blind {
		return nil
	}
	for i, f := range d.Tables[tableCountedEdges].Files {
		f.Path = store.Join(l.Dir, f.Path)
		t.Emit(core.KindFileOf(tableCountedEdges).Block(int64(i), core.StoredFile{File: f, Table: tableCountedEdges}, nil))
	}
	return nil
}

// readPreviousFile is [core.StoredFile.Read] with the advice that suits a previous partition.
func readPreviousFile(t *flow.Task, f core.StoredFile, wanted []table.Column, fn func(table.Chunk) error) error {
	if f.Check(t) != nil && t.Context().Err() == nil {
		return wording.Errorf("%s: the file is missing, unreadable or damaged (restore it, or leave out {PartitionParams.Previous})", f.Path)
	}
	return f.Read(t, wanted, fn)
}

// routePrevious cuts a file of the previous assignment by the graph's shards.
type routePrevious listPrevious

func (r routePrevious) Run(t *flow.Task) error {
	f := core.KindStoredFile.Meta(t.Block())
	space, err := r.spaceOf(graph.PlanOf(t), f.Scope)
	if err != nil || space == nil {
		return err
	}
	seq, next := t.Block().Key<<32, int32(f.First)
	return readPreviousFile(t, f, []table.Column{{Select: "id"}, {Select: "part", Kind: table.Integer}}, func(c table.Chunk) error {
		parts := arr.Values[int64](c.Columns[1])
		if at := slices.IndexFunc(parts, func(part int64) bool { return part < 0 || part >= int64(r.Parts) }); at >= 0 {
			return fmt.Errorf("%s: row %d: part %d is outside the %d parts", f.Path, c.Row(at), parts[at], r.Parts)
		}
		known, kept := ids.Convert(c.Columns[0], space.IDType)
		indexes := make([]int32, len(parts))
		for row := range indexes {
			indexes[row] = next
			next++
		}
		rows := columns.Of("id", known).With("part", arr.Of(arr.Convert[int32](parts))).With("index", arr.Of(indexes))
		if known.Len() < len(parts) {
			rows[1].Array = arr.Take(rows[1].Array, kept)
			rows[2].Array = arr.Take(rows[2].Array, kept)
		}
		order, offsets := arr.Order(ids.Ranges(space.Splitters, known), space.Shards())
		rows = core.TakeRows(rows, order)
		for shard, hi := range offsets[1:] {
			if lo := offsets[shard]; lo < hi {
				t.Emit(flow.Block{Kind: kindOldNodes, Key: int64(space.FirstShard + shard), Seq: seq, Columns: core.SliceRows(rows, lo, hi)})
			}
		}
		seq++
		return nil
	})
}

// spaceOf returns the ids among which those of a previous node type are looked for, or nil if that type is gone.
func (r routePrevious) spaceOf(p graph.Plan, nodeType string) (*graph.IDSpace, error) {
	switch typed := p.Spaces[0].Type != ""; {
	case typed == (nodeType != ""):
		return p.SpaceNamed(nodeType), nil
	case typed && len(p.Spaces) == 1, !typed && nodeType == read.SoleType:
		return &p.Spaces[0], nil
	case typed:
		return nil, wording.Errorf("%s has no node types and the graph has several, so their ids cannot be matched (leave out {PartitionParams.Previous})", r.Dir)
	}
	return nil, wording.Errorf("%s has node types and the graph has none, so their ids cannot be matched (name the same types, or leave out {PartitionParams.Previous})", r.Dir)
}

// matchPrevious puts the previous parts that reach a shard in index order, and finds the nodes of the sample.
type matchPrevious struct{}

func (matchPrevious) Run(t *flow.Task) error {
	nodes := t.Input(graph.KindNodes)[0]
	previous := slices.Repeat([]int32{partition.NewNode}, nodes.Get("id").Len())
	sampled, ranks := map[int32]bool{}, map[int32]int32{}
	for _, pair := range kindOrigin.First(t).Sample {
		sampled[pair[0]] = true
		sampled[pair[1]] = true
	}
	for _, b := range t.Input(kindOldNodes) {
		parts, indexes := arr.Values[int32](b.Get("part")), arr.Values[int32](b.Get("index"))
		for row, rank := range ids.Find(nodes.Get("id"), b.Get("id")) {
			if rank == graph.UnknownID {
				continue
			}
			previous[rank] = parts[row]
			if sampled[indexes[row]] {
				ranks[indexes[row]] = rank
			}
		}
	}
	t.Emit(kindSampledNodes.Block(nodes.Key, ranks, nil))
	t.Emit(flow.Block{Kind: kindPrevious, Key: nodes.Key, Columns: columns.Of("part", arr.Of(previous))})
	return nil
}

// previousOf joins the blocks of kindPrevious at a task's side. It is nil in a job that updates nothing.
func previousOf(t *flow.Task) []int32 {
	if len(t.Side(kindPrevious)) == 0 {
		return nil
	}
	return core.Int32s(core.JoinColumns(t.Side(kindPrevious)), "part")
}
