package sparkio

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/stagecraft/stagecraft/predict"
	"github.com/stagecraft/stagecraft/types"
)

// maxMixtureFeatures limits the covariances, whose decomposition takes cubic time.
const maxMixtureFeatures = 4096

func mixture(t table) (state predict.Mixture) {
	weights := cell[[]float64](t, "weights")
	means := cell[[]types.Vector](t, "mus")
	covariances := cell[[]savedMatrix](t, "sigmas")
	if !t.require(len(means) == len(weights) && len(covariances) == len(weights),
		"there are %d weights, %d means and %d covariances; want as many", len(weights), len(means), len(covariances)) {
		return state
	}
	for i, weight := range weights {
		g := predict.Gaussian{Weight: weight, Mean: t.dense(means[i])}
		g.Whitening, g.LogPeak = t.whiten(covariances[i], len(g.Mean))
		state.Gaussians = append(state.Gaussians, g)
	}
	return state
}

// whiten returns the whitening of a covariance, and the logarithm of the density at the mean.
// As in Spark, it leaves out the directions in which the variance is only rounding error.
func (d *data) whiten(covariance savedMatrix, size int) (whitening [][]float64, logPeak float64) {
	d.require(size <= maxMixtureFeatures, "a mixture has %d features, and the limit is %d", size, maxMixtureFeatures)
	if !d.require(size > 0 && int(covariance.NumRows) == size && int(covariance.NumCols) == size,
		"a mean of size %d has a covariance of %d by %d", size, covariance.NumRows, covariance.NumCols) {
		return nil, 0
	}
	values := slices.Concat(d.rowsOf(covariance)...)
	isNotFinite := func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }
	if !d.require(!slices.ContainsFunc(values, isNotFinite), "a covariance is not finite") {
		return nil, 0
	}
	var eigen mat.EigenSym
	if !d.require(eigen.Factorize(mat.NewSymDense(size, values), true), "a covariance cannot be decomposed") {
		return nil, 0
	}
	variances := eigen.Values(nil)
	var directions mat.Dense
	eigen.VectorsTo(&directions)

	tolerance := 0x1p-52 * slices.Max(variances) * float64(size)
	logDeterminant := 0.0
	for i, variance := range variances {
		if variance <= tolerance {
			continue
		}
		logDeterminant += math.Log(variance)
		row := mat.Col(nil, i, &directions)
		for k := range row {
			row[k] *= math.Sqrt(1 / variance)
		}
		whitening = append(whitening, row)
	}
	d.require(whitening != nil, "a covariance has no variance above 0")
	return whitening, -(float64(float64(size)*math.Log(2*math.Pi)) + logDeterminant) / 2
}
