package update

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/input/times"
	"github.com/hopmill/hopmill/internal/leak"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/io/dataset"
)

// Times that are nearly all midnights count as dates, so an update guesses again. Without times of nodes, the new graph's schema does that.
// With them, the guess has gone into the times of the old edges, and the update must stop if it comes out otherwise.

func init() { flow.Register(countMidnights{}, checkMidnights{}) }

// kindOwnTimes sums up for each edge table the times that the edges of a shard, its Key, had in their rows, as far as it shows those.
const kindOwnTimes flow.Typed[[]leak.Census] = "own-times"

// timesNodes reports whether any nodes have times.
func (j job) timesNodes() bool { return j.Time != nil && len(j.Time.Nodes) > 0 }

// timeOrigin is a table with a column of times: that of a node type, or else an edge table.
type timeOrigin struct {
	nodes bool
	name  string
}

// String words it as a [graph.MidnightsWarning] does.
func (o timeOrigin) String() string {
	rows := "the edges"
	if o.nodes {
		rows = "the nodes"
	}
	if o.name != "" {
		rows += fmt.Sprintf(" of %q", o.name)
	}
	return rows
}

// originsOf returns the tables from which the edges of a table may have their times.
func (j job) originsOf(table edgeTable) []timeOrigin {
	origins := []timeOrigin{{false, table.Name}}
	for _, name := range []string{table.Src, table.Dst} {
		for j.Types[j.typeNamed(name)].TimeFrom != "" {
			name = j.Tables[j.tableNamed(j.Types[j.typeNamed(name)].TimeFrom)].Dst
		}
		origins = append(origins, timeOrigin{true, name})
	}
	return origins
}

// guessedDays returns the edge tables whose times count as dates only because nearly all were midnights, and
// those of them in which the edges' own times were. Only warnings record that.
func (j job) guessedDays(old *dataset.Dataset) (all, own []string) {
	isWarnedOf := func(o timeOrigin) bool {
		return slices.ContainsFunc(old.Warnings, func(w string) bool { return strings.HasPrefix(w, "the times of "+o.String()) && isAboutMidnights(w) })
	}
	for _, table := range j.Tables {
		if slices.ContainsFunc(j.originsOf(table), isWarnedOf) {
			all = append(all, table.Name)
		}
		if isWarnedOf(timeOrigin{false, table.Name}) {
			own = append(own, table.Name)
		}
	}
	return all, own
}

// isAboutMidnights reports whether a warning is a [graph.MidnightsWarning].
func isAboutMidnights(warning string) bool { return strings.Contains(warning, " are midnights, ") }

// checkDays refuses the first dates beside the times of nodes. Which midnights are dates decides the times of the old edges.
func (j job) checkDays(own *dataset.Time) error {
	for _, table := range j.Tables {
		if own == nil || !j.timesNodes() || table.Rows == 0 || own.Days[table.Name] == 0 || j.Time.Days[table.Name] != 0 {
			continue
		}
		rows := "some new rows"
		if table.HoldsKeys() {
			rows += fmt.Sprintf(" at the ends of %q", table.Name)
		}
		return wording.Errorf("%s have dates, and those in %s all have times of day, so the old edges could get other times (give the new rows times of day too, or %s)", rows, j.Dir, rebuildHint())
	}
	return nil
}

// addMidnights adds the stages that guess again in a graph with times of nodes.
func (w *wiring) addMidnights(shards beam.PCollection) {
	sides := slices.Clip(w.numbering)
	if slices.ContainsFunc(w.Tables, func(t edgeTable) bool { return t.Time != "" }) {
		sides = append(sides, w.Spread(countMidnights{w.job}, shards, slices.Concat(w.numbering, w.removals)...).Only(kindOwnTimes))
	}
	w.counted = append(w.counted, w.Once(checkMidnights{w.job}, sides...))
}

type countMidnights struct{ job }

func (j countMidnights) Run(t *flow.Task) error {
	n, err := j.numberingOf(t)
	if err != nil {
		return err
	}
	s, err := j.openChecked(t, t.Block())
	if err != nil {
		return err
	}
	defer s.release()
	const runLength = 1 << 10 // of the times that are summed up together
	dropped, edges := j.sieveOf(t).given(n).droppedIn(s, n.TimeScale, nil), s.Reader()
	all, waiting := make([]leak.Census, len(j.Tables)), make([][]int64, len(j.Tables))
	for at, dst := range s.EachEdge() {
		if len(dropped) > 0 && dropped[0] == at {
			dropped = dropped[1:]
			continue
		}
		r, time := &j.Relations[edges.Relation(at)], edges.Time(at)
		if j.Tables[r.Table].Time == "" || r.Forward != edges.Relation(at) || edges.IsReversed(at) {
			continue
		}
		if !s.old {
			time *= n.TimeScale
		} else if n.mayBeMoved(time, edges.Src(at), dst, j.Time.Days[j.Tables[r.Table].Name]) {
			continue
		}
		waiting[r.Table] = append(waiting[r.Table], time)
		if len(waiting[r.Table]) == runLength {
			all[r.Table], waiting[r.Table] = all[r.Table].Join(leak.CensusOf(waiting[r.Table])), waiting[r.Table][:0]
		}
	}
	for table, run := range waiting {
		all[table] = all[table].Join(leak.CensusOf(run))
	}
	t.Emit(kindOwnTimes.Block(t.Block().Key, all, nil))
	return nil
}

