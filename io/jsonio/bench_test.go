package jsonio_test

import (
	"io"
	"testing"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/io/internal/texttest"
	"github.com/stagecraft/stagecraft/io/jsonio"
)

func Benchmark(b *testing.B) {
	texttest.Benchmark(b, jsonio.Open, jsonio.WithTypes, func(w io.Writer, f *frame.Frame) error { return jsonio.Encode(b.Context(), w, f) })
}
