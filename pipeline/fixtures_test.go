package pipeline_test

import (
	"context"
	"errors"
	"iter"

	"github.com/stagecraft/stagecraft/column"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

var (
	double = registry.Register("double", unary.New(types.Double, func(x float64) float64 { return 2 * x }))

	divisor       = params.New("divisor", "rows that it divides are dropped", 2)
	dropMultiples = registry.Register("dropMultiples", pipeline.NewTransformer(func(b *pipeline.Binder) (pipeline.Kernel, error) {
		b.Input(params.InputCol.Get(b.Params()), types.Double)
		b.MayDrop()
		divisor := divisor.Get(b.Params())
		return func(c *pipeline.Chunk) error {
			for i, x := range column.Values[float64](c.In[0]) {
				if int(x)%divisor == 0 {
					c.Drop(i)
				}
			}
			return nil
		}, nil
	}, params.InputCol, divisor))

	// centre subtracts the mean, and refuses to fit on a negative number.
	centre = registry.Register("centre", pipeline.NewEstimator(
		func(b *pipeline.Binder) (func() *sum, error) {
			b.Input(params.InputCol.Get(b.Params()), types.Double)
			b.Output(types.Field{Name: params.OutputCol.Get(b.Params()), Type: types.Double})
			return func() *sum { return new(sum) }, nil
		},
		func(_ params.Set, mean float64) (pipeline.BindFunc, error) {
			return unary.New(types.Double, func(x float64) float64 { return x - mean }).Bind, nil
		}, params.InputCol, params.OutputCol))

	errNegative = errors.New("negative")
)

type sum struct{ Total, Count float64 }

func (s *sum) Add(c *pipeline.Chunk) error {
	var total float64 // summed by the chunk, so that the last bits show where chunks were cut
	for _, x := range column.Values[float64](c.In[0]) {
		total += x
		if x < 0 {
			return errNegative
		}
	}
	return s.Merge(&sum{total, float64(c.Len)})
}

func (s *sum) Merge(other *sum) error {
	s.Total, s.Count = s.Total+other.Total, s.Count+other.Count
	return nil
}

func (s *sum) Finish() (float64, error) { return s.Total / s.Count, nil }

func failAt(bad float64) *unary.UnaryTransformer[float64, float64] {
	return unary.NewErr(types.Double, func(x float64) (float64, error) {
		if x == bad {
			return 0, errors.New("refused")
		}
		return x, nil
	})
}

// counting returns a column "x" of 0 to below n.
func counting(n int) *frame.Frame {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(i)
	}
	return check.Must(frame.New(frame.Col("x", values)))
}

func doubles(f *frame.Frame, name string) []float64 {
	return check.Must(frame.Values[float64](f, name))
}

// A spy yields a frame in pieces of size rows, and records the columns that each scan asks for.
type spy struct {
	*frame.Frame
	size  int
	scans [][]string
}

func (s *spy) Scan(_ context.Context, columns ...string) iter.Seq2[*frame.Frame, error] {
	s.scans = append(s.scans, columns)
	return func(yield func(*frame.Frame, error) bool) {
		for start := 0; start < s.Len(); start += s.size {
			if !yield(s.Slice(start, start+s.size).Select(columns...)) {
				return
			}
		}
	}
}
