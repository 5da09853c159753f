package pipeline_test

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

func TestTheWholePipelineIsCheckedBeforeAnyRow(t *testing.T) {
	for want, last := range map[string]pipeline.Stage{
		`stage 2 (double): no column "centerd"; did you mean "centred"?`: double.WithInputCol("centerd"),
		`output column "X" is taken by "x"`:                              double.WithInputCol("x").WithOutputCol("X"),
		`"inputCol": not set`:                                            double,
		`there is no such param`:                                         double.WithInputCol("x").With(divisor.To(1)),
		`column "centred" is double, want string`:                        unary.New(types.String, strings.ToUpper).WithInputCol("centred"),
		"stage 2 is nil":                                                 nil,
		"panicked: oops":                                                 pipeline.NewTransformer(func(*pipeline.Binder) (pipeline.Kernel, error) { panic("oops") }),
	} {
		source := &spy{Frame: counting(3), size: 3}
		check.Error(t, check.Err(pipeline.New(centre.WithInputCol("x").WithOutputCol("centred"), last).Fit(t.Context(), source)), want)
		check.Equal(t, source.scans, nil)
	}
	check.Error(t, check.Err(centre.WithInputCol("x").Transform(t.Context(), counting(1))), "not fitted")
}

func TestTheDefaultOutputIsNamedAfterTheUID(t *testing.T) {
	stage := double.WithInputCol("X")
	check.Equal(t, check.Must(stage.Transform(t.Context(), counting(0))).Schema().Names(), []string{"x", stage.Params().UID() + "__output"})
}

func TestRowsKeepTheirOrderThroughDrops(t *testing.T) {
	model := pipeline.NewModel(
		double.WithInputCol("x").WithOutputCol("early"),
		dropMultiples.WithInputCol("x"),
		pipeline.NewModel(dropMultiples.WithInputCol("early").With(divisor.To(3))),
		double.WithInputCol("early").WithOutputCol("late"))
	var x, late []float64
	for i := range 100_000 {
		if i%2 != 0 && i%3 != 0 {
			x, late = append(x, float64(i)), append(late, float64(4*i))
		}
	}
	for _, workers := range []int{1, 7} {
		out := check.Must(model.Transform(t.Context(), counting(100_000), pipeline.Workers(workers)))
		check.Equal(t, out.Len(), len(x))
		for i, row := range check.Must(frame.Structs[struct{ X, Late float64 }](out)) {
			if row.X != x[i] || row.Late != late[i] {
				t.Fatalf("row %d is %v, want %v and %v", i, row, x[i], late[i])
			}
		}
	}
	check.Equal(t, doubles(check.Must(model.Transform(t.Context(), counting(8), pipeline.Select("x"))), "x"), []float64{1, 5, 7})
	check.Equal(t, check.Must(model.Transform(t.Context(), counting(1))).Len(), 0)
}

