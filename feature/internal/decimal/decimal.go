// Package decimal does exact arithmetic on decimals, which a column holds as text.
package decimal

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// MaxDigits is the greatest precision of a decimal column.
const MaxDigits = 38

// A Number is units times ten to the power of minus scale. It reuses its memory, so one that is
// kept from row to row stops allocating. It must not be copied.
type Number struct {
	units       big.Int
	scale       int
	spare, rest big.Int
}

// maxExponent is past the size of any double. It bounds the digits and the exponent of a text.
const maxExponent = 400

var powers = func() (powers [2*MaxDigits + 4]big.Int) {
	powers[0].SetInt64(1)
	for i := 1; i < len(powers); i++ {
		powers[i].Mul(&powers[i-1], big.NewInt(10))
	}
	return powers
}()

func power(n int) *big.Int {
	if n < len(powers) {
		return &powers[n]
	}
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

// Parse sets n to a text such as "-1.50" or "2E3", and reports whether that is one.
func (n *Number) Parse(text string) bool {
	const wordDigits = 18
	exponent := 0
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		var err error
		exponent, err = strconv.Atoi(text[at+1:])
		if err != nil {
			return false
		}
		text = text[:at]
	}
	digits, isNegative := strings.CutPrefix(text, "-")
	if !isNegative {
		digits = strings.TrimPrefix(digits, "+")
	}
	whole, fraction, _ := strings.Cut(digits, ".")
	if len(whole)+len(fraction) == 0 || len(digits) > 2*maxExponent {
		return false
	}
	n.units.SetInt64(0)
	for _, part := range [...]string{whole, fraction} {
		for part != "" {
			size := min(len(part), wordDigits)
			word, err := strconv.ParseUint(part[:size], 10, 64)
			if err != nil {
				return false
			}
			n.rest.Mul(&n.units, power(size))
			n.units.Add(&n.rest, n.spare.SetUint64(word))
			part = part[size:]
		}
	}
	if isNegative {
		n.units.Neg(&n.units)
	}
	n.scale = len(fraction) - min(max(exponent, -3*maxExponent), 3*maxExponent)
	return true
}

// Set sets n to units at a scale.
func (n *Number) Set(units int64, scale int) {
	n.units.SetInt64(units)
	n.scale = scale
}

// Scale returns the number of digits after the point, which may be negative.
func (n *Number) Scale() int { return n.scale }

// Units returns n's digits as a whole number, if that fits.
func (n *Number) Units() (int64, bool) { return n.units.Int64(), n.units.IsInt64() }

// Sign returns -1, 0 or 1.
func (n *Number) Sign() int { return n.units.Sign() }

// Fits reports whether n has at most so many digits.
func (n *Number) Fits(precision int) bool { return n.units.CmpAbs(power(precision)) < 0 }

// A Rounding says where a number between two others goes.
type Rounding uint8

// The roundings.
const (
	HalfUp Rounding = iota // a half goes away from zero
	HalfEven
	Down // towards zero
	Floor
	Ceiling
)

// Round gives n another scale.
func (n *Number) Round(scale int, mode Rounding) {
	if scale > n.scale {
		n.units.Set(n.spare.Mul(&n.units, power(scale-n.scale)))
	} else if scale < n.scale {
		n.divideUnits(power(n.scale-scale), mode)
	}
	n.scale = scale
}

func (n *Number) divideUnits(divisor *big.Int, mode Rounding) {
	sign := n.units.Sign() * divisor.Sign()
	n.spare.QuoRem(&n.units, divisor, &n.rest)
	n.units.Set(&n.spare)
	if n.rest.Sign() == 0 {
		return
	}
	half := n.rest.Lsh(&n.rest, 1).CmpAbs(divisor)
	var goesAway bool
	switch mode {
	case HalfUp:
		goesAway = half >= 0
	case HalfEven:
		goesAway = half > 0 || half == 0 && n.spare.Abs(&n.units).Bit(0) == 1
	case Floor:
		goesAway = sign < 0
	case Ceiling:
		goesAway = sign > 0
	}
	if goesAway {
		n.units.Add(&n.units, n.spare.SetInt64(int64(sign)))
	}
}

// align gives both numbers the greater of their scales.
func (n *Number) align(other *Number) {
	scale := max(n.scale, other.scale)
	n.Round(scale, Down)
	other.Round(scale, Down)
}

// Compare returns -1, 0 or 1. Like the other methods of two numbers, it may change other's scale.
func (n *Number) Compare(other *Number) int {
	n.align(other)
	return n.units.Cmp(&other.units)
}

// Negate changes n's sign.
func (n *Number) Negate() { n.units.Neg(&n.units) }

// Add adds other to n.
func (n *Number) Add(other *Number) {
	n.align(other)
	n.units.Add(&n.units, &other.units)
}

// Multiply multiplies n by other.
func (n *Number) Multiply(other *Number) {
	n.units.Set(n.spare.Mul(&n.units, &other.units))
	n.scale += other.scale
}

// Divide divides n by other, which is not zero, and rounds the quotient to a scale.
func (n *Number) Divide(other *Number, scale int, mode Rounding) {
	n.align(other)
	n.Round(n.scale+scale, Down)
	n.divideUnits(&other.units, mode)
	n.scale = scale
}

// Remainder sets n to what is left of dividing it by other, which is not zero. It keeps n's sign.
func (n *Number) Remainder(other *Number) {
	n.align(other)
	n.spare.QuoRem(&n.units, &other.units, &n.rest)
	n.units.Set(&n.rest)
}

// Append appends n without an exponent. Its scale must not be negative.
func (n *Number) Append(dst []byte) []byte {
	if n.Sign() < 0 {
		dst = append(dst, '-')
	}
	start := len(dst)
	if size := n.spare.Abs(&n.units); size.IsUint64() {
		dst = strconv.AppendUint(dst, size.Uint64(), 10)
	} else {
		dst = size.Append(dst, 10)
	}
	if n.scale == 0 {
		return dst
	}
	for len(dst)-start <= n.scale {
		dst = slices.Insert(dst, start, '0')
	}
	return slices.Insert(dst, len(dst)-n.scale, '.')
}
