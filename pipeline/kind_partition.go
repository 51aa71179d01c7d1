package pipeline

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/dustin/go-humanize"

	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/input/graphfile"
	"github.com/hopmill/hopmill/internal/summary"
	"github.com/hopmill/hopmill/internal/verify"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/transforms"
)

// Partition divides the nodes into parts. Edges count by their weights, also by a graph file's own.
// With Previous, whichever of Parts, Imbalance and Balance are not set are taken over from that partition, and [Job].Out may be its folder.
type Partition struct {
	transforms.PartitionParams
	// Halo, if set, also writes each part as a graph of its own.
	Halo *transforms.HaloParams
	// Unweighted leaves out the weights of the edges that a graph file or a prepared graph has.
	Unweighted bool
	// Pins, if set, says that [Job].Edges is a hypergraph's table of pins. An hMETIS file is known without.
	Pins *Pins
}

// Pins names the columns of a table of pins, as [transforms.HypergraphParams] does.
type Pins struct {
	// Net and Vertex may be empty, for the usual names.
	Net    string
	Vertex string
}

var partitionKind = kind{
	name:      dataset.KindPartition,
	field:     "Partition",
	take:      func(j *Job) bool { return copyIfSet(&j.Partition) },
	accepts:   accepted{weights: true, annotations: true, types: true},
	validate:  job.validatePartition,
	findInput: takeOverBalance,
	paths:     func(j job) []inputPath { return []inputPath{{path: &j.Partition.Previous, dataset: true}} },
	build:     job.partitionTables,
	estimate:  estimatePartition,
	verify:    verify.Partition,
	summarize: summarizePartition,
}

func (j job) readsHypergraph() bool {
	return j.Partition.Pins != nil || graphfile.FormatOf(j.Edges) == graphfile.HMETIS
}

func (j job) validatePartition() error {
	p := *j.Partition
	if p.Previous != "" && p.Parts == 0 { // Their number is yet to be taken over.
		p.Parts = 1
	}
	var errs []error
	if len(j.NodeParams.Weights) > 0 && len(p.Balance) > 0 && !slices.Contains(p.Balance, "weights") {
		errs = append(errs, wording.New("{NodeParams.Weights} has no effect unless {PartitionParams.Balance} lists weights"))
	}
	if p.Unweighted && (j.EdgeParams.Weight != "" || j.readsHypergraph()) {
		errs = append(errs, wording.New("{PartitionParams.Unweighted} is for the edges of a graph file or a prepared graph, so it does not go with {EdgeParams.Weight} or a hypergraph"))
	}
	if j.readsHypergraph() {
		return errors.Join(append(errs, p.ValidateForHypergraph(), j.validateHypergraph())...)
	}
	if p.Halo != nil {
		errs = append(errs, p.Halo.Validate())
	} else if j.someEdges(func(e transforms.EdgeParams) bool { return len(e.Features) > 0 }) {
		errs = append(errs, wording.New("{EdgeParams.Features} go into the parts' own graphs (ask for those with {HaloParams.Hops})"))
	}
	return errors.Join(append(errs, p.Validate())...)
}

func (j job) validateHypergraph() error {
	e := j.EdgeParams
	switch {
	case j.Graph != "" || j.Partition.Halo != nil || !isZero(j.GraphParams) || e.Src != "" || e.Dst != "" || e.EdgeID != "" || e.Time != "" || j.hasLinks() || j.typed():
		return wording.Errorf("the input is a hypergraph, so {Job.Graph}, {HaloParams.Hops}, {EdgeParams.Src}, {EdgeParams.Dst}, {EdgeParams.EdgeID} and the %s that shape a graph do not apply", wording.Parameters())
	case j.annotates() || j.Like != "":
		return errors.New("the input is a hypergraph, so it has no features, labels or splits")
	case len(j.NodeParams.Weights) > 1:
		return wording.New("a hypergraph's vertices have one weight, so {NodeParams.Weights} names one column")
	}
	return nil
}

