package stats

import (
	"slices"
	"sync"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/internal/wire"
)

// MaxCovarianceSize is the largest vector that a [Covariance] takes. Memory grows with the square
// of the size, and the time to find its components with the cube.
const MaxCovarianceSize = 4096

// A Covariance is how the slots of vectors vary together. The zero value is empty.
type Covariance struct {
	shape
	mean []float64
	// scatter sums (x[i]-mean[i]) * (x[j]-mean[j]) for each i and each j up to i, row after row.
	scatter []float64
}

func (c *Covariance) row(i int) []float64 { return c.scatter[i*(i+1)/2:][:i+1] }

// Add takes in a column of vectors.
func (c *Covariance) Add(vectors *colbuf.Column) error {
	before := c.rows
	if values, size, ok := vectors.Dense(); ok {
		return c.addRows(values, size)
	}
	products, err := c.admitAll(vectors)
	n := int(c.rows - before)
	if err != nil || n == 0 {
		return err
	}
	mean := c.newMean()
	if products/n < c.size*c.size/16 {
		c.addSparse(vectors, n, mean)
	} else {
		c.addDense(n, mean, func(table []float64, stride int) { transposeColumn(table, stride, vectors) })
	}
	c.moveMean(before, mean)
	return nil
}

// addRows takes in dense vectors whose values follow one another, as many at a time as stay in the nearest cache.
func (c *Covariance) addRows(values []float64, size int) error {
	for some := range slices.Chunk(values, size*max(256, 2048/size)) {
		before, n := c.rows, len(some)/size
		if err := c.admit(int64(n), size, MaxCovarianceSize); err != nil {
			return err
		}
		mean := c.newMean()
		c.addDense(n, mean, func(table []float64, stride int) {
			vecmath.DeinterleaveN(slices.Collect(slices.Chunk(table, stride)), some)
		})
		c.moveMean(before, mean)
	}
	return nil
}

// newMean returns zeros for the mean of further vectors. The first call also makes the state.
func (c *Covariance) newMean() []float64 {
	if len(c.mean) != c.size {
		c.mean, c.scatter = make([]float64, c.size), make([]float64, c.size*(c.size+1)/2)
	}
	return make([]float64, c.size)
}

// admitAll counts the vectors, and returns the number of products of their stored values.
func (c *Covariance) admitAll(vectors *colbuf.Column) (products int, _ error) {
	for row := range vectors.Len() {
		if size, _, values := vectors.VectorParts(row); !vectors.IsNull(row) {
			if err := c.admit(1, size, MaxCovarianceSize); err != nil {
				return 0, err
			}
			products += len(values) * len(values)
		}
	}
	return products, nil
}

// addSparse adds the scatter of n vectors about their own mean, which it sets.
func (c *Covariance) addSparse(vectors *colbuf.Column, n int, mean []float64) {
	for row := range vectors.Len() {
		v := vectors.Vector(row)
		for i, x := range v.Stored() {
			mean[i] += x
			sums := c.row(i)
			for j, y := range v.Stored() {
				if j > i {
					break
				}
				sums[j] += float64(x * y)
			}
		}
	}
	for i := range mean {
		mean[i] /= float64(n)
	}
	c.addSquare(-float64(n), mean)
}

// cacheFriendly returns a distance between rows of n values. A power of two would put a whole column
// in one set of the cache.
func cacheFriendly(n int) int { return n | 8 }

var transposed = sync.Pool{New: func() any { return new([]float64) }}

// addDense does what addSparse does, but centres the values first, which loses fewer digits.
// Transpose writes slot i of the vectors to table, from i*stride on.
func (c *Covariance) addDense(n int, mean []float64, transpose func(table []float64, stride int)) {
	buffer := transposed.Get().(*[]float64)
	defer transposed.Put(buffer)
	stride := cacheFriendly(n)
	*buffer = slices.Grow((*buffer)[:0], stride*c.size)[:stride*c.size]
	table := *buffer
	transpose(table, stride)
	slot := func(i int) []float64 { return table[i*stride:][:n] }
	for i := range mean {
		values := slot(i)
		sum, _ := sumDistances(values, 1)
		centre := values[0] + sum/float64(n)
		vecmath.AddScalar(values, values, -centre)
		mean[i] = centre
	}
	// A band of slots stays in cache while those before it pass by.
	const band = 16
	for start := 0; start < c.size; start += band {
		end := min(start+band, c.size)
		for j := range end {
			for i := max(start, j); i < end; i++ {
				c.row(i)[j] += dot(slot(i), slot(j))
			}
		}
	}
}

// transposeColumn writes slot i of the vectors to table, from i*stride on. It leaves out null rows.
func transposeColumn(table []float64, stride int, vectors *colbuf.Column) {
	clear(table)
	at := 0
	for row := range vectors.Len() {
		if !vectors.IsNull(row) {
			for i, x := range vectors.Vector(row).Stored() {
				table[i*stride+at] = x
			}
			at++
		}
	}
}

// addSquare adds weight * x[i] * x[j] to the scatter.
func (c *Covariance) addSquare(weight float64, x []float64) {
	for i := range x {
		sums, scale := c.row(i), weight*x[i]
		for j, y := range x[:len(sums)] {
			sums[j] += float64(scale * y)
		}
	}
}

// moveMean updates the mean and the scatter for new rows. First is the number of earlier rows. The new
// rows have the given mean, which is overwritten, and their scatter about it is already added.
func (c *Covariance) moveMean(first int64, mean []float64) {
	share := float64(c.rows-first) / float64(c.rows)
	for i := range mean {
		mean[i] -= c.mean[i]
		c.mean[i] += float64(share * mean[i])
	}
	c.addSquare(float64(first)*share, mean)
}

// Merge takes in the rows of other. It reuses other's memory, so other must not be used again.
func (c *Covariance) Merge(other *Covariance) error {
	before := c.rows
	if before == 0 {
		*c = *other
	}
	if before == 0 || other.rows == 0 {
		return nil
	}
	if err := c.admit(other.rows, other.size, MaxCovarianceSize); err != nil {
		return err
	}
	for i, sum := range other.scatter {
		c.scatter[i] += sum
	}
	c.moveMean(before, other.mean)
	return nil
}

// MarshalBinary returns the state, which has half of a square matrix.
func (c *Covariance) MarshalBinary() ([]byte, error) {
	return wire.AppendFloats(wire.AppendFloats(c.encode(), c.mean...), c.scatter...), nil
}

// UnmarshalBinary reads a state into an empty Covariance.
func (c *Covariance) UnmarshalBinary(data []byte) error {
	return wire.Decode(data, func(r *wire.Reader) {
		c.decode(r, MaxCovarianceSize)
		c.mean, c.scatter = r.Floats(c.size), r.Floats(c.size*(c.size+1)/2)
	})
}
