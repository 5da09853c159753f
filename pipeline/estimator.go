package pipeline

import (
	"context"
	"encoding"
	"fmt"
	"reflect"
	"sync"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/jsonx"
	"github.com/stagecraft/stagecraft/params"
)

// An Estimator learns a [Transformer] from data. Make one with [NewEstimator].
type Estimator interface {
	Stage
	// Restore returns the fitted stage whose [Fitted.MarshalState] gave state.
	Restore(state []byte) (Transformer, error)
	// StateType returns the Go type of that state.
	StateType() reflect.Type

	bindFit(*Binder) (newAccumulator func() accumulator, err error)
}

// An Accumulator of type A summarises rows, and finishes into the learned state S. The engine
// gives one to each block of rows and merges them in order, which serves parallel,
// larger-than-memory and distributed fits alike.
//
// To cross machines it is encoded as JSON and decoded into a new one, so what it has gathered
// belongs in exported fields, and any other field needs the tag `json:"-"`. It may implement
// [encoding.BinaryMarshaler] and [encoding.BinaryUnmarshaler] instead.
type Accumulator[A, S any] interface {
	// Add takes in a chunk. It must copy what it keeps, strings included.
	Add(*Chunk) error
	// Merge takes in the rows of another accumulator, which follow its own. It may take its memory.
	Merge(A) error
	// Finish returns what was learned, which may be from no rows at all.
	Finish() (S, error)
}

// A FuncEstimator is an [Estimator] that learns an S.
type FuncEstimator[S any] struct {
	Base[*FuncEstimator[S]]
	learn func(*Binder, *FuncEstimator[S]) (func() accumulator, error)
	model func(params.Set, S) (BindFunc, error)
}

// NewEstimator returns an estimator with the declared params.
//
// Learn binds the fit. It declares the columns that the accumulators read and the names and types
// of those that the fitted stage will write, and returns a maker of empty accumulators. If it
// declares no input, no row is read for it.
//
// Model turns the learned state into the fitted stage's Bind function. It is called once, after a
// fit or on loading, and is the place to refuse an inconsistent state and to build lookup tables.
// The state is saved as JSON, so all its fields must be exported.
func NewEstimator[A Accumulator[A, S], S any](
	learn func(*Binder) (newAccumulator func() A, err error),
	model func(params.Set, S) (BindFunc, error),
	decls ...params.Decl,
) *FuncEstimator[S] {
	erased := func(b *Binder, e *FuncEstimator[S]) (func() accumulator, error) {
		if err := jsonx.CheckWhole(reflect.TypeFor[S]()); err != nil {
			return nil, fmt.Errorf("its learned state: %w", err)
		}
		newAccumulator, err := learn(b)
		return func() accumulator { return &typedAccumulator[A, S]{newAccumulator(), e} }, err
	}
	var remake func(params.Set) *FuncEstimator[S]
	remake = func(set params.Set) *FuncEstimator[S] { return &FuncEstimator[S]{NewBase(set, remake), erased, model} }
	return remake(params.NewSet(decls...))
}

func (e *FuncEstimator[S]) bindFit(b *Binder) (func() accumulator, error) { return e.learn(b, e) }

// Fit fits the estimator alone, as [Pipeline.Fit] does.
func (e *FuncEstimator[S]) Fit(ctx context.Context, source frame.Source, options ...Option) (*Fitted[S], error) {
	model, err := New(e).Fit(ctx, source, options...)
	if err != nil {
		return nil, err
	}
	return model.stages[0].(*Fitted[S]), nil
}

// FromState returns the fitted stage that has learned state, which it may keep. It fails if the state
// could not be saved, or would not load as it is.
func (e *FuncEstimator[S]) FromState(state S) (*Fitted[S], error) {
	state, err := jsonx.AsLoaded(state) // so that training applies just what serving will
	if err != nil {
		return nil, fmt.Errorf("its learned state cannot be saved: %w", err)
	}
	return e.fitted(state)
}

// StateType returns the Go type of what the estimator learns.
func (e *FuncEstimator[S]) StateType() reflect.Type { return reflect.TypeFor[S]() }

