package feature

import (
	"fmt"
	"math"
	"strings"

	"github.com/stagecraft/stagecraft/feature/internal/scalar"
	"github.com/stagecraft/stagecraft/internal/fuse"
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
// An output has its input's type, except that decimals become doubles and, with the mean, so do
// integers. It may take the place of its own input. A fit of the mean refuses an infinity.
var Imputer = stock.Register("Imputer",
	pipeline.NewEstimator(learnImputer, imputerModel, oneOrManyColumns(Strategy, MissingValue, RelativeError)...))

// ImputerState is what an [Imputer] learns.
type ImputerState struct {
	// Surrogates has the replacement for each input column, under its name in the params.
	Surrogates map[string]float64 `json:"surrogates"`
	// IntegersAsDoubles makes the output for a column of integers a double, so that a mean keeps its
	// fraction. Every fit of the mean sets it. Without it the surrogate is truncated, as in Spark.
	IntegersAsDoubles bool `json:"integersAsDoubles,omitzero"`
}

func learnImputer(b *pipeline.Binder) (func() *accumulator[*scalar.Totals, ImputerState], error) {
	p := b.Params()
	inputs, outputs, err := columnPairs(p)
	strategy := Strategy.Get(p)
	isMean := strategy == "mean"
	for k, input := range inputs {
		b.Prefer(input, types.Double)
		declareImputed(b, b.Input(input, types.Double), outputs[k], isMean)
	}
	relativeError := RelativeError.Get(p)
	if strategy == "mode" {
		relativeError = 0
	}
	learn := func(seen *scalar.Totals) (ImputerState, error) {
		state := ImputerState{Surrogates: map[string]float64{}, IntegersAsDoubles: isMean}
		for k, input := range inputs {
			if seen.Column(k).Count() == 0 {
				return state, fmt.Errorf("%w: column %q has only null, NaN or missing values", ErrNoRows, input)
			}
			surrogate := surrogateOf(seen.Column(k), strategy)
			if math.IsNaN(surrogate) || math.IsInf(surrogate, 0) {
				return state, fmt.Errorf("the %s of column %q is infinite or too large; clip the column first", strategy, input)
			}
			state.Surrogates[input] = surrogate
		}
		return state, nil
	}
	missing := MissingValue.Get(p)
	return accumulate(func() *scalar.Totals {
		if isMean {
			return scalar.NewSums(len(inputs), missing)
		}
		return scalar.NewSketches(len(inputs), missing, relativeError)
	}, learn), err
}

func surrogateOf(stat *scalar.Stat, strategy string) float64 {
	switch strategy {
	case "median":
		return stat.Sketch().Quantiles(stats.QuantilesAt(0.5))[0]
	case "mode":
		return stat.Sketch().Mode()
	}
	return stat.Mean()
}

// declareImputed declares the output for the column from, and returns its type.
func declareImputed(b *pipeline.Binder, from types.Field, output string, integersAsDoubles bool) types.DataType {
	to := types.Field{Name: output, Type: types.Double}
	if kind := from.Type.Kind(); kind.IsInteger() && !integersAsDoubles || kind == types.KindFloat {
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
		fills := make([]scalar.GapFiller, len(inputs))
		rules := make([]fuse.Rule, len(inputs))
		for k, input := range inputs {
			from := b.Field(input)
			as := declareImputed(b, from, outputs[k], state.IntegersAsDoubles)
			b.Input(input, as)
			holds := as
			if from.Type.Kind() == types.KindDecimal {
				holds = from.Type // the surrogate is rounded to its scale
			}
			fills[k] = scalar.NewGapFiller(holds, state.Surrogates[input], missing)
			if holds.Equal(types.Double) && math.IsNaN(missing) {
				rules[k] = fuse.Fill(state.Surrogates[input])
			}
			if fills[k] == nil {
				return nil, fmt.Errorf("%w: column %q is %s, which cannot hold the learned value %v; convert it to double",
					pipeline.ErrType, from.Name, from.Type, state.Surrogates[input])
			}
		}
		return stock.Described(b, scalar.Fill(fills), fuse.Each(rules...)), nil
	}, nil
}
