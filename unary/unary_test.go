package unary_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/pipeline/pipelinetest"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

// gives checks a function's answers, and that it passes the conformance kit.
func gives[I, O, In, Out any](t *testing.T, stage *unary.UnaryTransformer[I, O], in []In, want []Out) {
	t.Helper()
	isolated := new(registry.Registry)
	stage = registry.RegisterIn(isolated, "f", stage).WithInputCol("in").WithOutputCol("out")
	df := check.Must(frame.New(frame.Col("in", in)))
	check.Equal(t, check.Must(frame.Values[Out](check.Must(stage.Transform(t.Context(), df)), "out")), want)
	check.OK(t, pipelinetest.Check(stage, df, modelio.WithRegistry(isolated)))
}

func fails[I, O, In any](t *testing.T, stage *unary.UnaryTransformer[I, O], in []In) error {
	return check.Err(stage.WithInputCol("in").Transform(t.Context(), check.Must(frame.New(frame.Col("in", in)))))
}

func TestNullInNullOut(t *testing.T) {
	in, want := []*string{nil, new("ab"), new(""), nil, nil, new("c")}, []*int{nil, new(2), new(0), nil, nil, new(1)}
	gives(t, unary.New(types.Int, func(s string) int { return len(s) }), in, want)
	gives(t, unary.NewChunk(types.Int, func(dst []int, src []string) error {
		for i, s := range src {
			dst[i] = len(s)
		}
		return nil
	}), in, want)
	gives(t, unary.NewAppend(types.StringBytes, func(dst []byte, s string) ([]byte, error) { return append(append(dst, s...), '!'), nil }),
		in, []*string{nil, new("ab!"), new("!"), nil, nil, new("c!")})
}

func TestPointersSeeAndMakeNulls(t *testing.T) {
	gives(t, unary.New(types.Nullable(types.Double), func(x *float64) *float64 {
		if x == nil {
			return new(-1.0)
		}
		return nil
	}), []*int32{nil, new(int32(3))}, []*float64{new(-1.0), nil})
}

func TestANilSliceIsEmptyAndANullElementIsAnError(t *testing.T) {
	gives(t, unary.New(types.Array(types.Int), func(int) []int { return nil }), []int{1, 2}, []*[]int{{}, {}})
	withNull := [][]*int{{new(1)}, {new(2), nil}}
	gives(t, unary.New(types.Int, func(list []*int) int { return len(list) }), withNull, []int{1, 2})
	err := fails(t, unary.New(types.Int, func(list []int) int { return len(list) }), withNull)
	check.Error(t, err, `row 2, column "in", value [2, NULL]`, "use []*int")
	check.Equal(t, errors.Is(err, colbuf.ErrNull), true)
}

func TestNamedAndNestedTypes(t *testing.T) {
	type meters float64
	type span struct {
		From time.Time `coltype:"date"`
		Tags map[int]string
	}
	gives(t, unary.New(types.Of[meters](), func(m meters) meters { return 2 * m }), []uint8{1, 200}, []float64{2, 400})
	day := time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC)
	gives(t, unary.New(types.Of[[]span](), func(at time.Time) []span { return []span{{at, map[int]string{2: "b", 1: "a"}}} }).WithExamples(day),
		[]time.Time{day.Add(time.Hour), day.Add(-time.Hour)},
		[][]span{{{day, map[int]string{1: "a", 2: "b"}}}, {{day.AddDate(0, 0, -1), map[int]string{1: "a", 2: "b"}}}})
}

func TestTypesAreCheckedAtBind(t *testing.T) {
	err := fails(t, unary.New(types.Int, func(n int) int { return n }), []float64{})
	check.Error(t, err, `column "in" is double, want int64`)
	check.Equal(t, errors.Is(err, pipeline.ErrType), true)
	check.Error(t, fails(t, unary.New(types.Int, func(any) int { return 0 }), []int{}), "has no column type")
	check.Error(t, fails(t, unary.NewAppend(types.Int, func(dst, _ int) (int, error) { return dst, nil }), []int{}), "NewAppend needs")

	wholeNumbers := unary.New(types.Double, func(x float64) float64 { return x }).WithInputCheck(func(f types.Field) error {
		if !f.Type.Kind().IsInteger() {
			return errors.New("want a whole number")
		}
		return nil
	})
	check.OK(t, fails(t, wholeNumbers, []int8{1}))
	check.Error(t, fails(t, wholeNumbers, []float32{1}), `column "in" is float: want a whole number`)
}

func TestErrorsAndPanicsNameTheRow(t *testing.T) {
	err := fails(t, unary.NewErr(types.Int, strconv.Atoi), []string{"1", "x\n", "y"})
	check.Error(t, err, `row 2, column "in", value "x\n"`)
	check.Equal(t, errors.Is(err, strconv.ErrSyntax), true)

	err = fails(t, unary.New(types.Int, func(n int) int { return 1 / n }), []int{1, 1, 0})
	check.Error(t, err, "row 3", "panicked", "divide by zero")
	panicked, _ := errors.AsType[*pipeline.PanicError](err)
	check.Equal(t, strings.Contains(string(panicked.Stack), "unary_test.go"), true)

	check.Error(t, fails(t, unary.New(types.VectorType, func(i int32) types.Vector { return types.Sparse(2, []int32{i}, []float64{1}) }),
		[]int32{1, 2}), "row 2", "index 2")
}

