package feature

import (
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/stats"
	"github.com/stagecraft/stagecraft/internal/wire"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
)

// RelativeError bounds the error of a quantile, in [Imputer], [QuantileDiscretizer] and [RobustScaler].
// Quantile p of n values is the one at rank ceil(p*n), give or take relativeError*n; it is never
// interpolated. Memory grows with 1/relativeError, and at 0 with the number of distinct values.
var RelativeError = params.New("relativeError", "how far a quantile's rank may be off, as a share of the rows; 0 is exact",
	0.001, params.Between(0.0, 1.0))

// A numberStat is what a fit gathers of one column: a sum, or else a sketch.
type numberStat struct {
	count  int64
	sum    float64
	sketch stats.Sketch
}

// A numberFit is the accumulator of an estimator that learns an S from columns of doubles.
// It ignores null, NaN and the missing value, and takes -0 for 0.
type numberFit[S any] struct {
	columns []numberStat
	sums    bool
	missing float64
	learn   func([]numberStat) (S, error)
}

// maker returns a maker of empty accumulators with f's settings.
func (f numberFit[S]) maker(columns int, relativeError float64) func() *numberFit[S] {
	relativeError = 1 / math.Ceil(1/relativeError) // as Spark rounds it for a column of numbers; 0 stays 0
	return func() *numberFit[S] {
		empty := f
		empty.columns = slices.Repeat([]numberStat{{sketch: stats.NewSketch(relativeError)}}, columns)
		return &empty
	}
}

func (f *numberFit[S]) Add(c *pipeline.Chunk) error {
	scratch := pipeline.Scratch[[]float64](c)
	for k, in := range colbuf.All(c.In) {
		readAhead(colbuf.All(c.In), k)
		stat := &f.columns[k]
		if f.sums && math.IsNaN(f.missing) && stat.addUnlessNaN(in, scratch) {
			continue
		}
		*scratch = appendUsableNumbers((*scratch)[:0], in, f.missing)
		if stat.count += int64(len(*scratch)); f.sums {
			stat.sum += sumInLanes(*scratch)
		} else {
			stat.sketch.AddEvery(*scratch, 1)
		}
	}
	return nil
}

// addUnlessNaN sums a column without testing each value, and gives up if the sum shows a NaN.
func (s *numberStat) addUnlessNaN(in *colbuf.Column, scratch *[]float64) bool {
	values, count := colbuf.Values[float64](in), in.Len()
	if in.HasNulls() {
		values = append((*scratch)[:0], values...)
		for row := range in.Nulls() {
			values[row] = 0
			count--
		}
		*scratch = values
	}
	sum := sumInLanes(values)
	if math.IsNaN(sum) {
		return false
	}
	s.count, s.sum = s.count+int64(count), s.sum+sum
	return true
}

// sumInLanes keeps four sums, so that an addition need not wait for the one before it.
func sumInLanes[T colbuf.Number](values []T) float64 {
	var a, b, c, d T
	whole := len(values) &^ 3
	for i := 0; i < whole; i += 4 {
		four := (*[4]T)(values[i : i+4])
		a, b, c, d = a+four[0], b+four[1], c+four[2], d+four[3]
	}
	for _, value := range values[whole:] {
		a += value
	}
	return float64((a + b) + (c + d))
}

func appendUsableNumbers(dst []float64, in *colbuf.Column, missing float64) []float64 {
	dst = append(dst, colbuf.Values[float64](in)...)
	for row := range in.Nulls() {
		dst[row] = missing
	}
	n := 0
	for _, value := range dst {
		if dst[n] = value + 0; value != missing && !math.IsNaN(value) { // -0 + 0 is 0
			n++
		}
	}
	return dst[:n]
}

func (f *numberFit[S]) Merge(other *numberFit[S]) error {
	for k := range f.columns {
		into, from := &f.columns[k], &other.columns[k]
		into.count, into.sum = into.count+from.count, into.sum+from.sum
		into.sketch.Merge(&from.sketch)
	}
	return nil
}

func (f *numberFit[S]) Finish() (S, error) { return f.learn(f.columns) }

func (f *numberFit[S]) MarshalBinary() (data []byte, _ error) {
	for k := range f.columns {
		if stat := &f.columns[k]; f.sums {
			data = wire.AppendFloats(wire.AppendCount(data, stat.count), stat.sum)
		} else {
			data = stat.sketch.Encode(data)
		}
	}
	return data, nil
}

func (f *numberFit[S]) UnmarshalBinary(data []byte) error {
	return wire.Decode(data, func(r *wire.Reader) {
		for k := range f.columns {
			if stat := &f.columns[k]; f.sums {
				stat.count, stat.sum = r.Count(wire.MaxCount), r.Float()
				r.Require(stat.count > 0 || stat.sum == 0)
			} else {
				stat.sketch.Decode(r)
				stat.count = stat.sketch.Count()
			}
		}
	})
}
