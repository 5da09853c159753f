package textfile

import (
	"context"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/parallel"
	"github.com/stagecraft/stagecraft/io/internal/atomicfile"
	"github.com/stagecraft/stagecraft/types"
)

var compressors = map[string]func(io.Writer) (io.WriteCloser, error){
	".gz":  func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil },
	".zst": func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w, zstd.WithEncoderConcurrency(1)) },
}

// Extension returns the extension that names a file's format, in lower case: ".csv" for a.CSV.gz.
func Extension(path string) string {
	path = strings.ToLower(path)
	if last := filepath.Ext(path); compressors[last] != nil {
		path = strings.TrimSuffix(path, last)
	}
	return filepath.Ext(path)
}

// Create replaces path atomically with what encode writes, compressed if path ends in .gz or .zst.
func Create(path string, encode func(io.Writer) error) error {
	compress := compressors[strings.ToLower(filepath.Ext(path))]
	if compress == nil {
		return atomicfile.Write(path, encode)
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		compressed, err := compress(w)
		if err != nil {
			return err
		}
		if err := encode(compressed); err != nil {
			return err
		}
		return compressed.Close()
	})
}

// A Layout is the text of a row.
type Layout struct {
	Before []string // what precedes each column's value
	After  string   // what follows the last
	// Cell returns the function that appends a row of column k. It may inspect the columns first.
	Cell func(columns []*colbuf.Column, k int) Appender
}

// An Appender appends the text of one row of a column.
type Appender = func(dst []byte, row int) ([]byte, error)

// Verbatim returns the appender of a column whose strings are already in the file's syntax.
func Verbatim(c *colbuf.Column) Appender {
	text, offsets := c.Texts()
	return func(dst []byte, row int) ([]byte, error) {
		return append(dst, text[offsets[row]:offsets[row+1]]...), nil
	}
}

// CheckWidth refuses to write more columns than the readers take.
func CheckWidth(columns int) error {
	if columns > MaxColumns {
		return fmt.Errorf("the table has %d columns, above the limit of %d for a text file; write Parquet or Arrow", columns, MaxColumns)
	}
	return nil
}

// Format yields the text of the rows of source, in order, a whole number of rows at a time.
// Each piece lasts until the next is asked for.
func Format(ctx context.Context, source frame.Source, layout Layout) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		f := &formatter{source: source, schema: source.Schema(), layout: layout}
		f.pageRows.Store(firstPageRows)
		for p, err := range parallel.Map(ctx, 0, f.runs, f.format) {
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(p.text, nil) {
				return
			}
			f.pages.Put(p)
		}
	}
}

const (
	pageBytes     = 256 << 10
	firstPageRows = 16
)

type formatter struct {
	source   frame.Source
	schema   *types.Schema
	layout   Layout
	pageRows atomic.Int64 // how many rows fill a page, judged by the last one
	pages    sync.Pool
}

// A run is the rows of a batch that make one page.
type run struct {
	batch      frame.Batch
	start, end int
	before     int // the number of rows ahead of the batch
}

// A page is the text of a run, and the scratch that made it.
type page struct {
	columns []*colbuf.Column
	text    []byte
}

func (f *formatter) runs(ctx context.Context) iter.Seq2[run, error] {
	return func(yield func(run, error) bool) {
		before := 0
		for rows, err := range frame.NewSource(f.schema, func(ctx context.Context) iter.Seq2[*frame.Frame, error] {
			return f.source.Scan(ctx) // NewSource holds each frame to the schema
		}).Scan(ctx) {
			if err != nil {
				yield(run{}, err)
				return
			}
			for _, batch := range rows.Batches() {
				for start, end := 0, 0; start < batch.Len; start = end {
					end = min(batch.Len, start+int(f.pageRows.Load()))
					if !yield(run{batch, start, end, before}, nil) {
						return
					}
				}
				before += batch.Len
			}
		}
	}
}

func (f *formatter) format(_ context.Context, r run) (_ *page, err error) {
	p, ok := f.pages.Get().(*page)
	if !ok {
		p = &page{}
		for _, field := range f.schema.Fields() {
			p.columns = append(p.columns, colbuf.New(field.Type))
		}
	}
	cells := make([]Appender, len(p.columns))
	for k, c := range p.columns {
		c.Reset()
		if err := c.AppendArrow(r.batch.Columns[k], r.start, r.end); err != nil {
			return nil, fmt.Errorf("column %q is malformed: %w", f.schema.Field(k).Name, err)
		}
	}
	for k := range cells {
		cells[k] = f.layout.Cell(p.columns, k)
	}
	text, rows := p.text[:0], r.end-r.start
	for row := range rows {
		start := len(text)
		for k, cell := range cells {
			if before := f.layout.Before[k]; len(before) == 1 {
				text = append(text, before[0])
			} else {
				text = append(text, before...)
			}
			text, err = cell(text, row)
			if err != nil {
				return nil, fmt.Errorf("row %d, column %q: %w", r.before+r.start+row+1, f.schema.Field(k).Name, err)
			}
		}
		text = append(text, f.layout.After...)
		if len(text)-start > MaxRecord {
			return nil, fmt.Errorf("row %d is longer than the limit of %d MiB for a text file; write Parquet or Arrow", r.before+r.start+row+1, MaxRecord>>20)
		}
	}
	p.text = text
	const maxPageRows = 8192 // so that long rows after short ones do not make a huge page
	f.pageRows.Store(int64(min(maxPageRows, 1+pageBytes*rows/len(text))))
	return p, nil
}
