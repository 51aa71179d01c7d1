package pipeline

import (
	"errors"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/transforms"
)

// validateUnweighted is [Job.validateBare] for a job that has no use for weights either.
func (j Job) validateUnweighted() error {
	if j.EdgeParams.Weight != "" {
		return errors.New("this job has no use for weights, so --weight does not apply")
	}
	return j.validateBare()
}

func (j Job) validateColor() error { return errors.Join(j.validateUnweighted(), j.Color.Validate()) }

func (j Job) colorTables(s beam.Scope) []transforms.Receipts {
	j.GraphParams.BothEnds = true
	g, _ := j.graph(s)
	return []transforms.Receipts{transforms.WriteColors(s, transforms.ColorGraph(s, g, *j.Color))}
}
