package arrowipc

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/io/internal/flat"
)

const endMarker = continuation + "\x00\x00\x00\x00"

// A Writer writes an IPC file or stream. Unlike arrow-go's, it lets a file's dictionaries follow its
// record batches, when all the categories are known. After an error the output has no end marker.
type Writer struct {
	out      *bufio.Writer // which keeps its first error
	position int64
	schema   *EncodedSchema // for the footer, if this is a file

	dictionaries, batches []int64 // three words of a file's footer for each message
}

// NewWriter starts a file or a stream of t's columns.
func NewWriter(out io.Writer, t *flat.Table, asFile bool) (*Writer, error) {
	schema, err := EncodeSchema(t.Fields, t)
	if err != nil {
		return nil, err
	}
	w := &Writer{out: bufio.NewWriterSize(out, 64<<10)}
	if asFile {
		// Linux takes a third less time over whole, aligned megabytes, which pays for the copy.
		w.out = bufio.NewWriterSize(out, 1<<20)
		w.schema = schema
		w.write([]byte(magic))
	}
	message := schema.Message()
	message.Write(w.out)
	w.position += int64(message.Len)
	return w, nil
}

// padded rounds a size up to the eight bytes that every part of the format is aligned to.
func padded(size int) int64 { return int64(size+7) &^ 7 }

// write adds data and its padding.
func (w *Writer) write(data []byte) {
	var zeros [8]byte
	_, _ = w.out.Write(data)
	_, _ = w.out.Write(zeros[:padded(len(data))-int64(len(data))])
	w.position += padded(len(data))
}

// WriteBatch adds a record batch. A column of categories is given as its indices.
func (w *Writer) WriteBatch(rows int, columns []flat.Column) error {
	var body body
	for i := range columns {
		body.add(&columns[i])
	}
	b := flatbuffers.NewBuilder(0)
	w.batches = append(w.batches, w.writeMessage(b, ipc.MessageRecordBatch, body.describe(b, rows), &body)...)
	if w.schema == nil { // a stream's reader may be waiting for these rows
		return w.out.Flush()
	}
	_, err := w.out.Write(nil) // which gives any earlier error
	return err
}

// WriteDictionary gives the categories of the dictionary with this id. Ids count the columns of
// categories from 0. A stream needs a dictionary before its batches, and may replace it. A file has just one.
func (w *Writer) WriteDictionary(id int, values *flat.Column) {
	var body body
	body.add(values)
	b := flatbuffers.NewBuilder(0)
	data := body.describe(b, values.Len)
	b.StartObject(dictionaryData + 1)
	b.PrependInt64Slot(dictionaryID, int64(id), 0)
	b.PrependUOffsetTSlot(dictionaryData, data, 0)
	w.dictionaries = append(w.dictionaries, w.writeMessage(b, ipc.MessageDictionaryBatch, b.EndObject(), &body)...)
}

// writeMessage writes the message whose header is in b. In a file it returns the message's entry in the footer.
func (w *Writer) writeMessage(b *flatbuffers.Builder, kind ipc.MessageType, header flatbuffers.UOffsetT, body *body) []int64 {
	b.StartObject(messageBodyLength + 1)
	b.PrependInt64Slot(messageBodyLength, body.size, 0)
	b.PrependUOffsetTSlot(messageHeader, header, 0)
	b.PrependInt16Slot(messageVersion, int16(ipc.MetadataV5), 0)
	b.PrependByteSlot(messageType, byte(kind), 0)
	b.Finish(b.EndObject())
	start, length := w.position, padded(len(b.FinishedBytes()))
	w.write(binary.LittleEndian.AppendUint32([]byte(continuation), uint32(length)))
	w.write(b.FinishedBytes())
	for _, buffer := range body.buffers {
		w.write(buffer)
	}
	if w.schema == nil {
		return nil
	}
	return []int64{start, prefixSize + length, body.size}
}

// Close ends the output.
func (w *Writer) Close() error {
	if w.schema == nil {
		w.write([]byte(endMarker))
		return w.out.Flush()
	}
	head := w.footerHead()
	length := len(head) + w.schema.buffer.Len
	if length > maxMetadata {
		return fmt.Errorf("the file's footer would pass the limit of %d bytes; write fewer rows or columns to each file", maxMetadata)
	}
	w.write([]byte(endMarker))
	w.write(head)
	w.schema.buffer.Write(w.out)
	_, _ = w.out.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(length)), magic...))
	return w.out.Flush()
}

// footerHead returns the start of the footer, which the schema's message completes. FlatBuffers
// offsets are relative, so the footer can point at the table inside that message, with no new copy.
func (w *Writer) footerHead() []byte {
	b := flatbuffers.NewBuilder(0)
	dictionaries := structs(b, w.dictionaries, blockSize)
	batches := structs(b, w.batches, blockSize)
	b.StartObject(footerBatches + 1)
	b.PrependUOffsetTSlot(footerBatches, batches, 0)
	b.PrependUOffsetTSlot(footerDictionaries, dictionaries, 0)
	b.PrependUint32Slot(footerSchema, 1, 0) // which is set below
	b.PrependInt16Slot(footerVersion, int16(ipc.MetadataV5), 0)
	b.Finish(b.EndObject())
	head := b.FinishedBytes()
	at := root(head).position(footerSchema)
	binary.LittleEndian.PutUint32(head[at:], uint32(len(head))-uint32(at)+uint32(w.schema.at))
	return head
}

// structs adds a vector of structs of the given size, which are made of 64-bit words.
func structs(b *flatbuffers.Builder, words []int64, size int) flatbuffers.UOffsetT {
	count := 8 * len(words) / size
	b.StartVector(size, count, 8)
	b.Prep(8, 0) // aligns the whole buffer, even if the vector is empty
	for _, word := range slices.Backward(words) {
		b.PrependInt64(word)
	}
	return b.EndVector(count)
}

// A body is the buffers of a message, and their description.
type body struct {
	buffers [][]byte
	size    int64
	nodes   []int64 // the length and the nulls of each array
	extents []int64 // the offset and the length of each buffer
}

func (m *body) add(c *flat.Column) {
	m.nodes = append(m.nodes, int64(c.Len), int64(c.Nulls))
	switch c.Type.(type) {
	case *arrow.NullType:
	case *arrow.StructType, *arrow.FixedSizeListType:
		m.addBuffers(c.Valid)
	case arrow.ListLikeType:
		m.addBuffers(c.Valid, colbuf.Cast[byte](c.Offsets))
	case arrow.BinaryDataType:
		m.addBuffers(c.Valid, colbuf.Cast[byte](c.Offsets), c.Data)
	default:
		m.addBuffers(c.Valid, c.Data)
	}
	for _, child := range c.Children {
		m.add(child)
	}
}

func (m *body) addBuffers(buffers ...[]byte) {
	for _, buffer := range buffers {
		m.buffers = append(m.buffers, buffer)
		m.extents = append(m.extents, m.size, int64(len(buffer)))
		m.size += padded(len(buffer))
	}
}

// describe adds the table that Arrow calls a RecordBatch.
func (m *body) describe(b *flatbuffers.Builder, rows int) flatbuffers.UOffsetT {
	nodes := structs(b, m.nodes, 16)
	extents := structs(b, m.extents, 16)
	b.StartObject(batchBuffers + 1)
	b.PrependInt64Slot(batchLength, int64(rows), 0)
	b.PrependUOffsetTSlot(batchNodes, nodes, 0)
	b.PrependUOffsetTSlot(batchBuffers, extents, 0)
	return b.EndObject()
}
