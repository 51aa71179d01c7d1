package pipeline

import (
	"errors"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/transforms"
)

// Partition divides the nodes into parts.
type Partition struct {
	transforms.PartitionParams
	// Halo, if set, also writes each part as a graph of its own.
	Halo *transforms.HaloParams
}

func (j Job) validatePartition() error {
	errs := []error{j.Partition.Validate()}
	if j.Partition.Halo != nil {
		errs = append(errs, j.Partition.Halo.Validate())
	} else if len(j.EdgeParams.Features) > 0 {
		errs = append(errs, errors.New("--edge-features go into the parts' own graphs (ask for those with --halo)"))
	}
	return errors.Join(errs...)
}

func (j Job) partitionTables(s beam.Scope) []transforms.Receipts {
	g, _ := j.graph(s)
	p := transforms.PartitionGraph(s, g, j.Partition.PartitionParams)
	tables := []transforms.Receipts{transforms.WriteAssignment(s, p), transforms.WriteNodeWeights(s, p), transforms.WriteNodes(s, g)}
	if j.Partition.Halo != nil {
		tables = append(tables, transforms.WriteParts(s, p, *j.Partition.Halo))
	}
	return tables
}