func (j job) partitionTables(s beam.Scope) []transforms.Receipts {
	if j.readsHypergraph() {
		p := transforms.PartitionHypergraph(s, j.hypergraph(s), j.Partition.PartitionParams)
		return []transforms.Receipts{transforms.WriteAssignment(s, p), transforms.WriteNodeWeights(s, p)}
	}
	j.Overwrite = j.Overwrite || j.updatesInPlace()
	j.EdgeParams.OwnWeights = j.EdgeParams.Weight == "" && !j.Partition.Unweighted && graphfile.FormatOf(j.Edges) != ""
	g, _ := j.graph(s)
	params := j.Partition.PartitionParams
	params.Unweighted = params.Unweighted || j.Partition.Unweighted
	p := transforms.PartitionGraph(s, g, params)
	tables := []transforms.Receipts{transforms.WriteAssignment(s, p), transforms.WriteNodeWeights(s, p), transforms.WriteNodes(s, g)}
	tables = append(tables, j.seedTables(s, g)...)
	if j.Partition.Halo != nil {
		tables = append(tables, transforms.WriteParts(s, p, *j.Partition.Halo))
	}
	return tables
}

func (j job) hypergraph(s beam.Scope) transforms.Hypergraph {
	p := transforms.HypergraphParams{Weight: j.EdgeParams.Weight, Text: j.EdgeParams.Text}
	if pins := j.Partition.Pins; pins != nil {
		p.Net = pins.Net
		p.Vertex = pins.Vertex
	}
	if j.Nodes != "" {
		p.Nodes = new(transforms.ReadNodes(s, j.env(), j.Nodes, j.NodeParams))
	}
	return transforms.ReadHypergraph(s, j.env(), j.Edges, p)
}

func estimatePartition(ctx context.Context, j job) (Estimate, error) {
	if j.readsHypergraph() {
		return Estimate{}, nil
	}
	return estimateBy(func(g graphSize) float64 {
		p := j.Partition
		if p.Halo == nil {
			return nodeBytes(g)
		}
		copies := min(p.Parts, 1+p.Halo.Hops)
		return (nodeBytes(g) + bytesPerShardEdge*g.Edges) * float64(copies)
	})(ctx, j)
}

func summarizePartition(d *dataset.Dataset) summary.Result {
	p := d.Partition
	if p == nil {
		return summary.Result{}
	}
	lines := []string{fmt.Sprintf("%s, %s empty: cut %s, connectivity-1 %s, replication factor %.3f", summary.Count(p.Parts, "part", "parts"),
		humanize.Comma(int64(p.EmptyParts)), summary.Amount(p.Cut), humanize.Comma(p.Connectivity), p.ReplicationFactor)}
	if !p.All() {
		lines[0] += ", on the training edges"
	}
	for _, w := range p.Weights {
		lines = append(lines, fmt.Sprintf("%s: lightest %s (part %d), heaviest %s (part %d), average %s, balance %.3f", w.Name,
			humanize.Comma(w.Lightest), w.LightestPart, humanize.Comma(w.Heaviest), w.HeaviestPart, summary.Amount(w.Average), w.Balance))
	}
	if len(d.Parts) > 0 {
		lines = append(lines, fmt.Sprintf("%-15s %s with a halo of %s", path.Dir(d.Parts[0].Path)+"/",
			summary.Count(len(d.Parts), "graph", "graphs"), summary.Count(d.Parts[0].Hops(), "hop", "hops")))
	}
	figures := append(summary.Counted(int64(p.Parts), "parts"),
		summary.Figure{Value: summary.Amount(p.Cut), Name: "cut"},
		summary.Figure{Value: summary.Amount(p.ReplicationFactor), Name: "replication factor"})
	if p.Update != nil {
		line, more := summarizePartitionUpdate(p)
		lines = slices.Insert(lines, 1, line)
		figures = append(figures, more...)
	}
	return summary.Result{Lines: lines, Verb: "divided", Figures: figures, Charts: []summary.Chart{summary.PartBalance, summary.CutMatrix, summary.PartitionUpdate}}
}
