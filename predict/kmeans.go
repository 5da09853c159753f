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
)

// KMeans predicts the index of the nearest of its [Clusters] as an int32, and the first of those
// that are equally near.
var KMeans = stock.Register("KMeans", stock.ScoreOnly(kMeans, slices.Concat(
	[]params.Decl{FeaturesCol, PredictionCol, DistanceMeasure}, iterativeParams,
	stock.Training[int64]("k", "initSteps", "seed"), stock.Training[float64]("maxBlockSizeInMB"),
	stock.Training[string]("initMode", "solver", "weightCol"))...))

// DistanceMeasure is how [KMeans] compares vectors. The cosine of a zero vector is an error.
var DistanceMeasure = params.New("distanceMeasure", "how the nearest centre is found", "euclidean", params.OneOf("euclidean", "cosine"))

// Clusters is what [KMeans] has learned.
type Clusters struct {
	Centres [][]float64 `json:"centres"`
}

func kMeans(p params.Set, state Clusters) (pipeline.BindFunc, error) {
	features, err := vecmath.Width(state.Centres)
	if err != nil {
		return nil, fmt.Errorf("centres: %w", err)
	}
	s := scorer{features: features, clusters: len(state.Centres)}
	if DistanceMeasure.Get(p) == "cosine" {
		s.score, err = byAngle(state.Centres)
	} else {
		s.score, err = byDistance(state.Centres)
	}
	if err != nil {
		return nil, err
	}
	return s.bind(p)
}

func byAngle(centres [][]float64) (scoreFunc, error) {
	directions := make([][]float64, len(centres))
	for i, centre := range centres {
		length := math.Sqrt(squaredLength(centre))
		if length == 0 {
			return nil, fmt.Errorf("centre %d is zero, so it has no cosine", i)
		}
		for _, x := range centre {
			directions[i] = append(directions[i], x/length)
		}
	}
	m, err := vecmath.NewAffine(directions, make([]float64, len(centres)))
	return func(dst []float64, x *batch, w *workspace) error {
		all := w.through(0, m, x)
		for row := range dst {
			if !slices.ContainsFunc(x.vector(row).Values, func(value float64) bool { return value != 0 }) {
				return errors.New("a zero vector has no cosine distance; remove such rows first")
			}
			dst[row] = float64(argmax(all[row*len(centres):][:len(centres)]))
		}
		return nil
	}, err
}
