package cell

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// NoMark is the decimal mark of numbers that have none, as valid UTF-8 never has this byte.
const NoMark = 0xff

// A Span is the place of a cell in a text.
type Span struct{ Start, End int32 }

// ShortNumbers is [Double] for a column's cells, which are every step-th of spans. It takes only
// those of up to eight bytes with no zero to pad them, and returns the rows that it left, in the
// memory of left. The loop calls no function, so its values stay in registers. It reads a cell
// as one 64-bit word, takes out the sign and the mark, and joins the digits with three multiplications.
func ShortNumbers[T int64 | float64](values []T, left []int32, text []byte, spans []Span, step int, mark byte) []int32 {
	left, n := left[:len(values)], 0
	for row := range values {
		span := spans[row*step]
		left[n] = int32(row) // taken off the list again below, if the cell is read
		n++
		size := uint(span.End - span.Start)
		if size-1 >= 8 || int(span.Start) > len(text)-8 {
			continue
		}
		word, sign := binary.LittleEndian.Uint64(text[span.Start:][:8])^'0'*ones, uint64(0)
		if byte(word) == '-'^'0' && size > 1 {
			sign = 1 << 63
			word >>= 8
			size--
		}
		if bits.ReverseBytes16(uint16(word)) <= 9 { // a zero and then a digit
			continue
		}
		first, unit := (64-8*size)&63, 1.0
		word <<= first
		if others := nonDigits(word); others != 0 {
			at := uint(bits.TrailingZeros64(others)) & 56
			if others&(others-1) != 0 || byte(word>>at) != mark^'0' || at == 56 || at == first {
				continue
			}
			word = withoutByte(word, at)
			unit = shortUnits[at/8]
		}
		magnitude := float64(int64(eightDigits(word))) / unit
		values[row] = T(math.Float64frombits(math.Float64bits(magnitude) | sign))
		n--
	}
	return left[:n]
}

// shortUnits says, by the place of the mark among eight bytes, what the digits are divided by.
var shortUnits = [8]float64{1e7, 1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1}
