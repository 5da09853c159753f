package predict

import (
	"fmt"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/predict/internal/scoring"
)

// LinearRegression predicts w·x + b, from a [Linear] of one row.
var LinearRegression = stock.Register("LinearRegression", stock.ScoreOnly(linearRegression, slices.Concat(
	supervisedParams, linearParams,
	stock.Training[float64]("elasticNetParam", "epsilon"), stock.Training[string]("loss", "solver"))...))

// LogisticRegression classifies by a [Linear]. With one row it is binomial: the scores are -m and m
// for the margin m = w·x + b, and class 1 is predicted if its probability, the logistic of m,
// exceeds [Threshold]. With more it is multinomial, and the probabilities are the margins' softmax.
// [Thresholds], if set, decides in both.
var LogisticRegression = stock.Register("LogisticRegression", stock.ScoreOnly(logisticRegression, slices.Concat(
	probabilisticParams, []params.Decl{Threshold}, linearParams,
	stock.Training[float64]("elasticNetParam"), stock.Training[string]("family"))...))

// LinearSVC classifies by a [Linear] of one row. The scores are -m and m for the margin
// m = w·x + b, and class 1 is predicted if m exceeds [Threshold], which here may be any number and
// is 0 by default.
var LinearSVC = stock.Register("LinearSVC", stock.ScoreOnly(linearSVC, slices.Concat(
	supervisedParams, []params.Decl{RawPredictionCol, params.New("threshold", "margin above which class 1 is predicted", 0.0)},
	linearParams)...))

// Threshold is where a linear classifier of two classes starts to predict class 1.
var Threshold = params.New("threshold", "probability above which class 1 of two is predicted", 0.5, params.Between(0.0, 1.0))

// Linear is a row of coefficients, one for each feature, and an intercept, for each output.
type Linear struct {
	Coefficients [][]float64 `json:"coefficients"`
	Intercepts   []float64   `json:"intercepts"`
	// Multinomial makes a [LogisticRegression] of one row a model of one class, and not of two.
	Multinomial bool `json:"multinomial,omitzero"`
}

func (l Linear) compile() (*vecmath.Affine, error) {
	m, err := vecmath.NewAffine(l.Coefficients, l.Intercepts)
	if err != nil {
		return nil, fmt.Errorf("coefficients: %w", err)
	}
	return m, nil
}

func (l Linear) compileOneRow() (*vecmath.Affine, error) {
	if len(l.Coefficients) > 1 {
		return nil, fmt.Errorf("coefficients: there are %d rows, want 1", len(l.Coefficients))
	}
	return l.compile()
}

// linearScorer returns the scorer whose scores are the outputs of m.
func linearScorer(m *vecmath.Affine, classes int) scoring.Scorer {
	return scoring.Scorer{Features: m.Inputs(), Classes: classes, Score: scoring.Affine(m)}
}

// marginScorer returns the scorer that predicts class 1 where the one output of m exceeds threshold.
func marginScorer(m *vecmath.Affine, threshold float64) scoring.Scorer {
	return scoring.Scorer{Features: m.Inputs(), Classes: 2, Margin: &threshold, Score: scoring.OpposedAffine(m)}
}

func linearRegression(p params.Set, state Linear) (pipeline.BindFunc, error) {
	m, err := state.compileOneRow()
	if err != nil {
		return nil, err
	}
	return linearScorer(m, 0).Bind(settings(p))
}

func linearSVC(p params.Set, state Linear) (pipeline.BindFunc, error) {
	m, err := state.compileOneRow()
	if err != nil {
		return nil, err
	}
	return marginScorer(m, Threshold.Get(p)).Bind(settings(p))
}

// classifier returns a scorer with a class for each row, or with two classes for one row.
func (l Linear) classifier() (scoring.Scorer, error) {
	m, err := l.compile()
	switch {
	case err != nil:
		return scoring.Scorer{}, err
	case m.Outputs() == 1 && !l.Multinomial:
		return marginScorer(m, 0), nil
	}
	return linearScorer(m, m.Outputs()), nil
}

func logisticRegression(p params.Set, state Linear) (pipeline.BindFunc, error) {
	s, err := state.classifier()
	if err != nil {
		return nil, err
	}
	if s.Margin == nil {
		s.Probability = scoring.Softmax
		return s.Bind(settings(p))
	}
	t := Threshold.Get(p)
	if pair := Thresholds.Get(p); len(pair) == 2 {
		t = 1 / (1 + pair[0]/pair[1])
	}
	s.Margin = new(math.Log(t / (1 - t)))
	s.Probability = scoring.Logistic(1)
	return s.Bind(settings(p))
}
