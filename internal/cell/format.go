package cell

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// Formatter returns the function that appends a row of c as [colbuf.Column.AppendScalar] does,
// except that a timestamp with no time zone gets none.
func Formatter(c *colbuf.Column) func(dst []byte, row int) []byte {
	switch {
	case c.Type().Kind() == types.KindInt64:
		values := colbuf.Values[int64](c)
		return func(dst []byte, row int) []byte { return strconv.AppendInt(dst, values[row], 10) }
	case c.Type().Kind() == types.KindDouble:
		values := colbuf.Values[float64](c)
		return func(dst []byte, row int) []byte {
			if text, ok := AppendDouble(dst, values[row]); ok {
				return text
			}
			return c.AppendScalar(dst, row)
		}
	}
	return LiveFormatter(c)
}

// LiveFormatter is like [Formatter], but stays right when c is reset and written again.
func LiveFormatter(c *colbuf.Column) func(dst []byte, row int) []byte {
	switch {
	case c.Type().Kind() == types.KindDouble:
		return func(dst []byte, row int) []byte {
			if text, ok := AppendDouble(dst, colbuf.Values[float64](c)[row]); ok {
				return text
			}
			return c.AppendScalar(dst, row)
		}
	case isLocal(c.Type().Arrow()):
		return func(dst []byte, row int) []byte { return bytes.TrimSuffix(c.AppendScalar(dst, row), []byte("Z")) }
	}
	return c.AppendScalar
}

func isLocal(storage arrow.DataType) bool {
	if encoded, ok := storage.(*arrow.DictionaryType); ok {
		storage = encoded.ValueType
	}
	stamp, ok := storage.(*arrow.TimestampType)
	return ok && stamp.TimeZone == ""
}

// AppendDouble appends the shortest decimal that reads back as value, with a point. It does so only
// for sizes from 2^-11 to below 2^52, where 128 bits hold the exact answer, which makes it faster
// than strconv.
func AppendDouble(dst []byte, value float64) ([]byte, bool) {
	const mantissaBits, bias = 52, 1023
	raw := math.Float64bits(value)
	shift := uint(bias + mantissaBits - raw>>mantissaBits&0x7ff) // the size is mantissa / 2^shift
	if shift-1 >= 63 {
		return dst, false
	}
	mantissa := raw&(1<<mantissaBits-1) | 1<<mantissaBits

	// With this many places, between 1 and 10 last digits read back as value. So at most one
	// such decimal ends in 0. If one does it is the shortest, and else the nearest is.
	places := shift*1233>>12 + 1 // 1233/4096 is log10(2)
	unit := powersOfTen[places]
	high, low := bits.Mul64(mantissa, unit)
	digits, rest, mask := high<<(64-shift)|low>>shift, low&(1<<shift-1), uint64(1)<<shift-1
	above, below := digits+(rest+unit/2)>>shift, digits-(unit/2+mask-rest)>>shift
	round := above / 10 * 10
	digits += (rest + mask/2 + digits&1) >> shift         // a tie goes to the even digit
	digits ^= (digits ^ round) & -((below - round) >> 63) // round if it is above below, with no branch to guess

	if value < 0 {
		dst = append(dst, '-')
	}
	whole := mantissa >> shift
	dst = append(strconv.AppendUint(dst, whole, 10), '.')
	fraction := (digits - whole*unit) * powersOfTen[maxDigits-places]
	// The fraction is written eight digits at a time, and the zeros at its end are cut off.
	for eight, rest := fraction/1e11, fraction%1e11*1e5; ; eight, rest = rest/1e8, rest%1e8*1e8 {
		word := spreadDigits(eight)
		dst = binary.LittleEndian.AppendUint64(dst, word|'0'*ones)
		if rest == 0 {
			return dst[:len(dst)-bits.LeadingZeros64(word|1)/8], true
		}
	}
}

// spreadDigits is the inverse of eightDigits.
func spreadDigits(n uint64) uint64 {
	fours := n/10000 | n%10000<<32
	hundreds := fours * 10486 >> 20 & 0x0000007f0000007f
	pairs := hundreds | (fours-100*hundreds)<<16
	tens := pairs * 103 >> 10 & 0x000f000f000f000f
	return tens | (pairs-10*tens)<<8
}
