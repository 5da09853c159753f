package predict

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/predict/internal/scoring"
)

// OneVsRest has a classifier for each class, which tells that class from all others. A class's score
// is the one that its classifier gives to class 1, and the first class with the largest is predicted.
var OneVsRest = stock.Register("OneVsRest", stock.ScoreOnly(oneVsRest, slices.Concat(
	supervisedParams, []params.Decl{RawPredictionCol}, stock.Training[int64]("parallelism"))...))

// Rivals is what [OneVsRest] has learned.
type Rivals struct {
	Models []Rival  `json:"models"`           // by class
	Labels []string `json:"labels,omitempty"` // by class, for an IndexToString of the prediction
}

// A Rival is a classifier of two classes. It has one of these states.
type Rival struct {
	Linear       *Linear      `json:"linear,omitzero"` // of a [LogisticRegression] or a [LinearSVC]
	Network      *Network     `json:"network,omitzero"`
	DecisionTree *Forest      `json:"decisionTree,omitzero"`
	RandomForest *Forest      `json:"randomForest,omitzero"`
	GBT          *Forest      `json:"gbt,omitzero"`
	NaiveBayes   *Likelihoods `json:"naiveBayes,omitzero"`
	ModelType    string       `json:"modelType,omitzero"` // the [ModelType] of NaiveBayes
}

func (r Rival) scorer() (s scoring.Scorer, err error) {
	switch r {
	case Rival{}:
		err = errors.New("it has no state")
	case Rival{Linear: r.Linear}:
		s, err = r.Linear.classifier()
	case Rival{Network: r.Network}:
		s, err = r.Network.scorer()
	case Rival{DecisionTree: r.DecisionTree}:
		s, _, err = treeClassifier.scorer(*r.DecisionTree)
	case Rival{RandomForest: r.RandomForest}:
		s, _, err = forestClassifier.scorer(*r.RandomForest)
	case Rival{GBT: r.GBT}:
		s, _, err = boostedClassifier.scorer(*r.GBT)
	default:
		if r.NaiveBayes == nil || r != (Rival{NaiveBayes: r.NaiveBayes, ModelType: r.ModelType}) {
			return s, errors.New("it mixes the states of several kinds of model")
		}
		s, err = r.NaiveBayes.scorer(r.ModelType)
	}
	return s, err
}

func oneVsRest(p params.Set, state Rivals) (pipeline.BindFunc, error) {
	whole := scoring.Scorer{Classes: len(state.Models)}
	switch {
	case whole.Classes == 0:
		return nil, errors.New("there are no models")
	case len(state.Labels) == whole.Classes:
		whole.Names = state.Labels
	case len(state.Labels) > 0:
		return nil, fmt.Errorf("there are %d labels for %d models", len(state.Labels), whole.Classes)
	}
	scores := make([]scoring.Func, len(state.Models))
	for i, model := range state.Models {
		s, err := model.scorer()
		switch {
		case err != nil:
			return nil, fmt.Errorf("model %d: %w", i, err)
		case s.Classes != 2:
			return nil, fmt.Errorf("model %d has %d classes, want 2", i, s.Classes)
		case i > 0 && s.Features != whole.Features:
			return nil, fmt.Errorf("model %d has %d features, and model 0 has %d", i, s.Features, whole.Features)
		}
		whole.Features = s.Features
		scores[i] = s.Score
	}
	whole.Score = scoring.Seconds(scores)
	return whole.Bind(settings(p))
}
