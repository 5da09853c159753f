package feature

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Folds gives training rows out-of-fold values from each [TargetEncoder], as scikit-learn's
// fit_transform does. A row is encoded by the rows of the other folds, so its own label does not leak
// into its features. A category that only its own fold has gets the other folds' prior.
//
// Each run of Count rows is dealt to the folds at random. A row's fold depends only on its number and
// the seed, so not on how the rows are batched.
type Folds struct {
	Count int // from 2 to 100; scikit-learn's is 5
	Seed  uint64
}

// ErrNotTrainingRows is wrapped by the error of [Folds.Stream] for other rows than those of the fit.
var ErrNotTrainingRows = errors.New("these are not the rows that it was fitted on")

const maxFolds = 100

// foldField is the hidden column that has each row's fold.
var foldField = types.Field{Name: names.FoldColumn, Type: types.Int32}

// Fit is [pipeline.Pipeline.Fit], but the stages after a TargetEncoder are fitted on its out-of-fold
// values. It returns an ordinary model, whose encoders have learned from all rows, and what that model
// makes of source with out-of-fold values, to train a predictor on.
func (f Folds) Fit(ctx context.Context, p *pipeline.Pipeline, source frame.Source, options ...pipeline.Option) (
	model *pipeline.Model, training frame.Source, err error,
) {
	if err := f.check(); err != nil {
		return nil, nil, err
	}
	stages := p.Stages()
	if !slices.ContainsFunc(stages, isUnfittedEncoder) {
		model, err = p.Fit(ctx, source, options...)
		if err != nil {
			return nil, nil, err
		}
		training, err = model.Stream(source, options...)
		return model, training, err
	}

	// Checking first keeps the column of folds out of the errors.
	if _, err := p.Check(source.Schema()); err != nil {
		return nil, nil, err
	}
	for i, stage := range stages {
		if isUnfittedEncoder(stage) {
			stages[i] = f.encoder(stage.Params())
		}
	}
	byFold, training, err := f.run(ctx, pipeline.New(stages...), source, options)
	if err != nil {
		return nil, nil, err
	}
	model, err = withoutFolds(byFold)
	return model, training, err
}

// Stream is [pipeline.Model.Stream] with out-of-fold values, for the very rows that the model was
// fitted on, label included. It first reads them to learn the folds' encodings.
func (f Folds) Stream(ctx context.Context, model *pipeline.Model, source frame.Source, options ...pipeline.Option) (frame.Source, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	stages := model.Stages()
	learned := map[int]TargetEncoderState{}
	for i, stage := range stages {
		if encoder, ok := stage.(*pipeline.Fitted[TargetEncoderState]); ok {
			learned[i] = encoder.State()
			stages[i] = f.encoder(stage.Params())
		}
	}
	if len(learned) == 0 {
		return model.Stream(source, options...)
	}
	byFold, training, err := f.run(ctx, pipeline.New(pipeline.NewModel(stages...).WithInputs(model.Inputs())), source, options)
	if err != nil {
		return nil, err
	}
	for i, stage := range byFold.Stages() {
		encoder, ok := stage.(*pipeline.Fitted[foldEncoderState])
		if ok && !encoder.State().All.isOfSameRows(learned[i]) {
			return nil, &pipeline.StageError{Position: i + 1, Stage: stage.Params().Kind(), Err: ErrNotTrainingRows}
		}
	}
	return training, nil
}

func (f Folds) check() error {
	if f.Count < 2 || f.Count > maxFolds {
		return fmt.Errorf("the number of folds is %d; want one from 2 to %d", f.Count, maxFolds)
	}
	return nil
}

func isUnfittedEncoder(stage pipeline.Stage) bool {
	_, ok := stage.(*pipeline.FuncEstimator[TargetEncoderState])
	return ok
}

// run fits a pipeline whose encoders read the folds, and returns its model and that model's output.
func (f Folds) run(ctx context.Context, p *pipeline.Pipeline, source frame.Source, options []pipeline.Option) (*pipeline.Model, frame.Source, error) {
	schema, err := source.Schema().Derive(append(source.Schema().Fields(), foldField)...)
	if err != nil {
		return nil, nil, err
	}
	dealt := dealtSource{source, schema, f}
	model, err := p.Fit(ctx, dealt, options...)
	if err != nil {
		return nil, nil, err
	}
	training, err := model.Stream(dealt, options...)
	return model, training, err
}

// withoutFolds returns a model with ordinary encoders in place of those that read the folds.
func withoutFolds(model *pipeline.Model) (*pipeline.Model, error) {
	stages := model.Stages()
	for i, stage := range stages {
		encoder, ok := stage.(*pipeline.Fitted[foldEncoderState])
		if !ok {
			continue
		}
		var err error
		stages[i], err = TargetEncoder.WithParams(stage.Params()).(*pipeline.FuncEstimator[TargetEncoderState]).FromState(encoder.State().All)
		if err != nil {
			return nil, err
		}
	}
	isFold := func(field types.Field) bool { return field.Name == foldField.Name }
	inputs, err := types.NewSchema(slices.DeleteFunc(model.Inputs().Fields(), isFold)...)
	return pipeline.NewModel(stages...).WithInputs(inputs), err
}

// A dealtSource is a source with [foldField] added.
type dealtSource struct {
	source frame.Source
	schema *types.Schema
	folds  Folds
}

func (s dealtSource) Schema() *types.Schema { return s.schema }

func (s dealtSource) Scan(ctx context.Context, columns ...string) iter.Seq2[*frame.Frame, error] {
	own := slices.DeleteFunc(slices.Clone(columns), func(name string) bool { return name == foldField.Name })
	return func(yield func(*frame.Frame, error) bool) {
		cards := newDealer(s.folds)
		for rows, err := range s.source.Scan(ctx, own...) {
			if err == nil {
				rows, err = cards.addFolds(rows)
			}
			if !yield(rows, err) || err != nil {
				return
			}
		}
	}
}

// A dealer gives rows their folds, in order.
type dealer struct {
	random *rand.ChaCha8 // its output is specified, so it is the same in every Go
	deck   []int32       // the folds, of which the first left are still to be dealt in this run
	left   int
}

func newDealer(f Folds) *dealer {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], f.Seed)
	d := &dealer{random: rand.NewChaCha8(key)}
	for fold := range int32(f.Count) {
		d.deck = append(d.deck, fold)
	}
	return d
}

func (d *dealer) next() int32 {
	if d.left == 0 {
		d.left = len(d.deck)
	}
	drawn := d.random.Uint64() % uint64(d.left)
	d.left--
	d.deck[drawn], d.deck[d.left] = d.deck[d.left], d.deck[drawn]
	return d.deck[d.left]
}

func (d *dealer) addFolds(rows *frame.Frame) (*frame.Frame, error) {
	schema, err := rows.Schema().Derive(append(rows.Schema().Fields(), foldField)...)
	if err != nil {
		return nil, err
	}
	batches := slices.Clone(rows.Batches())
	for i, batch := range batches {
		column := colbuf.New(foldField.Type)
		folds := colbuf.Grow[int32](column, batch.Len)
		for row := range folds {
			folds[row] = d.next()
		}
		batches[i].Columns = append(slices.Clip(batch.Columns), column.Arrow(0, batch.Len))
	}
	return frame.FromBatches(schema, batches...)
}