func TestSeveralColumnsThroughAStruct(t *testing.T) {
	type body struct {
		Weight float64  `col:"kg"`
		Extra  *float64 `col:"extra"`
	}
	total := unary.New(types.Double, func(b body) float64 {
		if b.Extra == nil {
			return b.Weight
		}
		return b.Weight + *b.Extra
	}).WithExamples(body{1, nil})
	isolated := new(registry.Registry)
	total = registry.RegisterIn(isolated, "total", total).WithOutputCol("out")
	df := check.Must(frame.New(frame.Col("KG", []*int{new(70), nil, new(80)}), frame.Col("extra", []*float64{new(1.0), new(2.0), nil})))
	results := func(stage *unary.UnaryTransformer[body, float64]) []*float64 {
		check.OK(t, pipelinetest.Check(stage, df, modelio.WithRegistry(isolated)))
		return check.Must(frame.Values[*float64](check.Must(stage.Transform(t.Context(), df)), "out"))
	}
	check.Equal(t, results(total), []*float64{new(71.0), nil, new(80.0)})
	check.Equal(t, results(total.WithInputCols("extra", "extra")), []*float64{new(2.0), new(4.0), nil})
	check.Error(t, check.Err(total.WithInputCols("kg").Transform(t.Context(), df)), "a struct of 2 fields")
	check.Equal(t, total.Signature(), "struct<kg:double,extra:double?> -> double")
	gives(t, unary.New(types.Double, func(b body) float64 { return b.Weight }), []*body{{Weight: 3}, nil}, []*float64{new(3.0), nil})
}

func TestAPlainFunctionMayKeepAndChangeItsArgument(t *testing.T) {
	var mutex sync.Mutex
	var kept [][]string
	numbers := make([]int, 5000)
	for i := range numbers {
		numbers[i] = i
	}
	model := pipeline.NewModel(
		unary.New(types.Array(types.String), func(n int) []string { return []string{"", fmt.Sprintf("%04d", n)} }).WithInputCol("n").WithOutputCol("a"),
		unary.New(types.Bool, func(list []string) bool {
			mutex.Lock()
			defer mutex.Unlock()
			list[0], kept = "changed", append(kept, list)
			return true
		}).WithInputCol("a"))
	out := check.Must(model.Transform(t.Context(), check.Must(frame.New(frame.Col("n", numbers)))))
	slices.SortFunc(kept, slices.Compare)
	for i, list := range check.Must(frame.Values[[]string](out, "a")) {
		if text := fmt.Sprintf("%04d", i); !slices.Equal(kept[i], []string{"changed", text}) || !slices.Equal(list, []string{"", text}) {
			t.Fatalf("row %d: the function kept %q, and the column holds %q", i, kept[i], list)
		}
	}
}

func TestAnAppendFunctionMayReturnItsInput(t *testing.T) {
	gives(t, unary.NewAppend(types.Array(types.Double), func(dst, in []float64) ([]float64, error) {
		if len(in) > 1 {
			return in, nil
		}
		return append(dst, -1), nil
	}), [][]float64{{1, 2}, {3}, {4, 5}}, [][]float64{{1, 2}, {-1}, {4, 5}})
}

func ExampleNewErr() {
	parse := unary.NewErr(types.Int, strconv.Atoi)

	df, _ := frame.New(frame.Col("age", []string{"42", "old"}))
	_, err := parse.WithInputCol("age").Transform(context.Background(), df)
	failure, _ := errors.AsType[*pipeline.StageError](err)
	fmt.Println(failure.Row, failure.Column, failure.Value, errors.Is(err, strconv.ErrSyntax))
	// Output: 2 age "old" true
}

func ExampleNewChunk() {
	plus5 := unary.NewChunk(types.Double, func(dst, src []float64) error {
		for i, x := range src {
			dst[i] = x + 5
		}
		return nil
	})

	df, _ := frame.New(frame.Col("x", []float64{1, 2}))
	out, _ := plus5.WithInputCol("x").WithOutputCol("y").Transform(context.Background(), df)
	fmt.Println(frame.Values[float64](out, "y"))
	// Output: [6 7] <nil>
}

func ExampleNewAppend() {
	words := unary.NewAppend(types.Array(types.String), func(dst []string, s string) ([]string, error) {
		return slices.AppendSeq(dst, strings.FieldsSeq(s)), nil
	})

	df, _ := frame.New(frame.Col("text", []string{"to be", "or not"}))
	out, _ := words.WithInputCol("text").WithOutputCol("words").Transform(context.Background(), df)
	fmt.Println(frame.Values[[]string](out, "words"))
	// Output: [[to be] [or not]] <nil>
}

func ExampleNew_severalColumns() {
	type body struct {
		Kilograms float64 `col:"weight"`
		Meters    float64 `col:"height"`
	}
	bmi := unary.New(types.Double, func(b body) float64 { return b.Kilograms / (b.Meters * b.Meters) })

	df, _ := frame.New(frame.Col("weight", []int{80}), frame.Col("height", []float64{2}))
	out, _ := bmi.WithOutputCol("bmi").Transform(context.Background(), df)
	fmt.Println(frame.Values[float64](out, "bmi"))
	// Output: [20] <nil>
}
