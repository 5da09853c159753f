// Package scoring has the kernel that all predictors share. A model supplies a [Scorer], which gives
// the scores of a batch of vectors. The kernel deals with nulls, probabilities, classes and columns.
package scoring

import (
	"fmt"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// A Scorer is what sets one model apart from the others.
type Scorer struct {
	Features int // the size of the vectors
	Classes  int // of a classifier
	Clusters int // of a clustering model, whose prediction is an int32; a soft one also has Classes
	Targets  int // of a regressor whose prediction is a vector
	Score    Func

	Probability ProbabilityFunc // nil if the model has none
	// Margin, if set, makes a model of two classes predict class 1 where its score exceeds this.
	Margin *float64
	// ByProbability predicts the class with the largest probability, and not the largest score.
	// The two differ where different scores round to the same probability.
	ByProbability bool
	// Labels, if set, has a row for each class, which is predicted in place of the class's number.
	Labels *colbuf.Column
	// Names, if set, has a name for each class, which the prediction carries as an attribute.
	Names   []string
	Details []Detail
}

// A Func sets, row after row, a score for each class or else the prediction.
type Func func(dst []float64, x *Batch, w *Workspace) error

// A Detail is a further output, which Fill reads off the workspace after a batch is scored.
type Detail struct {
	Field types.Field
	Fill  func(dst []float64, w *Workspace)
}

// Settings are the params that the kernel needs. An output whose name is "" is not written.
type Settings struct {
	Features, Label                        string
	Prediction, RawPrediction, Probability string
	Thresholds                             []float64
}

// Bind returns the Bind function of the stage that scores with s.
func (s Scorer) Bind(settings Settings) (pipeline.BindFunc, error) {
	if settings.Thresholds != nil && len(settings.Thresholds) != s.Classes {
		return nil, fmt.Errorf("%w: there are %d thresholds and %d classes; want as many",
			params.ErrInvalid, len(settings.Thresholds), s.Classes)
	}
	k := newKernel(s, settings)
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		if err := BindFeatures(b, settings.Features, s.Features); err != nil {
			return nil, err
		}
		if s.Clusters == 0 {
			b.TrainingOnly(settings.Label)
		}
		for _, out := range k.outputs {
			if out.field.Name != "" {
				b.Output(out.field)
			}
		}
		return k.run, nil
	}, nil
}

// BindFeatures reads a column of vectors, which must not be known to have another size than this.
func BindFeatures(b *pipeline.Binder, name string, size int) error {
	in := b.Input(name, types.VectorType)
	if in.Size > 0 && in.Size != size {
		return fmt.Errorf("column %q: %w", in.Name, WrongSize(in.Size, size))
	}
	return nil
}

// predictionField describes the column of predictions.
func (s Scorer) predictionField(name string) types.Field {
	switch {
	case s.Labels != nil:
		return types.Field{Name: name, Type: s.Labels.Type()}
	case s.Targets > 0:
		return types.Field{Name: name, Type: types.VectorType, Size: s.Targets}
	case s.Clusters > 0:
		return types.Field{Name: name, Type: types.Int32, Attribute: types.Attribute{Level: types.Nominal, Count: s.Clusters}}
	case s.Names != nil:
		return types.Field{Name: name, Type: types.Double, Attribute: types.Attribute{Level: types.Nominal, Labels: s.Names}}
	case s.Classes > 0:
		return types.Field{Name: name, Type: types.Double, Attribute: types.Attribute{Level: types.Nominal, Count: s.Classes}}
	}
	return types.Field{Name: name, Type: types.Double, Attribute: types.Attribute{Level: types.Numeric}}
}

// WrongSize is the error for a vector that has another size than the model was trained on.
func WrongSize(size, features int) error {
	return fmt.Errorf("a vector has size %d, but the model was trained on %d features", size, features)
}
