// Package colscan is the scan that the columnar readers share: it picks the columns, loads pieces
// of rows on all cores, and reports progress.
package colscan

import (
	"context"
	"fmt"
	"iter"
	"runtime"
	"slices"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/parallel"
	"github.com/stagecraft/stagecraft/types"
)

// A Piece is consecutive rows that are yet to be loaded.
type Piece struct {
	// Load returns the rows. It is called at most once, and concurrently with that of other pieces.
	Load func() (frame.Batch, error)
	// First is the number of rows before these in their file.
	First int64
	// Done is about how many bytes of the input are passed after these rows.
	Done int64
}

// Pieces yields a table's rows in order, with the columns at the given positions.
type Pieces func(ctx context.Context, positions []int) iter.Seq2[Piece, error]

// PieceBytes returns about how much a piece should hold. A few are in flight for each core, so
// more cores get smaller ones.
func PieceBytes() int { return min(max(8<<20/runtime.GOMAXPROCS(0), 512<<10), 4<<20) }

// Run yields a frame for each piece, with the named columns of schema or, if none is named, all.
// Pieces is called with the positions of those columns. An error is returned and not yielded, so
// that the caller can add the file's name.
func Run(ctx context.Context, schema *types.Schema, columns []string, pieces Pieces,
	total int64, progress func(done, total int64), yield func(*frame.Frame, error) bool,
) error {
	schema, positions, err := choose(schema, columns)
	if err != nil {
		return err
	}
	type loaded struct {
		frame *frame.Frame
		done  int64
	}
	jobs := func(ctx context.Context) iter.Seq2[Piece, error] { return pieces(ctx, positions) }
	var done int64
	for l, err := range parallel.Map(ctx, 0, jobs, func(_ context.Context, piece Piece) (loaded, error) {
		batch, err := piece.Load()
		if err != nil {
			return loaded{}, err
		}
		f, err := frame.FromBatches(schema, batch)
		return loaded{f, piece.Done}, err
	}) {
		if err != nil {
			return err
		}
		done = min(max(done, l.done), total)
		progress(done, total)
		if !yield(l.frame, nil) {
			return nil
		}
	}
	progress(total, total)
	return nil
}

// choose returns the named columns once each, in the schema's order, and their positions.
func choose(schema *types.Schema, columns []string) (_ *types.Schema, positions []int, err error) {
	if len(columns) == 0 {
		columns = schema.Names()
	}
	positions = make([]int, len(columns))
	for i, name := range columns {
		positions[i], err = schema.Index(name)
		if err != nil {
			return nil, nil, err
		}
	}
	slices.Sort(positions)
	positions = slices.Compact(positions)
	if len(positions) == schema.Len() {
		return schema, positions, nil
	}
	fields := make([]types.Field, len(positions))
	for i, position := range positions {
		fields[i] = schema.Field(position)
	}
	schema, err = schema.Derive(fields...)
	return schema, positions, err
}

// Each returns items as the jobs of [parallel.Map].
func Each[T any](items []T) func(context.Context) iter.Seq2[T, error] {
	return func(context.Context) iter.Seq2[T, error] {
		return func(yield func(T, error) bool) {
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
		}
	}
}

// ReportNothing is the progress function of a scan that nobody watches.
func ReportNothing(_, _ int64) {}

// Changed returns the error for a file that is no longer the one whose schema was read.
func Changed(name string) error {
	return fmt.Errorf("%s has changed since it was opened; open it again", name)
}
