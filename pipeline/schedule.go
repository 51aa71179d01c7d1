package pipeline

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/transforms"
)

// Schedule puts messages into the fewest rounds in which no node sends twice or receives twice.
type Schedule struct {
	// Partition, if set, is a dataset with halos, whose exchange is planned. It takes the place of a graph.
	Partition string
}

// haloInput returns the partition that the job reads, if any.
func (j Job) haloInput() string {
	if j.Schedule == nil {
		return ""
	}
	return j.Schedule.Partition
}

func (j Job) scheduleTables(s beam.Scope) []transforms.Receipts {
	if j.haloInput() != "" {
		return []transforms.Receipts{transforms.WriteRounds(s, transforms.ScheduleHalo(s, j.env(), j.haloInput()))}
	}
	g, _ := j.graph(s)
	return []transforms.Receipts{transforms.WriteRounds(s, transforms.ScheduleEdges(s, g))}
}
