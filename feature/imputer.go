package feature

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/stats"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// The params of [Imputer], beside [RelativeError].
var (
	Strategy     = params.New("strategy", "what takes the place of a missing value", "mean", params.OneOf("mean", "median", "mode"))
	MissingValue = params.New("missingValue", "the value that is missing, as null always is", math.NaN())
)

// Imputer replaces null and missingValue, in each of its columns of numbers, with the mean, median or
// mode of the other values in the fit. NaN never counts towards those, and is left in place if
// missingValue is something else. The median is a value of the data, and a tied mode is the least.
//
// An output has its input's type, so a mean of integers is truncated; decimals become doubles.
// It may take the place of its own input.
var Imputer = stock.Register("Imputer",
	pipeline.NewEstimator(learnImputer, imputerModel, oneOrManyColumns(Strategy, MissingValue, RelativeError)...))

// ImputerState is what an [Imputer] learns.
type ImputerState struct {
	// Surrogates has the replacement for each input column, under its name in the params.
	Surrogates map[string]float64 `json:"surrogates"`
}

func learnImputer(b *pipeline.Binder) (func() *numberFit[ImputerState], error) {
	p := b.Params()
	inputs, outputs, err := columnPairs(p)
	for k, input := range inputs {
		declareImputed(b, b.Input(input, types.Double), outputs[k])
	}
	strategy, relativeError := Strategy.Get(p), RelativeError.Get(p)
	if strategy == "mode" {
		relativeError = 0
	}
	learn := func(columns []numberStat) (ImputerState, error) {
		state := ImputerState{map[string]float64{}}
		for k, input := range inputs {
			if columns[k].count == 0 {
				return state, fmt.Errorf("%w: column %q has only null, NaN or missing values", ErrNoRows, input)
			}
			if state.Surrogates[input] = surrogateOf(&columns[k], strategy); math.IsNaN(state.Surrogates[input]) {
				return state, fmt.Errorf("column %q has no mean, as it reaches both infinities; use the median", input)
			}
		}
		return state, nil
	}
	fit := numberFit[ImputerState]{sums: strategy == "mean", missing: MissingValue.Get(p), learn: learn}
	return fit.maker(len(inputs), relativeError), err
}

func surrogateOf(stat *numberStat, strategy string) float64 {
	switch strategy {
	case "median":
		return stat.sketch.Quantiles(stats.QuantilesAt(0.5))[0]
	case "mode":
		return stat.sketch.Mode()
	}
	return stat.sum / float64(stat.count)
}

// declareImputed declares the output for the column from, and returns its type.
func declareImputed(b *pipeline.Binder, from types.Field, output string) types.DataType {
	to := types.Field{Name: output, Type: types.Double}
	if kind := from.Type.Kind(); kind.IsInteger() || kind == types.KindFloat {
		to.Type = types.Plain(from.Type)
	}
	if strings.EqualFold(output, from.Name) {
		b.Overwrite(to)
	} else {
		b.Output(to)
	}
	return to.Type
}

func imputerModel(p params.Set, state ImputerState) (pipeline.BindFunc, error) {
	inputs, outputs, err := columnPairs(p)
	if err != nil {
		return nil, err
	}
	for _, input := range inputs {
		if surrogate, ok := state.Surrogates[input]; !ok || math.IsNaN(surrogate) {
			return nil, fmt.Errorf("its state has no surrogate for column %q; fit it on that column", input)
		}
	}
	missing := MissingValue.Get(p)
	return func(b *pipeline.Binder) (_ pipeline.Kernel, err error) {
		fills := make([]gapFiller, len(inputs))
		for k, input := range inputs {
			from := b.Field(input)
			as := declareImputed(b, from, outputs[k])
			b.Input(input, as)
			if fills[k] = newGapFiller(from.Type, state.Surrogates[input], missing); fills[k] == nil {
				return nil, fmt.Errorf("%w: column %q is %s, which cannot hold the learned value %v; convert it to double",
					pipeline.ErrType, from.Name, from.Type, state.Surrogates[input])
			}
		}
		return func(c *pipeline.Chunk) error {
			for k, fill := range fills {
				readAhead(colbuf.All(c.In), k)
				fill(colbuf.Of(c.Out[k]), colbuf.Of(c.In[k]))
			}
			return nil
		}, nil
	}, nil
}

