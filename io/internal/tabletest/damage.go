package tabletest

import (
	"iter"
	"math/rand/v2"
	"runtime/metrics"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/stagecraft/stagecraft/frame"
)

// Survive fails the test if read, which is given damaged input, returns a table that is not well
// formed, or allocates far more than a small file needs. It returns the table, or nil after an error.
func Survive(tb testing.TB, read func() (frame.Source, error)) *frame.Frame {
	tb.Helper()
	const maxRows, maxAllocation = 1 << 16, 128 << 20 // a few bytes can rightly stand for a long run
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(allocated)
	before := allocated[0].Value.Uint64()
	source, err := read()
	if err != nil {
		return nil
	}
	var batches []frame.Batch
	rows := 0
	for f, err := range source.Scan(tb.Context()) {
		if err != nil || rows+f.Len() > maxRows {
			batches, rows = nil, -1
			break
		}
		batches = append(batches, f.Batches()...)
		rows += f.Len()
	}
	metrics.Read(allocated)
	if allocated[0].Value.Uint64()-before > maxAllocation {
		tb.Errorf("reading allocated %d bytes", allocated[0].Value.Uint64()-before)
	}
	if rows < 0 {
		return nil
	}
	table := Must(frame.FromBatches(source.Schema(), batches...))(tb)
	for _, record := range table.Arrow() {
		if err := array.ValidateRecord(record); err != nil {
			tb.Errorf("a malformed table was read: %v", err)
		}
	}
	_ = table.String() // which would panic on a bad offset
	return table
}

// Damage yields copies of data, each with one byte changed, and that byte's position.
func Damage(data []byte, copies int) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		r := rand.New(rand.NewPCG(uint64(len(data)), 0))
		for range copies {
			at, damaged := r.IntN(len(data)), slices.Clone(data)
			damaged[at] ^= []byte{1 << r.IntN(8), 0xff, 0x7f}[r.IntN(3)]
			if !yield(at, damaged) {
				return
			}
		}
	}
}
