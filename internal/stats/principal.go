package stats

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack"
	lapack64 "gonum.org/v1/gonum/lapack/gonum"
)

func dot(x, y []float64) float64 { return blas64.Implementation().Ddot(len(x), x, 1, y, 1) }

// Principal returns the k unit eigenvectors with the greatest eigenvalues, and the share of the whole
// variance that each explains. K is at most the vectors' size.
func (c *Covariance) Principal(k int) (components [][]float64, shares []float64, _ error) {
	if c.rows < 2 {
		return nil, nil, errors.New("there is only one row, and a covariance needs two")
	}
	if slices.ContainsFunc(c.scatter, func(x float64) bool { return math.IsNaN(x - x) }) {
		return nil, nil, errors.New("the vectors have NaN, infinite or huge values; impute or clip them first")
	}
	n, stride := c.size, cacheFriendly(c.size)
	matrix, total := make([]float64, n*stride), 0.0
	for i := range n {
		copy(matrix[i*stride:], c.row(i))
		total += c.row(i)[i]
	}
	var solver lapack64.Implementation
	values, work := make([]float64, n), make([]float64, 1)
	solver.Dsyev(lapack.EVCompute, blas.Lower, n, matrix, stride, values, work, -1) // asks how much room it needs
	work = make([]float64, int(work[0]))
	if !solver.Dsyev(lapack.EVCompute, blas.Lower, n, matrix, stride, values, work, len(work)) {
		return nil, nil, errors.New("the search for the components did not converge; scale the vectors first")
	}
	for j := n - 1; j >= n-k; j-- {
		component := make([]float64, n)
		for i := range component {
			component[i] = matrix[i*stride+j]
		}
		components = append(components, pointUp(component))
		shares = append(shares, max(0, values[j])/total)
	}
	return components, shares, nil
}

// pointUp makes the greatest weight positive. Of those that differ only by rounding, the first counts.
func pointUp(weights []float64) []float64 {
	greatest := max(slices.Max(weights), -slices.Min(weights))
	first := slices.IndexFunc(weights, func(w float64) bool { return math.Abs(w) >= greatest*(1-1e-6) })
	if weights[first] < 0 {
		for i := range weights {
			weights[i] = 0 - weights[i] // keeps 0 from becoming -0
		}
	}
	return weights
}
