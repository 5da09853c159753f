package colbuf

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/types"
)

func Example() {
	words := New(types.Array(types.String))
	words.Child(0).AppendText("to")
	words.Child(0).AppendText("be")
	words.EndRow()
	words.AppendNull()

	start, end := words.Span(0)
	fmt.Println(words.Len(), end-start, words.Child(0).LentText(start), words.IsNull(1))
	// Output: 2 2 to true
}

func TestNullsSurviveAnyOffset(t *testing.T) {
	random, from := rand.New(rand.NewPCG(3, 4)), New(types.Double)
	clear(Grow[float64](from, 400))
	for i := range 400 {
		if random.IntN(3) == 0 && (i < 100 || i > 250) {
			from.SetNull(i)
		}
	}
	whole := from.Arrow(0, 400)
	for range 500 {
		viaArrow, viaRows := New(types.Double), New(types.Double)
		var want []int
		for range 3 {
			start := random.IntN(400)
			end := start + random.IntN(401-start)
			for i := start; i < end; i++ {
				if from.IsNull(i) {
					want = append(want, viaRows.Len()+i-start)
				}
			}
			part := from.Arrow(start, end)
			check.Equal(t, part.NullN(), len(slices.Collect(from.NullsIn(start, end))))
			if random.IntN(2) == 0 {
				check.OK(t, viaArrow.AppendArrow(part, 0, end-start))
			} else {
				check.OK(t, viaArrow.AppendArrow(whole, start, end))
			}
			check.OK(t, viaRows.AppendRows(from, start, end))
		}
		if !slices.Equal(slices.Collect(viaArrow.Nulls()), want) || !slices.Equal(slices.Collect(viaRows.Nulls()), want) {
			t.Fatalf("nulls are %v through Arrow and %v by rows, want %v", viaArrow.nulls, viaRows.nulls, want)
		}
		check.Equal(t, viaRows.NextNull(0), append(want, viaRows.Len())[0])
	}
}

func TestWidens(t *testing.T) {
	for _, c := range []struct {
		from, to string
		want     bool
	}{
		{"uint64", "double", true}, {"decimal(9,2)", "double", true}, {"int16", "float", true}, {"uint8", "int16", true},
		{"date", "timestamp", true}, {"null", "vector", true}, {"map<int8,array<float>>", "map<int64,array<double>>", true},
		{"struct<a:int8,B:string>", "struct<b:string>", true},
		{"double", "float", false}, {"int32", "float", false}, {"int8", "uint64", false}, {"uint32", "int32", false},
		{"boolean", "double", false}, {"string", "bytes", false}, {"timestamp", "date", false}, {"double", "int64", false},
		{"array<double>", "vector", false}, {"struct<a:int8>", "struct<b:int8>", false},
	} {
		if got := Widens(check.Must(types.Parse(c.from)), check.Must(types.Parse(c.to))); got != c.want {
			t.Errorf("Widens(%s, %s) = %v", c.from, c.to, got)
		}
	}
}

func TestAnExportedArrayIsNeverWrittenAgain(t *testing.T) {
	c := New(types.Double)
	copy(Grow[float64](c, 2), []float64{1, 2})
	exported := c.Arrow(0, 2)
	c.Reset()
	copy(Grow[float64](c, 2), []float64{3, 4})
	c.Reset()
	check.OK(t, c.AppendArrow(exported, 0, 1))
	Grow[float64](c, 1)[0] = 5
	check.Equal(t, exported.String(), "[1 2]")
}

func TestANullRowKeepsNothingOfAnEarlierChunk(t *testing.T) {
	c := New(types.Int64)
	Grow[int64](c, 1)[0] = 42
	c.Reset()
	Grow[int64](c, 1)
	c.SetNull(0)
	check.Equal(t, c.Arrow(0, 1).Data().Buffers()[1].Bytes(), make([]byte, 8))
}

func TestFitSplitsWhatArrowCannotAddress(t *testing.T) {
	defer func(limit int) { maxOffset = limit }(maxOffset)
	maxOffset = 10
	c := New(types.Array(types.String))
	for _, size := range []int{4, 4, 4, 11} {
		c.Child(0).AppendText(strings.Repeat("x", size))
		c.EndRow()
	}
	check.Equal(t, check.Must(c.Fit(0, 4)), 2)
	check.Equal(t, c.Arrow(2, check.Must(c.Fit(2, 4))).String(), `[["xxxx"]]`)
	check.Error(t, check.Err(c.Fit(3, 4)), "one value")
}

func TestValuesRefusesAnotherTypeOfTheSameWidth(t *testing.T) {
	defer func() { check.Error(t, recover().(error), "type int64 was used as another type") }()
	Values[float64](New(types.Int64))
}

func TestFloatsPrintExactly(t *testing.T) {
	c := New(types.Double)
	copy(Grow[float64](c, 7), []float64{5, math.Copysign(0, -1), 0.1, 1e16, 1e-7, math.Inf(-1), math.NaN()})
	var got []string
	for i := range c.Len() {
		got = append(got, string(c.AppendScalar(nil, i)))
	}
	check.Equal(t, got, []string{"5.0", "-0.0", "0.1", "1e+16", "1e-07", "-Infinity", "NaN"})
}

func TestLoadReplacesTheRowWithTextOfAnyLength(t *testing.T) {
	type row struct {
		Text   *string
		Number *float64
	}
	codec, c := check.Must(NewCodec[row](types.Of[row]())), New(types.Of[row]())
	for i := range 60 {
		want := row{new("abcdefghijklmnopqrst"[:i%20]), new(float64(i))}
		if i%7 == 0 {
			want = row{}
		}
		var got row
		check.OK(t, codec.Load(c, &want))
		check.OK(t, codec.Read(c, 0, &got))
		check.Equal(t, got, want)
		check.Equal(t, []int{c.Child(0).Len(), c.Child(1).Len()}, []int{1, 1})
	}
}
