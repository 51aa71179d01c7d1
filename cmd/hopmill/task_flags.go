package main

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/hopmill/hopmill/transforms"
)

// relationFanouts is the repeatable flag --relation-fanout.
type relationFanouts map[string][]int

func (r *relationFanouts) Set(text string) error {
	at := strings.LastIndexByte(text, '=')
	if at < 0 {
		return errors.New("it is a relation's name and its fan-outs, as in buys=10,5")
	}
	name := text[:at]
	if *r == nil {
		*r = relationFanouts{}
	} else if (*r)[name] != nil {
		return errors.New("that relation has fan-outs already")
	}
	for number := range strings.SplitSeq(text[at+1:], ",") {
		fanout, err := strconv.Atoi(number)
		if err != nil {
			return errors.New("its fan-outs are whole numbers, as in buys=10,5")
		}
		(*r)[name] = append((*r)[name], fanout)
	}
	return nil
}

func (*relationFanouts) String() string { return "" }
func (*relationFanouts) Type() string   { return "NAME=N,N,..." }

// addNegativeFlags adds the flags for the negatives of link batches.
func addNegativeFlags(f *pflag.FlagSet, p *transforms.NegativeParams) {
	f.Func("negatives", "with links: `N` negatives to draw for each (default 1)", func(text string) error {
		n, err := strconv.Atoi(text)
		if p.Count = &n; err != nil {
			return errors.New("it must be a whole number (--negative-pairs takes a table)")
		}
		return nil
	})
	f.StringVar(&p.By, "negatives-by", "", "how their destinations are drawn: `uniform|degree` (default uniform)")
	f.StringVar(&p.Pairs, "negative-pairs", "", "table of your own negatives, for the splits that it has (`PATH`)")
	f.StringVar(&p.Src, "negative-src", "", "its source `COLUMN` (default: a usual name, or 1)")
	f.StringVar(&p.Dst, "negative-dst", "", "its destination `COLUMN` (default: a usual name, or 2)")
	f.StringVar(&p.SplitColumn, "negative-split-column", "", "its `COLUMN` of train, valid or test (default split)")
	f.StringVar(&p.Time, "negative-time", "", "its `COLUMN` of times (default: a usual name)")
	f.StringVar(&p.RelationColumn, "negative-relation-column", "", "its `COLUMN` of relations (default relation)")
	addTextFlags(f, "negative-", "negatives'", &p.Text)
}
