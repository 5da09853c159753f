package probe

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// A table is the made-up inputs: a column of structs, with a field for each column of the stage.
type table struct{ *colbuf.Column }

func makeInputs(fields []types.Field, hints Hints) *table {
	numbered := slices.Clone(fields)
	for i := range numbered { // a stage may read one column twice
		numbered[i] = types.Field{Name: strconv.Itoa(i), Type: fields[i].Type}
	}
	inputs := colbuf.New(types.StructOf(numbered...))
	all := structs(fields, hints)
	for i := range all.count {
		all.append(inputs, i)
	}
	if len(fields) == 1 {
		fine := fineSeriesOf(fields[0].Type.Kind())
		for i := range fine.count {
			fine.append(inputs.Child(0), i)
			inputs.EndRow()
		}
	}
	return &table{inputs}
}

// magnitude returns the greatest size of a number in a row.
func (t *table) magnitude(row int) float64 { return magnitude(t.Column, row) }

func magnitude(c *colbuf.Column, row int) (largest float64) {
	const ofATime = 1e4 // a phase that is computed from Unix time has the rounding errors of such a number
	switch kind := c.Type().Kind(); {
	case c.IsNull(row):
	case kind.IsNumeric():
		largest = math.Abs(colbuf.At[float64](c, row))
	case kind == types.KindDate || kind == types.KindTimestamp || kind == types.KindDuration:
		largest = ofATime
	case kind == types.KindVector:
		for _, value := range c.Vector(row).Values {
			largest = max(largest, math.Abs(value))
		}
	case kind == types.KindStruct:
		for k := range c.Type().Children() {
			largest = max(largest, magnitude(c.Child(k), row))
		}
	case kind == types.KindArray || kind == types.KindMap:
		values := c.Child(len(c.Type().Children()) - 1)
		for i, end := c.Span(row); i < end; i++ {
			largest = max(largest, magnitude(values, i))
		}
	}
	return largest
}

// A series is the made-up values of one type, the most telling and least risky first.
type series struct {
	count  int
	append func(c *colbuf.Column, i int)
}

// pick returns a value's number for a part of value i of another series. Early values get early
// parts, so that whole numbers rise gradually inside lists and structs too.
func (s series) pick(i, part int) int {
	return int(mix(mix(uint64(i), uint64(part)), 0) % uint64(min(s.count, 4+i)))
}

func seriesOf(field types.Field, hints Hints) series {
	switch kind := field.Type.Kind(); kind {
	case types.KindBool:
		return series{2, func(c *colbuf.Column, i int) { c.AppendBool(i == 0) }}
	case types.KindInt8:
		return numbers[int8](wholeNumbers(hints, math.MaxInt8))
	case types.KindUint8:
		return numbers[uint8](wholeNumbers(hints, math.MaxUint8))
	case types.KindInt16:
		return numbers[int16](wholeNumbers(hints, math.MaxInt16))
	case types.KindUint16:
		return numbers[uint16](wholeNumbers(hints, math.MaxUint16))
	case types.KindInt32:
		return numbers[int32](wholeNumbers(hints, largestWhole))
	case types.KindUint32:
		return numbers[uint32](wholeNumbers(hints, largestWhole))
	case types.KindInt64:
		return numbers[int64](wholeNumbers(hints, largestWhole))
	case types.KindUint64:
		return numbers[uint64](wholeNumbers(hints, largestWhole))
	case types.KindFloat:
		return numbers[float32](fractions(hints))
	case types.KindDouble:
		return numbers[float64](fractions(hints))
	case types.KindDecimal:
		values := wholeNumbers(hints, 99)
		return series{len(values), func(c *colbuf.Column, i int) { c.AppendText(strconv.Itoa(int(values[i]))) }}
	case types.KindString, types.KindBytes:
		values := slices.Concat(hints.texts, sentences(hints.texts), texts())
		return series{len(values), func(c *colbuf.Column, i int) { c.AppendText(values[i]) }}
	case types.KindDate, types.KindTimestamp:
		return series{len(times()), func(c *colbuf.Column, i int) { _ = c.AppendTime(times()[i]) }} // every unit holds them
	case types.KindDuration:
		return series{len(durations()), func(c *colbuf.Column, i int) { _ = c.AppendDuration(durations()[i]) }} // whole seconds
	case types.KindVector:
		return vectors(field.Size, fractions(hints))
	case types.KindArray:
		return arrays(seriesOf(field.Type.Children()[0], hints))
	case types.KindMap:
		return maps(seriesOf(field.Type.Children()[0], hints), seriesOf(field.Type.Children()[1], hints))
	case types.KindStruct:
		return structs(field.Type.Children(), hints)
	}
	return series{1, func(c *colbuf.Column, _ int) { c.AppendNull() }}
}

