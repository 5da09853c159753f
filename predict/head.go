package predict

import (
	"errors"
	"fmt"
	"math"

	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/predict/internal/scoring"
	"github.com/stagecraft/stagecraft/types"
)

// The params that give the classes of a [TreeEnsemble] or a [LinearModel] their labels.
var (
	// ClassLabels has a label for each class, which is then predicted in place of the class's number.
	ClassLabels = params.Required[[]string]("classLabels", "label to predict for each class, as text").Optional()
	// LabelType is the type that [ClassLabels] are read as, and so the type of the prediction.
	LabelType = params.New("labelType", "type of the class labels", "string", params.OneOf("string", "int64", "double", "boolean"))
)

var headParams = []params.Decl{FeaturesCol, LabelCol, PredictionCol, RawPredictionCol, ProbabilityCol, ClassLabels, LabelType}

// trainElsewhere completes the error of a fit.
const trainElsewhere = "train with XGBoost, LightGBM or scikit-learn, and append that model"

// A Head is what an [Ensemble] and an [Equations] share: which vectors they take, and how their scores
// become predictions. The zero value is a regressor that predicts its scores.
type Head struct {
	// FeatureNames, if training recorded them, has the name of each slot.
	FeatureNames []string `json:"featureNames,omitempty"`
	// RefuseNaN makes a vector with a NaN an error.
	RefuseNaN bool `json:"refuseNaN,omitzero"`

	// Classes is 0 for a regressor. A classifier has a score for each class, or one score for two.
	Classes int `json:"classes,omitzero"`
	// Link turns the scores into a regressor's predictions or a classifier's probabilities: "identity",
	// "exp", "sigmoid", "sigmoidShares", "softmax", "softplus", "signedSquare" or "sort".
	// A classifier without one has no probabilities.
	Link string `json:"link,omitzero"`
	// Divisor and Scale, unless they are 0, divide and then multiply the scores that Link is given.
	Divisor float64 `json:"divisor,omitzero"`
	Scale   float64 `json:"scale,omitzero"`
	// Decision is how a classifier chooses: the first class with the largest "probability" or "score",
	// or, with "nonNegative", the second of two classes if the one score is at least 0.
	Decision string `json:"decision,omitzero"`
}

// scorer returns the scorer of a model whose score function gives width values for each vector.
func (h Head) scorer(p params.Set, score scoring.Func, features, width int, inFloat32 bool) (scoring.Scorer, error) {
	s := scoring.Scorer{Features: features, Classes: h.Classes, Score: score}
	labels, hasLabels := ClassLabels.Lookup(p)
	switch {
	case len(h.FeatureNames) > 0 && len(h.FeatureNames) != features:
		return s, fmt.Errorf("there are %d names for %d features", len(h.FeatureNames), features)
	case hasLabels && (len(labels) != h.Classes || h.Classes == 0):
		return s, fmt.Errorf("%w: there are %d class labels and %d classes; want as many", params.ErrInvalid, len(labels), h.Classes)
	case h.Classes != 0 && h.Classes != width && (h.Classes != 2 || width != 1):
		return s, fmt.Errorf("there are %d scores for %d classes", width, h.Classes)
	}
	if h.RefuseNaN {
		s.Score = scoring.RefuseNaN(s.Score)
	}
	link := scoring.Link{Name: h.Link, Divisor: h.Divisor, Scale: h.Scale, Float32: inFloat32}
	if h.Classes == 0 {
		apply, err := link.Compile(width)
		s.Score = scoring.Then(s.Score, apply)
		if width > 1 {
			s.Targets = width
		}
		return s, err
	}

	var err error
	if width < h.Classes {
		s.Score = scoring.Opposed(s.Score)
	}
	if h.Link != "" {
		s.Probability, err = link.Probabilities(width, h.Classes)
		if err != nil {
			return s, err
		}
	}
	switch {
	case h.Decision == "probability" && h.Link != "":
		s.ByProbability = true
	case h.Decision == "nonNegative" && width < h.Classes:
		s.Margin = new(-math.SmallestNonzeroFloat64)
	case h.Decision != "score":
		return s, fmt.Errorf(`the decision is %q; want "score", "probability" with a link, or "nonNegative" with one score`, h.Decision)
	}
	if hasLabels {
		s.Labels, err = scoring.ParseLabels(labels, LabelType.Get(p))
	}
	return s, err
}

// bind returns the Bind function of s. It checks the slots' names, if they have any, and looks up
// the codes of their categories.
func (h Head) bind(p params.Set, s scoring.Scorer, codings []Coding) pipeline.BindFunc {
	columns := settings(p)
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		bound := s
		in := b.Field(columns.Features)
		isOtherSize := in.Size != 0 && in.Size != s.Features // the scorer reports that
		if in.Type.Equal(types.VectorType) && !isOtherSize && !b.Provisional() {
			if len(h.FeatureNames) > 0 && hasSlotNames(in) {
				if err := scoring.CheckNames(in, h.FeatureNames); err != nil {
					return nil, err
				}
			}
			recodings, err := recodingsOf(in, codings)
			if err != nil {
				return nil, err
			}
			if len(recodings) > 0 {
				bound.Score = scoring.Recoded(s.Score, recodings)
			}
		}
		bind, err := bound.Bind(columns)
		if err != nil {
			return nil, err
		}
		return bind(b)
	}
}

func hasSlotNames(column types.Field) bool {
	for i := range column.Size {
		if column.Slot(i).Name != "" {
			return true
		}
	}
	return false
}

// A Coding lists the categories that one feature had in training, as pandas does. The trees know a
// category by its position in the list, so the slot's value is first replaced by that.
type Coding struct {
	Feature int `json:"feature"`
	// Labels are categories of text. The slot holds an index into its own labels, as from a StringIndexer.
	Labels []string `json:"labels,omitempty"`
	// Values, in place of Labels, are categories that are numbers. The slot holds the number.
	Values []float64 `json:"values,omitempty"`
	// RefuseUnseen makes any other category an error. Without it, such a value is missing.
	RefuseUnseen bool `json:"refuseUnseen,omitzero"`
}

// maxCodedFeatures limits a model with codings, which makes each vector dense.
const maxCodedFeatures = 1 << 20

func checkCodings(codings []Coding, features int) error {
	last := -1
	for _, c := range codings {
		switch {
		case features > maxCodedFeatures:
			return fmt.Errorf("a model with codings may have %d features, and this has %d", maxCodedFeatures, features)
		case c.Feature <= last || c.Feature >= features:
			return fmt.Errorf("the coding of feature %d is out of order or out of range", c.Feature)
		case len(c.Labels) > 0 && len(c.Values) > 0:
			return errors.New("a coding has both labels and values")
		}
		last = c.Feature
	}
	return nil
}

func recodingsOf(column types.Field, codings []Coding) (recodings []scoring.Recoding, err error) {
	for _, c := range codings {
		r := scoring.Recoding{Slot: c.Feature, RefuseUnseen: c.RefuseUnseen}
		if len(c.Labels) > 0 {
			r.Codes, err = scoring.CodesOfLabels(column.Slot(c.Feature), c.Labels)
		} else {
			r.Codes, err = scoring.CodesOfValues(column.Slot(c.Feature), c.Values)
		}
		if err != nil {
			return nil, fmt.Errorf("slot %d of column %q: %w", c.Feature, column.Name, err)
		}
		recodings = append(recodings, r)
	}
	return recodings, nil
}
