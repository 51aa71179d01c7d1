package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hopmill/hopmill/internal/version"
	"github.com/hopmill/hopmill/io/dataset"
)

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return outputOf(cmd).result(fmt.Sprintf("hopmill %s (dataset format %d)\n", version.Number, dataset.FormatVersion),
				map[string]any{"hopmill_version": version.Number, "format_version": dataset.FormatVersion})
		},
	}
}
