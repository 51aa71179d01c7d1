package partition

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/hopmill/hopmill/internal/algo/multilevel/update"
	"github.com/hopmill/hopmill/internal/base/wording"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/leak"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/io/dataset"
	"github.com/hopmill/hopmill/kernels/partition"
)

// Both strategies judge and report an update by the functions here.

func countOld(previous []int32) (old int64) {
	for _, part := range previous {
		if part != partition.NewNode {
			old++
		}
	}
	return old
}

// admitPrevious refuses a previous partition that shares few nodes with the graph, or that may give held-out edges away.
func admitPrevious(t *flow.Task, previous []int32, counted counting, allowed leak.Allowed) error {
	const leastShare = 10 // One in so many nodes of the smaller graph must be in both.
	o := kindOrigin.First(t)
	if old := countOld(previous); leastShare*old < min(o.Nodes, int64(len(previous))) {
		return wording.Errorf("%s is a partition of another graph: of its %s nodes, the ids of %s are among the %s of this one "+
			"(give the partition of this graph's earlier state, or leave out {PartitionParams.Previous})",
			o.Dir, humanize.Comma(o.Nodes), humanize.Comma(old), humanize.Comma(int64(len(previous))))
	}
	warnings, err := allowed.Judge(o.findings(counted, leftTrain(t)))
	if len(warnings) > 0 {
		core.ManifestEntry{Warnings: warnings}.Emit(t)
	}
	return err
}

// findings says whether the previous parts may follow edges that do not count now. The ends of those would share a part more often than others.
func (o origin) findings(now counting, leftTrain int64) []leak.Finding {
	var cause string
	remedy := wording.Sprintf("leave out {PartitionParams.Previous} this once")
	switch {
	case o.Blind || now.All():
		return nil
	case now.TrainOnly && !o.Counted.TrainOnly:
		cause = "follow all the edges of their graph, and this one holds some out"
	case now.tooLate(o.Counted.Until):
		cause = "may follow edges that are later than this graph's last training link"
	case now.TrainOnly && !o.hashesAlike(now):
		cause = "follow edges that cannot be matched with this graph's held-out ones, as where types were named, or times left out or given another unit since"
	case leftTrain > 0:
		cause = fmt.Sprintf("follow edges that have since left train (%s of them)", humanize.Comma(leftTrain))
		remedy += wording.Sprintf(", and from then on give each edge a split that it keeps, as {EdgeParams.SplitColumn} can")
	case o.Leaks:
		cause = "were kept from a partition that may follow held-out edges"
	default:
		return nil
	}
	return []leak.Finding{{
		Kind:   leak.PreviousParts,
		Cause:  fmt.Sprintf("the parts of %s %s, so they may give those away", o.Dir, cause),
		Remedy: remedy,
	}}
}

// hashesAlike reports whether an edge has the same hash now as in the previous partition.
func (o origin) hashesAlike(now counting) bool {
	switch {
	case !o.Hashed, o.Untyped && now.NamedTypes:
		return false
	case o.Counted.Until == nil || now.Until == nil:
		return o.Counted.Until == nil && now.Until == nil
	case o.NumberUnit != "" && now.NumberUnit != "" && o.NumberUnit != now.NumberUnit:
		return false
	}
	return o.TimeUnit == now.TimeUnit
}

// reportUpdate completes the report of an update, whose cut is known. If that is no better than chance, it warns.
// If the previous edges are gone too, it refuses: an unrelated graph shows only so if its ids are the same, as numbers from 0 are.
func reportUpdate(t *flow.Task, report *core.ManifestEntry, counted counting, previous, parts []int32, fresh *cutTally) error {
	const leastEdges = 1000 // With fewer, chance varies too much.
	o, old := kindOrigin.First(t), countOld(previous)
	to := report.Partition
	moved := update.Moved(previous, parts)
	to.Update = &dataset.PartitionUpdate{
		PreviousCRC32: o.CRC32, Kept: old - moved, Moved: moved, Added: int64(len(parts)) - old, Removed: o.Nodes - old,
		FreshCut: fresh.Total, RandomCut: fresh.All * (float64(to.Parts-1) / float64(to.Parts)),
		FollowsHeldOut: len(o.findings(counted, leftTrain(t))) > 0, Updates: o.Updates + 1,
	}
	if was := o.Counted.Until; !o.Blind && was != nil && counted.Until != nil && *was > *counted.Until {
		to.Update.FollowsUntil = was
	}
	if fresh.Edges < leastEdges || !likeChance(to) {
		return nil
	}
	if related := 10*remainingPairs(t) > len(o.Sample); !related && !o.Ranges && !o.Edgeless {
		return wording.Errorf("%s seems to be a partition of another graph: its parts would have a cut of %.6g in this one, where random parts have %.6g and fresh ones %.6g "+
			"(give the partition of this graph's earlier state, or leave out {PartitionParams.Previous})", o.Dir, to.Cut, to.Update.RandomCut, to.Update.FreshCut)
	}
	report.Warnings = append(report.Warnings, wording.Sprintf("the parts of %s fit this graph hardly better than random ones: the cut is %.6g, where those have %.6g and fresh ones %.6g "+
		"(leave out {PartitionParams.Previous} once for a lower cut)", o.Dir, to.Cut, to.Update.RandomCut, to.Update.FreshCut))
	return nil
}

// likeChance reports whether an update saves less than a tenth of what a fresh partition saves over a random one, where that is much.
func likeChance(p *dataset.Partition) bool {
	saved := p.Update.RandomCut - p.Update.FreshCut
	return saved > p.Update.RandomCut/10 && p.Update.RandomCut-p.Cut < saved/10
}
