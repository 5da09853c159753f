package main

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

func plus5(x float64) float64 { return x + 5 }
func split(s string) []string { return strings.Split(s, ";") }

var (
	_ = registry.Register("bench.plus5", unary.New(types.Double, plus5))
	_ = registry.Register("bench.split", unary.New(types.Array(types.String), split))
	_ = registry.Register("bench.ratio", unary.New(types.Double, func(x float64) float64 { return x / (1 + math.Abs(x)) }))
	_ = registry.Register("bench.letters", unary.New(types.Double, func(s string) float64 { return float64(len(s)) }))
	_ = registry.Register("bench.plus5Chunk", unary.NewChunk(types.Double, func(dst, src []float64) error {
		for i, x := range src {
			dst[i] = x + 5
		}
		return nil
	}))
	_ = registry.Register("bench.splitAppend", unary.NewAppend(types.Array(types.String), func(dst []string, s string) ([]string, error) {
		return slices.AppendSeq(dst, strings.SplitSeq(s, ";")), nil
	}))
)

// handLoop times the parallel loop that one would write over the same function value.
func handLoop[I, O any](df *frame.Frame, name string, f func(I) O) float64 {
	in := must(frame.Values[I](df, name))
	return median(func() {
		out := make([]O, len(in))
		share := len(in)/runtime.GOMAXPROCS(0) + 1
		var running sync.WaitGroup
		for start := 0; start < len(in); start += share {
			running.Go(func() { applyAll(out[start:], in[start:min(start+share, len(in))], f) })
		}
		running.Wait()
	}) / float64(len(in))
}

//go:noinline
func applyAll[I, O any](dst []O, src []I, f func(I) O) {
	for i := range src {
		dst[i] = f(src[i])
	}
}
