package ipcmeta

import (
	"encoding/binary"

	"github.com/apache/arrow/go/v15/arrow/ipc"
	flatbuffers "github.com/google/flatbuffers/go"
)

const maxDepth = 64

// A budget bounds the memory of a schema, whose parts may be shared, or even contain themselves.
type budget int

func checkSchema(schema table) error {
	b := budget(16 * len(schema.Bytes))
	if !b.metadata(schema, schemaMetadata) || !b.fields(schema, schemaFields, 0) {
		return errBeyond
	}
	return nil
}

func (b *budget) spend(bytes int) bool {
	*b -= budget(32 + bytes)
	return *b >= 0
}

func (b *budget) fields(parent table, field, depth int) bool {
	for f := range parent.children(field) {
		if depth > maxDepth || !b.spend(len(f.vector(fieldName, 1))) || !b.metadata(f, fieldMetadata) || !b.fields(f, fieldChildren, depth+1) {
			return false
		}
	}
	return true
}

func (b *budget) metadata(parent table, field int) bool {
	for pair := range parent.children(field) {
		if !b.spend(len(pair.vector(0, 1)) + len(pair.vector(1, 1))) {
			return false
		}
	}
	return true
}

// A Footer ends a file, and says where its messages start.
type Footer struct {
	Schema                []byte // as the metadata of a message, which not every writer starts the file with
	Dictionaries, Batches []int64
}

// ParseFooter reads a footer, and checks the counts in its schema.
func ParseFooter(data []byte) (f Footer, err error) {
	defer recovered(&err)
	footer := root(data)
	b := flatbuffers.NewBuilder(len(data) + 64)
	b.Prep(8, len(data)) // keeps the copy aligned
	schema := b.CreateByteVector(data) - flatbuffers.SizeUOffsetT - footer.child(footerSchema).Pos
	b.StartObject(messageBody)
	b.PrependUOffsetTSlot(messageHeader, schema, 0)
	b.PrependByteSlot(messageType, byte(ipc.MessageSchema), 0)
	b.Finish(b.EndObject())
	f = Footer{b.FinishedBytes(), offsets(footer, footerDictionaries), offsets(footer, footerBatches)}
	_, err = Parse(f.Schema)
	return f, err
}

func offsets(footer table, field int) (all []int64) {
	const blockBytes = 24
	for rest := footer.vector(field, blockBytes); len(rest) > 0; rest = rest[blockBytes:] {
		all = append(all, int64(binary.LittleEndian.Uint64(rest)))
	}
	return all
}
