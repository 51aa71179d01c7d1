package update

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/apache/arrow/go/v15/arrow"
	"golang.org/x/text/unicode/norm"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/ids"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/input/badrow"
)

// An id that the graph lacks is mostly one that has gone already. But if the graph has it in another spelling, its node would stay by mistake.

func init() { flow.Register(checkSpellings{}) }

// kindRespellings holds those of all the removals.
const kindRespellings flow.Typed[[]respelling] = "respellings"

// respelling is an id among the removals, and another way to write it, with the codes of both.
type respelling struct {
	Place           badrow.Place
	ID, Other       string
	Code, OtherCode int64
}

// respell notes the other spellings of some ids of a node type, which have these codes.
func (r *removalRows) respell(nodeType int, cells arrow.Array, codes []int32, place func(int) badrow.Place) {
	if ids.TypeOf(cells) != ids.String {
		return
	}
	for i, code := range codes {
		id := ids.Format(cells, i)
		other := otherSpelling(id, r.Types[nodeType].IDType)
		if other == id {
			continue
		}
		otherCode := make([]int32, 1)
		r.known[nodeType].Encode(otherCode, arr.OfStrings([]string{other}))
		r.respellings = append(r.respellings, respelling{place(i), strings.Clone(id), strings.Clone(other), codeOf(nodeType, code), codeOf(nodeType, otherCode[0])})
	}
}

// otherSpelling returns the other Unicode form of a string, or the plain digits of an integer such as 1,001 or 007. If there is none, it returns id.
func otherSpelling(id string, t ids.Type) string {
	if t == ids.String {
		if composed := norm.NFC.String(id); composed != id {
			return composed
		}
		return norm.NFD.String(id)
	}
	digits := strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(",.'+", r) {
			return -1
		}
		return r
	}, strings.TrimSuffix(norm.NFKC.String(id), ".0"))
	digits = strings.TrimLeft(digits, "0")
	if _, ok := ids.Parse(digits, t); ok {
		return digits
	}
	return id
}

// checkSpellings fails at the first id that is found only in its other spelling.
type checkSpellings struct{}

func (checkSpellings) Run(t *flow.Task) error {
	respellings := kindRespellings.First(t)
	if len(respellings) == 0 {
		return nil
	}
	found := map[int64]bool{}
	for _, b := range t.Side(kindFound) {
		for _, code := range arr.Values[int64](b.Get("code")) {
			found[code] = true
		}
	}
	for _, r := range respellings {
		if !found[r.Code] && found[r.OtherCode] {
			return fmt.Errorf("%s: the graph has no id %+q, but it has %+q (write the id as the graph does, or leave out the row if it is another)", r.Place, r.ID, r.Other)
		}
	}
	return nil
}
