package convert

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

func errMisfit(dst *colbuf.Column) error {
	return fmt.Errorf("the model was fitted on %s, which cannot hold this value", dst.Type())
}

func toNumber(to types.DataType) rowFunc {
	switch to.Kind() {
	case types.KindInt8:
		return toInteger[int8]
	case types.KindInt16:
		return toInteger[int16]
	case types.KindInt32:
		return toInteger[int32]
	case types.KindInt64:
		return toInteger[int64]
	case types.KindUint8:
		return toInteger[uint8]
	case types.KindUint16:
		return toInteger[uint16]
	case types.KindUint32:
		return toInteger[uint32]
	case types.KindUint64:
		return toInteger[uint64]
	case types.KindFloat:
		return toFloat[float32]
	case types.KindDouble:
		return toFloat[float64]
	}
	return toDecimal
}

// plainNumber matches the text that has just one reading as a number. The short exponent bounds the
// work of reading it exactly.
var plainNumber = regexp.MustCompile(`^-?\d{1,400}(\.\d{1,400})?([eE][-+]?\d{1,3})?$`)

// exact returns the value of a row of numbers or of text. That of a float is its shortest decimal.
func exact(src *colbuf.Column, row int) (*big.Rat, bool) {
	var text string
	if kind := src.Type().Kind(); kind == types.KindString || kind == types.KindDecimal {
		text = src.LentText(row)
	} else {
		text = string(src.AppendScalar(nil, row))
	}
	if !plainNumber.MatchString(text) {
		return nil, false
	}
	return new(big.Rat).SetString(text)
}

// whole returns the sign and size of a row, if it is a whole number of at most 64 bits.
func whole(src *colbuf.Column, row int) (negative bool, size uint64, ok bool) {
	switch kind := src.Type().Kind(); {
	case kind == types.KindUint64:
		return false, colbuf.At[uint64](src, row), true
	case kind.IsInteger():
		value := colbuf.At[int64](src, row)
		if value < 0 {
			return true, -uint64(value), true
		}
		return false, uint64(value), true
	case kind == types.KindFloat || kind == types.KindDouble:
		value := colbuf.At[float64](src, row)
		return value < 0, uint64(math.Abs(value)), value == math.Trunc(value) && math.Abs(value) < 1<<64
	}
	value, ok := exact(src, row)
	if !ok || !value.IsInt() || value.Num().BitLen() > 64 {
		return false, 0, false
	}
	return value.Sign() < 0, new(big.Int).Abs(value.Num()).Uint64(), true
}

func toInteger[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64](dst, src *colbuf.Column, row int) error {
	negative, bits, ok := whole(src, row)
	if negative {
		bits = -bits
	}
	value := T(bits)
	if !ok || uint64(value) != bits || (value < 0) != negative {
		return errMisfit(dst)
	}
	colbuf.Grow[T](dst, 1)[0] = value
	return nil
}

// toFloat rounds a fraction. It never rounds a whole number that was served exactly, as that may be a code.
func toFloat[T float32 | float64](dst, src *colbuf.Column, row int) error {
	var value float64
	kind := src.Type().Kind()
	if kind != types.KindString {
		value = colbuf.At[float64](src, row)
	} else if text := src.LentText(row); plainNumber.MatchString(text) {
		var err error
		value, err = strconv.ParseFloat(text, 64)
		if err != nil {
			return errMisfit(dst)
		}
	} else {
		return errMisfit(dst)
	}
	rounded := T(value)
	if math.IsInf(float64(rounded), 0) && !math.IsInf(value, 0) {
		return errMisfit(dst)
	}
	if kind != types.KindDouble && math.Abs(value) >= 1<<24 {
		_, size, isWhole := whole(src, row)
		if magnitude := math.Abs(float64(rounded)); isWhole && (magnitude >= 1<<64 || uint64(magnitude) != size) {
			return errMisfit(dst)
		}
	}
	colbuf.Grow[T](dst, 1)[0] = rounded
	return nil
}

// toDecimal writes the digits that a column of dst's scale would have.
func toDecimal(dst, src *colbuf.Column, row int) error {
	storage := dst.Type().Arrow()
	if encoded, ok := storage.(*arrow.DictionaryType); ok {
		storage = encoded.ValueType
	}
	scale := int(storage.(arrow.DecimalType).GetScale())
	value, ok := exact(src, row)
	if !ok || scale < 0 {
		return errMisfit(dst)
	}
	if digits, isExact := value.FloatPrec(); !isExact || digits > scale {
		return errMisfit(dst)
	}
	dst.AppendText(value.FloatString(scale))
	return nil
}

func toBool(dst, src *colbuf.Column, row int) error {
	if src.Type().Kind() == types.KindString {
		value, err := strconv.ParseBool(src.LentText(row))
		if err != nil {
			return errMisfit(dst)
		}
		dst.AppendBool(value)
		return nil
	}
	negative, size, ok := whole(src, row)
	if !ok || negative || size > 1 {
		return errMisfit(dst)
	}
	dst.AppendBool(size == 1)
	return nil
}
