package profile

import (
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// A reading is how the values of one type become words, and what a word stands for.
type reading[T word] struct {
	load func(dst []T, c *colbuf.Column) ([]T, error) // appends the rows that are not null
	show func(T) any
	unit time.Duration // of a date, a time or a duration; else 0
}

// toPosition divides where it can, so that one instant has one position in any unit.
func (r *reading[T]) toPosition(x float64) float64 {
	switch {
	case r.unit == 0:
		return x
	case r.unit < time.Second:
		return x / float64(time.Second/r.unit)
	}
	return x * r.unit.Seconds()
}

func newNumbers(t types.DataType) Numbers {
	switch kind := t.Kind(); {
	case kind == types.KindDate:
		return newTimes[int32](t, 24*time.Hour)
	case kind == types.KindTimestamp, kind == types.KindDuration:
		return newTimes[int64](t, types.Plain(t).Arrow().(arrow.TemporalWithUnit).TimeUnit().Multiplier())
	case kind == types.KindUint64:
		return newWidened(types.Uint64, asItIs[uint64])
	case kind.IsInteger():
		return newWidened(types.Int64, asItIs[int64])
	case kind == types.KindFloat:
		return newWidened(types.Double, shortestFloat)
	}
	return newWidened(types.Double, asItIs[float64])
}

func asItIs[T word](value T) any { return value }

// shortestFloat returns the double that is spelled as a float is: 0.1, and not 0.10000000149.
func shortestFloat(value float64) any {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', -1, 32), 64) // strconv wrote it
	return short
}

func newWidened[T word](to types.Type[T], show func(T) any) Numbers {
	widened := colbuf.New(to)
	load := func(dst []T, c *colbuf.Column) ([]T, error) {
		if c.Type().Kind() == to.Kind() {
			return appendFilled(dst, c), nil
		}
		widened.Reset()
		err := widened.AppendRows(c, 0, c.Len())
		return appendFilled(dst, widened), err
	}
	return &numbers[T]{load: load, show: show}
}

// newTimes is for a type whose values are so many units, each held as a Stored.
func newTimes[Stored int32 | int64](t types.DataType, unit time.Duration) Numbers {
	load := func(dst []int64, c *colbuf.Column) ([]int64, error) {
		for start, end := range filled(c) {
			for i := start; i < end; i++ {
				dst = append(dst, colbuf.At[int64](c, i))
			}
		}
		return dst, nil
	}
	plain := types.Plain(t)
	show := func(value int64) any {
		buffers := []*memory.Buffer{nil, memory.NewBufferBytes(colbuf.Cast[byte]([]Stored{Stored(value)}))}
		c := colbuf.New(plain)
		_ = c.AppendArrow(array.MakeFromData(array.NewData(plain.Arrow(), 1, buffers, nil, 0, 0)), 0, 1) // only a vector can be malformed
		return string(c.AppendScalar(nil, 0))
	}
	return &numbers[int64]{load: load, show: show, unit: unit}
}

func newLengths() Numbers {
	load := func(dst []int64, c *colbuf.Column) ([]int64, error) {
		for i := range c.Len() {
			if !c.IsNull(i) {
				dst = append(dst, int64(length(c, i)))
			}
		}
		return dst, nil
	}
	return &numbers[int64]{load: load, show: asItIs[int64]}
}

func length(c *colbuf.Column, i int) int {
	switch c.Type().Kind() {
	case types.KindBytes:
		return len(c.Bytes(i))
	case types.KindVector:
		return c.Vector(i).Size
	}
	start, end := c.Span(i)
	return end - start
}

// appendFilled appends the rows of a column of Ts that are not null.
func appendFilled[T word](dst []T, c *colbuf.Column) []T {
	values := colbuf.Values[T](c)
	for start, end := range filled(c) {
		dst = append(dst, values[start:end]...)
	}
	return dst
}

func appendDoubles[T word](dst []float64, values []T) []float64 {
	for _, value := range values {
		dst = append(dst, float64(value))
	}
	return dst
}
