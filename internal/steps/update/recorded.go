package update

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/input/layout"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/read"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/transforms/params"
)

// recordsOf decodes how a graph was prepared, and what its last update left for the next.
func recordsOf(old *dataset.Dataset) (recorded core.StoredJob, earlier record, err error) {
	if recorded, err = core.StoredJobOf(old); err != nil || old.Job["update"] == nil {
		return recorded, earlier, err
	}
	if err := json.Unmarshal(old.Job["update"], &earlier); err != nil {
		return recorded, earlier, fmt.Errorf("%s: the manifest's job: %w", old.Dir, err)
	}
	return recorded, earlier, nil
}

// relationsOf returns those of a graph. A plain graph has one.
func relationsOf(old *dataset.Dataset) []dataset.Relation {
	if old.Relations == nil {
		return []dataset.Relation{{TableRows: old.NumEdges, Features: old.EdgeFeatures, Label: old.EdgeLabel}}
	}
	return old.Relations
}

// tableOf returns how the table of a node type was read, or nil if it had none.
func tableOf(recorded core.StoredJob, nodeType string) *params.NodeParams {
	return cmp.Or(recorded.Nodes[nodeType], recorded.Nodes[""])
}

// checkGraph refuses a dataset that cannot be updated.
func checkGraph(old *dataset.Dataset, recorded core.StoredJob) error {
	g := recorded.Graph
	switch {
	case old.Part != nil || len(old.Parts) > 0:
		return fmt.Errorf("%s is a partition or a part of one (update the whole graph)", old.Dir)
	case len(old.Tables[core.TableGraph].Files) == 0 || len(old.Tables[old.NodeTables()[0]].Files) == 0:
		return wording.Errorf("%s: the dataset holds no graph ({Job.Prepare} writes one)", old.Dir)
	case g.Undirected && !g.Dedupe && !g.OnlyMissingReverses && old.Statistics["mirrored_rows"] > 0:
		return wording.Errorf("%s holds each edge twice whose reverse is a row, as hopmill 0.1.0 built it, and no later version does "+
			"(run {Job.Prepare} again, and update that graph)", old.Dir)
	case slices.ContainsFunc(relationsOf(old), func(r dataset.Relation) bool {
		return recorded.Edges[r.Table] == nil && referenceOf(recorded, r.Table) == nil
	}):
		return fmt.Errorf("%s: the manifest does not say how the graph's edges were read, so it cannot be updated", old.Dir)
	}
	return nil
}

// Check refuses a dataset that cannot be updated, or not with these parameters.
func Check(old *dataset.Dataset, p params.UpdateParams) error {
	_, err := newJob(old, params.Env{}, p)
	return err
}

// EdgeParamsOf implements transforms.EdgeParamsOf.
func EdgeParamsOf(old *dataset.Dataset, table string) (p params.EdgeParams, _ error) {
	recorded, err := core.StoredJobOf(old)
	if err != nil {
		return p, err
	}
	if recorded.Edges[table] == nil {
		return p, fmt.Errorf("%s has the edge tables %q, and none named %q", old.Dir, slices.Sorted(maps.Keys(recorded.Edges)), table)
	}
	p = *recorded.Edges[table]
	p.Links = read.SpecOf(p).Links
	p.OneType = p.SrcType == p.DstType // The old graph has settled that.
	p.Features, p.Join, p.Relations, p.Files = nil, nil, nil, nil
	p.Label, p.Splits = "", ""
	if p.Layout != layout.Edges {
		p.Layout = ""
	}
	for _, r := range relationsOf(old) {
		if r.Table != table || r.ReverseOf != "" {
			continue
		}
		if p.RelationColumn != "" {
			p.Relations = append(p.Relations, r.Name)
		}
		if r.Features != nil || r.Label != nil {
			p.Like = &dataset.Manifest{EdgeFeatures: r.Features, EdgeLabel: r.Label}
		}
	}
	return p, nil
}