func (e *FuncEstimator[S]) fitted(state S) (*Fitted[S], error) {
	var remake func(params.Set) *Fitted[S]
	remake = func(set params.Set) *Fitted[S] {
		return &Fitted[S]{NewBase(set, remake), e, state, sync.OnceValues(func() (bind BindFunc, err error) {
			defer catch(&err)
			if err := set.Err(); err != nil {
				return nil, err
			}
			return e.model(set, state)
		})}
	}
	fitted := remake(e.Params())
	if _, err := fitted.prepare(); err != nil {
		return nil, err
	}
	return fitted, nil
}

// Restore implements [Estimator].
func (e *FuncEstimator[S]) Restore(data []byte) (Transformer, error) {
	var state S
	if err := jsonx.Unmarshal(data, &state); err != nil {
		return nil, err
	}
	fitted, err := e.fitted(state)
	if err != nil {
		return nil, err
	}
	return fitted, nil
}

// Fitted is the transformer that an estimator has learned. It keeps the estimator's kind, uid and params.
type Fitted[S any] struct {
	Base[*Fitted[S]]
	estimator *FuncEstimator[S]
	state     S
	prepare   func() (BindFunc, error)
}

// State returns what was learned. The caller must not change it.
func (f *Fitted[S]) State() S { return f.state }

// MarshalState returns what was learned as JSON.
func (f *Fitted[S]) MarshalState() ([]byte, error) { return jsonx.MarshalState(f.state) }

// Estimator returns the estimator that learns this stage anew, with this stage's params.
func (f *Fitted[S]) Estimator() Estimator { return f.estimator.remake(f.Params().WithFormat1(false)) }

// learned returns a copy of the state or, if there is one for each column, of that of the given part.
func (f *Fitted[S]) learned(part int) (any, error) {
	if each, ok := any(f.state).(interface{ copyOf(int) (any, error) }); ok {
		return each.copyOf(part)
	}
	return jsonx.Copy(f.state)
}

// PerColumn is the state of a stage that learns an S of each column of [Binder.EachColumn].
// [Model.State] gives the S of one column.
type PerColumn[S any] []S

func (states PerColumn[S]) copyOf(column int) (any, error) { return jsonx.Copy(states[column]) }

// Bind implements [Transformer].
func (f *Fitted[S]) Bind(b *Binder) (Kernel, error) {
	bind, err := f.prepare()
	if err != nil {
		return nil, err
	}
	return bind(b)
}

// Transform runs the stage alone, as [Model.Transform] does.
func (f *Fitted[S]) Transform(ctx context.Context, df *frame.Frame, options ...Option) (*frame.Frame, error) {
	return NewModel(f).Transform(ctx, df, options...)
}

// An accumulator is an [Accumulator] without its type parameters.
type accumulator interface {
	add(*Chunk) error
	merge(accumulator) error
	finish() (Transformer, error)
	marshal() ([]byte, error)
	unmarshal([]byte) error
}

type typedAccumulator[A Accumulator[A, S], S any] struct {
	value     A
	estimator *FuncEstimator[S]
}

func (t *typedAccumulator[A, S]) add(c *Chunk) error { return t.value.Add(c) }

func (t *typedAccumulator[A, S]) merge(other accumulator) error {
	return t.value.Merge(other.(*typedAccumulator[A, S]).value)
}

func (t *typedAccumulator[A, S]) finish() (Transformer, error) {
	state, err := t.value.Finish()
	if err != nil {
		return nil, err
	}
	return t.estimator.FromState(state)
}

func (t *typedAccumulator[A, S]) marshal() ([]byte, error) {
	if custom, ok := any(t.value).(encoding.BinaryMarshaler); ok {
		return custom.MarshalBinary()
	}
	if err := jsonx.CheckWhole(reflect.TypeFor[A]()); err != nil {
		return nil, fmt.Errorf("its accumulator: %w", err)
	}
	return jsonx.MarshalState(t.value)
}

func (t *typedAccumulator[A, S]) unmarshal(data []byte) error {
	if custom, ok := any(t.value).(encoding.BinaryUnmarshaler); ok {
		return custom.UnmarshalBinary(data)
	}
	return jsonx.Unmarshal(data, &t.value)
}