// mayBeMoved reports whether an old edge that stays may have its time from one of its ends. day is as in [leak.Days].
func (n *numbering) mayBeMoved(time, src, dst, day int64) bool {
	latest := max(n.times[n.indexOf(src)], n.times[n.indexOf(dst)])
	return time <= latest || day != 0 && time-latest < day && (time+1)%day == 0
}

// checkMidnights fails unless a rebuild would take the same tables' midnights for dates, and warns of them as that would.
type checkMidnights struct{ job }

func (j checkMidnights) Run(t *flow.Task) error {
	n, err := j.numberingOf(t)
	if err != nil {
		return err
	}
	days := j.guessDays(t, n)
	var warnings []string
	for _, table := range j.Tables {
		guessed := slices.Contains(n.GuessedDays, table.Name)
		if n.Days[table.Name] != 0 && !guessed {
			continue
		}
		origins := slices.DeleteFunc(j.originsOf(table), func(o timeOrigin) bool { return days[o] == 0 })
		switch {
		case guessed && len(origins) == 0:
			return wording.Errorf("the midnights at %s count as dates in %s, and would not after this update, so the old edges could get other times (%s)",
				timeOrigin{false, table.Name}, j.Dir, rebuildHint())
		case !guessed && len(origins) > 0:
			return wording.Errorf("the times of %s would be nearly all midnights after this update, and so count as dates, which they do not in %s, so the old edges could get other times (%s)",
				origins[0], j.Dir, rebuildHint())
		}
		for _, o := range origins {
			warnings = append(warnings, graph.MidnightsWarning(o.String()))
		}
	}
	slices.Sort(warnings)
	core.ManifestEntry{Warnings: slices.Compact(warnings)}.Emit(t)
	return nil
}

// guessDays returns the length of a day for each table whose times in the new graph are nearly all midnights.
func (j job) guessDays(t *flow.Task, n *numbering) map[timeOrigin]int64 {
	days := map[timeOrigin]int64{}
	if j.Allowed.Has(leak.RoundedTimes) {
		return days
	}
	for i, of := range j.Types {
		if of.TimeFrom != "" || !slices.Contains(j.Time.Nodes, of.Name) {
			continue
		}
		var census leak.Census
		first := n.Spaces[i].FirstShard
		for run := range slices.Chunk(n.times[n.bounds[first]:n.bounds[first+n.Spaces[i].Shards()]], 1<<16) {
			census = census.Join(leak.CensusOf(slices.DeleteFunc(slices.Clone(run), func(time int64) bool { return time == times.Always || time == times.Never })))
		}
		days[timeOrigin{true, of.Name}] = census.Day(*j.Time)
	}
	for i, table := range j.Tables {
		if table.Time == "" {
			continue
		}
		var census leak.Census
		for _, b := range t.Side(kindOwnTimes) {
			census = census.Join(kindOwnTimes.Meta(b)[i])
		}
		var before int64
		if slices.Contains(n.GuessedOwn, table.Name) {
			before = j.Time.Days[table.Name]
		}
		days[timeOrigin{false, table.Name}] = dayWithHidden(census, n.Rows[i], before, *j.Time)
	}
	return days
}

// dayWithHidden is [leak.Census.Day] for a table of so many rows, only some of which show their times.
// The others count in favor of what was guessed before, which is the length of a day or 0.
func dayWithHidden(shown leak.Census, rows, before int64, unit dataset.Time) int64 {
	all := shown.All()
	if all.Count == 0 && rows > 0 {
		return before
	}
	if hidden := rows - all.Count; hidden > 0 {
		time := all.Last | 1
		if before != 0 {
			time = all.Last - all.Last%before
		}
		rest := leak.CensusOf([]int64{time})
		rest.Sizes[0].Count = hidden
		for clock := range rest.Midnights {
			rest.Midnights[clock] *= hidden
		}
		shown = shown.Join(rest)
	}
	return shown.Day(unit)
}
