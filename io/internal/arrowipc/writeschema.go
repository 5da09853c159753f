package arrowipc

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stagecraft/stagecraft/io/internal/flat"
)

// An EncodedSchema is a schema in the form that IPC gives it.
type EncodedSchema struct {
	buffer flat.Text // the FlatBuffer of its message, padded
	at     int       // where the schema's own table is in that
}

// EncodeSchema encodes the columns of t, as the given fields, unless a [Reader] would refuse them.
//
// arrow-go encodes each column's attributes as an empty string. FlatBuffers offsets may point anywhere
// further on, so the real text then follows the whole buffer, and is never in memory.
func EncodeSchema(fields []arrow.Field, t *flat.Table) (_ *EncodedSchema, err error) {
	defer catch(&err)
	fields = slices.Clone(fields)
	for k := range fields {
		if t.Attributes[k].Len > 0 {
			old := fields[k].Metadata
			fields[k].Metadata = arrow.NewMetadata(append([]string{flat.AttributesKey}, old.Keys()...), append([]string{""}, old.Values()...))
		}
	}
	payload := ipc.GetSchemaPayload(arrow.NewSchema(fields, new(arrow.MetadataFrom(t.Metadata))), memory.NewGoAllocator())
	head := payload.Meta().Bytes()
	schema, _ := root(head).table(messageHeader)
	if err := checkSchema(schema); err != nil {
		return nil, err
	}
	parts := []flat.Text{aligned(flat.Literal(head))}
	length := parts[0].Len
	for k, field := range schema.tables(schemaFields) {
		text := t.Attributes[k]
		if text.Len == 0 {
			continue
		}
		const valueSlot = 1
		at := field.tables(fieldMetadata)[0].position(valueSlot)
		binary.LittleEndian.PutUint32(head[at:], uint32(length)-uint32(at))
		stored := aligned(flat.Concat(littleEndian(text.Len), text, flat.Literal("\x00")))
		parts = append(parts, stored)
		length += stored.Len
	}
	if length > maxMetadata {
		return nil, fmt.Errorf("the columns' names, labels and metadata pass the limit of %d bytes; write fewer columns", maxMetadata)
	}
	return &EncodedSchema{flat.Concat(parts...), int(schema.Pos)}, nil
}

// Message returns the schema as the start of a stream.
func (s *EncodedSchema) Message() flat.Text {
	return flat.Concat(flat.Literal(continuation), littleEndian(s.buffer.Len), s.buffer)
}

func littleEndian(n int) flat.Text {
	return flat.Literal(binary.LittleEndian.AppendUint32(nil, uint32(n)))
}

func aligned(text flat.Text) flat.Text {
	return flat.Concat(text, flat.Literal(make([]byte, int(padded(text.Len))-text.Len)))
}
