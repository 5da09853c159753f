package cell

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/stagecraft/stagecraft/internal/colbuf"
)

// A numeral is a number rewritten as strconv reads it.
type numeral struct {
	plain           []byte
	whole, fraction int  // the number of digits before and after the decimal mark
	decimal         byte // the decimal mark that it was read with
	group           rune // the mark between thousands, or 0
	pointed         bool // it has a decimal mark
	exponent        bool
	padded          bool // it starts with a zero that says nothing
}

func (n numeral) isInteger() bool { return !n.pointed && !n.exponent }

func countDigits(text []byte) int {
	for i, b := range text {
		if b-'0' > 9 {
			return i
		}
	}
	return len(text)
}

// readNumeral reads text, which has no spaces around it, with a decimal point or comma. Thousands
// may be set apart by the other of the two, by a space or by an apostrophe.
func readNumeral(scratch, text []byte, decimal byte) (n numeral, ok bool) {
	n.decimal = decimal
	plain := scratch[:0]
	if sign, size := utf8.DecodeRune(text); sign == '-' || sign == '−' {
		plain = append(plain, '-')
		text = text[size:]
	} else if sign == '+' {
		text = text[size:]
	}
	n.whole = countDigits(text)
	n.padded = n.whole > 1 && text[0] == '0'
	mayGroup := 1 <= n.whole && n.whole <= 3 && text[0] != '0'
	plain = append(plain, text[:n.whole]...)
	text = text[n.whole:]
	for mayGroup && len(text) > 0 && text[0] != decimal {
		mark, size := utf8.DecodeRune(text)
		if !strings.ContainsRune(",. '’\u00a0\u202f\u2009", mark) || n.group != 0 && mark != n.group || countDigits(text[size:]) != 3 {
			break
		}
		n.group = mark
		n.whole += 3
		plain = append(plain, text[size:size+3]...)
		text = text[size+3:]
	}
	n.pointed = len(text) > 0 && text[0] == decimal
	if n.pointed {
		n.fraction = countDigits(text[1:])
		plain = append(append(plain, '.'), text[1:1+n.fraction]...)
		text = text[1+n.fraction:]
	}
	n.exponent = n.group == 0 && len(text) > 1 && (text[0] == 'e' || text[0] == 'E')
	if n.exponent {
		end := 1
		if text[1] == '-' || text[1] == '+' {
			end++
		}
		digits := countDigits(text[end:])
		if digits == 0 {
			return numeral{}, false
		}
		plain = append(plain, text[:end+digits]...)
		text = text[end+digits:]
	}
	n.plain = plain
	return n, len(text) == 0 && n.whole+n.fraction > 0 && (decimal == '.' || !n.pointed || n.whole > 0 && n.fraction > 0)
}

// survives reports whether a double keeps every digit of n. The 17 digits that programs write for
// a double count as kept, as do any that come with an exponent.
func (n numeral) survives() bool {
	mantissa := n.plain
	if n.exponent {
		mantissa = mantissa[:bytes.IndexAny(mantissa, "eE")]
	}
	significant := bytes.Trim(mantissa, "-0.")
	value, err := strconv.ParseFloat(colbuf.AsString(n.plain), 64)
	switch digits := len(significant) - bytes.Count(significant, []byte(".")); {
	case err != nil || value == 0 && digits > 0:
		return false
	case n.exponent || digits <= 15 || n.pointed && digits <= 17:
		return true
	}
	return strconv.FormatFloat(value, 'f', n.fraction, 64) == colbuf.AsString(n.plain) || strconv.FormatFloat(value, 'f', -1, 64) == colbuf.AsString(n.plain)
}

// isRoundedWhole reports whether n is a whole number, which may be a code, and value, a float of
// that many bits, is another. The shortest digits that a program writes for value count as value.
func (n numeral) isRoundedWhole(value float64, bits int) bool {
	if !n.isInteger() || math.Abs(value) < 1<<24 || bits == 64 && math.Abs(value) < maxExact {
		return false
	}
	digits, size := strings.TrimLeft(colbuf.AsString(n.plain), "-0"), math.Abs(value)
	return digits != strconv.FormatFloat(size, 'f', 0, 64) && digits != strconv.FormatFloat(size, 'f', -1, bits)
}

// integer returns the digits of n if it is a whole number, such as 12, 12.0 or 1.2e1.
func (n numeral) integer() (string, bool) {
	if !n.exponent {
		whole, fraction, _ := strings.Cut(colbuf.AsString(n.plain), ".")
		return whole, strings.Trim(fraction, "0") == ""
	}
	value, _ := strconv.ParseFloat(colbuf.AsString(n.plain), 64) // out of range, it is infinite
	return strconv.FormatFloat(value, 'f', 0, 64), n.survives() && value == math.Trunc(value) && math.Abs(value) <= maxExact
}

// nonFinite reads NaN and the infinities as Go, Java, Python, R and Rust write them.
func nonFinite(text []byte) (float64, bool) {
	switch string(text) {
	case "NaN", "nan", "NAN", "-nan":
		return math.NaN(), true
	case "Infinity", "+Infinity", "infinity", "Inf", "+Inf", "inf", "+inf":
		return math.Inf(1), true
	case "-Infinity", "-infinity", "-Inf", "-inf":
		return math.Inf(-1), true
	}
	return 0, false
}

// IsOddlySpelled reports whether a cell, if it is a number, is spelled as no program would write
// it again: with a plus sign, a short exponent or a zero at the end, as in +33, 31E5 and 2.10.
// Such a cell may be a code.
func IsOddlySpelled(text []byte) bool {
	text = bytes.TrimSpace(text)
	if exponent := bytes.IndexAny(text, "eE"); exponent >= 0 {
		return countDigits(text[exponent+1:]) > 0
	}
	mark := bytes.LastIndexAny(text, ".,")
	return bytes.HasPrefix(text, []byte("+")) || mark >= 0 && mark < len(text)-2 && text[len(text)-1] == '0'
}
