package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/pipeline"
)

func newVerifyCommand() *cobra.Command {
	var p pipeline.VerifyParams
	cmd := &cobra.Command{
		Use:   "verify DIR",
		Short: "Check a dataset's checksums and invariants",
		Long: `Verify checks each file of a dataset against the manifest, and each table against
what the format promises. It stops at the first fault, with its file and row.

It reads file by file, and holds about 20 bytes a node. With --edges it also holds
the ids, and 32 bytes for each edge of the graph.`,
		Example: "  hopmill verify out/\n  hopmill verify out/ --edges edges.csv",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name the folder of one dataset")
			}
			d, err := dataset.Open(cmd.Context(), args[0])
			if err == nil {
				err = pipeline.Verify(cmd.Context(), d, p)
			}
			if err != nil {
				return failure{err}
			}
			fmt.Printf("%sthe checksums and invariants hold\n", summary(d))
			if d.Partition != nil && p.Edges == "" {
				fmt.Println("the cut was not recomputed (--edges does that)")
			} else if p.Edges != "" {
				fmt.Println("every edge is in", p.Edges)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&p.Edges, "edges", "", "also check that every edge is in this table, read as the job read it (`PATH`)")
	return cmd
}
