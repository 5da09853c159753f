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

// Run reports whether the bit at start is set, and returns where the run of equal bits stops, which
// is at most end. An empty bitmap has every bit set. It looks at 64 bits at a time.
func Run(bitmap []byte, start, end int) (set bool, stop int) {
	if len(bitmap) == 0 {
		return true, end
	}
	var flip uint64
	set = bitutil.BitIsSet(bitmap, start)
	if set {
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
		word = (word ^ flip) >> (start & 7) // which leaves a 1 for each bit that differs from the first
		if word != 0 {
			return set, min(end, start+bits.TrailingZeros64(word))
		}
		start += 64 - start&7
	}
	return set, end
}

// errText is the error for a string that other programs would refuse to read.
var errText = errors.New("a string is not valid UTF-8; keep such values in a column of bytes")

// CheckText fails unless every string between offsets is UTF-8 or is null by the bitmap. It validates
// a run of strings as one text, and then checks that none starts inside a character.
func CheckText[O int32 | int64](data []byte, offsets []O, valid []byte) error {
	for start, rows := 0, len(offsets)-1; start < rows; {
		set, end := Run(valid, start, rows)
		if set {
			text := data[:offsets[end]]
			if !utf8.Valid(text[offsets[start]:]) {
				return errText
			}
			for _, offset := range offsets[start:end] {
				if int(offset) < len(text) && !utf8.RuneStart(text[offset]) {
					return errText
				}
			}
		}
		start = end
	}
	return nil
}
