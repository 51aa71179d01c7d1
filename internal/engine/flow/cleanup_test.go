package flow_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/storage/claim"
	"github.com/hopmill/hopmill/internal/storage/columns"
	"github.com/hopmill/hopmill/internal/testing/beamtest"
	"github.com/hopmill/hopmill/internal/testing/testutil"
)

func init() {
	flow.Register(copyAs{}, handOn{}, loseClaim{}, useOneColumn{})
	beam.RegisterDoFn(usersOwnFn)
}

var copies sync.Map // how many tasks of copyAs ran, by work folder

// copyAs emits a large block for each of two keys. With Pass, it keeps them in memory, and so has no record.
type copyAs struct {
	Kind flow.Kind
	Pass bool
}

func (c copyAs) Run(t *flow.Task) error {
	copies.Store(fmt.Sprint(t.WorkDir(), c.Kind, t.Block().Key), true)
	for key := range int64(2) {
		values := arr.Sequence(arr.TypeOf[int64](), key, 20_000)
		b := flow.Block{Kind: c.Kind, Key: key, Seq: t.Block().Key, Columns: columns.Of("v", values).With("w", values)}
		if c.Pass {
			t.Pass(b)
		} else {
			t.Emit(b)
		}
	}
	return nil
}

// handOn emits its blocks without loading them.
type handOn struct{}

func (handOn) LazyKinds() []flow.Selector { return []flow.Selector{flow.Kind("a")} }

func (handOn) Run(t *flow.Task) error {
	for _, b := range t.Inputs() {
		t.Emit(b)
	}
	return nil
}

func usersOwnFn(flow.Element) {}

func copyStage(b flow.Builder, step copyAs, from beam.PCollection) beam.PCollection {
	return b.ByKey(step, []beam.PCollection{from}).Only(step.Kind)
}

// kindsLeft runs stages on blocks of the kind "a", as a cluster would, and returns the kinds that still have files.
func kindsLeft(t *testing.T, c claim.Claim, workDir string, build func(flow.Builder, beam.PCollection) beam.PCollection) string {
	t.Helper()
	p, s := beam.NewPipelineWithRoot()
	b := flow.Builder{Scope: s, WorkDir: workDir, Resume: true}
	last := build(b, b.Once(copyAs{Kind: "a"}).Only(flow.Kind("a")))
	b.Once(numbers{}, last).Discard()
	testutil.NoError(t, flow.Bind(p, c))
	testutil.NoError(t, beamtest.Serialized.Run(t, p))
	var left []string
	for _, kind := range strings.Fields("a b c d") {
		if files, _ := filepath.Glob(filepath.Join(workDir, "blocks", "*."+kind, "*")); files != nil {
			left = append(left, kind)
		}
	}
	return strings.Join(left, " ")
}

func takeClaim(t *testing.T) claim.Claim {
	c := claim.New(t.TempDir(), nil)
	testutil.NoError(t, c.Take(t.Context()))
	return c
}

func chain(b flow.Builder, a beam.PCollection) beam.PCollection {
	return copyStage(b, copyAs{Kind: "c"}, copyStage(b, copyAs{Kind: "b"}, a))
}

