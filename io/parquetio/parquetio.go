// Package parquetio reads and writes Parquet, as Spark, Polars and pandas do.
//
// [Open] streams a file, or a directory of part files and partition folders, of any size, and
// [Read] loads one. [Write] and [Encode] take any source. Spark sees the vectors that they write as
// vectors, and labels and slot names travel both ways.
package parquetio

import (
	"context"
	"io"
	"io/fs"
	"os"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/io/internal/atomicfile"
	"github.com/stagecraft/stagecraft/io/internal/colscan"
	"github.com/stagecraft/stagecraft/io/internal/parquet"
)

// An Option changes how files are read.
type Option func(*dataset)

// WithProgress has every scan call report with the bytes that it has passed and the size of all
// the files. A scan that reaches the end finishes with the two equal.
func WithProgress(report func(done, total int64)) Option {
	return func(d *dataset) { d.progress = report }
}

// Open returns the rows of the file at path, or of the files below that directory. It reads only
// their footers. Each scan opens the files again, and reads only the columns that it names.
func Open(ctx context.Context, path string, options ...Option) (frame.Source, error) {
	return OpenFS(ctx, osFS{}, path, options...)
}

// OpenFS is [Open] for a file or directory of fsys. A file that is no [io.ReaderAt], such as one in
// a zip archive, is read into memory.
func OpenFS(ctx context.Context, fsys fs.FS, name string, options ...Option) (frame.Source, error) {
	d := &dataset{fsys: fsys, progress: colscan.ReportNothing}
	for _, option := range options {
		option(d)
	}
	if err := d.open(ctx, name); err != nil {
		return nil, err
	}
	return d, nil
}

// osFS is the operating system's files under their own names, which errors then show.
type osFS struct{}

func (osFS) Open(name string) (fs.File, error)     { return os.Open(name) }
func (osFS) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

// Read returns all the rows that [Open] gives.
func Read(ctx context.Context, path string, options ...Option) (*frame.Frame, error) {
	source, err := Open(ctx, path, options...)
	if err != nil {
		return nil, err
	}
	return frame.Collect(ctx, source)
}

// Write replaces the file at path with the rows of source, in one step: an error leaves the old file whole.
func Write(ctx context.Context, path string, source frame.Source) error {
	return atomicfile.Write(path, func(w io.Writer) error { return Encode(ctx, w, source) })
}

// Encode writes the rows of source to w as a Parquet file, with Snappy compression and page
// checksums. The same rows give the same bytes.
func Encode(ctx context.Context, w io.Writer, source frame.Source) error {
	writer, err := parquet.NewWriter(source)
	if err != nil {
		return err
	}
	spark, err := sparkSchema(writer.Fields, writer.Attributes())
	if err != nil {
		return err
	}
	return writer.Write(ctx, w, spark)
}
