package parquet

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/parallel"
	"github.com/stagecraft/stagecraft/io/internal/flat"
)

// groupRows is the most rows in a row group.
const groupRows = 1 << 18

// groupBytes returns the most that a row group holds before it is compressed. A narrow table gets
// less, as several of its groups are encoded at once. A wide one gets more, so that its column
// chunks are not tiny and its footer huge.
func (w *Writer) groupBytes() int {
	const perColumn, usual, perLeaf, most = 4 << 20, 12 << 20, 64 << 10, 128 << 20
	return min(max(min(perColumn*len(w.columns), usual), perLeaf*w.leaves), most)
}

// A Writer writes one source as a Parquet file.
type Writer struct {
	// Fields are the columns as a reader will find them.
	Fields []arrow.Field

	source      frame.Source
	flatTypes   []arrow.DataType
	elements    []format.SchemaElement
	columns     []*node
	leaves      int
	arrowSchema string
	encoders    chan *encoder // one for each worker
	buffers     sync.Pool
}

// NewWriter returns the writer of source, if Parquet can store its columns.
func NewWriter(source frame.Source) (_ *Writer, err error) {
	schema := source.Schema()
	if schema.Len() == 0 {
		return nil, errors.New("a Parquet file needs at least one column")
	}
	w := &Writer{source: source, elements: []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(schema.Len()))}}}
	w.buffers.New = func() any { return new(encodedColumn) }
	w.encoders = make(chan *encoder, flat.Workers())
	for range cap(w.encoders) {
		w.encoders <- new(encoder)
	}
	fields := make([]arrow.Field, schema.Len())
	for k := range fields {
		fields[k], err = flat.Field(schema.Field(k))
		if err != nil {
			return nil, err
		}
		elements, err := describe(fields[k].Name, fields[k].Type, format.Optional, false)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", fields[k].Name, err)
		}
		w.flatTypes = append(w.flatTypes, fields[k].Type)
		w.elements = append(w.elements, elements...)
	}
	w.columns, w.Fields, err = parseSchema(w.elements, fields)
	if err != nil {
		return nil, err
	}
	for _, column := range w.columns {
		w.leaves += len(column.leaves)
	}
	w.arrowSchema, err = arrowSchema(w.Fields)
	return w, err
}

// arrowSchema is the inverse of [arrowFields], and fails where that would.
func arrowSchema(fields []arrow.Field) (string, error) {
	const endMarker = 8
	var stream bytes.Buffer
	if err := ipc.NewWriter(&stream, ipc.WithSchema(arrow.NewSchema(fields, nil))).Close(); err != nil {
		return "", err
	}
	text := base64.StdEncoding.EncodeToString(stream.Bytes()[:stream.Len()-endMarker])
	_, err := arrowFields(text)
	return text, err
}

// An encodedColumn is one column of one row group: the pages and the descriptions of its chunks.
type encodedColumn struct {
	pages  []byte
	chunks []chunk
	rows   int
}

type columnJob struct {
	flat.Group
	k int
}

// Write writes the file, with Spark's account of w.Fields in its footer. After an error the file has no footer.
func (w *Writer) Write(ctx context.Context, to io.Writer, sparkSchema string) error {
	out := bufio.NewWriterSize(to, 64<<10) // keeps its first error
	_, _ = out.WriteString(magic)
	meta := footer[encoded]{Version: 1, Schema: w.elements, Groups: []encoded{}, CreatedBy: "stagecraft"}
	offset := int64(len(magic))
	var group rowGroup
	for column, err := range parallel.Map(ctx, cap(w.encoders), w.jobs, w.encode) {
		if err != nil {
			return err
		}
		if _, err := out.Write(column.pages); err != nil {
			return err
		}
		for _, c := range column.chunks {
			c.DataOffset += offset
			if c.DictionaryOffset < 0 {
				c.DictionaryOffset = 0
			} else {
				c.DictionaryOffset += offset
			}
			group.Columns = append(group.Columns, columnChunk{Chunk: c})
			group.Bytes += c.Size
		}
		offset += int64(len(column.pages))
		if len(group.Columns) == w.leaves {
			group.Rows = int64(column.rows)
			meta.Groups = append(meta.Groups, slices.Clone(marshal(&group)))
			meta.Rows += group.Rows
			group = rowGroup{Columns: group.Columns[:0]}
		}
		w.buffers.Put(column)
	}
	meta.Metadata = []format.KeyValue{{Key: arrowSchemaKey, Value: w.arrowSchema}, {Key: SparkSchemaKey, Value: sparkSchema}}
	data := marshal(&meta)
	if len(data) > maxFooter {
		return fmt.Errorf("the file's footer would pass the limit of %d bytes; write fewer rows or columns to each file", maxFooter)
	}
	_, _ = out.Write(append(binary.LittleEndian.AppendUint32(data, uint32(len(data))), magic...))
	return out.Flush()
}

func (w *Writer) jobs(ctx context.Context) iter.Seq2[columnJob, error] {
	return func(yield func(columnJob, error) bool) {
		for group, err := range flat.Groups(ctx, w.source, groupRows, w.groupBytes()) {
			if err != nil {
				yield(columnJob{}, err)
				return
			}
			for k := range w.columns {
				if !yield(columnJob{group, k}, nil) {
					return
				}
			}
		}
	}
}

func (w *Writer) encode(_ context.Context, job columnJob) (*encodedColumn, error) {
	e, out := <-w.encoders, w.buffers.Get().(*encodedColumn)
	defer func() { w.encoders <- e }()
	*out = encodedColumn{out.pages[:0], out.chunks[:0], job.Len}
	column := w.columns[job.k]
	err := e.column.Join(w.flatTypes[job.k], job.Batches, job.k)
	for i := 0; i < len(column.leaves) && err == nil; i++ {
		var c chunk
		out.pages, c, err = e.appendChunk(out.pages, column, column.leaves[i])
		out.chunks = append(out.chunks, c)
	}
	if err != nil {
		return nil, fmt.Errorf("column %q: %w", w.Fields[job.k].Name, err)
	}
	return out, nil
}
