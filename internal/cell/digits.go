package cell

import (
	"encoding/binary"
	"math"
	"math/bits"
)

const (
	ones      = 0x0101010101010101
	maxDigits = 19 // as many as always fit a uint64
	maxExact  = 1 << 53
)

var powersOfTen = func() (powers [maxDigits + 1]uint64) {
	powers[0] = 1
	for i := range maxDigits {
		powers[i+1] = 10 * powers[i]
	}
	return powers
}()

// Int parses an optional minus and digits. It may refuse a number that [Notation.Int] reads.
func Int(text []byte) (int64, bool) {
	text, negative := cutMinus(text)
	digits, scale, ok := scanDigits(text, '.')
	if negative {
		return -int64(digits), ok && scale == 0 && digits <= 1<<63
	}
	return int64(digits), ok && scale == 0 && digits < 1<<63
}

// Double parses an optional minus and digits, with or without mark between two of them, to the
// nearest double. It may refuse a number that [Notation.Double] reads.
func Double(text []byte, mark byte) (float64, bool) {
	text, negative := cutMinus(text)
	digits, scale, ok := scanDigits(text, mark)
	var value float64
	if digits <= maxExact { // both are exact, so the quotient is rounded once
		value = float64(int64(digits)) / float64(int64(powersOfTen[scale]))
	} else {
		value = divide(digits, powersOfTen[scale])
		ok = ok && scale > 0 // a whole number of this size may not fit
	}
	if negative {
		value = -value
	}
	return value, ok
}

// divide returns the double nearest to a/b, of which neither is zero.
func divide(a, b uint64) float64 {
	aShift, bShift := bits.LeadingZeros64(a), bits.LeadingZeros64(b)
	a, b = a<<aShift, b<<bShift
	quotient, remainder := bits.Div64(a>>2, a<<62, b) // of 62 or 63 bits
	if remainder != 0 {
		quotient |= 1 // breaks what would look like a tie
	}
	const bias = 1023
	return float64(int64(quotient)) * math.Float64frombits(uint64(bias+bShift-aShift-62)<<52)
}

func cutMinus(text []byte) ([]byte, bool) {
	if len(text) > 0 && text[0] == '-' {
		return text[1:], true
	}
	return text, false
}

// scanDigits reads up to 19 digits as one integer. Scale is the number of them after mark, which
// may stand between two. It may read, but does not use, what lies within text's capacity.
func scanDigits(text []byte, mark byte) (digits uint64, scale int, ok bool) {
	size := len(text)
	if uint(size-1) > maxDigits {
		return 0, 0, false
	}
	if cap(text) < (size+7)&^7 {
		var room [24]byte
		text = append(room[:0], text...)
	}
	for start := 0; start < size; start += 8 {
		// Up to eight bytes move to the top of a word, as the values of digits, with zeros below.
		count := min(size-start, 8)
		word := (binary.LittleEndian.Uint64(text[start:start+8]) ^ '0'*ones) << (uint(64-8*count) & 63)
		if others := nonDigits(word); others != 0 {
			at := uint(bits.TrailingZeros64(others)) & 56
			after := size - start - count + int(7-at/8)
			if others&(others-1) != 0 || byte(word>>at) != mark^'0' || scale != 0 || after == 0 || after == size-1 {
				return 0, 0, false
			}
			word = withoutByte(word, at)
			scale = after
			count--
		}
		digits = digits*powersOfTen[count] + eightDigits(word)
	}
	return digits, scale, scale > 0 || size <= maxDigits
}

// withoutByte takes out the byte at the given bit, and moves those below it up.
func withoutByte(word uint64, at uint) uint64 { return word>>at>>8<<8<<at | word&(1<<at-1)<<8 }

// nonDigits has a top bit set for each byte above 9.
func nonDigits(word uint64) uint64 { return (word&(0x7f*ones) + 0x76*ones | word) & (0x80 * ones) }

// eightDigits joins the digits in the bytes of word, of which the lowest counts most.
func eightDigits(word uint64) uint64 {
	pairs := (word*10 + word>>8) & 0x00ff00ff00ff00ff
	fours := (pairs*100 + pairs>>16) & 0x0000ffff0000ffff
	return (fours*10000 + fours>>32) & 0xffffffff
}