func TestOtherArrowTypesPassThroughUntouched(t *testing.T) {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "x", Type: arrow.PrimitiveTypes.Int8, Nullable: true},
		{Name: "time", Type: arrow.FixedWidthTypes.Time32s, Nullable: true, Metadata: arrow.MetadataFrom(map[string]string{"k": "v"})},
		{Name: "nanos", Type: arrow.FixedWidthTypes.Timestamp_ns, Nullable: true},
		{Name: "view", Type: arrow.BinaryTypes.StringView, Nullable: true},
		{Name: "coded", Type: &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}, Nullable: true},
		{Name: "list", Type: arrow.ListOf(arrow.BinaryTypes.String), Nullable: true},
	}, nil)
	record := func(rows string) arrow.RecordBatch {
		batch, _, err := array.RecordFromJSON(memory.NewGoAllocator(), schema, strings.NewReader("["+rows+"]"))
		return check.Must(batch, err)
	}
	const odd = `{"x": 1, "time": "01:02:03", "nanos": 123456789, "view": "more than twelve bytes", "coded": "a", "list": ["l"]}`
	df := check.Must(frame.FromArrow(schema, record(odd+`, {"x": 2, "coded": "a"}, {"x": 3},`+odd)))
	got := check.Must(dropMultiples.WithInputCol("x").Transform(t.Context(), df)).Arrow()[0]
	if want := record(odd + `, {"x": 3},` + odd); !array.RecordEqual(got, want) || !got.Schema().Equal(schema) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSelectRunsAndReadsOnlyWhatIsNeeded(t *testing.T) {
	df := check.Must(frame.New(frame.Col("x", []int{1, 2}), frame.Col("label", []int{0, 0}), frame.Col("id", []int{7, 8})))
	model := check.Must(pipeline.New(failAt(0).WithInputCol("label"), double.WithInputCol("x").WithOutputCol("y")).Fit(t.Context(), df))
	check.Equal(t, model.Inputs().Names(), []string{"x", "label"})

	source := &spy{Frame: df, size: 1}
	stream := check.Must(model.Stream(source, pipeline.Select("y", "id")))
	check.Equal(t, doubles(check.Must(frame.Collect(t.Context(), stream)), "y"), []float64{2, 4})
	check.Must(pipeline.New(centre.WithInputCol("y")).Fit(t.Context(), stream))
	check.Equal(t, source.scans, [][]string{{"x", "id"}, {"x"}})

	unlabelled := check.Must(df.Drop("label"))
	check.Equal(t, doubles(check.Must(model.Transform(t.Context(), unlabelled, pipeline.Select("y"))), "y"), []float64{2, 4})
	check.Error(t, check.Err(model.Transform(t.Context(), unlabelled)), "stage 1", `no column "label"`)
	check.Error(t, check.Err(model.Transform(t.Context(), df, pipeline.Select("z"))), `select: no column "z"`)
	dropper := pipeline.NewModel(dropMultiples.WithInputCol("label"), model)
	check.Error(t, check.Err(dropper.Transform(t.Context(), unlabelled, pipeline.Select("y"))), `no column "label"`)
}

func TestTheLowestRowWinsAndThenTheEarliestStage(t *testing.T) {
	model := pipeline.NewModel(
		dropMultiples.WithInputCol("x"),
		failAt(70_003).WithInputCol("x"), failAt(70_001).WithInputCol("x"), failAt(70_001).WithInputCol("x"),
		failAt(150_001).WithInputCol("x"), failAt(8).WithInputCol("x"))
	for _, source := range []frame.Source{counting(200_000), &spy{Frame: counting(200_000), size: 999}} {
		failure, _ := errors.AsType[*pipeline.StageError](check.Err(frame.Collect(t.Context(), check.Must(model.Stream(source)))))
		check.Equal(t, []any{failure.Position, failure.Row, failure.Column, failure.Value}, []any{3, int64(70_002), "x", "70001.0"})
	}
}

func TestABrokenKernelIsAnError(t *testing.T) {
	for want, kernel := range map[string]pipeline.Kernel{
		`gave column "y" 0 rows`:  func(*pipeline.Chunk) error { return nil },
		"did not call MayDrop":    func(c *pipeline.Chunk) error { c.Out[0].AppendNull(); c.Drop(0); return nil },
		"used as another type":    func(c *pipeline.Chunk) error { c.Out[0].AppendBool(true); return nil },
		`column "b", value 2: no`: func(c *pipeline.Chunk) error { return c.Blame(1, errors.New("no")) },
		`"a, b", value 1, 2: no`:  func(*pipeline.Chunk) error { return errors.New("no") },
	} {
		stage := pipeline.NewTransformer(func(b *pipeline.Binder) (pipeline.Kernel, error) {
			b.Input("a", nil)
			b.Input("b", nil)
			b.Output(types.Field{Name: "y", Type: types.Double})
			return kernel, nil
		})
		check.Error(t, check.Err(stage.Transform(t.Context(), check.Must(frame.New(frame.Col("a", []int{1}), frame.Col("b", []int{2}))))), want)
	}
}

func TestOverwriteKeepsTheColumnsPlace(t *testing.T) {
	blank := pipeline.NewTransformer(func(b *pipeline.Binder) (pipeline.Kernel, error) {
		b.Overwrite(types.Field{Name: params.InputCol.Get(b.Params()), Type: types.String})
		return func(c *pipeline.Chunk) error {
			for range c.Len {
				c.Out[0].AppendText("-")
			}
			return nil
		}, nil
	}, params.InputCol)
	out := check.Must(pipeline.NewModel(double.WithInputCol("x").WithOutputCol("y"), blank.WithInputCol("X")).Transform(t.Context(), counting(2)))
	check.Equal(t, out.Schema().String(), "x: string\ny: double\n")
	check.Equal(t, doubles(out, "y"), []float64{0, 2})
}

