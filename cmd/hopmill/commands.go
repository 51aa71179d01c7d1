package main

import (
	"github.com/spf13/cobra"

	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/pipeline"
)

// doJob is what a command does with the job that its flags describe.
type doJob func(*cobra.Command, pipeline.Job) error

// jobKind is a command that describes a job.
type jobKind struct {
	command func(doJob) *cobra.Command
	// lines, if set, adds to the summary of any dataset that has the job's results.
	lines func(*dataset.Dataset) []string
}

// jobKinds stand in the order of the help, and of a summary.
func jobKinds() []jobKind {
	return []jobKind{
		{newSampleCommand, nil},
		{newPrepareCommand, nil},
		{newSplitCommand, splitLines},
		{newPartitionCommand, partitionLines},
		{newMSTCommand, forestLines},
		{newSparsifyCommand, sparsifyLines},
		{newColorCommand, colorLines},
		{newScheduleCommand, scheduleLines},
		{newRouteCommand, routeLines},
		{newGenerateCommand, nil},
	}
}

func jobCommands(do doJob) (commands []*cobra.Command) {
	for _, kind := range jobKinds() {
		commands = append(commands, kind.command(do))
	}
	return strict(commands...)
}
