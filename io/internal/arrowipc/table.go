// Package arrowipc writes Arrow's IPC format, and reads it from sources that may be damaged.
//
// arrow-go's own reader reads every column, allocates what a compressed buffer claims, and takes a
// cut stream for a whole one. This one leaves only the schema's types to arrow-go.
package arrowipc

import (
	"encoding/binary"
	"fmt"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"
)

// The slots of the tables in Arrow's Message.fbs, Schema.fbs and File.fbs.
const (
	messageVersion, messageType, messageHeader, messageBodyLength    = 0, 1, 2, 3
	schemaEndianness, schemaFields, schemaMetadata                   = 0, 1, 2
	fieldName, fieldTypeID, fieldType                                = 0, 2, 3
	fieldDictionary, fieldChildren, fieldMetadata                    = 4, 5, 6
	batchLength, batchNodes, batchBuffers, batchCodec, batchVariadic = 0, 1, 2, 3, 4
	dictionaryID, dictionaryData, dictionaryIsDelta                  = 0, 1, 2
	footerVersion, footerSchema, footerDictionaries, footerBatches   = 0, 1, 2, 3
)

// A table is a FlatBuffers table. Its methods panic on an offset outside the buffer, which
// [catch] turns into an error.
type table struct{ flatbuffers.Table }

func root(data []byte) table {
	return table{flatbuffers.Table{Bytes: slices.Clip(data), Pos: flatbuffers.GetUOffsetT(data)}}
}

// position returns where a slot's value is, or 0 if it has none.
func (t table) position(slot int) flatbuffers.UOffsetT {
	if offset := t.Offset(flatbuffers.VOffsetT(4 + 2*slot)); offset != 0 {
		return t.Pos + flatbuffers.UOffsetT(offset)
	}
	return 0
}

func (t table) byte(slot int) byte   { return t.GetByteSlot(flatbuffers.VOffsetT(4+2*slot), 0) }
func (t table) int64(slot int) int64 { return t.GetInt64Slot(flatbuffers.VOffsetT(4+2*slot), 0) }

func (t table) at(position flatbuffers.UOffsetT) table {
	return table{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(position)}}
}

func (t table) table(slot int) (table, bool) {
	if position := t.position(slot); position != 0 {
		return t.at(position), true
	}
	return table{}, false
}

// vector returns the bytes of a vector whose elements have the given size.
func (t table) vector(slot, size int) []byte {
	v, ok := t.table(slot)
	if !ok {
		return nil
	}
	return t.Bytes[int(v.Pos)+4:][:int(t.GetUint32(v.Pos))*size]
}

func (t table) tables(slot int) []table {
	tables := make([]table, len(t.vector(slot, 4))/4)
	v, _ := t.table(slot)
	for i := range tables {
		tables[i] = t.at(v.Pos + flatbuffers.UOffsetT(4+4*i))
	}
	return tables
}

// word returns 64-bit integer i of data.
func word(data []byte, i int) int64 { return int64(binary.LittleEndian.Uint64(data[8*i:])) }

func damaged(format string, args ...any) error {
	return fmt.Errorf("the Arrow data is damaged: "+format, args...)
}

// catch reports a panic, from a table or from arrow-go's checks, as damage.
func catch(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged("%v", cause)
	}
}
