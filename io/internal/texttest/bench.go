package texttest

import (
	"context"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/types"
)

// Benchmark times a format's inference, parsing and writing on each of the [Shapes].
func Benchmark[O any](b *testing.B, open func(context.Context, string, ...O) (frame.Source, error),
	withTypes func(*types.Schema) O, encode func(io.Writer, *frame.Frame) error,
) {
	const rows = 200_000
	shapes := Shapes(rows)
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		var text strings.Builder
		check.Must(0, encode(&text, shapes[name]))
		path := File(b, name, text.String())
		source := check.Must(open(b.Context(), path, withTypes(shapes[name].Schema())))
		run := func(verb string, once func()) {
			b.Run(name+"/"+verb, func(b *testing.B) {
				b.SetBytes(int64(text.Len()))
				for b.Loop() {
					once()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/rows, "ns/row")
			})
		}
		run("infer", func() { check.Must(open(b.Context(), path)) })
		run("scan", func() {
			for f, err := range source.Scan(b.Context()) {
				check.Must(f, err)
			}
		})
		run("write", func() { check.Must(0, encode(io.Discard, shapes[name])) })
	}
}

// Shapes returns tables of the given length for benchmarks, by name.
func Shapes(rows int) map[string]*frame.Frame {
	r := rand.New(rand.NewPCG(1, 2))
	cents := func() float64 { return float64(r.IntN(10000)) / 100 }
	word := func() string { return strings.Repeat(string(rune('a'+r.IntN(26))), 3+r.IntN(9)) }
	instant := func() time.Time { return time.Unix(r.Int64N(2e9), 0) }
	prose := func() string { return strings.Repeat(word()+`, "größer" 日本 `, 10) }
	return map[string]*frame.Frame{
		"tabular": check.Must(frame.New(fill("a", rows, cents), fill("b", rows, cents), fill("c", rows, cents), fill("d", rows, cents),
			fill("e", rows, cents), fill("f", rows, cents), fill("g", rows, word), fill("h", rows, word), fill("i", rows, word), fill("j", rows, word))),
		"doubles": check.Must(frame.New(fill("x", rows, r.NormFloat64), fill("y", rows, r.ExpFloat64))),
		"ids":     check.Must(frame.New(fill("small", rows, func() int { return r.IntN(1e5) }), fill("large", rows, r.Int64))),
		"times":   check.Must(frame.New(fill("at", rows, instant))),
		"prose":   check.Must(frame.New(fill("id", rows, r.Int32), fill("text", rows, prose))),
	}
}

func fill[T any](name string, rows int, next func() T) frame.Series {
	values := make([]T, rows)
	for i := range values {
		values[i] = next()
	}
	return frame.Col(name, values)
}
