package frame_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

func ExampleFromStructs() {
	type person struct {
		Name   string   `col:"name"`
		Height *float64 `col:"height"`
	}
	df, _ := frame.FromStructs([]person{{"mike", new(166.0)}, {"tom", nil}})
	fmt.Print(df)
	fmt.Print(df.Schema())
	// Output:
	// +----+------+
	// |name|height|
	// +----+------+
	// |mike|166.0 |
	// |tom |NULL  |
	// +----+------+
	// name: string
	// height: double
}

type (
	level int8
	point struct {
		X    float32
		Tags []*string
	}
	everything struct {
		Flag   bool
		Level  level
		Count  uint64
		Text   string
		Data   []byte
		Day    time.Time `coltype:"date"`
		When   *time.Time
		Grid   [][]int
		Scores map[string]*float64
		Point  *point
		Vector *types.Vector
		Bools  []bool
	}
)

var samples = []everything{
	{
		true, -3, math.MaxUint64, "ö", []byte{0, 255}, time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC),
		new(time.Date(9999, 12, 31, 23, 59, 59, 999999000, time.UTC)), [][]int{{1}, {}, {2, 3}},
		map[string]*float64{"b": new(math.NaN()), "a": nil}, &point{1.5, []*string{nil, new("x")}},
		new(types.Sparse(5, []int32{1, 4}, []float64{2, 3})), []bool{true, false},
	},
	{},
	{Vector: new(types.Dense(1, 2)), Point: &point{}},
}

func TestEveryTypeRoundTrips(t *testing.T) {
	var rows []everything
	for range 50 { // past the first word of nulls
		rows = append(rows, samples...)
	}
	df := check.Must(frame.FromStructs(rows))
	for _, record := range df.Arrow() {
		check.OK(t, array.ValidateRecordFull(record))
	}
	df = check.Must(frame.FromArrow(df.Schema().Arrow(), df.Arrow()...))
	for _, start := range []int{0, 1, 7, 63, 65, 150} {
		check.Equal(t, check.Must(frame.Structs[everything](df.Slice(start, 1000))), rows[start:])
	}
}

func TestTableOfEveryType(t *testing.T) {
	row := strings.Split(check.Must(frame.FromStructs(samples[:1])).String(), "\n")[3]
	check.Equal(t, row, "|true|-3   |18446744073709551615|ö   |[00 FF]|1969-12-31|9999-12-31T23:59:59.999999Z|"+
		"[[1], [], [2, 3]]|{a -> NULL, b -> NaN}|{1.5, [NULL, x]}|(5,[1,4],[2.0,3.0])|[true, false]|")
}

func TestTableLinesUpEscapesAndCuts(t *testing.T) {
	df := check.Must(frame.New(
		frame.Col("名\n", []string{"日本語", "👩‍🚀e\u0301", "\x1b[2J\xff", "a\u202eb", strings.Repeat("語", 1e5), "unseen"}),
		frame.Col("unseen", make([]int, 6))))
	check.Equal(t, df.Table(5, 1, 12), `+-----------+
|名\n       |
+-----------+
|日本語     |
|`+"👩‍🚀e\u0301"+`        |
|\x1b[2J\xff|
|a\u202eb   |
|語語語語...|
+-----------+
showing 5 of 6 rows
showing 1 of 2 columns
`)
}

func TestFramesAreImmutable(t *testing.T) {
	values := [][]float64{{1, 2}}
	df := check.Must(frame.New(frame.Col("x", values)))
	values[0][0] = 9
	check.Must(frame.Values[[]float64](df, "x"))[0][1] = 9
	check.Equal(t, check.Must(frame.Values[[]float64](df, "x")), [][]float64{{1, 2}})
}

func TestMistakes(t *testing.T) {
	df := check.Must(frame.New(frame.Col("x", []*float64{new(1.0), nil}), frame.Col("l", [][]*int{{new(1)}, {nil}})))
	check.Error(t, check.Err(frame.New(frame.Col("a", []int{}), frame.Col("b", []int{1}))), `column "b" has 1 rows, but "a" has 0`)
	check.Error(t, check.Err(frame.New(frame.Col("a", []any{1}))), `column "a"`, "no column type")
	check.Error(t, check.Err(frame.New(frame.Col("v", []types.Vector{{}, {Size: 2, Values: []float64{1}}}))), `column "v": row 2`)
	check.Error(t, check.Err(frame.FromStructs([]int{1})), "must be a struct")
	check.Error(t, check.Err(frame.Values[float64](df, "x")), `row 2: column "x"`, "use *float64")
	check.Equal(t, errors.Is(check.Err(frame.Values[[]int](df, "l")), colbuf.ErrNull), true)
	check.Error(t, check.Err(frame.Values[int](df, "x")), `column "x" has type double`)
	check.Error(t, check.Err(df.Drop("y")), `no column "y"`)
}

