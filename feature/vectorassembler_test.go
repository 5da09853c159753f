package feature_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

func assemblerOf(inputs ...string) *pipeline.FuncTransformer {
	return feature.VectorAssembler.WithInputCols(inputs...).WithOutputCol("out")
}

// By Spark 4.1's estimate a sparse vector takes 12 bytes a value, a dense one 8 bytes a slot, and the
// sparse form 16 bytes more beside those.
func TestVectorAssemblerTurnsDenseWhereSparkDoes(t *testing.T) {
	for size, fewestDense := range map[int]int{2: 0, 3: 1, 4: 2, 5: 2, 6: 3, 7: 4, 8: 4, 9: 5, 10: 6, 100: 66} {
		rows := make([]types.Vector, size+1) // by the number of values that are not zero
		for count := range rows {
			rows[count] = types.Dense(append(slices.Repeat([]float64{1}, count), make([]float64, size-count)...)...)
		}
		df := numVectors(rows...)
		for count, v := range outValues[types.Vector](numRun(t, assemblerOf("v"), df, df)) {
			if v.IsDense() != (count >= fewestDense) {
				t.Errorf("%d values of %d: got dense %t", count, size, v.IsDense())
			}
		}
	}
}

func TestVectorAssemblerChoosesTheSmallerForm(t *testing.T) {
	df := tableOf(
		frame.Col("v", []types.Vector{types.Dense(1, 0, 2), types.Sparse(3, []int32{0, 2}, []float64{0, 9}), types.Sparse(1<<30, nil, nil)}),
		frame.Col("b", []bool{true, false, true}),
		frame.Col("i", []int8{3, 0, 0}))
	got := outValues[types.Vector](check.Must(numTry(t, assemblerOf("b", "v", "i"), df, df)))
	check.Equal(t, got, []types.Vector{
		types.Dense(1, 1, 0, 2, 3), types.Sparse(5, []int32{3}, []float64{9}), types.Sparse(1<<30+2, []int32{0}, []float64{1}),
	})

	// Columns of numbers alone take another path, which must agree.
	df = tableOf(frame.Col("v", []float64{2, 2, 0}), frame.Col("w", []float64{1, 0, 3}), frame.Col("z", []float64{0, 0, 0}))
	got = outValues[types.Vector](numRun(t, assemblerOf("v", "w", "z", "z", "z"), df, df))
	check.Equal(t, got, []types.Vector{ // Spark stores two values of five as dense
		types.Dense(2, 1, 0, 0, 0), types.Sparse(5, []int32{0}, []float64{2}), types.Sparse(5, []int32{1}, []float64{3}),
	})
}

func TestVectorAssemblerInvalid(t *testing.T) {
	nan := math.NaN()
	df := withVectorSize(tableOf(
		frame.Col("v", []*types.Vector{new(types.Dense(nan, 1)), nil, new(types.Dense(1, 2)), new(types.Dense(3, 4))}),
		frame.Col("x", []*float64{new(5.0), new(6.0), nil, &nan})), 2)
	stage := assemblerOf("v", "x")
	check.Equal(t, numRows(numRun(t, stage.With(keepInvalid), df, df)), [][]float64{{nan, 1, 5}, {nan, nan, 6}, {1, 2, nan}, {3, 4, nan}})
	check.Equal(t, numRows(numRun(t, stage.With(skipInvalid), df, df)), [][]float64{{nan, 1, 5}})
	check.Equal(t, numRows(numRun(t, assemblerOf("x").With(skipInvalid), df, df)), [][]float64{{5}, {6}})
	check.Equal(t, numRows(numRun(t, assemblerOf("x").With(keepInvalid), df, df)), [][]float64{{5}, {6}, {nan}, {nan}})
	numFails(t, stage, df, df, "row 2", `column "v"`, "handleInvalid")
	numFails(t, assemblerOf("x"), df, df.Slice(3, 4), `column "x"`, "NaN")
	numFails(t, stage.With(keepInvalid), withVectorSize(df, 0), df, "VectorSizeHint")
	numFails(t, stage.With(skipInvalid), df, withVectorSize(df, 3), "size 2, but its column declares size 3")
	numFails(t, assemblerOf("v"), columnV("a"), df, "want numbers, booleans or vectors")
}

