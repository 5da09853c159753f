package predict

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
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
	if len(state.Layers) == 0 {
		return nil, errors.New("the network has no layers")
	}
	layers := make([]*vecmath.Affine, len(state.Layers))
	for i, layer := range state.Layers {
		var err error
		if layers[i], err = layer.compile(); err != nil {
			return nil, fmt.Errorf("layer %d: %w", i, err)
		}
		if i > 0 && layers[i].Inputs() != layers[i-1].Outputs() {
			return nil, fmt.Errorf("layer %d takes %d values, but is given %d", i, layers[i].Inputs(), layers[i-1].Outputs())
		}
	}
	hidden, last := layers[:len(layers)-1], layers[len(layers)-1]
	return scorer{features: layers[0].Inputs(), classes: last.Outputs(), probability: softmax,
		score: func(dst []float64, x *batch, w *workspace) error {
			var next batch
			for i, layer := range hidden {
				units := w.through(i%2, layer, x)
				sigmoids(units)
				next.set(x.rows, layer.Outputs(), nil, units)
				x = &next
			}
			x.apply(dst, last, w)
			return nil
		}}.bind(p)
}
