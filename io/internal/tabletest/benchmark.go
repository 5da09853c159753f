package tabletest

import (
	"io"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/types"
)

// Benchmark times writing and scanning tables of several shapes.
func (f Format) Benchmark(b *testing.B) {
	const rows = 500_000
	r := rand.New(rand.NewPCG(1, 2))
	doubles := func(columns, rows int) *frame.Frame {
		series := make([]frame.Series, columns)
		for k := range series {
			values := make([]float64, rows)
			for i := range values {
				values[i] = r.NormFloat64()
				if k%5 >= 3 { // as an indexer gives
					values[i] = float64(r.IntN(100))
				}
			}
			series[k] = frame.Col(strconv.Itoa(k), values)
		}
		return Must(frame.New(series...))(b)
	}
	vectors := make([]types.Vector, rows)
	for i := range vectors {
		vectors[i] = types.Sparse(100, []int32{0, 1, 2, 3 + r.Int32N(90)}, []float64{r.Float64(), r.Float64(), r.Float64(), 1})
	}
	for _, shape := range []struct {
		name  string
		table *frame.Frame
	}{
		{"doubles", doubles(10, rows)},
		{"wide", doubles(1000, rows/50)},
		{"mixed", Long(b, rows)},
		{"vectors", Must(frame.New(frame.Col("features", vectors)))(b)},
	} {
		table := InBatches(b, shape.table, 1024)
		source := f.open(b, f.save(b, table))
		timed := func(name string, run func() error) {
			b.Run(name+"/"+shape.name, func(b *testing.B) {
				for b.Loop() {
					if err := run(); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*table.Len()), "ns/row")
			})
		}
		timed("write", func() error { return f.Encode(b.Context(), io.Discard, table) })
		timed("read", func() error { _, err := frame.Collect(b.Context(), source); return err })
	}
}
