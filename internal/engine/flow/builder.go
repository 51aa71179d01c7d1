package flow

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/util/reflectx"
)

func init() {
	for _, fn := range []any{startFn, keyFn, discardFn, reflect.TypeFor[onlyFn]()} {
		beam.RegisterDoFn(fn)
	}
}

// Step is the work of a stage. It is a struct that survives encoding/json and
// is given to [Register]. Run is called from several goroutines at once, and
// may be called again for the same input, so what it emits must depend on that
// input alone.
type Step interface {
	Run(t *Task) error
}

// LazyLoader is a [Step] whose tasks may need only a few of some large blocks, of their input
// or at their side. Blocks of these kinds are not loaded or mapped: a task calls [LoadAll] on those it needs.
// It may emit such a block, but must not hand on its [Ref] in any other way, since the file would be deleted too soon.
type LazyLoader interface {
	LazyKinds() []Selector
}

// Admitter is a [Step] that knows the memory of its tasks from the sizes of their blocks. Admit is called before
// a task's input is loaded, so that it can refuse the task or reserve for it. See [Block.Bytes] and [Task.Require].
type Admitter interface {
	Admit(t *Task) error
}

var steps = map[string]reflect.Type{}

// Register lets workers rebuild steps of these types. Call it from init.
func Register(all ...Step) {
	for _, step := range all {
		steps[reflect.TypeOf(step).String()] = reflect.TypeOf(step)
	}
}

// Builder adds stages to a scope. In each method, every task sees all the
// blocks of sides, so those are small or made to be mapped from disk.
type Builder struct {
	Scope beam.Scope
	// Transform is the name under which the stages are timed.
	Transform string
	WorkDir   string
	// Memory is the budget of a worker process, in bytes. With 0, each takes its own machine's.
	Memory int64
	// Resume says that WorkDir belongs to this very job, so that tasks can record
	// what they emit there, and a later run can take it over.
	Resume bool
	// OneLevel leaves the relays out of the pipeline, for a job that is known to be small. See [Output.Pieces].
	OneLevel bool
	// Workers is the runner's parallelism, or 0 if that is not known. Keys are dealt out evenly to that many slots.
	Workers int
	// NoPrism leaves out the DoFns that make Prism wait for a stage's sides, for a job that is known to run elsewhere.
	NoPrism bool
}

// Output is all that a stage emits.
type Output struct {
	builder Builder
	scope   beam.Scope
	blocks  beam.PCollection
	stage   *Stage
}

// Tell leaves a note for the stage's tasks, in place of any earlier one, which they read with [Told].
// It is for what only a later transform knows, and is the same whenever a job is built.
func (o Output) Tell(note any) { o.stage.Note = string(JSON(note)) }

// Told returns the note that [Output.Tell] left for a task, or the zero value.
func Told[T any](t *Task) (note T) {
	if text := t.bundle.stage.Note; text != "" {
		return decode[T]([]byte(text))
	}
	return note
}

// Only returns the blocks of these kinds.
func (o Output) Only(kind Selector, more ...Selector) beam.PCollection {
	kinds := []Kind{kind.Kind()}
	for _, k := range more {
		kinds = append(kinds, k.Kind())
	}
	for _, k := range kinds {
		o.stage.taken[k] = mustBeTakenAlike(k, o.stage.taken[k], false)
	}
	return o.filter(kinds...)
}

func (o Output) filter(kinds ...Kind) beam.PCollection {
	return beam.ParDo(o.scope.Scope(strings.ReplaceAll(string(kinds[0]), "/", "-")), &onlyFn{Kinds: kinds}, o.blocks)
}

// Discard ends a stage that runs for its effects. Prism stalls on an output that nothing consumes.
func (o Output) Discard() { beam.ParDo0(o.scope, discardFn, o.blocks) }

// Once runs one task, even if sides are empty.
func (b Builder) Once(step Step, sides ...beam.PCollection) Output {
	s, st := b.stage(step, sides)
	st.Source = len(sides) == 0
	st.Once = true
	return b.each(s, st, start(s), sides)
}

// Each runs a task for each block. Without sides, runners fuse it with the stage before.
func (b Builder) Each(step Step, blocks beam.PCollection, sides ...beam.PCollection) Output {
	s, st := b.stage(step, blocks, sides)
	return b.each(s, st, blocks, sides)
}