// endless yields the same frame until it is stopped, and counts how often.
func endless(yielded *int) frame.Source {
	df := counting(1000)
	return frame.NewSource(df.Schema(), func(context.Context) iter.Seq2[*frame.Frame, error] {
		return func(yield func(*frame.Frame, error) bool) {
			for yield(df, nil) {
				*yielded++
			}
		}
	})
}

// A synctest bubble fails if a goroutine outlives it.
func TestAStreamReadsLittleAheadAndLeavesNothingRunning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var yielded int
		stream := check.Must(pipeline.NewModel(double.WithInputCol("x")).Stream(endless(&yielded), pipeline.Workers(2)))
		for _, err := range stream.Scan(t.Context()) {
			check.OK(t, err)
			synctest.Wait()
			break
		}
		if yielded > 8 {
			t.Errorf("%d frames were read for a consumer that took one", yielded)
		}
	})
}

func TestCancellation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, run := range []func(context.Context, pipeline.Stage) error{
			func(ctx context.Context, stage pipeline.Stage) error {
				return check.Err(frame.Collect(ctx, check.Must(pipeline.NewModel(stage).Stream(endless(new(int))))))
			},
			func(ctx context.Context, stage pipeline.Stage) error {
				return check.Err(pipeline.New(stage, centre.WithInputCol("y")).Fit(ctx, endless(new(int))))
			},
			func(ctx context.Context, stage pipeline.Stage) error {
				return check.Err(pipeline.NewModel(stage).Transform(ctx, counting(100_000)))
			},
		} {
			ctx, cancel := context.WithCancel(t.Context())
			stage := unary.New(types.Double, func(x float64) float64 { cancel(); return x }).WithInputCol("x").WithOutputCol("y")
			check.Equal(t, errors.Is(run(ctx, stage), context.Canceled), true)
		}
	})
}

func TestWantsListsTheTypesThatStagesAgreeOn(t *testing.T) {
	upper := unary.New(types.String, strings.ToUpper)
	check.Equal(t, pipeline.New(
		centre.WithInputCol("x").WithOutputCol("made"), double.WithInputCol("made"), double.WithInputCol("x"),
		upper.WithInputCol("zip"), upper.WithInputCol("disputed"), double.WithInputCol("disputed"),
	).Wants(), []pipeline.Want{{Name: "x", Required: types.Double}, {Name: "zip", Required: types.String}, {Name: "disputed"}})
}

func TestChunksOfWideVectorsAreShort(t *testing.T) {
	const size = 1 << 16
	var longest atomic.Int64
	widen := pipeline.NewTransformer(func(b *pipeline.Binder) (pipeline.Kernel, error) {
		b.Input("x", nil)
		b.Output(types.Field{Name: "v", Type: types.VectorType, Size: size})
		return func(c *pipeline.Chunk) error {
			longest.Store(max(longest.Load(), int64(c.Len)))
			colbuf.Of(c.Out[0]).GrowDense(c.Len, size)
			return nil
		}, nil
	})
	ignore := unary.New(types.Double, func(types.Vector) float64 { return 1 }).WithInputCol("v").WithOutputCol("y")
	model := check.Must(pipeline.New(widen, ignore, centre.WithInputCol("y")).Fit(t.Context(), counting(300), pipeline.Workers(1)))
	check.Equal(t, check.Must(model.Transform(t.Context(), counting(300), pipeline.Select("y"))).Len(), 300)
	if longest.Load() > 16 {
		t.Errorf("a chunk had %d rows of half a megabyte", longest.Load())
	}
}

// Arrow counts a slice's nulls on first use, without a lock. The race detector is the judge.
func TestWorkersShareASliceOfVectors(t *testing.T) {
	vectors := slices.Repeat([]*types.Vector{new(types.Sparse(9, []int32{1}, []float64{2})), nil}, 20_000)
	df := check.Must(frame.New(frame.Col("v", vectors))).Slice(2, 30_000)
	size := unary.New(types.Int, func(v types.Vector) int { return v.Size }).WithInputCol("v").WithOutputCol("size")
	out := check.Must(size.Transform(t.Context(), df, pipeline.Workers(8)))
	check.Equal(t, check.Must(frame.Values[*int](out.Slice(29_996, 29_998), "size")), []*int{new(9), nil})
}
