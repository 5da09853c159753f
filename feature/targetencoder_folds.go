package feature

import (
	"fmt"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/category"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
)

// A foldEncoderState is what a [TargetEncoder] would learn from all rows, and from those outside each fold.
type foldEncoderState struct {
	All     TargetEncoderState
	Without []TargetEncoderState
}

// encoder returns the estimator that stands in for a [TargetEncoder] with these params. It also reads
// [foldField], and is never saved.
func (f Folds) encoder(p params.Set) pipeline.Stage {
	learn := func(b *pipeline.Binder) (func() *foldAccumulator, error) {
		columns, err := bindTargetFit(b)
		b.Input(foldField.Name, foldField.Type)
		return func() *foldAccumulator {
			return &foldAccumulator{category.NewFoldTotals(f.Count, columns, TargetType.Get(p) == binaryTarget), f.Count}
		}, err
	}
	return pipeline.NewEstimator(learn, foldEncoderModel).WithParams(p)
}

type foldAccumulator struct {
	*category.FoldTotals
	folds int
}

func (a *foldAccumulator) Merge(other *foldAccumulator) error {
	return a.FoldTotals.Merge(other.FoldTotals)
}

func (a *foldAccumulator) Finish() (state foldEncoderState, err error) {
	state.All, err = targetState(a.All)
	if err != nil {
		return state, err
	}
	state.Without = make([]TargetEncoderState, a.folds)
	for fold := range state.Without {
		rest, err := a.Without(fold)
		if err != nil {
			return state, err
		}
		state.Without[fold], err = targetState(rest)
		if err != nil {
			return state, fmt.Errorf("out-of-fold values need labelled rows in two folds at least: %w", err)
		}
	}
	return state, nil
}

func foldEncoderModel(p params.Set, state foldEncoderState) (pipeline.BindFunc, error) {
	inputs, outputs, err := columnPairs(p)
	if err != nil {
		return nil, err
	}
	encodings := make([][]category.TargetEncoding, len(state.Without))
	for fold, rest := range state.Without {
		encodings[fold], err = rest.encodings(p, inputs)
		if err != nil {
			return nil, err
		}
	}
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		bindTargetColumns(b, inputs, outputs)
		b.Input(foldField.Name, foldField.Type)
		return category.EncodeTargetsByFold(encodings), nil
	}, nil
}

// isOfSameRows reports whether two states differ only as sums do that were taken in another order.
func (s TargetEncoderState) isOfSameRows(other TargetEncoderState) bool {
	return slices.EqualFunc(s.Columns, other.Columns, func(a, b TargetStats) bool {
		tolerance := 1e-9 * max(1, slices.Max(a.Stats), -slices.Min(a.Stats))
		isNear := func(x, y float64) bool { return math.Abs(x-y) <= tolerance }
		return slices.Equal(a.Categories, b.Categories) && slices.Equal(a.Counts, b.Counts) && slices.EqualFunc(a.Stats, b.Stats, isNear)
	})
}
