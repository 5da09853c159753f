package predict

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/predict/internal/scoring"
)

// MultilayerPerceptronClassifier passes a vector through the layers of a [Network], with the
// logistic function between them. The last layer gives the scores, and their softmax the probabilities.
var MultilayerPerceptronClassifier = stock.Register("MultilayerPerceptronClassifier", stock.ScoreOnly(perceptron, slices.Concat(
	probabilisticParams, iterativeParams, stock.Training[[]int]("layers"), stock.Training[int64]("blockSize", "seed"),
	stock.Training[float64]("stepSize"), stock.Training[string]("solver"))...))

// A Network is a list of layers, each of which reads the outputs of the one before.
type Network struct {
	Layers []Linear `json:"layers"`
}

func perceptron(p params.Set, state Network) (pipeline.BindFunc, error) {
	s, err := state.scorer()
	if err != nil {
		return nil, err
	}
	return s.Bind(settings(p))
}

func (n Network) scorer() (s scoring.Scorer, err error) {
	if len(n.Layers) == 0 {
		return s, errors.New("the network has no layers")
	}
	layers := make([]*vecmath.Affine, len(n.Layers))
	for i, layer := range n.Layers {
		m, err := layer.compile()
		if err != nil {
			return s, fmt.Errorf("layer %d: %w", i, err)
		}
		layers[i] = m
		if i > 0 && layers[i].Inputs() != layers[i-1].Outputs() {
			return s, fmt.Errorf("layer %d takes %d values, but is given %d", i, layers[i].Inputs(), layers[i-1].Outputs())
		}
	}
	return scoring.Scorer{
		Features:    layers[0].Inputs(),
		Classes:     layers[len(layers)-1].Outputs(),
		Score:       scoring.Network(layers),
		Probability: scoring.Softmax,
	}, nil
}
