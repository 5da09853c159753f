package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// trainingFlags are those of fit and transform that prepare data for a predictor's training.
type trainingFlags struct {
	command   *cobra.Command
	outOfFold bool
	folds     feature.Folds
	expand    string
}

func addFoldFlags(command *cobra.Command, usage string) *trainingFlags {
	t := &trainingFlags{command: command}
	command.Flags().BoolVar(&t.outOfFold, "out-of-fold", false, usage)
	command.Flags().IntVar(&t.folds.Count, "folds", 5, "number of folds for --out-of-fold")
	command.Flags().Uint64Var(&t.folds.Seed, "seed", 0, "seed of the folds for --out-of-fold")
	return t
}

func addTrainingFlags(command *cobra.Command) *trainingFlags {
	t := addFoldFlags(command, "give the rows that MODEL was fitted on out-of-fold values from each TargetEncoder")
	command.Flags().StringVar(&t.expand, "expand", "", "write this `column` of vectors as a column for each slot")
	return t
}

func (t *trainingFlags) check() error {
	if flags := t.command.Flags(); !t.outOfFold && (flags.Changed("folds") || flags.Changed("seed")) {
		return usagef("--folds and --seed are for --out-of-fold")
	}
	return nil
}

func (t *trainingFlags) fit(ctx context.Context, p *pipeline.Pipeline, source frame.Source, options ...pipeline.Option) (*pipeline.Model, error) {
	if err := t.check(); err != nil {
		return nil, err
	}
	if !t.outOfFold {
		return p.Fit(ctx, source, options...)
	}
	model, _, err := t.folds.Fit(ctx, p, source, options...)
	return model, err
}

// guardsLeak reports whether a transform is to refuse the rows that an encoder was fitted on.
func (t *trainingFlags) guardsLeak() bool {
	return t.expand != "" && !t.command.Flags().Changed("out-of-fold")
}

// readsLabel reports whether a transform by model reads the label, in a pass of its own.
func (t *trainingFlags) readsLabel(model *pipeline.Model) bool {
	hasEncoder := slices.ContainsFunc(model.Stages(), func(stage pipeline.Stage) bool {
		_, ok := stage.(*pipeline.Fitted[feature.TargetEncoderState])
		return ok
	})
	return hasEncoder && (t.outOfFold || t.guardsLeak())
}

// purpose returns what a transform reads its data for.
func (t *trainingFlags) purpose(p purpose) purpose {
	if t.readsLabel(p.model) {
		return purpose{model: p.model, rereading: true}
	}
	return p
}

// stream is [pipeline.Model.Stream] with the flags applied.
func (t *trainingFlags) stream(ctx context.Context, model *pipeline.Model, source frame.Source, options ...pipeline.Option) (frame.Source, error) {
	if err := t.check(); err != nil {
		return nil, err
	}
	result, err := t.encoded(ctx, model, source, options)
	if err != nil || t.expand == "" {
		return result, err
	}
	result, err = frame.Expand(result, t.expand)
	if err != nil {
		return nil, fmt.Errorf("--expand: %w", err)
	}
	return result, nil
}

func (t *trainingFlags) encoded(ctx context.Context, model *pipeline.Model, source frame.Source, options []pipeline.Option) (frame.Source, error) {
	if !t.readsLabel(model) {
		return model.Stream(source, options...)
	}
	if t.outOfFold {
		result, err := t.folds.Stream(ctx, model, source, options...)
		if errors.Is(err, feature.ErrNotTrainingRows) || errors.Is(err, types.ErrNoColumn) {
			err = fmt.Errorf("%w; --out-of-fold is only for the data of the fit, with its label", err)
		}
		return result, err
	}
	// Rows that cannot be given out-of-fold values, for whatever reason, are not those of the fit.
	if _, err := t.folds.Stream(ctx, model, source); err == nil {
		return nil, usagef("a TargetEncoder was fitted on these rows, so their features would give away their labels; " +
			"to train on them give --out-of-fold, or for the values that serving gives --out-of-fold=false")
	}
	return model.Stream(source, options...)
}
