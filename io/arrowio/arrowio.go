// Package arrowio reads and writes Arrow IPC files (also called Feather) and streams.
//
// [Open] streams a file of any size, [Read] loads one, and [NewStream] reads from a pipe. All that
// they yield is validated. [Write] and [Encode] take any source, and keep the labels and slot names
// of its columns.
package arrowio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"sync/atomic"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/io/internal/arrowipc"
	"github.com/stagecraft/stagecraft/io/internal/colscan"
	"github.com/stagecraft/stagecraft/types"
)

// An Option changes how a file is read.
type Option func(*file)

// WithProgress has every scan call report with the bytes that it has passed and the file's size.
// A scan that reaches the end finishes with the two equal.
func WithProgress(report func(done, total int64)) Option {
	return func(f *file) { f.progress = report }
}

// Open returns the rows of the IPC file or stream at path. It reads only the schema. Each scan
// opens the file again, and reads only the columns that it names.
func Open(ctx context.Context, path string, options ...Option) (frame.Source, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	f := &file{path: path, progress: colscan.ReportNothing}
	for _, option := range options {
		option(f)
	}
	var err error
	f.info, err = os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !f.info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file; name one Arrow file, or read a pipe as a stream", path)
	}
	err = f.read(func(reader *arrowipc.Reader) (err error) {
		stored, err := types.SchemaFromArrow(reader.Schema)
		if err != nil {
			return err
		}
		f.schema, f.index, err = colscan.TakeRangeIndex(stored, func(index *colscan.RangeIndex) bool {
			for _, err := range reader.Pieces(ctx, nil) { // which counts the rows
				if err != nil { // a scan meets it again, and reports it
					return false
				}
			}
			return reader.Rows == index.Len()
		})
		return cmp.Or(err, ctx.Err())
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

// Read returns all the rows that [Open] gives.
func Read(ctx context.Context, path string, options ...Option) (*frame.Frame, error) {
	source, err := Open(ctx, path, options...)
	if err != nil {
		return nil, err
	}
	return frame.Collect(ctx, source)
}

type file struct {
	path     string
	info     os.FileInfo
	schema   *types.Schema
	index    *colscan.RangeIndex
	progress func(done, total int64)
}

// read calls use while the file is open, and adds its name to an error.
func (f *file) read(use func(*arrowipc.Reader) error) error {
	handle, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer handle.Close()
	info, err := handle.Stat()
	if err != nil {
		return err
	}
	if !os.SameFile(info, f.info) || info.Size() != f.info.Size() || !info.ModTime().Equal(f.info.ModTime()) {
		return colscan.Changed(f.path)
	}
	reader, err := arrowipc.NewFile(handle, info.Size())
	if err == nil {
		err = use(reader)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	return nil
}

func (f *file) Schema() *types.Schema { return f.schema }

func (f *file) Scan(ctx context.Context, columns ...string) iter.Seq2[*frame.Frame, error] {
	return func(yield func(*frame.Frame, error) bool) {
		err := f.read(func(reader *arrowipc.Reader) error {
			return colscan.Run(ctx, f.schema, columns, f.index.Extend(reader.Pieces), f.info.Size(), f.progress, yield)
		})
		if err != nil {
			yield(nil, err)
		}
	}
}

// NewStream returns the rows of the IPC stream in r, which can be scanned once. It waits for the
// schema, and takes no byte past the stream's end marker. A stream without that marker is an
// error, as a writer that crashed leaves one. An IPC file in r is read into memory.
//
// A scan that is cancelled or left early does not wait for a read of r; close r to end that read.
func NewStream(r io.Reader) (frame.Source, error) {
	reader, err := arrowipc.NewStream(r)
	if err != nil {
		return nil, err
	}
	schema, err := types.SchemaFromArrow(reader.Schema)
	if err != nil {
		return nil, err
	}
	schema, index, err := colscan.TakeRangeIndex(schema, func(*colscan.RangeIndex) bool { return true }) // checked at the end
	if err != nil {
		return nil, err
	}
	return &stream{reader: reader, schema: schema, index: index}, nil
}

type stream struct {
	reader  *arrowipc.Reader
	schema  *types.Schema
	index   *colscan.RangeIndex
	scanned atomic.Bool
}

func (s *stream) Schema() *types.Schema { return s.schema }

func (s *stream) Scan(ctx context.Context, columns ...string) iter.Seq2[*frame.Frame, error] {
	return func(yield func(*frame.Frame, error) bool) {
		if s.scanned.Swap(true) {
			yield(nil, errors.New("an Arrow stream from a pipe can be read only once; save it to a file first"))
			return
		}
		if err := colscan.Run(ctx, s.schema, columns, s.index.Extend(s.pieces), 0, colscan.ReportNothing, yield); err != nil {
			yield(nil, err)
		}
	}
}

// pieces yields the reader's pieces, and then an error if pandas' index proves to be for other rows.
func (s *stream) pieces(ctx context.Context, positions []int) iter.Seq2[colscan.Piece, error] {
	return func(yield func(colscan.Piece, error) bool) {
		for piece, err := range s.reader.Pieces(ctx, positions) {
			if !yield(piece, err) {
				return
			}
			if err != nil {
				return
			}
		}
		if s.index != nil && s.index.Len() != s.reader.Rows {
			yield(colscan.Piece{}, fmt.Errorf("the stream has %d rows, but pandas' index in its metadata is for %d; "+
				"save it to a file first, or remove that metadata", s.reader.Rows, s.index.Len()))
		}
	}
}
