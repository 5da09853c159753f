package scalar

import (
	"math"
	"math/big"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Fill returns the kernel that fills the gaps of column k with fills[k].
//
//go:noinline
func Fill(fills []GapFiller) pipeline.Kernel {
	return func(c *pipeline.Chunk) error {
		for k, fill := range fills {
			readAhead(colbuf.All(c.In), k)
			fill(colbuf.Of(c.Out[k]), colbuf.Of(c.In[k]))
		}
		return nil
	}
}

// A GapFiller copies a column, with a surrogate in place of what is missing.
type GapFiller func(out, in *colbuf.Column)

// NewGapFiller returns the filler for a column of type t, or nil if its output cannot hold the surrogate.
func NewGapFiller(t types.DataType, surrogate, missing float64) GapFiller {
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

func fillIntegerGaps[T colbuf.Number](surrogate, missing float64, least, greatest T) GapFiller {
	switch whole := math.Trunc(surrogate); {
	case whole < float64(least) || whole > float64(greatest):
		return nil
	case whole == float64(greatest): // for 64 bits that is one too many to convert
		return fillGaps(greatest, missing)
	}
	return fillGaps(T(surrogate), missing)
}

// fillGaps returns the filler for a column of T. It is not inlined, because the compiler would then
// copy the closure and stop inlining the calls inside it, which makes the loop slower.
//
//go:noinline
func fillGaps[T colbuf.Number](surrogate T, missing float64) GapFiller {
	nanIsMissing := math.IsNaN(missing)
	return func(out, in *colbuf.Column) {
		to := colbuf.Grow[T](out, in.Len())
		from := colbuf.Values[T](in)
		clean := false
		if len(from) > 1 && nanIsMissing { // most chunks have no NaN, and then a copy is all that it takes
			copy(to, from)
			clean = !mayHoldGaps(to)
		}
		if !clean {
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

// mayHoldGaps is a fast test for NaN, which never misses one.
func mayHoldGaps[T colbuf.Number](values []T) bool {
	if doubles, ok := any(values).([]float64); ok {
		return kernel.MayHoldNaN(doubles)
	}
	return math.IsNaN(sumInLanes(values))
}
