// Package ipcmeta reads and checks the metadata of Arrow IPC messages. Arrow's
// own reader does not show it, and takes the memory that a damaged count asks
// for, which no program recovers from.
package ipcmeta

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/apache/arrow/go/v15/arrow/ipc"
)

// The fields of the tables in Arrow's Message.fbs, Schema.fbs and File.fbs.
const (
	messageType, messageHeader, messageBody                 = 1, 2, 3
	schemaFields, schemaMetadata                            = 1, 2
	fieldName, fieldType, fieldDictionary                   = 0, 2, 4
	fieldChildren, fieldMetadata                            = 5, 6
	batchRows, batchNodes, batchBuffers, batchCodec, counts = 0, 1, 2, 3, 4
	dictionaryID, dictionaryBatch                           = 0, 1
	footerSchema, footerDictionaries, footerBatches         = 1, 2, 3
)

// mostExpansion is how many bytes zstd, the stronger of the two codecs, can make of one.
const mostExpansion = 1 << 15

var errBeyond = errors.New("a message claims more than it holds")

// records stands where a dictionary's id would, for the arrays of record batches.
const records = math.MinInt64

// A Message is the metadata of a schema, a dictionary or a record batch.
type Message struct {
	Type ipc.MessageType
	Body int64 // bytes that follow the metadata
	Rows int64
	// Nodes holds each array's length and nulls, and Buffers each buffer's offset and size.
	Nodes, Buffers [][2]int64
	Compressed     bool

	owner  int64         // the id of a dictionary, or else records
	counts int           // of view arrays whose buffers a batch counts
	views  map[int64]int // of a schema: the view arrays of each owner
}

// recovered turns a read beyond the metadata into an error.
func recovered(err *error) {
	if r := recover(); r != nil {
		*err = errBeyond
	}
}

// Parse reads a message's metadata, and checks the counts in it.
func Parse(meta []byte) (m Message, err error) {
	defer recovered(&err)
	message := root(meta)
	m.Type, m.Body = ipc.MessageType(message.GetByteSlot(slot(messageType), 0)), message.integer(messageBody)
	header := message.child(messageHeader)
	switch {
	case m.Body < 0:
		return m, errBeyond
	case m.Type == ipc.MessageSchema:
		m.views, err = checkSchema(header)
	case m.Type == ipc.MessageDictionaryBatch:
		m.owner = header.integer(dictionaryID)
		err = m.readBatch(header.child(dictionaryBatch))
	case m.Type == ipc.MessageRecordBatch:
		m.owner = records
		err = m.readBatch(header)
	default:
		return m, fmt.Errorf("a message of type %v is no part of a table", m.Type)
	}
	return m, err
}

func (m *Message) readBatch(batch table) error {
	m.Rows, m.Compressed = batch.integer(batchRows), batch.Offset(slot(batchCodec)) != 0
	m.Nodes, m.Buffers = pairs(batch.vector(batchNodes, 16)), pairs(batch.vector(batchBuffers, 16))
	m.counts = len(batch.vector(counts, 8)) / 8
	ok := m.Rows >= 0
	for _, node := range m.Nodes {
		ok = ok && node[0] >= 0 && node[1] <= node[0]
	}
	for _, b := range m.Buffers {
		ok = ok && b[0] >= 0 && b[1] >= 0 && b[1] <= m.Body && b[0] <= m.Body-b[1]
	}
	for rest := batch.vector(counts, 8); len(rest) > 0; rest = rest[8:] {
		ok = ok && binary.LittleEndian.Uint64(rest) <= uint64(len(m.Buffers))
	}
	if !ok {
		return errBeyond
	}
	return nil
}

func pairs(data []byte) [][2]int64 {
	all := make([][2]int64, len(data)/16)
	for i := range all {
		all[i] = [2]int64{int64(binary.LittleEndian.Uint64(data[16*i:])), int64(binary.LittleEndian.Uint64(data[16*i+8:]))}
	}
	return all
}

// Check refuses a batch that does not fit the schema, or claims more than its
// body can stand for. It returns the bytes of the buffers once they are expanded.
func (m Message) Check(schema Message, body []byte) (expanded int64, err error) {
	var stored int64
	for _, b := range m.Buffers {
		size := b[1]
		if m.Compressed && size >= 8 {
			claimed := int64(binary.LittleEndian.Uint64(body[b[0]:]))
			if claimed < -1 || claimed > mostExpansion*size {
				return 0, errBeyond
			}
			size = max(size, claimed)
		}
		stored, expanded = stored+b[1], expanded+size
	}
	if m.Type == ipc.MessageSchema || stored > m.Body || m.counts < schema.views[m.owner] {
		return 0, errBeyond
	}
	return expanded, nil
}
