package cell

import (
	"bytes"
	"math"
	"strconv"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// AppendJava appends row i of a column of strings, booleans, numbers or dates.
func AppendJava(dst []byte, c *colbuf.Column, i int) []byte {
	switch c.Type().Kind() {
	case types.KindString, types.KindDecimal:
		return append(dst, c.LentText(i)...)
	case types.KindDouble:
		return AppendJavaFloat(dst, colbuf.Values[float64](c)[i], 64)
	case types.KindFloat:
		return AppendJavaFloat(dst, float64(colbuf.Values[float32](c)[i]), 32)
	}
	return c.AppendScalar(dst, i)
}

// AppendJavaFloat appends a float of 32 or 64 bits as Java's toString does: 10.0, 1.0E7, -0.0, NaN.
func AppendJavaFloat(dst []byte, value float64, bits int) []byte {
	if bits == 32 {
		value = float64(float32(value))
	}
	size, start := math.Abs(value), len(dst)
	switch {
	case math.IsNaN(value):
		return append(dst, "NaN"...)
	case math.IsInf(value, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(value, -1):
		return append(dst, "-Infinity"...)
	case size == 0 || 1e-3 <= size && size < 1e7:
		if bits == 64 {
			if text, ok := AppendDouble(dst, value); ok {
				return text
			}
		}
		return withPoint(strconv.AppendFloat(dst, value, 'f', -1, bits), start)
	}
	dst = strconv.AppendFloat(dst, value, 'e', -1, bits)
	if !bytes.Contains(dst[start:], []byte(".")) { // Java gives two digits at least: 4.9E-324
		dst = strconv.AppendFloat(dst[:start], value, 'e', 1, bits)
	}
	mark := bytes.LastIndexByte(dst, 'e')
	exponent, _ := strconv.Atoi(string(dst[mark+1:])) // strconv wrote it
	return strconv.AppendInt(append(dst[:mark], 'E'), int64(exponent), 10)
}

func withPoint(dst []byte, start int) []byte {
	if bytes.IndexByte(dst[start:], '.') < 0 {
		return append(dst, ".0"...)
	}
	return dst
}
