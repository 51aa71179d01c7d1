package flow

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/util/reflectx"
)

func init() { beam.RegisterDoFn(awaitFn) }

// sideInput returns the blocks of sides in a form that no runner hands over before it has them all.
//
// Prism starts a stage once its side's watermark is not behind that of its main input. Both can rest at one time
// short of the end, such as that of an exchange's groups, and the stage then starts on a part of its side. An impulse's
// watermark is at the end from the start, so a DoFn on one does wait. Its own watermark stays at the beginning until it has
// handed the blocks on, and so is behind that of any main input that could start a stage.
func (b Builder) sideInput(s beam.Scope, st Stage, sides []beam.PCollection) beam.SideInput {
	side := beam.SideInput{Input: Flatten(s, sides...)}
	if b.NoPrism || st.Once { // the input of a single task is an impulse already
		return side
	}
	return beam.SideInput{Input: beam.ParDo(s, awaitFn, beam.Impulse(s), side)}
}

var awaitFnName = reflectx.FunctionName(awaitFn)

func awaitFn(_ []byte, side func(*Element) bool, emit func(Element)) {
	for _, block := range collect(side) {
		emit(block.Element())
	}
}
