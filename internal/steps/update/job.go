package update

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"

	"github.com/hopmill/hopmill/internal/base/ids"
	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/input/graphfile"
	"github.com/hopmill/hopmill/internal/input/layout"
	"github.com/hopmill/hopmill/internal/input/splitname"
	"github.com/hopmill/hopmill/internal/input/times"
	"github.com/hopmill/hopmill/internal/leak"
	"github.com/hopmill/hopmill/internal/steps/annotate"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/internal/steps/read"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/transforms/params"
)

// job is what every step knows: the parameters, and what the manifest says of the old graph.
// A plain graph has one node type, one edge table and one relation, whose names are empty.
type job struct {
	Params   params.UpdateParams
	Annotate params.AnnotateParams // as the graph was prepared, with the update's own choices
	Graph    params.GraphParams
	Allowed  leak.Allowed `json:",omitempty"`
	Shards   int          `json:",omitempty"`
	Workers  int          `json:",omitempty"`

	Dir, Digest string
	// Bounds has the index at which each old shard starts, and then the number of nodes.
	Bounds    []int64
	Types     []nodeType
	Tables    []edgeTable
	Relations []relation
	Time      *dataset.Time `json:",omitempty"`
	// Expire is the time of the oldest edges that stay.
	Expire int64
	// Splits names those of the nodes, the training one first. SeedTables says that tables of seeds gave them.
	Splits     []string `json:",omitempty"`
	SeedTables bool     `json:",omitempty"`
	EdgeSplits bool     `json:",omitempty"`
	// LostLoops and LostTwins say that some rows left no edge of their own: loops, and rows between the same two nodes as another.
	LostLoops, LostTwins bool `json:",omitempty"`
	// Replaces says that some new rows have foreign keys, which may take the place of old ones.
	Replaces bool `json:",omitempty"`
	// Dangling has the files of the table of dangling keys.
	Dangling []core.StoredFile `json:",omitempty"`
}

// listing says which nodes of a type have a row in a node table.
type listing string

const (
	allListed  listing = "all"
	someListed listing = "some"
	noneListed listing = "none"
)

type nodeType struct {
	Name            string
	IDType          ids.Type
	Offset, NextRow int64
	Listing         listing
	// Strings says that its ids were read from columns of strings, and so stay strings even if all are digits.
	Strings bool `json:",omitempty"`
	// Described says that a node needs a row, for its features or its time.
	Described bool `json:",omitempty"`
	// Width counts the values of a node's features and label.
	Width int `json:",omitempty"`
	// ID is the column of ids that its table named.
	ID string `json:",omitempty"`
	// TimeFrom names the relation through which its rows take their times, and TimeSteps counts the tables that those pass.
	TimeFrom  string `json:",omitempty"`
	TimeSteps int    `json:",omitempty"`
}

type edgeTable struct {
	read.TableSpec
	Rows, NextID int64
	// EdgeID, RelationColumn and TimeFormat are as it was read.
	EdgeID, RelationColumn, TimeFormat string `json:",omitempty"`
	Featured                           bool   `json:",omitempty"`
	// Values names the columns of its weights, splits, features and label, as they were chosen.
	Values []string `json:",omitempty"`
	// Keys has the counts of a column of foreign keys.
	Keys dataset.Reference `json:",omitzero"`
}

type relation struct {
	Name  string
	Table int
	// Forward is its own number, or if it was generated that of the relation whose rows it holds.
	Forward int32
	// Undirected says that each row also gives an edge back, within the relation.
	Undirected bool `json:",omitempty"`
}

// record is what the manifest's job says of an update.
type record struct {
	params.UpdateParams
	// NextEdgeIDs has the first unused edge id of each table, unless a column gives them.
	NextEdgeIDs map[string]int64 `json:"next_edge_ids"`
	// Listings and StringIDs carry the like fields of a nodeType to the next update.
	Listings  map[string]listing `json:"nodes_with_rows"`
	StringIDs []string           `json:"string_ids,omitempty"`
	HadRows   hadRows            `json:"row_digests"`
}

func newJob(old *dataset.Dataset, env params.Env, p params.UpdateParams) (j job, _ error) {
	recorded, earlier, err := recordsOf(old)
	if err != nil {
		return j, err
	}
	if err := checkGraph(old, recorded); err != nil {
		return j, err
	}
	if p.Annotate.Fill == "mean" && recorded.Annotate.Fill == "" {
		return j, wording.Errorf("an update fits nothing, and %s was not prepared with {AnnotateParams.Fill} mean (give a number, as in {AnnotateParams.Fill} 0)", old.Dir)
	}
	j = job{
		Params: p, Annotate: recorded.Annotate, Graph: recorded.Graph.GraphParams, Allowed: leak.Allowed(old.AllowLeak).With(env.AllowLeak), Shards: env.Shards, Workers: env.Workers,
		Dir: old.Dir, Digest: old.Digest(), Bounds: []int64{0}, Time: old.Time, Expire: math.MinInt64, Splits: splitname.Of(old.Splits), EdgeSplits: old.EdgeSplits,
	}
	j.Annotate.MissingNodes = cmp.Or(p.Annotate.MissingNodes, j.Annotate.MissingNodes)
	j.Annotate.DuplicateNodes = cmp.Or(p.Annotate.DuplicateNodes, j.Annotate.DuplicateNodes)
	j.Annotate.Fill = p.Annotate.Fill
	j.Annotate.Scale = ""
	j.SeedTables = len(j.Splits) > 0 && len(j.Annotate.Ratios) == 0
	for _, n := range recorded.Nodes {
		j.SeedTables = j.SeedTables && !graph.HasSplitColumn(*n)
	}
	j.LostLoops = j.Graph.DropLoops && old.Statistics["loop_rows"] > 0
	j.LostTwins = old.Statistics["duplicates_dropped"]+old.Statistics["mirrored_rows"] > 0
	for _, f := range old.Tables[core.TableGraph].Files {
		j.Bounds = append(j.Bounds, j.nodes()+f.Rows)
	}
	j.addTypes(old, recorded, earlier)
	if err := j.addKeyTables(old, recorded, earlier); err != nil {
		return j, err
	}
	j.addRelations(old, recorded, earlier)
	return j, j.setExpiry()
}

