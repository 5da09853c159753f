package arrowipc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/stagecraft/stagecraft/io/internal/flat"
)

// maxDepth is how deep types may nest, as in Arrow's own libraries.
const maxDepth = 64

// A field is a column or a part of one.
type field struct {
	typ        arrow.DataType
	children   []*field
	dictionary int64  // its id, if values is not nil
	values     *field // of the dictionary
}

func checkSchema(schema table) error {
	budget := 4 * len(schema.Bytes)
	return checkFields(schema, schemaFields, schemaMetadata, 0, &budget)
}

// hideInt128 rewrites each 128-bit integer in a schema as 16 bytes, which have the same layout. Polars
// writes them, and arrow-go would refuse the whole schema. It returns an error for each such column.
func hideInt128(schema table) map[int]error {
	const intType, fixedSizeBinaryType = 2, 15
	unsupported := map[int]error{}
	var found []table
	var find func(field table)
	find = func(field table) {
		details, ok := field.table(fieldType)
		if ok && field.byte(fieldTypeID) == intType && details.GetInt32Slot(4, 0) == 128 {
			found = append(found, field)
		}
		for _, child := range field.tables(fieldChildren) {
			find(child)
		}
	}
	for k, column := range schema.tables(schemaFields) {
		before := len(found)
		find(column)
		if len(found) > before {
			unsupported[k] = fmt.Errorf("column %q holds Polars' Int128 or UInt128, which is not supported; "+
				"cast it to Int64 or Decimal, or select other columns", column.vector(fieldName, 1))
		}
	}
	for _, field := range found { // only now, as two fields may share their details
		details, _ := field.table(fieldType)
		field.MutateByte(field.position(fieldTypeID), fixedSizeBinaryType)
		details.MutateInt32(details.position(0), 16) // the slot of bitWidth is also that of byteWidth
	}
	return unsupported
}

func (r *Reader) setSchema(schema table) error {
	if schema.byte(schemaEndianness) != 0 {
		return errors.New("big-endian Arrow data is not supported; write it again on a little-endian machine")
	}
	if err := checkSchema(schema); err != nil {
		return err
	}
	r.Unsupported = hideInt128(schema)
	decoder, err := ipc.NewReader(bytes.NewReader(schemaMessage(schema)), ipc.WithMetadataSizeLimit(2*maxMetadata))
	if err != nil {
		return damaged("%w", err)
	}
	r.Schema = decoder.Schema()
	for i, stored := range schema.tables(schemaFields) {
		r.fields = append(r.fields, newField(r.Schema.Field(i).Type, stored))
	}
	return nil
}

// checkFields refuses a schema that would decode to far more than its size, as one does whose
// lengths are damaged or whose tables are shared many times over.
func checkFields(parent table, children, metadata, depth int, budget *int) error {
	const unionType, timestampType = 14, 10
	if depth > maxDepth {
		return fmt.Errorf("a column's type nests more than %d deep", maxDepth)
	}
	for _, pair := range parent.tables(metadata) {
		*budget -= 4 + len(pair.vector(0, 1)) + len(pair.vector(1, 1))
	}
	if *budget < 0 {
		return damaged("its schema describes more than it holds")
	}
	for _, child := range parent.tables(children) {
		*budget -= 8 + len(child.vector(fieldName, 1))
		switch details, ok := child.table(fieldType); {
		case ok && child.byte(fieldTypeID) == unionType:
			*budget -= len(details.vector(1, 4))
		case ok && child.byte(fieldTypeID) == timestampType:
			*budget -= len(details.vector(1, 1))
		}
		if err := checkFields(child, fieldChildren, fieldMetadata, depth+1, budget); err != nil {
			return err
		}
	}
	return nil
}

// schemaMessage frames a schema table, which may be part of a file's footer, as a stream's first
// message. FlatBuffers offsets are relative, so a new root can go ahead of the old buffer.
func schemaMessage(schema table) []byte {
	message := []byte{
		0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0, // the continuation marker and the length
		16, 0, 0, 0, // where the root is
		10, 0, 12, 0, 8, 0, 10, 0, 4, 0, 0, 0, // its vtable: two sizes; where version, type and header are
		12, 0, 0, 0, 0, 0, 0, 0, // the root: the way back to its vtable, and on to the header
		byte(ipc.MetadataV5), 0, byte(ipc.MessageSchema), 0, 0, 0, 0, 0,
	}
	const lengthAt, headerAt = 4, 28
	binary.LittleEndian.PutUint32(message[lengthAt:], uint32(len(message)-8+len(schema.Bytes)))
	binary.LittleEndian.PutUint32(message[headerAt:], uint32(len(message)-headerAt)+uint32(schema.Pos))
	return slices.Concat(message, schema.Bytes)
}

func newField(t arrow.DataType, stored table) *field {
	f := &field{typ: t}
	switch t := flat.Storage(t).(type) {
	case *arrow.DictionaryType:
		encoding, _ := stored.table(fieldDictionary)
		f.dictionary = encoding.int64(dictionaryID)
		f.values = newField(t.ValueType, stored)
	case arrow.NestedType:
		children := stored.tables(fieldChildren)
		for i, child := range t.Fields() {
			f.children = append(f.children, newField(child.Type, children[i]))
		}
	}
	return f
}

// findDictionaries adds the values of each dictionary that f uses to found.
func (f *field) findDictionaries(found map[int64]*field) {
	if f.values != nil {
		found[f.dictionary] = f.values
		f.values.findDictionaries(found)
	}
	for _, child := range f.children {
		child.findDictionaries(found)
	}
}
