// Package xgboostio loads the models that XGBoost 1.7 to 3.x saves, as JSON or UBJSON.
//
// The result is a fitted [predict.TreeEnsemble], whose margins have XGBoost's bits. [predict.Append]
// joins it to a feature model, and package modelio saves it.
//
// XGBoost's file leaves out things that change its answers, and this package guesses none of them.
// One of [Dense], [DenseIfDataFrame], [Sparse] and [Missing] is always needed. Some files also need
// [BestIteration] or [AllIterations], or [CategoryCodes]. What is not supported gives an error that
// names it and wraps [errors.ErrUnsupported].
package xgboostio

import (
	"errors"
	"io"
	"math"

	"github.com/stagecraft/stagecraft/io/internal/booster"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/predict"
)

// These errors are wrapped where the file does not say enough and no option does. Each names the
// choice and not the option, so that a command can add its own flags.
var (
	// ErrMissingUnknown asks for one of [Dense], [Sparse] and [Missing].
	ErrMissingUnknown = errors.New("XGBoost's file does not say whether it was trained on dense data, where 0 is a number, " +
		"or on a sparse matrix, where 0 is missing")
	// ErrIterationsUnknown asks for [BestIteration] or [AllIterations].
	ErrIterationsUnknown = errors.New("training stopped early; XGBoost's scikit-learn models then predict with " +
		"the trees up to the best iteration, but Booster.predict with all")
	// ErrCategoriesUnknown asks for [CategoryCodes].
	ErrCategoriesUnknown = errors.New("before 3.1, XGBoost's file does not say how pandas numbered the categories")
)

// An Option states something that the file does not. Of two that contradict each other, the later wins.
type Option func(*choices)

type choices struct {
	knowsMissing    bool
	zeroIsMissing   bool
	missingValue    *float64
	trustsDataFrame bool

	knowsIterations bool
	stopsAtBest     bool

	slotsAreCodes bool
}

// Dense states that the model was trained on dense data, such as a NumPy array or a data frame, so
// that 0 is a number and only NaN is missing.
func Dense() Option { return missing(false, nil) }

// DenseIfDataFrame is [Dense] for a file that records its features' names and types, as training on a
// data frame does, unless another option says what is missing. Names alone show nothing, since a sparse
// matrix can be given them.
func DenseIfDataFrame() Option { return func(c *choices) { c.trustsDataFrame = true } }

// Sparse states that the model was trained on a sparse matrix that stored no zeros, so that every 0 is
// missing, as NaN is.
func Sparse() Option { return missing(true, nil) }

// Missing states that the model was trained on dense data, with XGBoost's argument missing=value.
func Missing(value float64) Option {
	if math.IsNaN(value) {
		return Dense()
	}
	return missing(false, &value)
}

func missing(zero bool, value *float64) Option {
	return func(c *choices) {
		c.knowsMissing = true
		c.zeroIsMissing = zero
		c.missingValue = value
	}
}

// BestIteration makes a model that stopped early use the trees up to its best iteration, as
// XGBoost's scikit-learn models do.
func BestIteration() Option { return iterations(true) }

// AllIterations makes a model that stopped early use all its trees, as Booster.predict does.
func AllIterations() Option { return iterations(false) }

func iterations(best bool) Option {
	return func(c *choices) {
		c.knowsIterations = true
		c.stopsAtBest = best
	}
}

// CategoryCodes states that each categorical slot holds the very codes that training saw. It is needed
// for a model with categorical splits from before XGBoost 3.1, which does not record its categories.
func CategoryCodes() Option { return func(c *choices) { c.slotsAreCodes = true } }

// Load reads a model from a file, whose format it tells from the bytes and not the name.
func Load(path string, options ...Option) (*pipeline.Fitted[predict.Ensemble], error) {
	return booster.Load(path, func(r io.Reader) (*booster.Stage, error) { return Read(r, options...) })
}

// Read is [Load] from a reader.
func Read(r io.Reader, options ...Option) (*pipeline.Fitted[predict.Ensemble], error) {
	var chosen choices
	for _, option := range options {
		option(&chosen)
	}
	data, err := booster.ReadAll(r)
	if err != nil {
		return nil, err
	}
	saved, err := parse(data)
	if err != nil {
		return nil, err
	}
	ensemble, err := saved.ensemble(chosen)
	if err != nil {
		return nil, err
	}
	return predict.TreeEnsemble.FromState(ensemble)
}
