package transforms

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/dustin/go-humanize"

	"github.com/hopmill/hopmill/kernels/sample"
)

const (
	// bytesABatchEdge is what an edge takes at the peak, from its draw to its file, with what the collector has yet to free.
	bytesABatchEdge = 96
	// leastBatchLimit holds under any budget, so that a small one costs time and refuses no usual job.
	leastBatchLimit = 8 << 20
)

// batchLimit is the most edges that a batch may have. A hop is counted before
// it is drawn, so one that would exhaust memory allocates nothing.
type batchLimit int64

func batchLimitFor(memory int64) batchLimit {
	return batchLimit(min(max(leastBatchLimit, memory/bytesABatchEdge), sample.MaxEdges))
}

// sideBySide returns the limit under which every core can make a batch at once.
func (l batchLimit) sideBySide() batchLimit {
	return max(1<<20, l/batchLimit(runtime.GOMAXPROCS(0)))
}

// advise says what to do about a batch that is too large. It passes other errors on.
func (l batchLimit) advise(r run, err error) error {
	if !errors.Is(err, sample.ErrTooLarge) {
		return err
	}
	advice := "lower --fanout or --batch-size"
	if r.Groups.induces() {
		advice = "lower --parts-per-batch"
	}
	if l < sample.MaxEdges {
		return fmt.Errorf("%w: it has over %s edges, more than fit in memory (%s, or raise --memory)", sample.ErrTooLarge, humanize.Comma(int64(l)), advice)
	}
	return fmt.Errorf("%w: it has over %s edges, the most that can be stored (%s)", sample.ErrTooLarge, humanize.Comma(int64(l)), advice)
}

// admitPairs refuses a split whose batches have more links and negatives than a batch may have edges.
func (l batchLimit) admitPairs(r run) error {
	links := r.epochSeeds(r.Split)
	if !r.Links || links == 0 {
		return nil
	}
	each := 1 + float64(r.ratio()) + float64(r.Given)/float64(links)
	if pairs := each * float64(min(links, int64(r.BatchSize))); pairs > float64(l) {
		return fmt.Errorf("split %q: %w: it has %s links and negatives, and %s fit in memory (lower --negatives or --batch-size, or raise --memory)",
			r.Split.Name, sample.ErrTooLarge, humanize.Comma(int64(pairs)), humanize.Comma(int64(l)))
	}
	return nil
}
