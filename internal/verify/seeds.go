package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/hopmill/hopmill/io/table"
)

// seedRounds checks the seeds of one round after another. A round is a split, or an epoch of one.
type seedRounds struct {
	*checker
	round uint32
	last  []uint32 // the last round in which each node was a seed
}

func (c *checker) newSeedRounds() *seedRounds {
	return &seedRounds{checker: c, last: make([]uint32, c.NumNodes)}
}

// add checks a seed of the manifest's split at the given place. If the round
// repeats the one before it, it must have been a seed there too.
func (s *seedRounds) add(index int64, split int, repeats bool) error {
	if err := s.checkIndex(index); err != nil {
		return err
	}
	switch {
	case s.Part != nil && index >= s.Part.Owned():
		return fmt.Errorf("index %d is a seed, but the part does not own it", index)
	case s.last[index] == s.round:
		return fmt.Errorf("index %d is a seed twice", index)
	case !s.inSplit(index, split):
		return fmt.Errorf("index %d is a seed, but the table nodes does not have it in the split %q", index, s.Splits[split].Name)
	case repeats && s.last[index] != s.round-1:
		return fmt.Errorf("index %d is a seed, but was none in the epoch before", index)
	}
	s.last[index] = s.round
	return nil
}

// inSplit allows for seed tables that overlap: a node's row then names the first.
func (s *seedRounds) inSplit(index int64, split int) bool {
	if s.nodes == nil || s.nodes.splits == nil {
		return true
	}
	own := int(s.nodes.splits[index]) - 1
	return own == split || own >= 0 && own < split && !s.partitions()
}

// checkSplitOrder checks that the training split is first, and that the others follow by name.
func (c *checker) checkSplitOrder() error {
	for i, s := range c.Splits {
		if s.Train != (i == 0) || s.Seeds < 0 || i > 0 && s.Name == c.Splits[0].Name || i > 1 && s.Name <= c.Splits[i-1].Name {
			return c.manifestFault("the split %q is out of place", s.Name)
		}
	}
	return nil
}

func (c *checker) checkSeeds(ctx context.Context) error {
	if err := c.checkSplitOrder(); err != nil {
		return err
	}
	names := make([]string, len(c.Splits))
	for i, s := range c.Splits {
		names[i] = s.Name
	}
	seeds, split, counts := c.newSeedRounds(), 0, make([]int64, len(names))
	err := c.scanTable(ctx, "seeds", append(integers("index"), table.Column{Select: "split", Kind: table.Text}), func(r row) error {
		ahead := slices.Index(names[split:], r.text(1))
		if ahead < 0 {
			return fmt.Errorf("the split %q does not follow here in the manifest", r.text(1))
		}
		split += ahead
		seeds.round, counts[split] = uint32(split+1), counts[split]+1
		return seeds.add(r.integer(0), split, false)
	})
	for i := 0; i < len(counts) && err == nil; i++ {
		err = c.agree(fmt.Sprintf("the number of seeds in the split %q", names[i]), c.Splits[i].Seeds, counts[i])
	}
	return err
}