// NodeParamsOf implements transforms.NodeParamsOf.
func NodeParamsOf(old *dataset.Dataset, nodeType string) (p params.NodeParams, _ error) {
	recorded, err := core.StoredJobOf(old)
	if err != nil {
		return p, err
	}
	if nodeType == "" && len(old.NodeTypes) == 1 {
		nodeType = old.NodeTypes[0].Name
	}
	like := old.OfNodeType(nodeType)
	if old.NodeTypes == nil && nodeType == "" {
		like = &dataset.Manifest{NodeFeatures: old.NodeFeatures, Label: old.Label}
	}
	if like == nil {
		var names []string
		for _, t := range old.NodeTypes {
			names = append(names, t.Name)
		}
		return p, wording.Errorf("%s has the node types %q (say which a node table has with {NodeParams.Type})", old.Dir, names)
	}
	p = *cmp.Or(tableOf(recorded, nodeType), &p)
	p.Type, p.Label = nodeType, ""
	p.Features, p.Join, p.RowIDs, p.Files = nil, nil, nil, nil
	if like.NodeFeatures != nil || like.Label != nil {
		p.Like = like
	}
	return p, nil
}

func checkHandles(old *dataset.Dataset, edges read.Edges, nodes *read.Nodes) error {
	var errs []error
	for _, e := range edges.Tables() {
		if e.Source == nil {
			return errors.New("the edges were made by another transform, and an update takes them as they are read")
		}
		errs = append(errs, CheckEdges(old, e.Source.EdgeParams))
	}
	for _, n := range nodes.Tables() {
		errs = append(errs, CheckNodes(old, n.Params))
	}
	return errors.Join(errs...)
}

// CheckEdges refuses an edge table that would give its edges other columns than those of the old graph have.
func CheckEdges(old *dataset.Dataset, p params.EdgeParams) error {
	now := read.SpecOf(p)
	was, err := EdgeParamsOf(old, now.Name)
	if err != nil {
		return err
	}
	recorded, _ := core.StoredJobOf(old) // That has worked just now.
	then := read.SpecOf(*recorded.Edges[now.Name])
	if then.Splits && !now.Splits {
		return wording.Errorf("%s has splits of its edges, so the new ones need theirs (name a column with {EdgeParams.SplitColumn}, or give {EdgeParams.Splits} that {Job.Split} made of the new edges)", old.Dir)
	}
	return firstDifference(old, "edges", []trait{
		{"node types", now.Src == then.Src && now.Dst == then.Dst},
		{"relations", now.ByColumn == then.ByColumn && now.Reverse == then.Reverse && slices.Equal(p.Relations, was.Relations)},
		{"links or splits", now.Links == then.Links && now.Splits == then.Splits},
		{"times", (p.Time == "") == (was.Time == "")},
		{"weights", (p.Weight == "") == (was.Weight == "")},
		{"edge ids", (p.EdgeID == "") == (was.EdgeID == "")},
		{"features or labels", len(p.Features) == 0 && p.Label == "" && (p.Like == nil) == (was.Like == nil)},
	})
}

// CheckNodes is [CheckEdges] for a node table.
func CheckNodes(old *dataset.Dataset, p params.NodeParams) error {
	was, err := NodeParamsOf(old, p.Type)
	if err != nil {
		return err
	}
	return firstDifference(old, "nodes", []trait{
		{"references", sameReferences(p, was)},
		{"splits", (p.SplitColumn == "") == (was.SplitColumn == "")},
		{"times", (p.Time == "") == (was.Time == "")},
		{"weights", slices.Equal(p.Weights, was.Weights)},
		{"features or labels", len(p.Features) == 0 && p.Label == "" && (p.Like == nil) == (was.Like == nil)},
	})
}

// trait says whether new rows are read like the old ones in some respect.
type trait struct {
	name string
	same bool
}

func firstDifference(old *dataset.Dataset, rows string, traits []trait) error {
	at := slices.IndexFunc(traits, func(t trait) bool { return !t.same })
	if at < 0 {
		return nil
	}
	return wording.Errorf("the new %s would have other %s than those of %s, and an update keeps the form of a graph (leave out what differs, or run {Job.Prepare} on the whole tables)",
		rows, traits[at].name, old.Dir)
}