// A gapFiller copies a column, with a surrogate in place of what is missing.
type gapFiller func(out, in *colbuf.Column)

// newGapFiller returns nil if the output for a column of type t cannot hold the surrogate.
func newGapFiller(t types.DataType, surrogate, missing float64) gapFiller {
	switch t.Kind() {
	case types.KindInt8:
		return fillIntegerGaps[int8](surrogate, missing, math.MinInt8, math.MaxInt8)
	case types.KindInt16:
		return fillIntegerGaps[int16](surrogate, missing, math.MinInt16, math.MaxInt16)
	case types.KindInt32:
		return fillIntegerGaps[int32](surrogate, missing, math.MinInt32, math.MaxInt32)
	case types.KindInt64:
		return fillIntegerGaps[int64](surrogate, missing, math.MinInt64, math.MaxInt64)
	case types.KindUint8:
		return fillIntegerGaps[uint8](surrogate, missing, 0, math.MaxUint8)
	case types.KindUint16:
		return fillIntegerGaps[uint16](surrogate, missing, 0, math.MaxUint16)
	case types.KindUint32:
		return fillIntegerGaps[uint32](surrogate, missing, 0, math.MaxUint32)
	case types.KindUint64:
		return fillIntegerGaps[uint64](surrogate, missing, 0, math.MaxUint64)
	case types.KindFloat:
		return fillGaps(float32(surrogate), missing)
	case types.KindDecimal:
		if decimal, ok := t.Arrow().(arrow.DecimalType); ok {
			surrogate = roundToPlaces(surrogate, int(decimal.GetScale()))
		}
	}
	return fillGaps(surrogate, missing)
}

// roundToPlaces rounds the number that x is printed as, with halves away from zero.
func roundToPlaces(x float64, places int) float64 {
	if exact, finite := new(big.Rat).SetString(strconv.FormatFloat(x, 'f', -1, 64)); finite {
		x, _ = strconv.ParseFloat(exact.FloatString(places), 64) // a plain decimal always parses
	}
	return x
}

func fillIntegerGaps[T colbuf.Number](surrogate, missing float64, least, greatest T) gapFiller {
	switch whole := math.Trunc(surrogate); {
	case whole < float64(least) || whole > float64(greatest):
		return nil
	case whole == float64(greatest): // for 64 bits that is one too many to convert
		return fillGaps(greatest, missing)
	}
	return fillGaps(T(surrogate), missing)
}

// fillGaps must not be inlined: the copy of its closure would call what the original inlines.
//
//go:noinline
func fillGaps[T colbuf.Number](surrogate T, missing float64) gapFiller {
	nanIsMissing := math.IsNaN(missing)
	return func(out, in *colbuf.Column) {
		to := colbuf.Grow[T](out, in.Len())
		if from := colbuf.Values[T](in); len(from) == 1 || !nanIsMissing || !copyIfNoNaN(to, from) {
			for row, value := range from[:len(to)] {
				if x := float64(value); nanIsMissing && math.IsNaN(x) || x == missing {
					value = surrogate
				}
				to[row] = value
			}
		}
		if in.HasNulls() {
			for row := range in.Nulls() {
				to[row] = surrogate
			}
		}
	}
}

// copyIfNoNaN reports whether it is sure that what it copied holds no NaN.
func copyIfNoNaN[T colbuf.Number](to, from []T) bool {
	copy(to, from)
	if doubles, ok := any(to).([]float64); ok {
		return !mayHoldNaN(doubles)
	}
	return !math.IsNaN(sumInLanes(to))
}
