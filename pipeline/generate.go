package pipeline

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/transforms"
)

func (j Job) validateGenerate() error { return j.Generate.Validate() }

func (j Job) generateTables(s beam.Scope) []transforms.Receipts {
	return transforms.Generate(s, j.env(), *j.Generate)
}
