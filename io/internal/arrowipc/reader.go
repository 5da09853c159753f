package arrowipc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
)

const (
	magic        = "ARROW1"
	continuation = "\xff\xff\xff\xff"
	prefixSize   = 8 // of the continuation marker and the length that start a message
	maxMetadata  = 256 << 20
	maxUnpacked  = 4 << 30 // of one buffer
	blockSize    = 24      // of an entry in a file's footer
)

var (
	errNotArrow = errors.New("not Arrow IPC data: it starts with neither \"ARROW1\" nor a schema")
	errCut      = fmt.Errorf("the Arrow data is cut short, or its writer was not closed: %w", io.ErrUnexpectedEOF)
)

// A Reader reads the record batches of an IPC file or stream once.
type Reader struct {
	Schema *arrow.Schema
	// Unsupported has the error for each column that cannot be read, by its position.
	Unsupported map[int]error

	// Rows counts the rows that Pieces has yielded.
	Rows int64

	fields []*field

	input  io.Reader
	file   *io.SectionReader // the same input, where it can seek
	listed bool              // whether a footer says where the messages are
	blocks []byte            // those of its entries that are still to read
}

// NewStream reads the schema from input. The reader takes no byte past a stream's end marker.
// An IPC file, whose index is at its end, is read into memory.
func NewStream(input io.Reader) (*Reader, error) {
	start := make([]byte, len(magic))
	n, err := io.ReadFull(input, start)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	}
	input = io.MultiReader(bytes.NewReader(start[:n]), input)
	if string(start) != magic {
		r := &Reader{input: input}
		return r, r.readSchema()
	}
	data, err := io.ReadAll(input)
	if err != nil {
		return nil, err
	}
	return NewFile(bytes.NewReader(data), int64(len(data)))
}

// NewFile reads the schema of the IPC file or stream in input.
func NewFile(input io.ReaderAt, size int64) (*Reader, error) {
	file := io.NewSectionReader(input, 0, size)
	r := &Reader{input: file, file: file}
	if start, _ := r.readAt(0, int64(len(magic))); string(start) == magic { // readSchema meets any error again
		return r, r.readFooter()
	}
	return r, r.readSchema()
}

func (r *Reader) readSchema() (err error) {
	defer catch(&err)
	m, err := r.readMessage(true)
	if err != nil {
		return err
	}
	if m == nil || m.kind != ipc.MessageSchema {
		return errNotArrow
	}
	return r.setSchema(m.header)
}

func (r *Reader) readFooter() (err error) {
	defer catch(&err)
	const tailSize = int64(4 + len(magic))
	tail, err := r.readAt(r.file.Size()-tailSize, tailSize)
	if err != nil {
		return err
	}
	length := int64(binary.LittleEndian.Uint32(tail))
	if string(tail[4:]) != magic {
		return errCut
	}
	if length > maxMetadata {
		return errMetadata(length)
	}
	data, err := r.readAt(r.file.Size()-tailSize-length, length)
	if err != nil {
		return err
	}
	footer := root(data)
	schema, ok := footer.table(footerSchema)
	if !ok {
		return damaged("its footer has no schema")
	}
	r.listed = true
	r.blocks = slices.Concat(footer.vector(footerDictionaries, blockSize), footer.vector(footerBatches, blockSize))
	return r.setSchema(schema)
}

func errMetadata(length int64) error {
	return damaged("it claims %d bytes of metadata, and the limit is %d", length, maxMetadata)
}

// A message is a schema, a dictionary or a record batch.
type message struct {
	kind   ipc.MessageType
	legacy bool // written before Arrow 1.0, when a union had a bitmap
	header table
	size   int64
	body   func(offset, length int64) ([]byte, error) // the range must be within size
	end    int64                                      // its position in a file
}

// next returns the next message, or nil after the last.
func (r *Reader) next() (_ *message, err error) {
	defer catch(&err)
	if !r.listed {
		m, err := r.readMessage(false)
		if m == nil && err == nil && r.file != nil && r.position() < r.file.Size() {
			return nil, damaged("%d bytes follow the end of its stream", r.file.Size()-r.position())
		}
		return m, err
	}
	if len(r.blocks) == 0 {
		return nil, nil
	}
	block := r.blocks[:blockSize]
	r.blocks = r.blocks[blockSize:]
	if _, err := r.file.Seek(word(block, 0), io.SeekStart); err != nil {
		return nil, damaged("%w", err)
	}
	m, err := r.readMessage(false)
	if err == nil && (m == nil || m.size != word(block, 2)) {
		return nil, damaged("its footer disagrees with a message")
	}
	return m, err
}

func (r *Reader) position() int64 {
	position, _ := r.file.Seek(0, io.SeekCurrent) // cannot fail
	return position
}

// readMessage returns the message at the input's position, or nil for the end marker.
func (r *Reader) readMessage(first bool) (*message, error) {
	prefix, err := r.read(4)
	marked := string(prefix) == continuation // as it has been since Arrow 0.15
	if marked {
		prefix, err = r.read(4)
	}
	if err != nil {
		return nil, err
	}
	length := int64(binary.LittleEndian.Uint32(prefix))
	switch {
	case length == 0:
		return nil, nil
	case first && !marked && (length > maxMetadata || length%4 != 0):
		return nil, errNotArrow
	case length > maxMetadata:
		return nil, errMetadata(length)
	}
	data, err := r.read(length)
	if err != nil {
		return nil, err
	}
	meta := root(data)
	m := &message{
		kind:   ipc.MessageType(meta.byte(messageType)),
		legacy: meta.byte(messageVersion) < byte(ipc.MetadataV5),
		size:   meta.int64(messageBodyLength),
	}
	var ok bool
	m.header, ok = meta.table(messageHeader)
	if !ok || m.size < 0 {
		return nil, damaged("a message has no header or a negative size")
	}
	if r.file == nil {
		body, err := r.read(m.size)
		m.body = func(offset, length int64) ([]byte, error) { return body[offset:][:length:length], nil }
		return m, err
	}
	start := r.position()
	if m.size > r.file.Size()-start {
		return nil, errCut
	}
	m.body = func(offset, length int64) ([]byte, error) { return r.readAt(start+offset, length) }
	m.end, err = r.file.Seek(m.size, io.SeekCurrent)
	return m, err
}

func (r *Reader) read(n int64) ([]byte, error) { return readFull(r.input, n) }

// readFull reads n bytes. Memory grows as they arrive, so a damaged n costs little.
func readFull(input io.Reader, n int64) ([]byte, error) {
	const trusted = 16 << 20
	var data []byte
	for int64(len(data)) < n {
		grown := make([]byte, min(n, max(trusted, 4*int64(len(data)))))
		if _, err := io.ReadFull(input, grown[copy(grown, data):]); err != nil {
			return nil, cutIfEOF(err)
		}
		data = grown
	}
	return data, nil
}

func (r *Reader) readAt(offset, length int64) ([]byte, error) {
	if offset < 0 || length > r.file.Size()-offset {
		return nil, errCut
	}
	data := make([]byte, length)
	if n, err := r.file.ReadAt(data, offset); n < len(data) {
		return nil, cutIfEOF(err)
	}
	return data, nil
}

func cutIfEOF(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCut
	}
	return err
}
