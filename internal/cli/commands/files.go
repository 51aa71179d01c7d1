package commands

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/hopmill/hopmill/internal/cli/jobfile"
	"github.com/hopmill/hopmill/pipeline"
)

// Validate checks a job whose Out is "-" if it streams.
func Validate(j pipeline.Job) error {
	if j.Out != "-" {
		return j.Validate()
	}
	j.Out = ""
	return j.ValidateForStream()
}

// Files reads job files through the commands' own flags.
func Files() jobfile.Reader[pipeline.Job] {
	return jobfile.Reader[pipeline.Job]{
		Commands: func(take func(pipeline.Job)) []*cobra.Command {
			return Jobs(func(_ *cobra.Command, j pipeline.Job) error { take(j); return nil })
		},
		Validate: Validate,
		Lists: []jobfile.List[pipeline.Job]{{
			Key: "edges", Keys: strings.Fields(`src dst layout one-type src-type dst-type relation relation-column reverse weight edge-id-column time time-unit time-format
				edge-features edge-label edge-join links edge-split-column splits delimiter header comments quotes encoding`),
			Optional: strings.Fields("one-type reverse links edge-features edge-label edge-join"),
			Add: func(to *pipeline.Job, table pipeline.Job) {
				to.EdgeTables = append(to.EdgeTables, pipeline.EdgeTable{Path: table.Edges, EdgeParams: table.EdgeParams})
			},
		}, {
			Key: "nodes", Keys: strings.Fields(`node-type id row-ids references implies features label split-column node-time node-time-unit node-time-format
				node-time-of-day node-time-from node-delimiter node-header node-comments node-quotes node-encoding`),
			Optional: strings.Fields("references implies node-time-from features label split-column"),
			Add: func(to *pipeline.Job, table pipeline.Job) {
				to.NodeTables = append(to.NodeTables, pipeline.NodeTable{Path: table.Nodes, NodeParams: table.NodeParams})
			},
		}},
	}
}
