package transforms

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/hopmill/hopmill/internal/flow"
)

// warnOverBudget warns if a task that cannot be divided needs more bytes than the budget has.
func warnOverBudget(t *flow.Task, does string, need, budget int64) {
	if need > budget {
		fact{Warnings: []string{fmt.Sprintf("one task %s, in about %s, which is over the budget", does, humanize.IBytes(uint64(need)))}}.emit(t)
	}
}
