package flat

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow/bitutil"
)

// Append is append, but doubles the capacity however large that is, so that a buffer of megabytes
// leaves little garbage on its way there.
func Append[T any](to []T, values ...T) []T { return append(Grow(to, len(values)), values...) }

// Grow is [slices.Grow], and doubles as [Append] does.
func Grow[T any](to []T, n int) []T {
	if n <= cap(to)-len(to) {
		return to
	}
	return append(make([]T, 0, max(2*cap(to), len(to)+n)), to...)
}

// Run returns bit start of a bitmap, and where the run of such bits ends, at end at the latest.
// An empty bitmap has every bit set.
func Run(bitmap []byte, start, end int) (set bool, stop int) {
	if len(bitmap) == 0 {
		return true, end
	}
	var flip uint64
	if set = bitutil.BitIsSet(bitmap, start); set {
		flip = ^flip
	}
	for start < end {
		var word uint64
		if rest := bitmap[start>>3:]; len(rest) >= 8 {
			word = binary.LittleEndian.Uint64(rest)
		} else {
			for i, b := range rest {
				word |= uint64(b) << (8 * i)
			}
		}
		if word = (word ^ flip) >> (start & 7); word != 0 {
			return set, min(end, start+bits.TrailingZeros64(word))
		}
		start += 64 - start&7
	}
	return set, end
}

// ErrText is the error for a string that other programs would refuse to read.
var ErrText = errors.New("a string is not valid UTF-8; keep such values in a column of bytes")

// CheckText returns [ErrText] unless every string between offsets is UTF-8 or is null by the bitmap.
func CheckText[O int32 | int64](data []byte, offsets []O, valid []byte) error {
	for start, rows := 0, len(offsets)-1; start < rows; {
		set, end := Run(valid, start, rows)
		if set {
			text := data[:offsets[end]]
			if !utf8.Valid(text[offsets[start]:]) {
				return ErrText
			}
			for _, offset := range offsets[start:end] {
				if int(offset) < len(text) && !utf8.RuneStart(text[offset]) {
					return ErrText
				}
			}
		}
		start = end
	}
	return nil
}
