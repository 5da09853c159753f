package predict

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/predict/internal/scoring"
)

// GaussianMixture gives the probability of each cluster of a [Mixture], and predicts the likeliest as
// an int32. As in Spark, 2⁻⁵² is added to each weighted density, so far from all clusters each is as likely.
var GaussianMixture = stock.Register("GaussianMixture", stock.ScoreOnly(gaussianMixture, slices.Concat(
	[]params.Decl{FeaturesCol, PredictionCol, ProbabilityCol}, iterativeParams,
	stock.Training[int64]("k", "seed", "aggregationDepth"), stock.Training[string]("weightCol"))...))

// A Mixture is what [GaussianMixture] has learned.
type Mixture struct {
	Gaussians []Gaussian `json:"gaussians"`
}

// A Gaussian is one cluster. Its density at x is the exponential of LogPeak - |Whitening (x - Mean)|² / 2.
// The covariance is held in this form because decomposing it gives other last bits on other CPUs.
type Gaussian struct {
	Weight    float64     `json:"weight"`
	Mean      []float64   `json:"mean"`
	Whitening [][]float64 `json:"whitening"` // W, by row, such that WᵀW is the covariance's pseudo-inverse
	LogPeak   float64     `json:"logPeak"`
}

// compile returns the map from x to Whitening (x - Mean).
func (g Gaussian) compile() (*vecmath.Affine, error) {
	if !(g.Weight >= 0) {
		return nil, fmt.Errorf("its weight is %v", g.Weight)
	}
	shifts := make([]float64, len(g.Whitening))
	for i, row := range g.Whitening {
		if len(row) != len(g.Mean) {
			return nil, fmt.Errorf("its mean has %d values, and a row of its whitening %d", len(g.Mean), len(row))
		}
		for k, value := range row {
			shifts[i] -= float64(value * g.Mean[k])
		}
	}
	return vecmath.NewAffine(g.Whitening, shifts)
}

func gaussianMixture(p params.Set, state Mixture) (pipeline.BindFunc, error) {
	count := len(state.Gaussians)
	if count == 0 {
		return nil, errors.New("there are no clusters")
	}
	features := len(state.Gaussians[0].Mean)
	whiteners := make([]*vecmath.Affine, count)
	for i, g := range state.Gaussians {
		m, err := g.compile()
		if err != nil {
			return nil, fmt.Errorf("cluster %d: %w", i, err)
		}
		if m.Inputs() != features {
			return nil, fmt.Errorf("cluster %d has %d features, and cluster 0 has %d", i, m.Inputs(), features)
		}
		whiteners[i] = m
	}
	densities := func(dst []float64, x *scoring.Batch, w *scoring.Workspace) error {
		for i, m := range whiteners {
			g := &state.Gaussians[i]
			white := w.Through(0, m, x)
			for row := range x.Rows {
				squares := 0.0
				for _, value := range white[row*m.Outputs():][:m.Outputs()] {
					squares += float64(value * value)
				}
				dst[row*count+i] = 0x1p-52 + float64(g.Weight*math.Exp(g.LogPeak-float64(squares/2)))
			}
		}
		return nil
	}
	s := scoring.Scorer{Features: features, Classes: count, Clusters: count, Score: densities,
		Probability: scoring.Proportions, ByProbability: true}
	return s.Bind(scoring.Settings{Features: FeaturesCol.Get(p), Prediction: PredictionCol.Get(p), Probability: ProbabilityCol.Get(p)})
}
