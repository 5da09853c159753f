package category

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/types"
)

// A labelFinder returns the index of the label of a row that is not null, or -1. It may use text.
type labelFinder func(in *colbuf.Column, row int, text *[]byte) int

// numberLabels finds the labels that spell numbers by their value, because the text of a number
// depends on its type, and data is not always served in the type that it was fitted on.
type numberLabels struct {
	byText *index.Texts
	// These hold an index plus one, or 0 for a value with several labels, which only text tells apart.
	wholes map[int64]int32
	others map[uint64]int32  // by bits
	floats map[float64]int32 // the labels that may spell a float, by that float widened

	largest uint64 // of the magnitudes of the labels that are written as integers
}

func newNumberLabels(byText *index.Texts) *numberLabels {
	n := &numberLabels{byText: byText, wholes: map[int64]int32{}, others: map[uint64]int32{}, floats: map[float64]int32{}}
	var text []byte
	for index := range byText.Len() {
		if value, ok := scientificFloat(byText.Key(index)); ok {
			claimNumber(n.floats, value, index)
		}
		label := string(withoutTrailingZeros(colbuf.AsBytes(byText.Key(index))))
		if whole, err := strconv.ParseInt(label, 10, 64); err == nil {
			claimNumber(n.wholes, whole, index)
			if label == byText.Key(index) {
				n.largest = max(n.largest, uint64(max(whole, -whole)))
			}
		} else if value, err := strconv.ParseFloat(label, 64); err == nil {
			if isInt64(value) {
				claimNumber(n.wholes, int64(value), index)
				continue
			}
			claimNumber(n.others, math.Float64bits(value), index)
			// The label of a float, such as 0.1, also stands for that float widened, 0.10000000149011612.
			if narrow := float64(float32(value)); narrow != value && narrow != math.Trunc(narrow) {
				text = cell.AppendJavaFloat(text[:0], narrow, 32)
				if string(text) == label {
					claimNumber(n.others, math.Float64bits(narrow), index)
				}
			}
		}
	}
	return n
}

// scientificFloat returns the float that Java may have spelled as label, in its form with an exponent.
// Before version 19 it could give more digits than the float needs, as in 1.07374182E9 for 2³⁰.
func scientificFloat(label string) (float64, bool) {
	const longest = len("1.23456789")
	digits, _, hasExponent := strings.Cut(strings.TrimPrefix(label, "-"), "E")
	if !hasExponent || len(digits) > longest {
		return 0, false
	}
	value, err := strconv.ParseFloat(label, 32)
	return value, err == nil && value != 0
}

func claimNumber[K comparable](indices map[K]int32, value K, index int) {
	if _, taken := indices[value]; taken {
		index = -1
	}
	indices[value] = int32(index + 1)
}

// withoutTrailingZeros turns 1.50 into 1.5 and 2.0 into 2. It leaves -0.0, which is no integer.
func withoutTrailingZeros(number []byte) []byte {
	if !bytes.ContainsRune(number, '.') || bytes.ContainsAny(number, "eE") || string(number) == "-0.0" {
		return number
	}
	return bytes.TrimSuffix(bytes.TrimRight(number, "0"), []byte("."))
}

// isInt64 reports whether value is a whole number that an int64 holds, which -0.0 is not.
func isInt64(value float64) bool {
	return math.Abs(value) < 1<<63 && math.Float64bits(float64(int64(value))) == math.Float64bits(value)
}

// finder returns the finder for a column of the given kind.
func (n *numberLabels) finder(kind types.Kind) (labelFinder, error) {
	switch {
	case kind == types.KindFloat && n.largest > 1<<24 || kind == types.KindDouble && n.largest > 1<<53:
		return nil, fmt.Errorf("its floating-point type cannot tell apart labels as large as %d; give integers or strings", n.largest)
	case kind == types.KindFloat:
		return n.floatFinder(32), nil
	case kind == types.KindDouble:
		return n.floatFinder(64), nil
	case kind == types.KindInt64:
		return n.findInt64, nil
	}
	return n.findSpelled, nil
}

func (n *numberLabels) byValue(value float64) int {
	if isInt64(value) {
		return int(n.wholes[int64(value)]) - 1
	}
	return int(n.others[math.Float64bits(value)]) - 1
}

func (n *numberLabels) findInt64(in *colbuf.Column, row int, text *[]byte) int {
	value := colbuf.Values[int64](in)[row]
	if index := n.wholes[value]; index > 0 {
		return int(index) - 1
	}
	*text = strconv.AppendInt((*text)[:0], value, 10)
	return n.byText.Find(*text)
}

func (n *numberLabels) floatFinder(bits int) labelFinder {
	return func(in *colbuf.Column, row int, text *[]byte) int {
		value := colbuf.Values[float64](in)[row]
		if index := n.byValue(value); index >= 0 {
			return index
		}
		*text = cell.AppendJavaFloat((*text)[:0], value, bits)
		index := n.byText.Find(*text)
		if index < 0 && bits == 32 {
			return int(n.floats[value]) - 1
		}
		return index
	}
}

func (n *numberLabels) findSpelled(in *colbuf.Column, row int, text *[]byte) int {
	const exactInDouble = 15 // digits
	*text = cell.AppendJava((*text)[:0], in, row)
	index := n.byText.Find(*text)
	if index >= 0 || !in.Type().Kind().IsNumeric() {
		return index
	}
	number := withoutTrailingZeros(*text)
	if len(number) <= exactInDouble {
		value, _ := strconv.ParseFloat(string(number), 64) // it is a number's text
		return n.byValue(value)
	}
	if whole, err := strconv.ParseInt(string(number), 10, 64); err == nil {
		return int(n.wholes[whole]) - 1
	}
	return n.byText.Find(number)
}
