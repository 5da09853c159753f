package unary_test

import (
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

// The conformance kit, which gives runs, checks that the input is unchanged.
func TestFastFunctionsMayChangeTheirInput(t *testing.T) {
	lists := [][]float64{{3, 1, 2}, {9, 8}}
	gives(t, unary.NewAppend(types.Array(types.Double), func(dst, in []float64) ([]float64, error) {
		slices.Sort(in)
		return append(dst, in...), nil
	}), lists, [][]float64{{1, 2, 3}, {8, 9}})
	gives(t, unary.NewScratch(types.Double, func(_ *struct{}, v types.Vector) (float64, error) {
		slices.Sort(v.Values)
		return v.Values[0], nil
	}), []types.Vector{types.Dense(lists[0]...), types.Dense(lists[1]...)}, []float64{1, 8})
	gives(t, unary.NewScratch(types.Int, func(_ *struct{}, in []*int) (int, error) {
		difference := *in[0] - *in[1]
		in[0] = in[1]
		return difference, nil
	}), [][]int{{5, 1}, {7, 2}}, []int{4, 5})
	gives(t, unary.NewChunk(types.Double, func(dst, src []float64) error {
		for i := range src {
			src[i] *= 2
			dst[i] = src[i]
		}
		return nil
	}), []float64{1, 2}, []float64{2, 4})
}

func TestARowThatAChunkFunctionLeavesUnsetIsZero(t *testing.T) {
	gives(t, unary.NewChunk(types.Double, func(dst, src []float64) error {
		for i, x := range src {
			if x > 0 {
				dst[i] = x
			}
		}
		return nil
	}), []float64{4, -1, 5, -2}, []float64{4, 0, 5, 0})
}

func TestAStringThatAFastFunctionIsHandedLasts(t *testing.T) {
	var kept sync.Map
	numbers := make([]int, 50_000)
	for i := range numbers {
		numbers[i] = i
	}
	model := pipeline.NewModel(
		unary.New(types.String, strconv.Itoa).WithInputCol("n").WithOutputCol("text"),
		unary.NewScratch(types.Bool, func(_ *struct{}, text string) (bool, error) {
			kept.Store(check.Must(strconv.Atoi(text)), text)
			return true, nil
		}).WithInputCol("text"))
	check.Must(model.Transform(t.Context(), check.Must(frame.New(frame.Col("n", numbers)))))
	for n, text := range kept.Range {
		if text != strconv.Itoa(n.(int)) {
			t.Fatalf("the text of %d is now %q", n, text)
		}
	}
}
