package pipeline

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/engine/runner"
	"github.com/hopmill/hopmill/internal/testing/beamtest"
	"github.com/hopmill/hopmill/internal/testing/testutil"
	"github.com/hopmill/hopmill/io/errs"
	"github.com/hopmill/hopmill/transforms"
)

// mockRemote is a runner whose jobs do what a test says.
type mockRemote struct {
	refusal error
	run     func(context.Context, *beam.Pipeline) error
}

func (mockRemote) Check(runner.Flags) error                    { return nil }
func (m mockRemote) Reach(context.Context, runner.Flags) error { return m.refusal }

func (m mockRemote) Run(ctx context.Context, p *beam.Pipeline, _ runner.Flags, _ func(string)) error {
	return m.run(ctx, p)
}

func jobOnMock(t *testing.T, edges string, remote mockRemote) Job {
	remoteRunners["mock"] = remote
	t.Cleanup(func() { delete(remoteRunners, "mock") })
	dir := t.TempDir()
	testutil.WriteFiles(t, dir, map[string]string{"edges.csv": edges})
	return Job{Edges: filepath.Join(dir, "edges.csv"), Prepare: new(Prepare), Out: filepath.Join(dir, "out"), Work: filepath.Join(dir, "work"), Runner: "mock"}
}

// work runs the pipeline as workers would, and keeps its error from the caller.
func work(t *testing.T, p *beam.Pipeline) {
	if beamtest.Serialized.Run(t, p) == nil {
		t.Error("the pipeline did not fail")
	}
}

func TestNothingIsSubmittedThatIsSureToFail(t *testing.T) {
	j := jobOnMock(t, "src,dst\n1,2\n", mockRemote{refusal: errors.New("no credentials")})
	missing, misnamed := j, j
	missing.Nodes = j.Edges + ".missing"
	misnamed.EdgeParams = transforms.EdgeParams{Weight: "w"}
	for want, j := range map[string]Job{"no credentials": j, "edges.csv.missing": missing, `no column "w"`: misnamed} {
		_, err := Run(t.Context(), j)
		testutil.ErrorContains(t, err, want)
		_, err = os.Stat(j.Out)
		testutil.Equal(t, "the output is untouched", os.IsNotExist(err), true)
	}
}

func TestABadRowStopsAJobThatWouldBeRetried(t *testing.T) {
	j := jobOnMock(t, "src,dst,w\n1,2,1\n2,3,-1\n", mockRemote{run: func(ctx context.Context, p *beam.Pipeline) error {
		work(t, p)
		<-ctx.Done() // This runner would retry forever.
		return ctx.Err()
	}})
	j.EdgeParams.Weight = "w"
	_, err := Run(t.Context(), j)
	row, ok := errors.AsType[*errs.RowError](err)
	if !ok || row.Row != 3 || err.Error() != row.Error() {
		t.Errorf("the error is %v, not the bad line 3", err)
	}
}

func TestACauseThatTheRunnerHidesReachesTheCaller(t *testing.T) {
	var j Job
	j = jobOnMock(t, "src,dst\n1,2\n", mockRemote{run: func(_ context.Context, p *beam.Pipeline) error {
		dirs, _ := filepath.Glob(filepath.Join(j.Work, "hopmill-*"))
		testutil.WriteFiles(t, dirs[0], map[string]string{"staged": "a file where a folder belongs"})
		work(t, p)
		return errors.New("job 17 failed")
	}})
	_, err := Run(t.Context(), j)
	testutil.ErrorContains(t, err, "job 17 failed; the last failure that a worker reported: "+j.Work)
}

func TestTheFirstInterruptStopsARemoteJob(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	var j Job
	j = jobOnMock(t, "src,dst\n1,2\n", mockRemote{run: func(ctx context.Context, _ *beam.Pipeline) error {
		interrupt()
		<-ctx.Done()
		_, err := os.Stat(filepath.Join(j.Out, "_job.token"))
		testutil.Equal(t, "the token is gone before the job is canceled", os.IsNotExist(err), true)
		return ctx.Err()
	}})
	var news []string
	j.Notify = func(message string) { news = append(news, message) }
	_, err := Run(ctx, j)
	testutil.Equal(t, "the end", []any{errors.Is(err, context.Canceled), news}, []any{true, []string{"stopping the job"}})
}