// fineSeriesOf returns more values for a stage of just one number, whose fingerprint has room for them.
func fineSeriesOf(kind types.Kind) series {
	switch kind {
	case types.KindDouble:
		return numbers[float64](fineFractions())
	case types.KindFloat:
		return numbers[float32](fineFractions())
	case types.KindInt64:
		return numbers[int64](fineWholeNumbers())
	case types.KindInt32:
		return numbers[int32](fineWholeNumbers())
	}
	return series{}
}

func numbers[T colbuf.Number](values []float64) series {
	return series{len(values), func(c *colbuf.Column, i int) { colbuf.Grow[T](c, 1)[0] = T(values[i]) }}
}

// sentences joins hinted words, for a function that looks up the parts of its text.
func sentences(words []string) (joined []string) {
	for some := range slices.Chunk(words, 8) {
		joined = append(joined, strings.Join(some, " "), " "+strings.ToUpper(some[0])+" ")
	}
	return joined
}

// listLength returns the length of list i: mostly short, and sometimes long or empty.
func listLength(i int) int {
	lengths := [...]int{3, 1, 2, 4, 5, 2, 6, 0, 7, 3, 8, 10, 4, 9, 12, 2, 16, 5, 11, 20, 3, 13, 32}
	const longAt = 200
	if i == longAt || i == longAt+1 {
		return 50 + 51*(i-longAt)
	}
	return lengths[i%len(lengths)]
}

const lists = 240

func arrays(elements series) series {
	return series{lists, func(c *colbuf.Column, i int) {
		for part := range listLength(i) {
			switch {
			case i >= lists-4 && part == i%2:
				c.Child(0).AppendNull()
			case i%4 == 3: // it has ties
				elements.append(c.Child(0), elements.pick(i, part%3))
			default:
				elements.append(c.Child(0), elements.pick(2*i, part))
			}
		}
		c.EndRow()
	}}
}

func maps(keys, values series) series {
	return series{lists / 2, func(c *colbuf.Column, i int) {
		// The same key may stand twice in a series, so only its spelling tells that it is new.
		key, seen := colbuf.New(c.Child(0).Type()), map[string]bool{}
		for part := range listLength(i) {
			key.Reset()
			keys.append(key, keys.pick(2*i, part))
			spelling := spell(key, 0)
			if !seen[spelling] && !key.IsNull(0) {
				seen[spelling] = true
				_ = c.Child(0).AppendRows(key, 0, 1) // the types are equal
				values.append(c.Child(1), values.pick(2*i, -1-part))
			}
		}
		c.EndRow()
	}}
}

// vectors makes dense and sparse vectors of one size or, if that is 0, of many.
func vectors(size int, values []float64) series {
	const mostDense, sparseEntries = 256, 12
	slots := series{count: len(values)}
	return series{lists, func(c *colbuf.Column, i int) {
		n := size
		if size == 0 {
			n = max(listLength(i), 1)
		}
		if size == 0 && i < 64 {
			n = i + 1
		}
		step := 1
		if n > mostDense {
			step = n / sparseEntries
		} else if i%3 == 2 {
			step = 3
		}
		for slot := int(mix(uint64(i), 0) % uint64(step)); slot < n; slot += step {
			c.AppendEntry(slot, values[slots.pick(2*i, slot)])
		}
		c.EndVector(n)
	}}
}

// structs lets each field in turn go through its series, while the others take scattered values.
// Now and then all fields take the same value. The last structs have nulls.
func structs(fields []types.Field, hints Hints) series {
	const mostRows, mostCells, leastRows, mostNullFields = 1400, 30_000, 64, 16
	n := len(fields)
	parts := make([]series, n)
	rows := 0
	for k, field := range fields {
		parts[k] = seriesOf(field, hints)
		rows += parts[k].count
	}
	if n > 1 {
		rows = min(4*rows, max(mostCells/n, leastRows))
	}
	rows = min(rows, mostRows)
	nullRows := 2 * min(n-1, mostNullFields)
	if n > 1 {
		nullRows += 2
	}
	return series{rows + max(nullRows, 0) + 1, func(c *colbuf.Column, i int) {
		for k, part := range parts {
			field := c.Child(k)
			switch extra := i - rows; {
			case extra == nullRows || extra >= 0 && extra/2 == k:
				field.AppendNull()
			case extra < 0 && (i%n == k || i%11 == 10):
				part.append(field, i/n%part.count)
			default:
				part.append(field, part.pick(i/min(n, 2), mostRows*k+i%2))
			}
		}
		c.EndRow()
	}}
}
