package scalar

import (
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/stats"
	"github.com/stagecraft/stagecraft/internal/wire"
	"github.com/stagecraft/stagecraft/pipeline"
)

// A Stat is what a fit gathers of one column: a sum, or else a sketch.
type Stat struct {
	count  int64
	sum    float64
	sketch stats.Sketch
}

// Count returns the number of usable values.
func (s *Stat) Count() int64 { return s.count }

// Mean returns the mean, if sums were gathered.
func (s *Stat) Mean() float64 { return s.sum / float64(s.count) }

// Sketch returns the distribution, if sketches were gathered.
func (s *Stat) Sketch() *stats.Sketch { return &s.sketch }

// Totals is what a fit gathers of columns of doubles. It ignores null, NaN and the missing
// value, and takes -0 for 0.
type Totals struct {
	columns []Stat
	sums    bool // and not sketches
	missing float64
}

// NewSums returns empty totals that can give the mean of each column. They refuse an infinity.
func NewSums(columns int, missing float64) *Totals {
	return &Totals{columns: make([]Stat, columns), sums: true, missing: missing}
}

// NewSketches returns empty totals that can give the quantiles of each column.
func NewSketches(columns int, missing, relativeError float64) *Totals {
	relativeError = 1 / math.Ceil(1/relativeError) // as Spark rounds it for a column of numbers; 0 stays 0
	empty := Stat{sketch: stats.NewSketch(relativeError)}
	return &Totals{columns: slices.Repeat([]Stat{empty}, columns), missing: missing}
}

// Column returns what was gathered of column k.
func (f *Totals) Column(k int) *Stat { return &f.columns[k] }

// Add takes in the rows of a chunk.
func (f *Totals) Add(c *pipeline.Chunk) error {
	scratch := pipeline.Scratch[[]float64](c)
	for k, in := range colbuf.All(c.In) {
		readAhead(colbuf.All(c.In), k)
		stat := &f.columns[k]
		if f.sums && math.IsNaN(f.missing) {
			if added := stat.addIfFinite(in, scratch); added {
				continue
			}
		}
		*scratch = appendUsableNumbers((*scratch)[:0], in, f.missing)
		stat.count += int64(len(*scratch))
		if f.sums {
			if slices.ContainsFunc(*scratch, func(value float64) bool { return math.IsInf(value, 0) }) {
				return c.Blame(k, kernel.ErrInfinite)
			}
			stat.sum += sumInLanes(*scratch)
		} else {
			stat.sketch.AddEvery(*scratch, 1)
		}
	}
	return nil
}

// addIfFinite sums a column without testing each value, and reports whether it could.
// It adds nothing if the sum shows a NaN or an infinity.
func (s *Stat) addIfFinite(in *colbuf.Column, scratch *[]float64) bool {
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
	if math.IsNaN(sum) || math.IsInf(sum, 0) {
		return false
	}
	s.count, s.sum = s.count+int64(count), s.sum+sum
	return true
}

// sumInLanes adds values up. It keeps four sums, so that an addition need not wait for the one before it.
func sumInLanes[T colbuf.Number](values []T) float64 {
	var a, b, c, d T
	whole := len(values) &^ 3
	for i := 0; i < whole; i += 4 {
		four := (*[4]T)(values[i : i+4])
		a += four[0]
		b += four[1]
		c += four[2]
		d += four[3]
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
		dst[n] = value + 0
		if value != missing && !math.IsNaN(value) { // -0 + 0 is 0
			n++
		}
	}
	return dst[:n]
}

// Merge takes in what other has gathered from later rows.
func (f *Totals) Merge(other *Totals) error {
	for k := range f.columns {
		into, from := &f.columns[k], &other.columns[k]
		into.count, into.sum = into.count+from.count, into.sum+from.sum
		into.sketch.Merge(&from.sketch)
	}
	return nil
}

// MarshalBinary returns what was gathered, for another machine to merge.
func (f *Totals) MarshalBinary() (data []byte, _ error) {
	for k := range f.columns {
		if stat := &f.columns[k]; f.sums {
			data = wire.AppendFloats(wire.AppendCount(data, stat.count), stat.sum)
		} else {
			data = stat.sketch.Encode(data)
		}
	}
	return data, nil
}

// UnmarshalBinary reads what MarshalBinary wrote, and refuses what no rows could have made.
func (f *Totals) UnmarshalBinary(data []byte) error {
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
