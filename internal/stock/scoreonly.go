package stock

import (
	"errors"
	"fmt"

	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
)

// ScoreOnly returns an estimator whose fit fails with [errors.ErrUnsupported], so that its fitted stage
// comes only from a state. The arguments are those of [pipeline.NewEstimator].
func ScoreOnly[S any](model func(params.Set, S) (pipeline.BindFunc, error), decls ...params.Decl) *pipeline.FuncEstimator[S] {
	return TrainedElsewhere("train it in Spark, and load the model that Spark saves", model, decls...)
}

// TrainedElsewhere is [ScoreOnly] with other advice on where to train.
func TrainedElsewhere[S any](advice string, model func(params.Set, S) (pipeline.BindFunc, error), decls ...params.Decl) *pipeline.FuncEstimator[S] {
	return pipeline.NewEstimator(func(*pipeline.Binder) (func() never[S], error) {
		return nil, fmt.Errorf("%w: training this stage is not supported; %s", errors.ErrUnsupported, advice)
	}, model, decls...)
}

// never is the type of an accumulator that is never made.
type never[S any] interface {
	pipeline.Accumulator[never[S], S]
}

// Training declares optional params of type T that Spark trains with. They have no effect here,
// but are kept as a record.
func Training[T any](names ...string) []params.Decl {
	decls := make([]params.Decl, len(names))
	for i, name := range names {
		decls[i] = params.Required[T](name, "used only by Spark's training").Optional()
	}
	return decls
}
