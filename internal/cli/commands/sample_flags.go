package commands

import (
	"errors"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/hopmill/hopmill/internal/input/table"
	"github.com/hopmill/hopmill/transforms"
)

// addNegativeFlags adds the flags for the negatives of link batches.
func addNegativeFlags(f *pflag.FlagSet, p *transforms.NegativeParams) {
	defer section(f, negativeFlags)()
	f.Func("negatives", "negatives to draw for each link (`N`; default 1, or 0 with --edge-label)", func(text string) error {
		n, err := strconv.Atoi(text)
		p.Count = &n
		if err != nil {
			return errors.New("it must be a whole number (--negative-pairs takes a table)")
		}
		return nil
	})
	f.StringVar(&p.By, "negatives-by", "", "how their destinations are drawn: `uniform|degree` (default uniform)")
	f.Func("eval-negatives", "fixed, distinct negatives for each link of valid and test; all ranks against every destination (`N|all`)", func(text string) error {
		n, err := strconv.Atoi(text)
		if text == "all" {
			n = transforms.AllNegatives
		} else if err != nil || n < 1 {
			return errors.New("it must be a whole number from 1 up, or all")
		}
		p.Eval = n
		return nil
	})
	f.StringVar(&p.EvalBy, "eval-negatives-by", "", "history is TGB's rule, by which up to half of those are the source's destinations in train: `uniform|history` (default uniform)")
	f.StringVar(&p.Pairs, "negative-pairs", "", "table of your own negatives, for the splits that it has (`PATH`)")
	f.StringVar(&p.Src, "negative-src", "", "its source `COLUMN` (default: a usual name, or 1)")
	f.StringVar(&p.Dst, "negative-dst", "", "its destination `COLUMN` (default: a usual name, or 2)")
	f.StringVar(&p.Positive, "negative-positive", "", "its `COLUMN` with the destination of each row's positive (default: matched by source and order)")
	f.StringVar(&p.PositiveSrc, "negative-positive-src", "", "its `COLUMN` with the source of that positive, for rows that change the source (default: the row's own)")
	f.StringVar(&p.SplitColumn, "negative-split-column", "", "its `COLUMN` of train, valid or test (default split)")
	pairTable{time: &p.Time, timeUnit: &p.TimeUnit, timeFormat: &p.TimeFormat, relation: &p.RelationColumn, text: &p.Text}.addFlags(f, "negative-", "negatives'")
}

// addTimeFlags adds the flags that take all nodes for seeds, and that say which times a seed sees.
func addTimeFlags(f *pflag.FlagSet, p *transforms.SampleParams) {
	f.BoolVar(&p.AllNodes, "all-nodes", false, "take all nodes of --seed-type for seeds, in place of the graph's splits or links")
	f.StringVar(&p.AsOf, "as-of", "", "likewise with times: all that exist at this `TIME`, which they then have as seeds")
	f.StringVar((*string)(&p.TimeRule), "time-rule", "", "whether a seed sees only the rows before its time, or as in RelBench those at it too: `before|until` (default before)")
	f.StringVar(&p.TimeWindow, "time-window", "", "how far back from its time a seed sees edges: a `LENGTH` such as 30d or 12h, or a bare number like the times")
	f.StringVar(&p.TimeCutoff, "time-cutoff", "", "show later seeds only what a seed of this `TIME` sees")
}

// addPairFlags adds the flags for a table of pairs to score.
func addPairFlags(f *pflag.FlagSet, p *transforms.CandidateParams) {
	defer section(f, pairFlags)()
	f.StringVar(&p.Path, "pairs", "", "table of pairs of nodes to score, in place of seeds or links (`PATH`)")
	f.StringVar(&p.Src, "pair-src", "", "its source `COLUMN` (default: as --src, a usual name, or 1)")
	f.StringVar(&p.Dst, "pair-dst", "", "its destination `COLUMN` (default: as --dst, a usual name, or 2)")
	pairTable{time: &p.Time, timeUnit: &p.TimeUnit, timeFormat: &p.TimeFormat, relation: &p.RelationColumn, text: &p.Text}.addFlags(f, "pair-", "pairs'")
}

// pairTable points to the parameters that a table of negatives and one of pairs to score read alike. Their ends have other defaults.
type pairTable struct {
	time, timeUnit, timeFormat, relation *string
	text                                 *table.Options
}

func (t pairTable) addFlags(f *pflag.FlagSet, prefix, what string) {
	f.StringVar(t.time, prefix+"time", "", "its `COLUMN` of times (default: as --time, or a usual name)")
	f.StringVar(t.timeUnit, prefix+"time-unit", "", "what its bare numbers count since 1970: `s|ms|us|ns` (default: as --time-unit)")
	f.StringVar(t.timeFormat, prefix+"time-format", "", "`FORMAT` of its dates (default: as --time-format)")
	f.StringVar(t.relation, prefix+"relation-column", "", "its `COLUMN` of relations (default relation)")
	addTextFlags(f, prefix, what, t.text)
}

func addGroupFlags(f *pflag.FlagSet, p *transforms.GroupParams) {
	defer section(f, groupFlags)()
	f.StringVar(&p.Partition, "partition", "", "take each batch's seeds from one part: of hopmill partition, or a table of id and part (`PATH`)")
	f.Var(positive(&p.PartsPerBatch), "parts-per-batch", "make each batch the subgraph that this many parts induce, as in Cluster-GCN")
	f.StringVar(&p.Coloring, "coloring", "", "keep adjacent seeds in different batches: by hopmill color, or a table of id and color (`PATH`)")
	f.StringVar(&p.ID, "group-id", "", "id `COLUMN` of such a table (default: a usual name, or 1)")
	f.StringVar(&p.Column, "group-column", "", "its `COLUMN` of parts or colors (default: a usual name, or 2)")
	addTextFlags(f, "group-", "group", &p.Text)
}

func addStreamFlags(f *pflag.FlagSet, s *transforms.Share, trainOnly *bool) {
	defer section(f, streamFlags)()
	f.StringVar(&s.Split, "split", "", "in a stream: only the split of this `NAME`")
	f.BoolVar(trainOnly, "train-only", true, "in a stream without --split: only the training split, whatever its name; false sends all")
	f.IntVar(&s.Rank, "rank", 0, "in a stream: only the share of this trainer, counted from 0 (`N`)")
	f.Var(positive(&s.Ranks), "ranks", "in a stream: the number of trainers (default 1)")
	f.IntVar(&s.StartEpoch, "start-epoch", 0, "in a stream: resume at this epoch (`N`)")
	f.Int64Var(&s.StartBatch, "start-batch", 0, "in a stream: and at this batch, counted over all trainers (`N`)")
}
