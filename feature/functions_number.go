package feature

import (
	"fmt"
	"math"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

// Functions from any number to a double. Outside its domain each gives NaN or an infinity, as in package math.
var (
	// Abs is |x|.
	Abs = numberFunction("abs", math.Abs)
	// Ceil is the least whole number that is not below x.
	Ceil = numberFunction("ceil", math.Ceil)
	// Exp is e to the power of x.
	Exp = numberFunction("exp", math.Exp)
	// Expm1 is exp(x) - 1, which undoes [Log1p] and keeps the digits of a small x.
	Expm1 = numberFunction("expm1", math.Expm1)
	// Floor is the greatest whole number that is not above x.
	Floor = numberFunction("floor", math.Floor)
	// Log is ln(x).
	Log = numberFunction("log", math.Log)
	// Log1p is ln(1 + x).
	Log1p = numberFunction("log1p", math.Log1p)
	// Sqrt is the square root of x.
	Sqrt = stock.Register("sqrt", unary.NewChunk(types.Double, squareRoots))
	// Pow is x to the power of exponent.
	Pow = stock.Register("pow", unary.NewParam(types.Double, power, Exponent))
	// Round rounds x, as it is written in decimal, to a number of digits. Halves go away from zero: 1.005 gives 1.01.
	Round = stock.Register("round", unary.Configure(rounder, Digits))
	// Clip raises x to min and lowers it to max, of which either may be unset. NaN stays.
	Clip = stock.Register("clip", unary.Configure(clipper, clipMin, clipMax))
)

// Params of [Pow] and [Round]. Those of [Clip] are set through Min and Max.
var (
	Exponent = params.Required[float64]("exponent", "power to raise to")
	Digits   = params.New("digits", "digits to keep after the point; -1 rounds to tens", 0, params.Between(-22, 22))

	clipMin = params.New("min", "least result", math.Inf(-1))
	clipMax = params.New("max", "greatest result", math.Inf(1))
)

func numberFunction(key string, f func(float64) float64) *unary.UnaryTransformer[float64, float64] {
	return stock.Register(key, unary.New(types.Double, f))
}

func squareRoots(dst, src []float64) error {
	vecmath.Sqrt(dst, src)
	return nil
}

// power gives the bits that math.Pow gives, but splits the exponent once, and does not rescale an x
// whose powers stay far from overflow and underflow.
func power(p params.Set) func(float64) float64 {
	exponent := Exponent.Get(p)
	whole, fraction := math.Modf(math.Abs(exponent))
	if fraction > 0.5 {
		whole, fraction = whole+1, fraction-1
	}
	most := math.Exp2(1000 / (whole + 1))
	least := 1 / most
	usual := math.Abs(exponent) != 0.5 && whole < 1000
	return func(x float64) float64 {
		if size := math.Abs(x); !usual || !(least < size && size < most) || fraction != 0 && x < 0 {
			return math.Pow(x, exponent)
		}
		result := 1.0
		if fraction != 0 {
			result = math.Exp(fraction * math.Log(x))
		}
		for n := int(whole); n > 0; n, x = n>>1, x*x {
			if n&1 == 1 {
				result *= x
			}
		}
		if exponent < 0 {
			return 1 / result
		}
		return result
	}
}

func rounder(p params.Set) (*unary.UnaryTransformer[float64, float64], error) {
	// One of the two is 1, and both are exact, so scaling by them rounds once.
	up, down := math.Pow10(max(Digits.Get(p), 0)), math.Pow10(max(-Digits.Get(p), 0))
	roughly := up / down
	return unary.NewChunk(types.Double, func(dst, src []float64) error {
		vecmath.Scale(dst, src, roughly)
		vecmath.Round(dst, dst)
		for i, x := range src {
			scaled, nearest := float64(x*roughly), dst[i]
			if off := scaled - nearest; off*off < 0.499*0.499 && scaled*scaled < 1<<64 {
				dst[i] = nearest * down / up // too far from a half for the error of scaling to matter
			} else {
				dst[i] = roundExactly(x, up, down)
			}
		}
		return nil
	}), nil
}

func roundExactly(x, up, down float64) float64 {
	size := math.Abs(x)
	units := math.Floor(size * up / down)
	if !(units < 1<<52) || units*down/up == size { // there are no such digits, or they are zero
		return x
	}
	if half := (units + 0.5) * down / up; size >= half {
		units++
	}
	return math.Copysign(units*down/up, x)
}

func clipper(p params.Set) (*unary.UnaryTransformer[float64, float64], error) {
	low, high := clipMin.Get(p), clipMax.Get(p)
	if !(low <= high) {
		return nil, fmt.Errorf("%w: min is %g and max is %g; want min no greater than max", params.ErrInvalid, low, high)
	}
	return unary.NewChunk(types.Double, func(dst, src []float64) error {
		if low != 0 && high != 0 && !kernel.MayHoldNaN(src) { // CPUs differ on NaN and on the sign of zero
			vecmath.Clamp(dst, src, low, high)
			return nil
		}
		for i, x := range src {
			dst[i] = min(max(x, low), high)
		}
		return nil
	}), nil
}