func TestVectorAssemblerRefusesAbsurdSizes(t *testing.T) {
	wide := columnV(types.Sparse(1<<30, nil, nil))
	numFails(t, assemblerOf("v", "v"), wide, wide, "row 1", "slots in all")
	numFails(t, assemblerOf("v", "v"), withVectorSize(wide, 1<<30), wide, "slots in all")
	null := withVectorSize(columnV[*types.Vector](nil), 1<<30)
	numFails(t, assemblerOf("v").With(keepInvalid), null, null, "NaNs")
}

func TestVectorAssemblerNamesSlots(t *testing.T) {
	df := withVectorSize(tableOf(
		frame.Col("v", []types.Vector{types.Dense(1), types.Dense(2)}),
		frame.Col("town", []string{"Oslo", "Rome"}),
		frame.Col("land", []string{"one", "one"}),
		frame.Col("age", []int{30, 40})), 1)
	p := pipeline.New(
		feature.StringIndexer.WithInputCols("town", "land").WithOutputCols("t", "l"),
		feature.OneHotEncoder.WithInputCols("t", "l").WithOutputCols("city", "empty"), // one category gives no slot
		assemblerOf("city", "empty", "v", "t", "age").With(keepInvalid))
	field := numField(numRun(t, p, df, df), "out")
	check.Equal(t, field.Size, 4)
	for i, want := range []types.Attribute{
		{Name: "city_Oslo", Level: types.Binary},
		{Name: "v_0", Level: types.Numeric},
		{Name: "t", Level: types.Nominal, Labels: []string{"Oslo", "Rome"}},
		{Name: "age", Level: types.Numeric},
	} {
		check.Equal(t, field.Slot(i), want)
	}
}

// A chunk is assembled by column where it can be, and one row never is.
func TestVectorAssemblerGivesAChunkWhatItGivesEachRow(t *testing.T) {
	const rows = 7
	random := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		zeros, gaps := random.IntN(3)*random.IntN(30), random.IntN(2)*random.IntN(3)
		number := func() float64 {
			switch n := random.IntN(100); {
			case n < zeros:
				return math.Copysign(0, random.NormFloat64())
			case n < zeros+gaps:
				return []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[random.IntN(3)]
			}
			return random.NormFloat64()
		}
		names, kinds := strings.Split("abcdefg"[:1+random.IntN(7)], ""), 1+random.IntN(5)
		var columns []frame.Series
		for _, name := range names {
			kind, size := random.IntN(kinds), random.IntN(9)
			numbers, flags, vectors := make([]*float64, rows), make([]bool, rows), make([]types.Vector, rows)
			for row := range rows {
				flags[row] = number() != 0
				if random.IntN(100) >= gaps {
					numbers[row] = new(number())
				}
				v, isDense := types.Vector{Size: size}, kind == 2 || kind == 4 && random.IntN(2) == 0
				for slot := range size {
					if isDense {
						v.Values = append(v.Values, number())
					} else if random.IntN(4) == 0 {
						v.Indices, v.Values = append(v.Indices, int32(slot)), append(v.Values, number())
					}
				}
				vectors[row] = v
			}
			columns = append(columns, []frame.Series{frame.Col(name, numbers), frame.Col(name, flags), frame.Col(name, vectors)}[min(kind, 2)])
		}
		df, stage := tableOf(columns...), assemblerOf(names...).With(skipInvalid)
		if kinds <= 2 && random.IntN(2) == 0 {
			stage = stage.With(keepInvalid)
		}
		var want []types.Vector
		for row := range rows {
			want = append(want, outValues[types.Vector](check.Must(stage.Transform(t.Context(), df.Slice(row, row+1))))...)
		}
		got := outValues[types.Vector](check.Must(stage.Transform(t.Context(), df)))
		check.Equal(t, fmt.Sprint(got), fmt.Sprint(want)) // which tells -0 from 0
	}
}
