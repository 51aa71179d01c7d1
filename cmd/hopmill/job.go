package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/hopmill/hopmill/pipeline"
)

// validate checks a job whose Out is "-" if it streams.
func validate(j pipeline.Job) error {
	var missing error
	if j.Out == "-" {
		j.Out = ""
	} else if j.Out == "" && j.Sample != nil {
		missing = errors.New("no output folder is given (name one with --out)")
	}
	return errors.Join(j.Validate(), missing)
}

// runJob runs a job with a progress bar, and prints its warnings and summary.
func runJob(cmd *cobra.Command, j pipeline.Job) error {
	if err := validate(j); err != nil {
		return err
	}
	ctx := cmd.Context()
	if j.Memory > 0 && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(max(j.Memory, 512<<20)) // a limit below what tasks need would only burn time
	}
	if j.Out == "-" {
		j.Out = ""
		return stream(ctx, j)
	}
	for _, warning := range j.Warnings() {
		warn(warning)
	}
	j.Notify = func(message string) { fmt.Fprintln(os.Stderr, "hopmill:", message) }
	var bar progress
	if term.IsTerminal(int(os.Stderr.Fd())) {
		j.Progress = bar.show
	}
	start := time.Now()
	d, err := pipeline.Run(ctx, j)
	bar.clear()
	if errors.Is(err, pipeline.ErrTemplate) {
		fmt.Println(err)
		return nil
	} else if err != nil {
		return failure{err}
	}
	for _, warning := range d.Warnings {
		warn(warning)
	}
	fmt.Printf("%sdone in %.2f s\n", summary(d), time.Since(start).Seconds())
	return nil
}

func warn(message string) { fmt.Fprintln(os.Stderr, "hopmill: warning:", message) }

// progress draws one bar, for the phase that reported last. Errors in drawing are not the job's.
type progress struct {
	phase string
	bar   *progressbar.ProgressBar
}

func (p *progress) show(phase string, done, total int64) {
	const steps = 1000
	if phase != p.phase {
		p.clear()
		p.phase, p.bar = phase, progressbar.NewOptions(steps,
			progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(fmt.Sprintf("%-10s", phase)),
			progressbar.OptionSetWidth(30), progressbar.OptionThrottle(50*time.Millisecond))
	}
	// The bar stops short of its end, since a phase may yet find more to do.
	_ = p.bar.Set(min(steps-1, int(steps*float64(done)/float64(max(1, total)))))
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