// Spread is [Builder.Each], after dealing the blocks out among the workers.
func (b Builder) Spread(step Step, blocks beam.PCollection, sides ...beam.PCollection) Output {
	s, st := b.stage(step, blocks, sides)
	return b.each(s, st, beam.Reshuffle(s, blocks), sides)
}

// ByKey runs a task for each key, on all the blocks that have it. This is the exchange.
// Where many tasks each send to many keys, take their blocks with [Output.Pieces].
func (b Builder) ByKey(step Step, blocks []beam.PCollection, sides ...beam.PCollection) Output {
	s, st := b.stage(step, blocks, sides)
	var side beam.SideInput
	if len(sides) == 0 { // The direct runner then finishes the stages made earlier first, so their errors come first.
		side.Input = start(s)
	} else {
		side = b.sideInput(s, st, sides)
	}
	st.Grouped = true
	fn := &groupWithSideFn{st}
	return Output{b, s, beam.ParDo(s, fn, b.groupByKey(s, Flatten(s, blocks...)), side), &fn.Stage}
}

// Regroup is [Builder.ByKey] for a stage that waits for nothing but its blocks. It adds no path to the pipeline.
func (b Builder) Regroup(step Step, blocks beam.PCollection) Output {
	s, st := b.stage(step, blocks)
	st.Grouped = true
	fn := &groupFn{st}
	return Output{b, s, beam.ParDo(s, fn, b.groupByKey(s, blocks)), &fn.Stage}
}

func (b Builder) groupByKey(s beam.Scope, blocks beam.PCollection) beam.PCollection {
	if b.Workers > 1 && b.Workers <= mostSlots {
		return beam.GroupByKey(s, beam.ParDo(s, &dealFn{b.Workers}, blocks))
	}
	return beam.GroupByKey(s, beam.ParDo(s, keyFn, blocks))
}

// KindStart is that of the block that [Builder.Start] gives, which is empty and has the Key 0.
const KindStart Kind = "start"

// Start returns one block. Among the input of a stage, it gives one task some work that a [Builder.Once] with
// the same sides could do, and spares the pipeline those paths.
func (b Builder) Start() beam.PCollection { return start(b.Scope) }

func (b Builder) each(s beam.Scope, st Stage, blocks beam.PCollection, sides []beam.PCollection) Output {
	if len(sides) == 0 {
		fn := &eachFn{st}
		return Output{b, s, beam.ParDo(s, fn, blocks), &fn.Stage}
	}
	fn := &eachWithSideFn{st}
	return Output{b, s, beam.ParDo(s, fn, blocks, b.sideInput(s, st, sides)), &fn.Stage}
}

func (b Builder) stage(step Step, inputs ...any) (beam.Scope, Stage) {
	t := reflect.TypeOf(step)
	if steps[t.String()] != t {
		panic("flow: step " + t.String() + " is not registered")
	}
	// A PCollection prints its number, which is the same whenever a job is built.
	identity := sha256.Sum256(fmt.Append(nil, t, JSON(step), inputs))
	return b.Scope.Scope(t.Name()), Stage{
		Name: t.String(), Transform: b.Transform, Step: string(JSON(step)), Identity: fmt.Sprintf("%.16x", identity),
		WorkDir: b.WorkDir, Memory: b.Memory, Resume: b.Resume, inProcess: true,
		lazy: lazyKinds(step), taken: map[Kind]beam.PCollection{},
	}
}

func lazyKinds(step Step) (kinds []Kind) {
	if loader, ok := step.(LazyLoader); ok {
		for _, kind := range loader.LazyKinds() {
			kinds = append(kinds, kind.Kind())
		}
	}
	return kinds
}

// plainFnNames are the names of the functions that this package uses as DoFns on blocks. None loads one.
var plainFnNames = []string{reflectx.FunctionName(keyFn), reflectx.FunctionName(passFn), reflectx.FunctionName(discardFn), awaitFnName}

func start(s beam.Scope) beam.PCollection { return beam.ParDo(s, startFn, beam.Impulse(s)) }

func startFn([]byte) Element { return Block{Kind: KindStart}.Element() }

func keyFn(e Element) (int64, Element) { return e.block.Key, e }

func discardFn(Element) {}

type onlyFn struct{ Kinds []Kind }

func (f *onlyFn) ProcessElement(e Element, emit func(Element)) {
	if slices.Contains(f.Kinds, e.block.Kind) {
		emit(e)
	}
}
