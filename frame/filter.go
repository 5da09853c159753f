package frame

import (
	"context"
	"encoding/binary"
	"fmt"
	"iter"
	"math/rand/v2"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// Filter returns the rows for which keep is true, with all their columns. The struct T names the
// columns that keep looks at, as with [Structs].
func (f *Frame) Filter[T any](keep func(T) bool) (*Frame, error) {
	kept := make([]bool, 0, f.rows)
	for row, err := range f.Rows[T]() {
		if err != nil {
			return nil, err
		}
		kept = append(kept, keep(row))
	}
	return f.where(func(row int) bool { return kept[row] })
}

// where returns the rows for which keep is true. It asks about each row once, in order.
func (f *Frame) where(keep func(row int) bool) (*Frame, error) {
	result := &Frame{schema: f.schema}
	before := 0
	for _, batch := range f.batches {
		var rows []int
		for row := range batch.Len {
			if keep(before + row) {
				rows = append(rows, row)
			}
		}
		before += batch.Len
		if len(rows) == 0 {
			continue
		}
		taken := Batch{len(rows), make([]arrow.Array, len(batch.Columns))}
		for i, values := range batch.Columns {
			var err error
			taken.Columns[i], err = colbuf.Take(values, f.schema.Field(i).Type, 0, rows)
			if err != nil {
				return nil, fmt.Errorf("column %q: %w", f.schema.Field(i).Name, err)
			}
		}
		result.add(taken)
	}
	return result, nil
}

// Split sends each row to test with the probability testShare, and otherwise to train. A row's side
// depends only on the seed and on its number, so not on how the rows are batched.
func (f *Frame) Split(testShare float64, seed uint64) (train, test *Frame, err error) {
	trainSource, testSource, err := SplitSource(f, testShare, seed)
	if err != nil {
		return nil, nil, err
	}
	train, err = Collect(context.Background(), trainSource)
	if err != nil {
		return nil, nil, err
	}
	test, err = Collect(context.Background(), testSource)
	return train, test, err
}

// SplitSource is [Frame.Split] for any source. Each side scans source when it is scanned.
func SplitSource(source Source, testShare float64, seed uint64) (train, test Source, err error) {
	if !(testShare >= 0 && testShare <= 1) {
		return nil, nil, fmt.Errorf("the share of test rows is %v; want one from 0 to 1", testShare)
	}
	return side{source, testShare, seed, false}, side{source, testShare, seed, true}, nil
}

// A side is the training rows or the test rows of a source.
type side struct {
	source    Source
	testShare float64
	seed      uint64
	isTest    bool
}

func (s side) Schema() *types.Schema { return s.source.Schema() }

func (s side) Scan(ctx context.Context, columns ...string) iter.Seq2[*Frame, error] {
	return func(yield func(*Frame, error) bool) {
		var key [32]byte
		binary.LittleEndian.PutUint64(key[:], s.seed)
		random := rand.NewChaCha8(key) // its output is specified, so it is the same in every Go
		isOnSide := func(int) bool {
			draw := float64(random.Uint64()>>11) / (1 << 53)
			return (draw < s.testShare) == s.isTest
		}
		for f, err := range s.source.Scan(ctx, columns...) {
			if err == nil {
				f, err = f.where(isOnSide)
			}
			if !yield(f, err) || err != nil {
				return
			}
		}
	}
}