func TestSelectDropHead(t *testing.T) {
	df := check.Must(frame.New(frame.Col("a", []int{1, 2, 3}), frame.Col("b", []int{4, 5, 6}), frame.Col("c", []int{7, 8, 9})))
	check.Equal(t, check.Must(df.Select("c", "A")).Schema().Names(), []string{"c", "a"})
	check.Equal(t, check.Must(df.Drop("B")).Schema().Names(), []string{"a", "c"})
	check.Equal(t, check.Must(frame.Values[int](df.Head(2), "b")), []int{4, 5})
	check.Equal(t, []int{df.Head(9).Len(), df.Head(-1).Len()}, []int{3, 0})
}

func fromJSON(t arrow.DataType, values string) *frame.Frame {
	data, _, err := array.FromJSON(memory.NewGoAllocator(), t, strings.NewReader(values))
	schema := arrow.NewSchema([]arrow.Field{{Name: "x", Type: t, Nullable: true}}, nil)
	record := array.NewRecordBatch(schema, []arrow.Array{check.Must(data, err)}, int64(data.Len()))
	defer data.Release()
	defer record.Release()
	return check.Must(frame.FromArrow(schema, record))
}

func TestEveryArrowStorageIsRead(t *testing.T) {
	long := strings.Repeat("x", 20)
	for _, storage := range []arrow.DataType{
		arrow.BinaryTypes.String, arrow.BinaryTypes.LargeString, arrow.BinaryTypes.StringView,
		&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String},
	} {
		df := fromJSON(storage, `["skipped", "a", null, "", "`+long+`", "a"]`).Slice(1, 6)
		check.Equal(t, check.Must(frame.Values[*string](df, "x")), []*string{new("a"), nil, new(""), &long, new("a")})
	}
	for _, storage := range []arrow.DataType{
		arrow.LargeListOf(arrow.PrimitiveTypes.Uint8), arrow.FixedSizeListOf(2, arrow.FixedWidthTypes.Float16),
		arrow.ListOf(&arrow.Decimal128Type{Precision: 30, Scale: 22}),
	} {
		df := fromJSON(storage, `[[0, 0], [1, 2], null, [3, 4]]`).Slice(1, 4)
		check.Equal(t, check.Must(frame.Values[*[]float64](df, "x")), []*[]float64{{1, 2}, nil, {3, 4}})
	}
	decimals := fromJSON(&arrow.Decimal128Type{Precision: 9, Scale: 3}, `["-0.005", "1234.567"]`)
	check.Equal(t, check.Must(frame.Values[float64](decimals, "x")), []float64{-0.005, 1234.567})
	seconds := fromJSON(arrow.FixedWidthTypes.Timestamp_s, `["1960-01-02T03:04:05Z"]`)
	check.Equal(t, check.Must(frame.Values[time.Time](seconds, "x")), []time.Time{time.Date(1960, 1, 2, 3, 4, 5, 0, time.UTC)})
	check.Equal(t, check.Must(frame.Values[*[]string](fromJSON(arrow.Null, `[null]`), "x")), []*[]string{nil})
}

func TestArrowIsNotCopied(t *testing.T) {
	df := fromJSON(arrow.PrimitiveTypes.Int64, `[1, 2]`)
	address := func(f *frame.Frame) *int64 { return &f.Arrow()[0].Column(0).(*array.Int64).Int64Values()[0] }
	if again := check.Must(frame.FromArrow(df.Schema().Arrow(), df.Arrow()...)); address(again) != address(df) {
		t.Error("the values were copied")
	}
}

func TestSourceChecksItsFrames(t *testing.T) {
	ints, text := check.Must(frame.New(frame.Col("x", []int{1}))), check.Must(frame.New(frame.Col("x", []string{"a"})))
	of := func(frames ...*frame.Frame) frame.Source {
		return frame.NewSource(ints.Schema(), func(context.Context) iter.Seq2[*frame.Frame, error] {
			return func(yield func(*frame.Frame, error) bool) {
				for i := 0; i < len(frames) && yield(frames[i], nil); i++ {
					continue
				}
			}
		})
	}
	check.Equal(t, check.Must(frame.Collect(t.Context(), of(ints, ints))).Len(), 2)
	check.Error(t, check.Err(frame.Collect(t.Context(), of(ints, text))), `column "x" is stored as utf8`)
}
