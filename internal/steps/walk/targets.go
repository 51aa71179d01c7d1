package walk

import (
	"math"

	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/leak"
	"github.com/hopmill/hopmill/internal/steps/graph"
)

// Walks from all nodes have no time of their own, so what is learned from them serves every seed and link of the graph.
// They may therefore take no edge of the future of a seed or of a held-out link. The visible links are what they are to learn.

// checkTargets finds seeds and held-out links whose future the walks would show.
// As for batches, naming the visible splits beside seeds says that the links are not predicted.
func (j *job) checkTargets(schema graph.Schema, seeds leak.Span, namesVisible bool) []leak.Finding {
	if !schema.Timed || j.Split != "" {
		return nil
	}
	var links leak.Span
	if seeds.Count == 0 || !namesVisible {
		spans := schema.LinkSpans().Splits
		for _, heldOut := range spans[j.LastSplit+1:] {
			links = links.Join(heldOut)
		}
	}
	// Two splits may meet at one time, but an edge at the time of a seed may be the event that it predicts.
	lateForLinks := links.Count > 0 && j.lastEdge(schema, links.First) > links.First
	lateForSeeds := seeds.Count > 0 && j.lastEdge(schema, seeds.First) >= seeds.First
	switch {
	case lateForSeeds && (!lateForLinks || seeds.First <= links.First):
		return earlyTargets("seed", leak.FormatTime(seeds.First, *schema.Time), "build the graph without the earlier seeds")
	case lateForLinks && seeds.Count > 0:
		return earlyTargets("held-out link", leak.FormatTime(links.First, *schema.Time), wording.Sprintf("add {WalkParams.Visible} train if the walks are for the seeds alone"))
	case lateForLinks:
		return earlyTargets("held-out link", leak.FormatTime(links.First, *schema.Time), wording.Sprintf("add {WalkParams.Visible} all if no link is to be predicted"))
	}
	return nil
}

// lastEdge returns a time that no edge of the walks is later than. Beside a target with a time of day, a date stands at the end of its day.
func (j *job) lastEdge(schema graph.Schema, target int64) int64 {
	last := int64(math.MinInt64)
	for name, table := range schema.Tables {
		var visible leak.Span
		for _, span := range table.Timeline.Splits[:j.LastSplit+1] {
			visible = visible.Join(span)
		}
		if visible.Count == 0 {
			continue
		}
		last = max(last, visible.Last)
		if day := schema.Time.Days[name]; len(j.Days) > 0 && day > 0 && target%day != 0 {
			// A table of dates may have a few times of day, so that its last date is not its last time.
			if date := visible.Last - (visible.Last%day+day)%day; date >= visible.First {
				last = max(last, leak.SeenAfter(date, day))
			}
		}
	}
	if j.Cutoff != nil && *j.Cutoff <= last {
		return *j.Cutoff - 1
	}
	return last
}

func earlyTargets(noun, first, otherwise string) []leak.Finding {
	return []leak.Finding{{
		Kind:   leak.EarlySeeds,
		Cause:  wording.Sprintf("the walks could take edges from the future of a %s", noun),
		Remedy: wording.Sprintf("give {WalkParams.TimeCutoff} %s, the time of the first %s, or %s", first, noun, otherwise),
	}}
}
