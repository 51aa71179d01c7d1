package transforms

import (
	"errors"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/edgecols"
	"github.com/hopmill/hopmill/internal/features"
	"github.com/hopmill/hopmill/internal/flow"
	"github.com/hopmill/hopmill/internal/inputs"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/io/graphfile"
	"github.com/hopmill/hopmill/io/table"
)

func init() { flow.Register(listEdges{}, readEdgePortion{}) }

// EdgeParams choose the columns of an edge table, each by its name or its 1-based position.
type EdgeParams struct {
	// Src and Dst are the ends of an edge, and messages flow from Src to Dst. By
	// default the usual names are recognized, and a file without a header gives
	// its first two columns.
	Src string `json:"src,omitempty"`
	Dst string `json:"dst,omitempty"`
	// Weight makes draws follow these weights, which are finite and not negative.
	// Those of a graph file go by the name "weight".
	Weight string `json:"weight,omitempty"`
	// ExactWeights keeps the weights as they are, for work other than drawing:
	// int64 if all are integers, float32 if all are that, and else float64. Only
	// NaN is a bad row. A graph file's weights are then read without being named.
	ExactWeights bool `json:"exact_weights,omitempty"`
	// EdgeID holds integer edge ids. By default an edge's id is its 0-based
	// position among the data rows, with files in name order.
	EdgeID string `json:"edge_id,omitempty"`
	// Features are chosen as in [NodeParams], and [Annotate] encodes them.
	Features []string `json:"features,omitempty"`
	// Like takes the place of Features, as in [NodeParams].
	Like *dataset.Manifest `json:"-"`
	// Text describes delimited text. What is left empty is detected.
	Text table.Options `json:"text,omitzero"`
}

// Validate names every field that is wrong.
func (p EdgeParams) Validate() error {
	if p.Like != nil && len(p.Features) > 0 {
		return errors.Join(p.Text.Validate(), errors.New("--like gives the edge features, so --edge-features does not apply"))
	}
	return p.Text.Validate()
}

// ReadEdges reads an edge table from a file, folder or glob, in Parquet or
// delimited text. A bad row fails the pipeline, with its file and row.
//
// It also reads one graph file, which it knows by its extension: see package
// [graphfile]. [BuildGraph] then has all the nodes of the file's header, with
// their weights, and is undirected if the file is.
func ReadEdges(s beam.Scope, env Env, path string, p EdgeParams) Edges {
	b := env.stages(s, "ReadEdges", p.Validate())
	choice := features.Choice{Features: p.Features, Flag: "--edge-features"}
	if p.Like != nil {
		choice.LikeFeatures = p.Like.EdgeFeatures
	}
	listed := b.Once(listEdges{Path: path, EdgeParams: p, Featured: !choice.Empty()})
	edges := newEdges(b, lineage{env: env}.and(listed), listed, b.Spread(readEdgePortion{}, listed.Only(kindEdgePortion)))
	if !choice.Empty() {
		// Features get a pass of their own, so that blocks of edges stay long and narrow.
		edges.features = &listTable{Role: "edges", Source: features.Source{Path: path, Keys: edgecols.Keys(p.Src, p.Dst, p.EdgeID), Text: p.Text}, Choice: choice}
	}
	return edges
}

// kindEdgePortion holds an inputs.Portion as its Meta. Its Key is as in kindPortion.
const kindEdgePortion flow.Kind = "edge-portion"

// listEdges opens the edges, and emits their portions, their outline and a fact.
type listEdges struct {
	Path string `json:"path"`
	EdgeParams
	Featured bool `json:",omitempty"`
}

func (l listEdges) Run(t *flow.Task) error {
	in, err := inputs.Edges{Src: l.Src, Dst: l.Dst, Weight: l.Weight, EdgeID: l.EdgeID, ExactWeights: l.ExactWeights, Text: l.Text}.Open(t.Context(), l.Path)
	if err != nil {
		return err
	}
	o := outline{Weight: in.WeightType}
	if f := in.Graph; f != nil && l.Featured {
		return fmt.Errorf("%s: the %s format has no columns, so --edge-features does not apply", f.Path, f.Format)
	} else if f != nil {
		o.Undirected, o.NodeWeights = f.Undirected, f.NodeWeights
	}
	o.emit(t)
	l.Weight, l.Featured = in.Weight, false
	fact{Job: job("edges", l), Inputs: inputsOf("edges", in.Files), Warnings: in.Warnings}.emit(t)
	for _, portion := range in.Portions {
		t.Expect(phaseRead, portion.Bytes)
	}
	for i, portion := range in.Portions {
		t.Emit(flow.Block{Kind: kindEdgePortion, Key: int64(i) << portionShift, Meta: flow.JSON(portion)})
	}
	return nil
}

// readEdgePortion turns a portion into blocks of edges, and of a graph file's nodes.
type readEdgePortion struct{}

// fileNodesKey sets the keys of a graph file's nodes apart from those of its edges.
const fileNodesKey = 1 << tableShift

func (readEdgePortion) Run(t *flow.Task) error {
	edges, nodes := newEdgeWriter(t, t.Block().Key), nodeWriter{task: t, kind: kindFileNodes, key: fileNodesKey}
	err := flow.MetaOf[inputs.Portion](t.Block()).Read(t.Context(), func(r inputs.Rows) error {
		edges.add(EdgeBlock{Src: r.Src, Dst: r.Dst, ID: r.ID, Weight: r.Weight})
		t.Count("edge_rows", r.Src.Len())
		t.Advance(phaseRead, r.Bytes)
		return nil
	}, func(n graphfile.Nodes) error {
		nodes.add(n.ID, n.Weights)
		return nil
	})
	if err == nil {
		edges.close()
		nodes.flush()
	}
	return err
}
