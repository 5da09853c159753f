package arrowipc

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/stagecraft/stagecraft/io/internal/flat"
)

// A batch is a record batch whose metadata is checked, and whose body may be unread.
type batch struct {
	*message
	rows         int
	columns      []*part
	codec        *sync.Pool // of decompressors, or nil
	dictionaries map[int64]arrow.ArrayData
}

// A part is where a field's values are in a batch.
type part struct {
	*field
	length, nulls int
	buffers       []extent // the first is the validity bitmap, where the type has one
	parts         []*part
}

type extent struct{ offset, length int64 }

// divisible reports whether some of the rows can be read without the rest.
func (p *part) divisible() bool {
	return !isScattered(p.typ) && !slices.ContainsFunc(p.parts, func(p *part) bool { return !p.divisible() })
}

// isScattered reports whether a row of type t may point anywhere in its buffers or children.
func isScattered(t arrow.DataType) bool {
	switch flat.Storage(t).ID() {
	case arrow.STRING_VIEW, arrow.BINARY_VIEW, arrow.LIST_VIEW, arrow.LARGE_LIST_VIEW,
		arrow.SPARSE_UNION, arrow.DENSE_UNION, arrow.RUN_END_ENCODED:
		return true
	}
	return false
}

func newBatch(m *message, header table, fields []*field, dictionaries map[int64]arrow.ArrayData) (_ *batch, err error) {
	defer catch(&err)
	b := &batch{message: m, rows: int(header.int64(batchLength)), dictionaries: dictionaries}
	if b.rows < 0 || b.rows > math.MaxInt32 {
		return nil, damaged("a batch claims %d rows, and the limit is %d", b.rows, math.MaxInt32)
	}
	if compression, ok := header.table(batchCodec); ok {
		b.codec = &codecs[compression.byte(0)]
	}
	l := layout{m, header.vector(batchNodes, 16), header.vector(batchBuffers, 16), header.vector(batchVariadic, 8)}
	for _, f := range fields {
		p, err := l.take(f)
		if err != nil {
			return nil, err
		}
		if p.length != b.rows {
			return nil, damaged("a column has %d rows, but its batch has %d", p.length, b.rows)
		}
		b.columns = append(b.columns, p)
	}
	if len(l.nodes) > 0 || len(l.buffers) > 0 {
		return nil, damaged("a batch has more than its schema describes")
	}
	return b, nil
}

// A layout is the nodes, buffers and counts of view buffers that no field has taken yet.
type layout struct {
	*message
	nodes, buffers, variadic []byte
}

func (l *layout) take(f *field) (*part, error) {
	p := &part{field: f, length: int(word(l.nodes, 0)), nulls: int(word(l.nodes, 1))}
	l.nodes = l.nodes[16:]
	if p.nulls < 0 || p.nulls > p.length {
		return nil, damaged("an array claims %d nulls in %d values", p.nulls, p.length)
	}
	t := flat.Storage(f.typ)
	count := int64(len(t.Layout().Buffers))
	switch t.ID() {
	case arrow.NULL, arrow.RUN_END_ENCODED:
		count = 0
	case arrow.STRING_VIEW, arrow.BINARY_VIEW:
		count = 2 + max(word(l.variadic, 0), 0)
		l.variadic = l.variadic[8:]
	case arrow.SPARSE_UNION, arrow.DENSE_UNION:
		if l.legacy {
			l.buffers = l.buffers[16:]
		}
	}
	for range count {
		e := extent{word(l.buffers, 0), word(l.buffers, 1)}
		if e.offset < 0 || e.length < 0 || e.length > l.size-e.offset {
			return nil, damaged("a buffer lies outside its message")
		}
		p.buffers = append(p.buffers, e)
		l.buffers = l.buffers[16:]
	}
	for _, child := range f.children {
		taken, err := l.take(child)
		if err != nil {
			return nil, err
		}
		p.parts = append(p.parts, taken)
	}
	return p, nil
}

// toEnd, as the end of a range of a buffer, asks for all that there is.
const toEnd = math.MinInt

// bytes returns bytes start to below end of a buffer.
func (b *batch) bytes(e extent, start, end int) ([]byte, error) {
	if start == end {
		return nil, nil
	}
	size := e.length
	var packed []byte
	if b.codec != nil && e.length > 0 {
		var err error
		packed, err = b.body(e.offset, e.length)
		if err != nil {
			return nil, err
		}
		size = word(packed, 0)
	}
	stored := size == -1 // a buffer that compression would have enlarged
	if stored {
		size = e.length - 8
	}
	if end == toEnd {
		end = int(size)
	}
	switch {
	case start < 0 || start > end || int64(end) > size:
		return nil, damaged("a buffer of %d bytes is too short for its values", size)
	case size > maxUnpacked && packed != nil:
		return nil, fmt.Errorf("a compressed buffer claims %d bytes, and the limit is %d; write smaller record batches", size, maxUnpacked)
	case stored:
		return packed[8:][start:end], nil
	case packed == nil:
		return b.body(e.offset+int64(start), int64(end-start))
	}
	decompress := b.codec.Get().(decompressor)
	defer b.codec.Put(decompress)
	input, err := decompress(bytes.NewReader(packed[8:]))
	if err == nil {
		packed, err = readFull(input, int64(end))
	}
	if err != nil {
		return nil, damaged("a buffer does not decompress: %w", err)
	}
	return packed[start:], nil
}

type decompressor func(io.Reader) (io.Reader, error)

// codecs is indexed by Arrow's CompressionType.
var codecs = [...]sync.Pool{
	{New: func() any {
		r := lz4.NewReader(nil)
		return decompressor(func(packed io.Reader) (io.Reader, error) { r.Reset(packed); return r, nil })
	}},
	{New: func() any {
		r, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20)) // valid options
		return decompressor(func(packed io.Reader) (io.Reader, error) { return r, r.Reset(packed) })
	}},
}
