package feature_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/pipeline"
)

func TestNumberFunctions(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, c := range []struct {
		why      string
		stage    pipeline.Stage
		in, want []float64
	}{
		{"abs", onText(feature.Abs), []float64{-2, 3}, []float64{2, 3}},
		{"ceil", onText(feature.Ceil), []float64{-1.5, 1.5}, []float64{-1, 2}},
		{"floor", onText(feature.Floor), []float64{-1.5, 1.5}, []float64{-2, 1}},
		{"exp", onText(feature.Exp), []float64{0, -inf}, []float64{1, 0}},
		{"log has no error outside its domain", onText(feature.Log), []float64{1, 0, -1}, []float64{0, -inf, nan}},
		{"log1p keeps small values", onText(feature.Log1p), []float64{1e-300, -1}, []float64{1e-300, -inf}},
		{"sqrt", onText(feature.Sqrt), []float64{9, -1}, []float64{3, nan}},
		{"pow", onText(feature.Pow, feature.Exponent.To(-2)), []float64{2}, []float64{0.25}},
		{"halves go away from zero", onText(feature.Round), []float64{2.5, -2.5, 0.49999999999999994, nan, inf}, []float64{3, -3, 0, nan, inf}},
		{"a half is as it is written", onText(feature.Round, feature.Digits.To(2)), []float64{1.005, 2.675, 1.0049999999999997, 1e308}, []float64{1.01, 2.68, 1, 1e308}},
		{"rounding to hundreds", onText(feature.Round, feature.Digits.To(-2)), []float64{149, -150}, []float64{100, -200}},
		{"clip leaves NaN", onText(feature.Clip, feature.Min.To(0), feature.Max.To(1)), []float64{-1, 0.5, inf, nan}, []float64{0, 0.5, 1, nan}},
		{"clip needs only one bound", onText(feature.Clip, feature.Min.To(0)), []float64{-1, 1e9}, []float64{0, 1e9}},
	} {
		t.Run(c.why, func(t *testing.T) { textGives(t, c.stage, textInput(c.in...), c.want...) })
	}
	textGives(t, onText(feature.Sqrt), textInput(new(int8(4)), nil), new(2.0), nil)
	textFails(t, onText(feature.Clip, feature.Min.To(2), feature.Max.To(1)), textInput(1.0), "min is 2 and max is 1")
}

func TestRoundAgreesWithDecimalArithmetic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for digits := range 7 {
		in, want := make([]float64, 3000), make([]float64, 3000)
		for i := range in {
			text := fmt.Sprintf("%de-%d", random.Int64N(int64(math.Pow10(1+random.IntN(15)))), random.IntN(10))
			exact, _ := new(big.Rat).SetString(text)
			in[i], want[i] = check.Must(strconv.ParseFloat(text, 64)), check.Must(strconv.ParseFloat(exact.FloatString(digits), 64))
		}
		out := check.Must(textTry(t, onText(feature.Round, feature.Digits.To(digits)), textInput(in...)))
		check.Equal(t, check.Must(frame.Values[float64](out, "out")), want)
	}
}

func TestPowHasTheBitsOfMathPow(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	in := []float64{0, math.Copysign(0, -1), 1, -1, math.Inf(1), math.Inf(-1), math.NaN(), 5e-324}
	for range 2000 {
		in = append(in, math.Ldexp(random.NormFloat64(), (random.IntN(2100)-1050)>>random.IntN(12)))
	}
	for _, exponent := range []float64{0, 0.3, 0.5, 0.75, 1, 1.5, 2, 3, 7.9, 64, 999, 1e300, math.Inf(1)} {
		for _, exponent := range []float64{exponent, -exponent} {
			out := check.Must(textTry(t, onText(feature.Pow, feature.Exponent.To(exponent)), textInput(in...)))
			for i, got := range check.Must(frame.Values[float64](out, "out")) {
				if want := math.Pow(in[i], exponent); math.Float64bits(got) != math.Float64bits(want) {
					t.Fatalf("%v to the power of %v is %v, want %v", in[i], exponent, got, want)
				}
			}
		}
	}
}

func TestClipAndRoundKeepNaNAndTheSignOfZero(t *testing.T) {
	minusZero := math.Copysign(0, -1)
	for _, c := range []struct {
		stage    pipeline.Stage
		in, want []float64
	}{
		{onText(feature.Clip, feature.Min.To(-1), feature.Max.To(1)), []float64{-2, minusZero, 2}, []float64{-1, minusZero, 1}},
		{onText(feature.Clip, feature.Min.To(-1), feature.Max.To(1)), []float64{-2, math.NaN()}, []float64{-1, math.NaN()}},
		{onText(feature.Clip, feature.Min.To(0)), []float64{minusZero}, []float64{0}},
		{onText(feature.Round), []float64{-0.2, minusZero, 0.2}, []float64{minusZero, minusZero, 0}},
	} {
		const enoughForSIMD = 21
		out := check.Must(textTry(t, c.stage, textInput(slices.Repeat(c.in, enoughForSIMD)...)))
		check.Equal(t, fmt.Sprint(check.Must(frame.Values[float64](out, "out"))), fmt.Sprint(slices.Repeat(c.want, enoughForSIMD)))
	}
}
