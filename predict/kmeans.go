package predict

import (
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/predict/internal/nearest"
	"github.com/stagecraft/stagecraft/predict/internal/scoring"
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
	s := scoring.Scorer{Features: features, Clusters: len(state.Centres)}
	if DistanceMeasure.Get(p) == "cosine" {
		s.Score, err = nearest.ByAngle(state.Centres)
	} else {
		s.Score, err = nearest.ByDistance(state.Centres)
	}
	if err != nil {
		return nil, err
	}
	return s.Bind(settings(p))
}