func TestWorkFilesLiveAsLongAsATaskCanNeedThem(t *testing.T) {
	for name, c := range map[string]struct {
		build func(flow.Builder, beam.PCollection) beam.PCollection
		left  string
	}{
		"a chain": {chain, "c"},
		"a late reader": {func(b flow.Builder, a beam.PCollection) beam.PCollection {
			return b.ByKey(copyAs{Kind: "d"}, []beam.PCollection{a, chain(b, a)}).Only(flow.Kind("d"))
		}, "d"},
		"a reader that nothing waits for": {func(b flow.Builder, a beam.PCollection) beam.PCollection {
			last := chain(b, a)
			b.Each(copyAs{Kind: "d"}, a).Discard()
			return last
		}, "a c d"},
		"a reader that only a stage without input waits for": {func(b flow.Builder, a beam.PCollection) beam.PCollection {
			side := b.Each(copyAs{Kind: "d"}, a).Only(flow.Kind("d"))
			idle := b.Each(copyAs{Kind: "b"}, b.Once(numbers{}).Only(kindNumber), side).Only(flow.Kind("b"))
			return copyStage(b, copyAs{Kind: "c"}, flow.Flatten(b.Scope, idle, copyStage(b, copyAs{Kind: "b"}, a)))
		}, "a c d"},
		"one block by two ways": {func(b flow.Builder, a beam.PCollection) beam.PCollection {
			return b.Each(copyAs{Kind: "b"}, flow.Flatten(b.Scope, a, a)).Only(flow.Kind("b"))
		}, "b"},
		"references that are handed on": {func(b flow.Builder, a beam.PCollection) beam.PCollection {
			return chain(b, b.ByKey(handOn{}, []beam.PCollection{a}).Only(flow.Kind("a")))
		}, "c"},
		"a reader without a record": {func(b flow.Builder, a beam.PCollection) beam.PCollection {
			return copyStage(b, copyAs{Kind: "c"}, copyStage(b, copyAs{Kind: "b", Pass: true}, a))
		}, "a c"},
		"an unknown DoFn": {func(b flow.Builder, a beam.PCollection) beam.PCollection {
			beam.ParDo0(b.Scope, usersOwnFn, a)
			return chain(b, a)
		}, "a c"},
	} {
		testutil.Equal(t, name, kindsLeft(t, takeClaim(t), t.TempDir(), c.build), c.left)
	}
}

// A cluster that has lost a host runs finished tasks again, under the same claim.
func TestTasksRunAgainAfterTheirInputWasDeleted(t *testing.T) {
	c, workDir := takeClaim(t), t.TempDir()
	ran := func() bool {
		_, found := copies.LoadAndDelete(fmt.Sprint(workDir, flow.Kind("b"), int64(1)))
		return found
	}
	testutil.Equal(t, "left", kindsLeft(t, c, workDir, chain), "c")
	testutil.Equal(t, "the first attempt does the work", ran(), true)
	testutil.Equal(t, "left", kindsLeft(t, c, workDir, chain), "c")
	testutil.Equal(t, "a retry does the work", ran(), false)
	testutil.Equal(t, "left", kindsLeft(t, takeClaim(t), workDir, chain), "c")
	testutil.Equal(t, "a new job does the work", ran(), true)
}

// loseClaim has another job take the folder while the last task runs.
type loseClaim struct{ Dir string }

func (l loseClaim) Run(t *flow.Task) error {
	if t.Block().Key == 0 {
		return nil
	}
	return claim.New(l.Dir, nil).Take(t.Context())
}

func TestATaskThatOutlivesItsJobLeavesTheFilesToTheNext(t *testing.T) {
	c := takeClaim(t)
	p, s := beam.NewPipelineWithRoot()
	b := flow.Builder{Scope: s, WorkDir: t.TempDir(), Resume: true}
	b.Each(loseClaim{c.Dir}, b.Once(copyAs{Kind: "a"}).Only(flow.Kind("a"))).Discard()
	testutil.NoError(t, flow.Bind(p, c))
	testutil.NoError(t, beamtest.Serialized.Run(t, p))
	files, _ := filepath.Glob(filepath.Join(b.WorkDir, "blocks", "*.a", "*"))
	testutil.Equal(t, "files", len(files), 1)
}

type useOneColumn struct{}

func (useOneColumn) Uses(_ flow.Kind, column string) bool { return column == "w" }

func (useOneColumn) Run(t *flow.Task) error {
	if set := t.Block().Columns; len(set) != 1 || arr.Values[int64](set.Get("w"))[5] != t.Block().Key+5 {
		return fmt.Errorf("the block has %d columns, or other values", len(set))
	}
	return nil
}

func TestATaskReadsOnlyTheColumnsThatItUses(t *testing.T) {
	pipeline := func() *beam.Pipeline {
		p, s := beam.NewPipelineWithRoot()
		b := flow.Builder{Scope: s, WorkDir: t.TempDir()}
		b.Each(useOneColumn{}, b.Once(copyAs{Kind: "a"}).Only(flow.Kind("a"))).Discard()
		return p
	}
	testutil.NoError(t, beamtest.Direct.Run(t, pipeline()))
	for _, c := range beamtest.Costs(t, pipeline()) {
		if c.Step == "flow_test.useOneColumn" && (c.Requests != 1 || c.Bytes < 160_000 || c.Bytes > 161_000) {
			t.Errorf("a column of 160,000 bytes took %d requests and %d bytes", c.Requests, c.Bytes)
		}
	}
}
