package pipelinetest_test

import (
	"fmt"
	"math"
	"sync/atomic"
	"testing"

	"github.com/stagecraft/stagecraft/column"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/pipeline/pipelinetest"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

var sqrt = registry.Register("demo.sqrt", unary.New(types.Double, math.Sqrt))

func ExampleCheck() {
	sample, _ := frame.New(frame.Col("area", []*float64{new(4.0), nil, new(-1.0)}))
	err := pipelinetest.Check(sqrt.WithInputCol("area"), sample)
	fmt.Println(err)
	// Output: <nil>
}

var output = types.Field{Name: "y", Type: types.Double}

// rowwise returns a stage from "x" to "y" that calls f for each row of a chunk.
func rowwise(f func(c *pipeline.Chunk, x []float64, i int) float64) pipeline.Stage {
	return pipeline.NewTransformer(func(b *pipeline.Binder) (pipeline.Kernel, error) {
		b.Input("x", types.Double)
		b.Output(output)
		return func(c *pipeline.Chunk) error {
			y := column.Grow[float64](c.Out[0], c.Len)
			for i := range y {
				y[i] = f(c, column.Values[float64](c.In[0]), i)
			}
			return nil
		}, nil
	})
}

// counter counts rows, with the faults that its fields switch on.
type counter struct {
	Rows        int
	Unsent      int  `json:"-"`
	SkipsMerges bool `json:"-"`
	KeepsUnsent bool
}

func (n *counter) Add(c *pipeline.Chunk) error {
	n.Rows, n.Unsent = n.Rows+c.Len, n.Unsent+c.Len
	return nil
}

func (n *counter) Merge(other *counter) error {
	if !n.SkipsMerges {
		n.Rows, n.Unsent = n.Rows+other.Rows, n.Unsent+other.Unsent
	}
	return nil
}

func (n *counter) Finish() (counter, error) {
	if n.KeepsUnsent {
		return *n, nil
	}
	return counter{Rows: n.Rows}, nil
}

func counting(empty counter, declared types.Field, answer func(counter) int) pipeline.Stage {
	return pipeline.NewEstimator(func(b *pipeline.Binder) (func() *counter, error) {
		b.Input("x", nil)
		b.Output(declared)
		return func() *counter { return new(empty) }, nil
	}, func(_ params.Set, learned counter) (pipeline.BindFunc, error) {
		return rowwise(func(*pipeline.Chunk, []float64, int) float64 { return float64(answer(learned)) }).(pipeline.Transformer).Bind, nil
	})
}

func TestBrokenStagesAreCaught(t *testing.T) {
	var calls atomic.Int64
	rows := func(n counter) int { return n.Rows }
	for _, c := range []struct {
		fault string
		stage pipeline.Stage
		want  string
	}{
		{"changes its input", rowwise(func(c *pipeline.Chunk, x []float64, i int) float64 {
			if c.Len == 4 && x[i] == 9 {
				x[i] = 0
			}
			return 0
		}), "input unchanged"},
		{"looks at its neighbours", rowwise(func(_ *pipeline.Chunk, x []float64, i int) float64 { return x[i] - x[0] }), "one row at a time"},
		{"goes wrong in a long chunk", rowwise(func(_ *pipeline.Chunk, _ []float64, i int) float64 { return float64(i / 256) }), "many chunks"},
		{"carries state between chunks", rowwise(func(c *pipeline.Chunk, x []float64, i int) float64 {
			*pipeline.Scratch[float64](c) += x[i]
			return *pipeline.Scratch[float64](c)
		}), "one row at a time"},
		{"is not pure", rowwise(func(*pipeline.Chunk, []float64, int) float64 { return float64(calls.Add(1)) }), "concurrent use"},
		{"panics on a null", unary.New(types.Double, func(x *float64) float64 { return *x }).WithInputCol("x"), "null rows"},
		{"declares another size", pipeline.NewTransformer(func(b *pipeline.Binder) (pipeline.Kernel, error) {
			return unary.New(types.VectorType, func(x float64) types.Vector { return types.Dense(x) }).BindAs(b, types.Field{Size: 2})
		}, params.InputCol, params.OutputCol).WithInputCol("x"), "size 1, not 2"},
		{"keeps a chunk's values", rowwise(func(c *pipeline.Chunk, x []float64, i int) float64 {
			kept := pipeline.Scratch[map[float64][]float64](c)
			if *kept == nil {
				*kept = map[float64][]float64{}
			}
			if (*kept)[x[i]] == nil {
				(*kept)[x[i]] = x[i : i+1]
			}
			return (*kept)[x[i]][0]
		}), "lent memory"},
		{"keeps the values of its fit", pipeline.NewEstimator(func(b *pipeline.Binder) (func() *hoarder, error) {
			b.Input("x", types.Double)
			b.Output(output)
			return func() *hoarder { return new(hoarder) }, nil
		}, func(_ params.Set, first float64) (pipeline.BindFunc, error) {
			return rowwise(func(*pipeline.Chunk, []float64, int) float64 { return first }).(pipeline.Transformer).Bind, nil
		}), "keep a slice that it was lent"},
		{"declares another type", counting(counter{}, types.Field{Name: "y", Type: types.String}, rows), "declared schema"},
		{"does not merge", counting(counter{SkipsMerges: true}, output, rows), "fit split and merged"},
		{"does not save all it learned", counting(counter{KeepsUnsent: true}, output, func(n counter) int { return n.Unsent }), "would be lost"},
	} {
		t.Run(c.fault, func(t *testing.T) {
			isolated := new(registry.Registry)
			sample := check.Must(frame.New(frame.Col("x", []float64{1, 4, 9, 16})))
			check.Error(t, pipelinetest.Check(registry.RegisterIn(isolated, "broken", c.stage), sample, modelio.WithRegistry(isolated)), c.want)
		})
	}
}

func TestASoundEstimatorPassesOnlyIfRegistered(t *testing.T) {
	sample, isolated := check.Must(frame.New(frame.Col("x", []float64{1, 4, 9}))), new(registry.Registry)
	sound := counting(counter{}, output, func(n counter) int { return n.Rows })
	check.OK(t, pipelinetest.Check(registry.RegisterIn(isolated, "sound", sound), sample, modelio.WithRegistry(isolated)))
	check.Error(t, pipelinetest.Check(sound, sample), "save and load", "registry.Register")
}

// hoarder keeps the slices that it is lent, and learns the first value.
type hoarder struct{ Chunks [][]float64 }

func (h *hoarder) Add(c *pipeline.Chunk) error {
	h.Chunks = append(h.Chunks, column.Values[float64](c.In[0]))
	return nil
}

func (h *hoarder) Merge(other *hoarder) error {
	h.Chunks = append(h.Chunks, other.Chunks...)
	return nil
}

func (h *hoarder) Finish() (float64, error) {
	if len(h.Chunks) == 0 {
		return 0, nil
	}
	return h.Chunks[0][0], nil
}

func TestChangingAWidenedInputIsCaught(t *testing.T) {
	clipper := rowwise(func(_ *pipeline.Chunk, x []float64, i int) float64 {
		x[i] = min(x[i], 5)
		return x[i]
	})
	isolated := new(registry.Registry)
	sample := check.Must(frame.New(frame.Col("x", []int{1, 9})))
	err := pipelinetest.Check(registry.RegisterIn(isolated, "clipper", clipper), sample, modelio.WithRegistry(isolated))
	check.Error(t, err, "row 2", "its kernel changes its input")
}
