package flow_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/testing/beamtest"
	"github.com/hopmill/hopmill/internal/testing/testutil"
)

func init() { flow.Register(lateBlock{}, needSide{}) }

// lateBlock emits one block, after a pause in which a runner can start the stages that should wait for it.
type lateBlock struct{ Pause time.Duration }

func (s lateBlock) Run(t *flow.Task) error {
	time.Sleep(s.Pause)
	t.Emit(flow.Block{Kind: "late", Key: t.Block().Key})
	return nil
}

type needSide struct{ Blocks int }

func (s needSide) Run(t *flow.Task) error {
	if got := len(t.Side(flow.Kind("late"))); got != s.Blocks {
		return fmt.Errorf("the side has %d blocks of %d", got, s.Blocks)
	}
	return nil
}

func TestAStageWaitsForItsSideThoughSomeInputIsEarly(t *testing.T) {
	beamtest.Each(t, func(t *testing.T, r beamtest.Runner) {
		var step lateBlock
		if r.Name == "prism" {
			step.Pause = 300 * time.Millisecond
		}
		p, s := beam.NewPipelineWithRoot()
		b := flow.Builder{Scope: s, WorkDir: t.TempDir()}
		early := b.Once(emitBlocks{1}).Only(flow.Kind("values"))
		late := b.Regroup(step, early).Only(flow.Kind("late"))
		b.Each(needSide{2}, flow.Flatten(s, early, late), late).Discard()
		testutil.NoError(t, r.Run(t, p))
	})
}
