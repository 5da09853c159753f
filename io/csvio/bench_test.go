package csvio_test

import (
	"io"
	"testing"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/io/csvio"
	"github.com/stagecraft/stagecraft/io/internal/texttest"
)

func Benchmark(b *testing.B) {
	texttest.Benchmark(b, csvio.Open, csvio.WithTypes, func(w io.Writer, f *frame.Frame) error { return csvio.Encode(b.Context(), w, f) })
}
