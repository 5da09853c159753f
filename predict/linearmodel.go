package predict

import (
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/predict/internal/scoring"
)

// LinearModel scores a linear or logistic model that was trained elsewhere, as by scikit-learn, from
// its [Equations].
var LinearModel = stock.Register("LinearModel", stock.TrainedElsewhere(trainElsewhere, linearModel, headParams...))

// Equations is what a [LinearModel] has learned. Each row of coefficients gives one score.
type Equations struct {
	Head
	Linear
}

func linearModel(p params.Set, state Equations) (pipeline.BindFunc, error) {
	m, err := state.compile()
	if err != nil {
		return nil, err
	}
	s, err := state.scorer(p, scoring.Affine(m), m.Inputs(), m.Outputs(), false)
	if err != nil {
		return nil, err
	}
	return state.bind(p, s, nil), nil
}
