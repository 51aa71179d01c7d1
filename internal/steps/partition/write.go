package partition

import (
	"bufio"
	"io"
	"strconv"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/hopmill/hopmill/internal/base/arr"
	"github.com/hopmill/hopmill/internal/engine/flow"
	"github.com/hopmill/hopmill/internal/steps/core"
	"github.com/hopmill/hopmill/internal/steps/graph"
	"github.com/hopmill/hopmill/io/dataset"
)

func init() { flow.Register(writePlainParts{}) }

const (
	tableAssignment  = "assignment"
	tableNodeWeights = "node_weights"
	filePlainParts   = "partition.txt"
)

// WriteAssignment implements transforms.WriteAssignment.
func WriteAssignment(s beam.Scope, p Partition) core.Receipts {
	b := core.NewBuilder(p.Env, s, "WriteAssignment")
	written := p.With(b.Once(writePlainParts{}, p.parts))
	for _, rows := range p.counted {
		written = core.Write(b, written, tableCountedEdges, rows).Lineage
	}
	return graph.WriteByNode(b, written, tableAssignment, p.nodes, p.parts)
}

// WriteNodeWeights implements transforms.WriteNodeWeights.
func WriteNodeWeights(s beam.Scope, p Partition) core.Receipts {
	return core.Write(core.NewBuilder(p.Env, s, "WriteNodeWeights"), p.Lineage, tableNodeWeights, p.loads)
}

type writePlainParts struct{}

func (writePlainParts) Run(t *flow.Task) error {
	var nodes int64
	for _, b := range t.Side(kindParts) {
		nodes += int64(b.Get("part").Len())
	}
	return core.StagedFile{Name: filePlainParts, File: dataset.File{Rows: nodes}}.Write(t, ".txt", func(file io.Writer) error {
		w := bufio.NewWriter(file)
		for _, b := range t.Side(kindParts) {
			for _, part := range arr.Values[int32](b.Get("part")) {
				_, _ = w.Write(append(strconv.AppendInt(w.AvailableBuffer(), int64(part), 10), '\n')) // Flush reports it
			}
		}
		return w.Flush()
	})
}
