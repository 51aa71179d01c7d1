package pipeline

import (
	"errors"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/transforms"
)

func (j Job) validateColor() error { return errors.Join(j.validateUnweighted(), j.Color.Validate()) }

func (j Job) colorTables(s beam.Scope) []transforms.Receipts {
	j.GraphParams.BothEnds = true
	g, _ := j.graph(s)
	return []transforms.Receipts{transforms.WriteColors(s, transforms.ColorGraph(s, g, *j.Color))}
}
