package profile

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/stats"
)

// rankError is how far the rank of a sketched quantile may be off, as a share of the values.
const rankError = 0.001

// Numbers is the distribution of a column of numbers, dates, times or durations. Each value has a
// position: a number's is itself, and the others' are seconds. Only Distinct and NotFinite take
// account of NaN and the infinities.
type Numbers interface {
	IsExact() bool
	Count() int64
	NotFinite() int64
	Distinct() int64
	Moments() *stats.Moments
	// Quantile returns the value at rank ceil(p*n) of the n values, and the least one for 0.
	// There must be a value.
	Quantile(p float64) Point
	// Rank returns how many values have at most this position.
	Rank(position float64) int64

	add(*colbuf.Column) error
	finish()
}

// A Point is a value of a column.
type Point struct {
	Position float64
	// Value is an int64, a uint64 or a float64, or the text of a date, a time or a duration.
	Value any
}

// A word is what values are held as. Integers stay so, since doubles would confuse long ones.
type word interface{ int64 | uint64 | float64 }

type numbers[T word] struct {
	reading[T]
	count       int64
	least, most T
	moments     stats.Moments
	notFinite   oddCounts

	// While the column is exact:
	counts  counter
	values  []T     // in order, once it is finished
	through []int64 // how many are at most each of values

	// After that:
	sketch   stats.Sketch
	distinct *hyperLogLog

	chunk   []T
	doubles []float64
}

func (n *numbers[T]) add(c *colbuf.Column) (err error) {
	n.chunk, err = n.load(n.chunk[:0], c)
	if err != nil {
		return err
	}
	doubles, areDoubles := any(n.chunk).([]float64)
	if areDoubles {
		doubles = n.keepFinite(doubles)
		n.chunk = n.chunk[:len(doubles)]
	} else {
		n.doubles = appendDoubles(n.doubles[:0], n.chunk)
		doubles = n.doubles
	}
	if len(doubles) == 0 {
		return nil
	}
	n.count += int64(len(doubles))
	n.moments.AddAll(doubles)
	keys := colbuf.Cast[uint64](n.chunk)
	if n.IsExact() {
		n.counts.addAll(keys)
		if n.counts.used > MaxExact {
			n.startSketches()
		}
		return nil
	}
	n.widenRange(n.chunk)
	n.sketch.AddEvery(doubles, 1)
	for _, key := range keys {
		n.distinct.add(mix(key))
	}
	return nil
}

// keepFinite removes NaN and the infinities from values, and turns -0 into 0.
func (n *numbers[T]) keepFinite(values []float64) []float64 {
	kept := 0
	for _, value := range values {
		if math.Abs(value) <= math.MaxFloat64 {
			values[kept] = value + 0
			kept++
			continue
		}
		n.notFinite.add(value)
	}
	return values[:kept]
}

// oddCounts counts -Inf, NaN and +Inf.
type oddCounts [3]int64

func (o *oddCounts) add(value float64) {
	switch {
	case value < 0:
		o[0]++
	case value > 0:
		o[2]++
	default:
		o[1]++
	}
}

func (n *numbers[T]) widenRange(values []T) {
	least, most := n.least, n.most
	for _, value := range values {
		if value < least {
			least = value
		}
		if value > most {
			most = value
		}
	}
	n.least, n.most = least, most
}

// sortCounts empties the counter, sets the range, and returns the values in order with their counts.
func (n *numbers[T]) sortCounts() (values []T, counts []int64) {
	type counted struct {
		value T
		count int64
	}
	all := make([]counted, 0, n.counts.used)
	key := make([]uint64, 1)
	for _, s := range n.counts.slots {
		if s.count > 0 {
			key[0] = s.key
			all = append(all, counted{colbuf.Cast[T](key)[0], s.count})
		}
	}
	n.counts = counter{}
	slices.SortFunc(all, func(a, b counted) int { return cmp.Compare(a.value, b.value) })
	values, counts = make([]T, len(all)), make([]int64, len(all))
	for i, c := range all {
		values[i], counts[i] = c.value, c.count
	}
	if len(values) > 0 {
		n.least, n.most = values[0], values[len(values)-1]
	}
	return values, counts
}

func (n *numbers[T]) startSketches() {
	values, counts := n.sortCounts()
	n.sketch = stats.NewSketch(rankError)
	n.sketch.AddCounted(appendDoubles(nil, values), counts)
	n.distinct = new(hyperLogLog)
	for _, key := range colbuf.Cast[uint64](values) {
		n.distinct.add(mix(key))
	}
}

func (n *numbers[T]) finish() {
	n.chunk, n.doubles = nil, nil
	if !n.IsExact() {
		n.sketch.Settle()
		return
	}
	n.values, n.through = n.sortCounts()
	for i := 1; i < len(n.through); i++ {
		n.through[i] += n.through[i-1]
	}
}

func (n *numbers[T]) IsExact() bool           { return n.distinct == nil }
func (n *numbers[T]) Count() int64            { return n.count }
func (n *numbers[T]) Moments() *stats.Moments { return &n.moments }
func (n *numbers[T]) NotFinite() int64        { return n.notFinite[0] + n.notFinite[1] + n.notFinite[2] }

func (n *numbers[T]) Distinct() int64 {
	distinct := int64(len(n.values))
	if !n.IsExact() {
		distinct = n.distinct.estimate()
	}
	for _, count := range n.notFinite {
		distinct += min(count, 1)
	}
	return distinct
}

func (n *numbers[T]) Quantile(p float64) Point {
	value := n.least
	switch {
	case p <= 0:
	case p >= 1:
		value = n.most
	case n.IsExact():
		at, _ := slices.BinarySearch(n.through, int64(math.Ceil(p*float64(n.count))))
		value = n.values[at]
	default:
		value = n.within(n.sketch.Quantiles(stats.QuantilesAt(p))[0])
	}
	return Point{n.position(value), n.show(value)}
}

// within returns the value of the column's range that is nearest x, which may have been rounded out of it.
func (n *numbers[T]) within(x float64) T {
	switch {
	case x <= float64(n.least):
		return n.least
	case x >= float64(n.most):
		return n.most
	}
	return T(x)
}

func (n *numbers[T]) position(value T) float64 { return n.toPosition(float64(value)) }

func (n *numbers[T]) Rank(position float64) int64 {
	if !n.IsExact() {
		return n.sketch.CountUntil(func(x float64) bool { return n.toPosition(x) > position })
	}
	above := sort.Search(len(n.values), func(i int) bool { return n.position(n.values[i]) > position })
	if above == 0 {
		return 0
	}
	return n.through[above-1]
}
