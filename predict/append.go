package predict

import (
	"errors"
	"fmt"

	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/predict/internal/scoring"
)

// Append returns the model that runs features and then predictor, with the same [pipeline.Model.Inputs].
// The predictor reads the vectors that its [FeaturesCol] names. Append refuses vectors of another size
// than the predictor was trained on and, if it recorded its features' names, other names or another order.
func Append(features *pipeline.Model, predictor pipeline.Transformer) (*pipeline.Model, error) {
	inputs := features.Inputs()
	if inputs == nil {
		return nil, errors.New("the feature model does not know its inputs, so its vectors cannot be checked; fit it first")
	}
	whole := pipeline.NewModel(features, predictor).WithInputs(inputs)
	wiring, err := whole.Wiring(inputs)
	if err != nil {
		return nil, err
	}

	// Binding has checked the size, and the names of slots that have them. A slot that has none went
	// to training under the name of its column and its index, which is checked here.
	trained := featureNames(predictor)
	if len(trained) == 0 {
		return whole, nil
	}
	vectors := wiring[len(wiring)-1].Inputs[0]
	if vectors.Size == 0 {
		return nil, fmt.Errorf("the size of the vectors in column %q is not known, so their slots cannot be matched "+
			"with the predictor's features; state it with a VectorSizeHint", vectors.Name)
	}
	if err := scoring.CheckNames(vectors, trained); err != nil {
		return nil, err
	}
	return whole, nil
}

// featureNames returns the names that a predictor recorded in training, if any.
func featureNames(predictor pipeline.Transformer) []string {
	switch fitted := predictor.(type) {
	case *pipeline.Fitted[Ensemble]:
		return fitted.State().FeatureNames
	case *pipeline.Fitted[Equations]:
		return fitted.State().FeatureNames
	}
	return nil
}
