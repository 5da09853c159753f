package arrowio

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/parallel"
	"github.com/stagecraft/stagecraft/io/internal/atomicfile"
	"github.com/stagecraft/stagecraft/io/internal/flat"
)

// The most that a record batch holds. A wide table gets more bytes, so that its columns are not tiny.
const (
	batchRows      = 1 << 16
	batchBytes     = 4 << 20
	bytesPerColumn = 8 << 10
)

// Write replaces the file at path with the rows of source, in one step: an error leaves the old
// file whole. It writes an IPC stream if path ends in ".arrows", and otherwise an IPC file.
func Write(ctx context.Context, path string, source frame.Source) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		return encode(ctx, w, source, !strings.EqualFold(filepath.Ext(path), ".arrows"))
	})
}

// Encode writes the rows of source to w as an IPC stream. After an error the stream has no end
// marker, so that its reader can tell.
func Encode(ctx context.Context, w io.Writer, source frame.Source) error {
	return encode(ctx, w, source, false)
}

func encode(ctx context.Context, w io.Writer, source frame.Source, asFile bool) error {
	j, err := newJoiner(source)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(w, 64<<10)
	flush := func(err error) error { return cmp.Or(buffered.Flush(), err) } // prefers w's own error to arrow-go's account of it
	var writer interface {
		Write(arrow.RecordBatch) error
		Close() error
	} = ipc.NewWriter(buffered, ipc.WithSchema(j.schema))
	if asFile {
		writer, err = ipc.NewFileWriter(buffered, ipc.WithSchema(j.schema))
		if err != nil {
			return err
		}
	}
	groups := func(ctx context.Context) iter.Seq2[flat.Group, error] {
		return flat.Groups(ctx, source, batchRows, max(batchBytes, bytesPerColumn*j.schema.NumFields()))
	}
	for joined, err := range parallel.Map(ctx, flat.Workers(), groups, j.join) {
		if err != nil {
			return err
		}
		if err := flush(writer.Write(joined.record)); err != nil {
			return err
		}
		j.spare.Put(joined)
	}
	return flush(writer.Close())
}

// A joiner makes one record batch of each group of rows.
type joiner struct {
	schema *arrow.Schema
	spare  sync.Pool
}

type joined struct {
	record  arrow.RecordBatch
	columns []flat.Column // the record's memory
}

func newJoiner(source frame.Source) (*joiner, error) {
	fields := make([]arrow.Field, source.Schema().Len())
	for k := range fields {
		var err error
		fields[k], err = flat.Field(source.Schema().Field(k))
		if err != nil {
			return nil, err
		}
	}
	j := &joiner{schema: arrow.NewSchema(fields, nil)}
	j.spare.New = func() any { return &joined{columns: make([]flat.Column, len(fields))} }
	return j, nil
}

func (j *joiner) join(_ context.Context, group flat.Group) (*joined, error) {
	out := j.spare.Get().(*joined)
	arrays := make([]arrow.Array, len(out.columns))
	for k := range arrays {
		field := j.schema.Field(k)
		if err := out.columns[k].Join(field.Type, group.Batches, k); err != nil {
			return nil, fmt.Errorf("column %q: %w", field.Name, err)
		}
		arrays[k] = array.MakeFromData(out.columns[k].Arrow())
	}
	out.record = array.NewRecordBatch(j.schema, arrays, int64(group.Len))
	return out, nil
}
