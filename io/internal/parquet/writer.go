package parquet

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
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

	table    *flat.Table
	elements []format.SchemaElement
	columns  []*node
	leaves   int
	maxRow   int           // the bytes that the reader allows one row
	encoders chan *encoder // one for each worker
	buffers  sync.Pool
}

// NewWriter returns the writer of source, if Parquet can store its columns.
func NewWriter(source frame.Source) (*Writer, error) {
	table, err := flat.NewTable(source, isText)
	if err != nil {
		return nil, err
	}
	if len(table.Fields) == 0 {
		return nil, errors.New("a Parquet file needs at least one column")
	}
	w := &Writer{table: table, maxRow: math.MaxInt32, encoders: make(chan *encoder, flat.Workers())}
	w.buffers.New = func() any { return new(encodedColumn) }
	for range cap(w.encoders) {
		w.encoders <- new(encoder)
	}
	w.elements = []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(table.Fields)))}}
	for _, field := range table.Fields {
		elements, err := describe(field, format.Optional, false)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", field.Name, err)
		}
		w.elements = append(w.elements, elements...)
	}
	w.columns, w.Fields, err = parseSchema(w.elements, table.Fields)
	if err != nil {
		return nil, err
	}
	for _, column := range w.columns {
		w.leaves += len(column.leaves)
	}
	return w, nil
}

// Attributes returns the JSON of Spark's attributes for each of w.Fields.
func (w *Writer) Attributes() []flat.Text { return w.table.Attributes }

// An encodedColumn is one column of one row group: the pages and the descriptions of its chunks.
type encodedColumn struct {
	pages  []byte
	chunks []chunk
	rows   int
	k      int  // the column's position
	size   int  // as the reader will count it
	loosen bool // whether it has a null in place of a fixed-size list
}

type columnJob struct {
	flat.Group
	k int
}

// Write writes the file, with Spark's account of w.Fields in its footer. After an error the file has no footer.
func (w *Writer) Write(ctx context.Context, to io.Writer, sparkSchema flat.Text) error {
	meta := footer[encoded]{Version: 1, Schema: w.elements, Groups: []encoded{}}
	if _, err := w.encodeFooter(&meta, sparkSchema); err != nil { // a schema past a limit fails before any row is read
		return err
	}
	out := bufio.NewWriterSize(to, 64<<10) // keeps its first error
	_, _ = out.WriteString(magic)
	offset := int64(len(magic))
	var group rowGroup
	groupSize := 0
	for column, err := range parallel.Map(ctx, cap(w.encoders), w.jobs, w.encode) {
		if err != nil {
			return err
		}
		groupSize += column.size
		if column.rows == 1 && groupSize > w.maxRow { // a group of several rows is far smaller
			return errRowLimit
		}
		if column.loosen { // pyarrow could not read the column under its own type
			w.Fields[column.k] = flat.Loosen(w.Fields[column.k])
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
			groupSize = 0
		}
		w.buffers.Put(column)
	}
	end, err := w.encodeFooter(&meta, sparkSchema)
	if err != nil {
		return err
	}
	end.Write(out)
	return out.Flush()
}

func (w *Writer) jobs(ctx context.Context) iter.Seq2[columnJob, error] {
	return func(yield func(columnJob, error) bool) {
		for group, err := range w.table.Groups(ctx, groupRows, w.groupBytes()) {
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
	*out = encodedColumn{pages: out.pages[:0], chunks: out.chunks[:0], rows: job.Len, k: job.k}
	column, field := w.columns[job.k], w.table.Fields[job.k]
	err := e.load(field, job)
	for i := 0; i < len(column.leaves) && err == nil; i++ {
		var c chunk
		out.pages, c, err = e.appendChunk(out.pages, column, column.leaves[i])
		out.chunks = append(out.chunks, c)
		out.size += e.readSize()
	}
	if err != nil {
		return nil, fmt.Errorf("column %q: %w", field.Name, err)
	}
	out.loosen = hasNullFixedList(&e.column, false)
	return out, nil
}

// load fills e.column with a job's values or, for categories, with their indices. A row group
// lists all the categories, but a large set with no order is listed only once: readers join the lists.
func (e *encoder) load(field arrow.Field, job columnJob) error {
	e.categories = nil
	t, ok := field.Type.(*arrow.DictionaryType)
	if !ok {
		return e.column.Join(field.Type, job.Batches, job.k)
	}
	coding := job.Codings[job.k]
	if coding.Repeated && !t.Ordered && len(coding.Values.Data) > dictionaryBytes {
		return e.column.Join(t.ValueType, job.Batches, job.k)
	}
	e.categories = coding.Values
	e.column.JoinIndices(coding, job.Batches, job.k)
	return nil
}
