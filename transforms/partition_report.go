package transforms

import (
	"fmt"

	"github.com/hopmill/hopmill/internal/columns"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/kernels/partition"
)

// reportOf returns a kernel's report as a fact. loads gives its weights their names.
func reportOf(p PartitionParams, r partition.Report, loads columns.Set) fact {
	f := fact{Partition: &dataset.Partition{
		Parts: p.Parts, Cut: float64(r.Cut), Connectivity: r.Connectivity, ReplicationFactor: r.ReplicationFactor, EmptyParts: r.EmptyParts, Balanced: r.Balanced,
	}}
	for i, w := range r.Weights {
		name := loads[i].Name
		f.Partition.Weights = append(f.Partition.Weights, dataset.Balance{
			Name: name, Total: w.Total, Limit: w.Limit, Average: w.Average, Balance: w.Balance,
			Lightest: w.Lightest, LightestPart: w.LightestPart, Heaviest: w.Heaviest, HeaviestPart: w.HeaviestPart,
		})
		if w.Heaviest > w.Limit {
			f.Warnings = append(f.Warnings, fmt.Sprintf("the parts are not balanced in %s: part %d has %d, and the limit is %d (%s)",
				name, w.HeaviestPart, w.Heaviest, w.Limit, balanceAdvice(p)))
		}
	}
	if *p.Imbalance >= 1 {
		f.Warnings = append(f.Warnings, fmt.Sprintf("--imbalance %v lets a part have %v times its share (for 3%% more, give 0.03)", *p.Imbalance, 1+*p.Imbalance))
	}
	if r.EmptyParts > 0 {
		f.Warnings = append(f.Warnings, fmt.Sprintf("there are fewer nodes than parts; empty parts: %d", r.EmptyParts))
	}
	return f
}

func balanceAdvice(p PartitionParams) string {
	if p.Method == methodBlock {
		return "ranges cannot balance these weights; --method graph may"
	}
	return "single nodes may be too heavy; raise --imbalance, or ask for fewer --parts"
}
