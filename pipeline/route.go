package pipeline

import (
	"errors"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/transforms"
)

func (j Job) validateRoute() error {
	var err error
	if j.Graph != "" || j.Nodes != "" || !isZero(j.GraphParams) {
		err = errors.New("requests are rows of a table, so --graph, --nodes and the flags that shape a graph do not apply")
	}
	return errors.Join(err, j.validateUnweighted(), j.Route.Validate())
}

func (j Job) routeTables(s beam.Scope) []transforms.Receipts {
	requests := transforms.ReadEdges(s, j.env(), j.Edges, j.EdgeParams)
	return []transforms.Receipts{transforms.WriteRoutes(s, transforms.RouteRequests(s, requests, *j.Route))}
}
