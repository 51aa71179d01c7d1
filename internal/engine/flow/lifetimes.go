package flow

import (
	"maps"
	"math/big"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph"
)

// The shape of a finished pipeline shows which stages can read each folder of blocks, and which
// stages have ended before another starts. This file finds from that who deletes what. See cleanup.go.

// Forwarder is a DoFn outside this package that hands blocks on with their kinds, or drops them, and loads none.
// Any other such DoFn keeps the files of the blocks that reach it until the job ends.
type Forwarder interface{ ForwardsBlocks() }

// origin is a stage, by its identity, and a kind of its blocks. An empty kind stands for all.
type origin struct {
	stage string
	kind  Kind
}

// collection is what is known of a PCollection. Its sets of stages have a bit for each.
type collection struct {
	origins  map[origin]int // with the number of ways by which each block comes here, up to 2
	upstream big.Int        // the stages that end before it is complete
	ended    big.Int        // the stages that end before its first element is there
}

// reading is a stage's use of the blocks of one origin.
type reading struct {
	stage int
	once  bool // each block is in the input of one task at most
}

type lifetimes struct {
	collections map[*graph.Node]*collection
	stages      []*Stage
	endedBefore []*big.Int // for each stage
	readers     map[origin][]reading
	kept        map[origin]bool
}

// planCleanup tells each stage of a pipeline which work files it deletes. edges are in the order of their making.
func planCleanup(edges []*graph.MultiEdge) {
	l := lifetimes{collections: map[*graph.Node]*collection{}, readers: map[origin][]reading{}, kept: map[origin]bool{}}
	for _, e := range edges {
		l.follow(e)
	}
	folders := map[string]origin{}
	for o := range l.readers {
		if o.kind != "" && !l.kept[o] && !l.kept[origin{stage: o.stage}] {
			folders[folderOf(o.stage, o.kind)] = o
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		l.assign(folder, folders[folder])
	}
}

// follow describes the outputs of a transform.
func (l *lifetimes) follow(e *graph.MultiEdge) {
	out := &collection{origins: map[origin]int{}}
	st := stageOf(e)
	hasOneElement := st != nil && st.Once || e.DoFn != nil && e.DoFn.Name() == awaitFnName
	var awaited big.Int
	for i, input := range e.Input {
		in := l.collections[input.From]
		isSide := input.Kind != graph.Main
		// On Prism, a stage that gets no element ends without waiting for its sides.
		if !isSide || hasOneElement {
			out.upstream.Or(&out.upstream, &in.upstream)
		}
		if isSide || e.Op == graph.CoGBK {
			awaited.Or(&awaited, &in.upstream)
		}
		if i == 0 {
			out.ended.Set(&in.ended)
		} else if !isSide {
			out.ended.And(&out.ended, &in.ended)
		}
	}
	out.ended.Or(&out.ended, &awaited)
	if st != nil {
		l.addStage(st, e, out)
	} else {
		l.forward(e, out)
	}
	for _, output := range e.Output {
		l.collections[output.To] = out
	}
}

func stageOf(e *graph.MultiEdge) *Stage {
	if e.DoFn == nil {
		return nil
	}
	if fn, ok := e.DoFn.Recv.(stageFn); ok {
		return fn.stage()
	}
	return nil
}

// addStage notes what a stage reads. It may hand on the lazy blocks as references.
func (l *lifetimes) addStage(st *Stage, e *graph.MultiEdge, out *collection) {
	number := len(l.stages)
	l.stages = append(l.stages, st)
	l.endedBefore = append(l.endedBefore, &out.ended)
	st.Cleanup = Cleanup{}
	out.upstream.SetBit(&out.upstream, number, 1)
	out.origins[origin{stage: st.Identity}] = 1
	for _, input := range e.Input {
		for o, ways := range l.collections[input.From].origins {
			l.readers[o] = append(l.readers[o], reading{number, ways == 1 && input.Kind == graph.Main})
			l.kept[o] = l.kept[o] || o.kind == ""
			if o.kind != "" && o.kind == st.bypass {
				out.origins[o] = ways
			} else if slices.Contains(st.lazy, o.kind) {
				out.origins[o] = 2 // a step may emit a block any number of times
			}
		}
	}
}

// forward carries the origins of blocks through a transform that is no stage.
func (l *lifetimes) forward(e *graph.MultiEdge, out *collection) {
	add := func(o origin, ways int) { out.origins[o] = min(out.origins[o]+ways, 2) }
	var fn any
	if e.DoFn != nil {
		fn = e.DoFn.Recv
	}
	for _, input := range e.Input {
		for o, ways := range l.collections[input.From].origins {
			only, filters := fn.(*onlyFn)
			switch {
			case filters && o.kind == "":
				for _, kind := range only.Kinds {
					add(origin{o.stage, kind}, ways)
				}
			case filters && !slices.Contains(only.Kinds, o.kind):
			case filters || forwards(e):
				add(o, ways)
			default:
				l.kept[o] = true
			}
		}
	}
}

func forwards(e *graph.MultiEdge) bool {
	if e.DoFn == nil {
		return e.Op == graph.Flatten || e.Op == graph.CoGBK || e.Op == graph.Reshuffle
	}
	_, declared := e.DoFn.Recv.(Forwarder)
	return declared || slices.Contains(plainFnNames, e.DoFn.Name())
}

// assign has a folder's files deleted by its last reader, if it has one, and the rest by a
// stage that starts after its writer and all readers. That stage may get no task, so the next one that is sure to does it too.
func (l *lifetimes) assign(folder string, o origin) {
	readers := l.readers[o]
	allEndBefore := func(stage int, readers []reading) bool {
		return !slices.ContainsFunc(readers, func(r reading) bool { return l.endedBefore[stage].Bit(r.stage) == 0 })
	}
	last := readers[len(readers)-1]
	spent := SpentFolder{Name: folder}
	for _, r := range readers {
		spent.Readers = append(spent.Readers, l.stages[r.stage].Identity)
	}
	if last.once && allEndBefore(last.stage, readers[:len(readers)-1]) {
		l.stages[last.stage].Cleanup.Consumes = append(l.stages[last.stage].Cleanup.Consumes, spent)
	}
	users := slices.Clone(readers)
	for stage, st := range l.stages {
		if st.Identity == o.stage {
			users = append(users, reading{stage: stage})
		}
	}
	first := true
	for stage := last.stage + 1; stage < len(l.stages); stage++ {
		st := l.stages[stage]
		if !allEndBefore(stage, users) || !first && !st.Once {
			continue
		}
		st.Cleanup.Spent = append(st.Cleanup.Spent, spent)
		first = false
		if st.Once {
			break
		}
	}
}