func (j *job) addTypes(old *dataset.Dataset, recorded core.StoredJob, earlier record) {
	types := old.NodeTypes
	if types == nil {
		types = []dataset.NodeType{{IDType: old.IDType, NumNodes: old.NumNodes, Features: old.NodeFeatures, Label: old.Label}}
	}
	var tabled int64
	for _, n := range types {
		if tableOf(recorded, n.Name) != nil {
			tabled += n.NumNodes
		}
	}
	complete := old.Statistics["node_rows"]-old.Statistics["repeated_node_rows"] == tabled
	for _, n := range types {
		table := tableOf(recorded, n.Name)
		own := nodeType{Name: n.Name, IDType: ids.Type(n.IDType), Offset: n.Offset, NextRow: old.NumRows(n.Name), Listing: someListed}
		own.Width = annotate.Encoding{NodeFeatures: n.Features, Label: n.Label}.NodeWidth()
		own.Described = n.Features != nil || table != nil && graph.HasNodeTime(*table)
		own.Strings = slices.Contains(earlier.StringIDs, n.Name) || earlier.Listings == nil && own.IDType == ids.String && slices.ContainsFunc(old.Inputs, hasTypedColumns)
		switch {
		case earlier.Listings != nil:
			own.Listing = earlier.Listings[n.Name]
		case table != nil && (complete || own.Described && recorded.Annotate.MissingNodes != "fill"):
			own.Listing = allListed
		case table == nil && !listsNodes(old, recorded):
			own.Listing = noneListed
		}
		if table != nil {
			own.ID = table.ID
		}
		j.Types = append(j.Types, own)
	}
}

func hasTypedColumns(f dataset.Input) bool {
	return slices.Contains([]string{".parquet", ".pq", ".arrow", ".arrows", ".feather", ".npy", ".npz"}, path.Ext(f.Path))
}

// listsNodes reports whether the graph was read from a graph file or a layout of text, which may name nodes without edges.
func listsNodes(old *dataset.Dataset, recorded core.StoredJob) bool {
	for _, e := range recorded.Edges {
		if layout.Special(e.Layout) {
			return true
		}
	}
	return slices.ContainsFunc(old.Inputs, func(f dataset.Input) bool { return graphfile.FormatOf(f.Path) != "" })
}

func (j *job) addRelations(old *dataset.Dataset, recorded core.StoredJob, earlier record) {
	relations := relationsOf(old)
	for number, r := range relations {
		at := j.tableNamed(r.Table)
		if at < 0 {
			p := *recorded.Edges[r.Table]
			table := edgeTable{TableSpec: read.SpecOf(p), Rows: r.TableRows, EdgeID: p.EdgeID, RelationColumn: p.RelationColumn, TimeFormat: p.TimeFormat, Featured: r.Features != nil}
			table.Relations = nil
			table.Values = append([]string{p.Weight, p.SplitColumn, p.Label}, p.Features...)
			table.NextID = cmp.Or(earlier.NextEdgeIDs[r.Table], r.TableRows+old.InputRows[core.Scoped("edges", r.Table)].Rejected)
			at, j.Tables = len(j.Tables), append(j.Tables, table)
		}
		j.Tables[at].Labeled = j.Tables[at].Labeled || r.Label != nil
		own := relation{Name: r.Name, Table: at, Forward: int32(number), Undirected: j.Graph.Undirected && !j.Tables[at].Reverse}
		if r.ReverseOf != "" {
			own.Forward = int32(slices.IndexFunc(relations, func(other dataset.Relation) bool { return other.Name == r.ReverseOf }))
		}
		j.Relations = append(j.Relations, own)
	}
}

func (j *job) setExpiry() (err error) {
	if j.Params.Expire == "" {
		return nil
	}
	if !slices.ContainsFunc(j.Tables, func(t edgeTable) bool { return t.Time != "" }) {
		return wording.Errorf("%s: the edges have no times of their own, so {UpdateParams.Expire} does not apply", j.Dir)
	}
	if j.Expire, err = times.Moment("UpdateParams.Expire", j.Params.Expire, *j.Time, false); err != nil {
		return fmt.Errorf("%s: %w", j.Dir, err)
	}
	return nil
}

// nodes returns how many the old graph has, which is the first source index of the new rows' nodes.
func (j job) nodes() int64 { return j.Bounds[len(j.Bounds)-1] }

// removes reports whether anything may go.
func (j job) removes() bool { return len(j.Params.Remove) > 0 || j.Params.Expire != "" || j.Replaces }

func (j job) typeNamed(name string) int {
	return slices.IndexFunc(j.Types, func(t nodeType) bool { return t.Name == name })
}

func (j job) tableNamed(name string) int {
	return slices.IndexFunc(j.Tables, func(t edgeTable) bool { return t.Name == name })
}
