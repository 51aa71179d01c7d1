package update

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/base/ids"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/read"
)

// Nothing shows which node a bad row is about, so an update that removes nodes stores the cells of none.

func init() { flow.Register(unquoteRejected{}) }

// kindNodesGo is there if the removals name any node.
const kindNodesGo flow.Typed[bool] = "nodes-go"

const quotedText = `"(?:[^"\\]|\\.)*"(?:\.\.\.)?`

var (
	quotation = regexp.MustCompile(`(holds )?(` + quotedText + `)`)
	// placeAndReason divides a message about a row.
	placeAndReason = regexp.MustCompile(`(?s)^(.*?: (?:line|row|edge) \d+: )(.*)`)
	// harmlessReason matches the start of a reason, as far as it says nothing of a value.
	harmlessReason = regexp.MustCompile(`^(?:(column (?:\d+|` + quotedText + `)) (is empty|is null|has no value)?|the row has \d+ cells?, but the table has \d+ columns?)`)
)

// rejects returns the bad rows of the new tables.
func (w *wiring) rejects() (all []*core.Rejects) {
	if len(w.nodesGo) == 0 {
		return w.changes.Rejects
	}
	for _, r := range w.changes.Rejects {
		unquoted := &core.Rejects{Role: r.Role}
		for _, stage := range r.Stages {
			unquoted.Stages = append(unquoted.Stages, w.Each(unquoteRejected{}, stage.Only(read.KindRejected), w.nodesGo...))
		}
		all = append(all, unquoted)
	}
	return all
}

type unquoteRejected struct{}

func (unquoteRejected) Run(t *flow.Task) error {
	b := t.Block()
	reasons := slices.Clone(arr.Strings(b.Get("reason")))
	if len(t.Side(kindNodesGo)) > 0 {
		for i, reason := range reasons {
			reasons[i] = withoutValues(reason)
		}
	}
	t.Emit(read.KindRejected.Block(b.Key, read.KindRejected.Meta(b), core.Replaced(b.Columns, "reason", arr.OfStrings(reasons))))
	return nil
}

// withoutValues returns what the reason for a bad row says of its column and its form.
func withoutValues(reason string) string {
	const why = " (an update that removes nodes quotes no cells)"
	switch parts := harmlessReason.FindStringSubmatch(reason); {
	case parts == nil:
		return "the row cannot be used" + why
	case parts[1] != "" && parts[2] == "":
		return parts[1] + " holds a bad value" + why
	default:
		return parts[0]
	}
}

// unquote takes the cells out of an entry's first bad rows and its warnings, if nodes go.
func unquote(t *flow.Task, entry *core.ManifestEntry) {
	if len(t.Side(kindNodesGo)) == 0 {
		return
	}
	for role, rows := range entry.InputRows {
		if parts := placeAndReason.FindStringSubmatch(rows.FirstRejected); parts != nil {
			rows.FirstRejected = parts[1] + withoutValues(parts[2])
			entry.InputRows[role] = rows
		}
	}
	for i, warning := range entry.Warnings {
		entry.Warnings[i] = quotation.ReplaceAllStringFunc(warning, func(found string) string {
			parts := quotation.FindStringSubmatch(found)
			if text, _ := strconv.Unquote(parts[2]); parts[1] == "" && !isRemovedID(t, text) {
				return found
			}
			return parts[1] + `"..."`
		})
	}
}

// isRemovedID reports whether the removals name an id, of any node type.
func isRemovedID(t *flow.Task, id string) bool {
	return slices.ContainsFunc(t.Side(kindRemovedIDs), func(b flow.Block) bool {
		wanted, _ := ids.Convert(arr.OfStrings([]string{id}), ids.TypeOf(b.Get("id")))
		return wanted.Len() > 0 && ids.Find(b.Get("id"), wanted)[0] >= 0
	})
}
