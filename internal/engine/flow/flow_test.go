package flow_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/storage/columns"
	"github.com/hopmill/hopmill/internal/testing/beamtest"
	"github.com/hopmill/hopmill/internal/testing/testutil"
)

func init() { flow.Register(emitBlocks{}, sumGroup{}, failSome{}) }

// emitBlocks emits six blocks with falling Seq, under two keys.
type emitBlocks struct{ Values int }

func (e emitBlocks) Run(t *flow.Task) error {
	for i := range int64(6) {
		values := arr.Sequence(arr.TypeOf[int64](), i, e.Values)
		t.Emit(flow.Block{Kind: "values", Key: i % 2, Seq: -i, Columns: columns.Of("v", values)})
	}
	return nil
}

var groups sync.Map

type sumGroup struct{}

func (sumGroup) Run(t *flow.Task) error {
	var lasts []int64
	for _, b := range append(t.Input(flow.Kind("values")), t.Side(flow.Kind("values"))[0]) {
		lasts = append(lasts, arr.Values[int64](b.Get("v"))[b.Get("v").Len()-1])
	}
	groups.Store(fmt.Sprint(t.WorkDir(), t.Block().Key), lasts)
	return nil
}

func TestExchangeOrdersBlocksAndStoresLargeOnes(t *testing.T) {
	beamtest.Each(t, func(t *testing.T, r beamtest.Runner) {
		for _, n := range []int64{1, 100_001} {
			p, s := beam.NewPipelineWithRoot()
			b := flow.Builder{Scope: s, WorkDir: t.TempDir()}
			blocks := b.Once(emitBlocks{int(n)}).Only(flow.Kind("values"))
			b.ByKey(sumGroup{}, []beam.PCollection{blocks}, blocks).Discard()
			testutil.NoError(t, r.Run(t, p))
			for key, want := range [][]int64{{n + 3, n + 1, n - 1, n + 3}, {n + 4, n + 2, n, n + 3}} {
				got, _ := groups.Load(fmt.Sprint(b.WorkDir, key))
				testutil.Equal(t, "last values", got, any(want))
			}
			files, _ := os.ReadDir(filepath.Join(b.WorkDir, "blocks"))
			testutil.Equal(t, "blocks went through a file", len(files) == 1, n > 1 && r.Name != "direct")
		}
	})
}

type failSome struct{ Panic bool }

func (f failSome) Run(t *flow.Task) error {
	switch seq := t.Block().Seq; {
	case seq > -2:
		return nil
	case f.Panic:
		panic("out of range")
	default:
		return fmt.Errorf("block %d:\n\t\"bad\"", seq)
	}
}

func TestTheFirstFailureIsTheCause(t *testing.T) {
	testutil.AtThreads(t, func(t *testing.T) {
		for step, want := range map[failSome]string{{}: "block -2:\n\t\"bad\"", {Panic: true}: "internal error in flow_test.failSome: out of range"} {
			p, s := beam.NewPipelineWithRoot()
			b := flow.Builder{Scope: s, WorkDir: t.TempDir()}
			b.Each(step, b.Once(emitBlocks{1}).Only(flow.Kind("values"))).Discard()
			testutil.Equal(t, "cause", beamtest.Direct.Run(t, p).Error()[:len(want)], want)
		}
	})
	other := errors.New("the runner's own")
	testutil.Equal(t, "an untagged error is kept", errors.Is(flow.Cause(other), other), true)
}

func TestStagesAfterAFailureReturnIt(t *testing.T) {
	run := func(workDir string, step flow.Step) error {
		p, s := beam.NewPipelineWithRoot()
		b := flow.Builder{Scope: s, WorkDir: workDir}
		b.Each(step, b.Once(emitBlocks{1}).Only(flow.Kind("values"))).Discard()
		return beamtest.Serialized.Run(t, p)
	}
	dir, release := t.TempDir(), flow.HaltOnFailure()
	defer release()
	testutil.ErrorContains(t, run(dir, failSome{}), "block -2")
	testutil.ErrorContains(t, run(dir, emitBlocks{1}), "block -2")
	testutil.NoError(t, run(t.TempDir(), emitBlocks{1}))
	release()
	testutil.NoError(t, run(dir, emitBlocks{1}))
}

func TestBlockCoder(t *testing.T) {
	for _, b := range []flow.Block{
		{Kind: "k", Key: -1, Seq: 1 << 50, Scope: "m", Columns: columns.Of("a", testutil.Array[int32](1, 2, 3)).With("b", testutil.Strings("x"))},
		{Kind: "k", Ref: &flow.Ref{Path: "p", Spans: []flow.Span{{Column: "c", Offset: 8, Size: 16}}}, Pieces: 3},
	} {
		data, err := flow.Encode(b)
		testutil.NoError(t, err)
		got, err := flow.Decode(data)
		testutil.NoError(t, err)
		testutil.Equal(t, "block", fmt.Sprint(string(flow.JSON(got)), got.Columns), fmt.Sprint(string(flow.JSON(b)), b.Columns))
		if _, err := flow.Decode(data[:len(data)/2]); err == nil {
			t.Error("half a block was decoded")
		}
	}
}

func TestADamagedBlockIsRefused(t *testing.T) {
	dir := t.TempDir()
	testutil.WriteFiles(t, dir, map[string]string{"b": "12345678"})
	_, err := flow.Block{Ref: &flow.Ref{Path: filepath.Join(dir, "b"), Spans: []flow.Span{{Size: 8, CRC: 1}}}}.Load(t.Context())
	testutil.ErrorContains(t, err, "the file is damaged")
}
