package pipeline

import (
	"errors"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/transforms"
)

func (j Job) validateSplit() error {
	errs := []error{j.Split.Validate()}
	if j.annotates() || j.Like != "" || j.hasLinks() {
		errs = append(errs, errors.New("split takes the rows as they are, so features, seeds and links do not apply (give them to hopmill sample)"))
	}
	if j.Graph != "" || len(j.nodeTables()) > 0 || len(j.EdgeTables) > 0 {
		errs = append(errs, errors.New("split divides the rows of one edge table, so it takes no prepared graph, node table or further edge table"))
	}
	if j.Split.KeepConnected && j.EdgeParams.Time != "" {
		errs = append(errs, errors.New("a split by time goes by each row's time alone, so --keep-connected does not apply"))
	}
	return errors.Join(errs...)
}

func (j Job) splitTables(s beam.Scope) []transforms.Receipts {
	j.EdgeParams.ExactWeights = j.EdgeParams.Weight != ""
	splits := transforms.SplitEdges(s, transforms.ReadEdges(s, j.env(), j.Edges, j.EdgeParams), *j.Split)
	return []transforms.Receipts{transforms.WriteSplits(s, splits)}
}
