package unary

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// A Learner is an estimator that learns an S of each of its columns, and then applies a function
// with it. Make one with [NewFit] or [NewStreamFit]. [pipeline.Model.State] gives what it learned.
type Learner[S any] struct {
	pipeline.Base[*Learner[S]]
	*estimator[S]
	method func(params.Set) (method[S], error)
}

type estimator[S any] = pipeline.FuncEstimator[pipeline.PerColumn[S]]

// A method is how a Learner learns and applies an S, without the types of the values that it reads.
type method[S any] struct {
	// each calls bind for each column that learns a state of its own.
	each func(b *pipeline.Binder, bind pipeline.BindFunc) (pipeline.Kernel, error)
	// bindFit declares the fit of one state.
	bindFit func(*pipeline.Binder) (columnFit[S], error)
	// bind binds the function that applies one state.
	bind func(*pipeline.Binder, S) (pipeline.Kernel, error)
}

// A columnFit is the bound fit of one state.
type columnFit[S any] struct {
	name   string // of its column
	inputs int    // the number of columns that it has declared
	start  func() gatherer[S]
}

func newLearner[S any](methodFor func(params.Set) (method[S], error), decls []params.Decl) *Learner[S] {
	prototype := pipeline.NewEstimator(
		func(b *pipeline.Binder) (func() *gatherers[S], error) {
			m, err := methodFor(b.Params())
			if err != nil {
				return nil, err
			}
			return m.bindFits(b)
		},
		func(p params.Set, states pipeline.PerColumn[S]) (pipeline.BindFunc, error) {
			m, err := methodFor(p)
			return func(b *pipeline.Binder) (pipeline.Kernel, error) { return m.bindStates(b, states) }, err
		})
	var remake func(params.Set) *Learner[S]
	remake = func(set params.Set) *Learner[S] {
		return &Learner[S]{pipeline.NewBase(set, remake), prototype.WithParams(set).(*estimator[S]), methodFor}
	}
	return remake(newSet(false, decls))
}

// FromState returns the fitted stage that has learned the given states, one for each of its columns.
// It may keep them.
func (l *Learner[S]) FromState(states ...S) (*pipeline.Fitted[pipeline.PerColumn[S]], error) {
	return l.estimator.FromState(states)
}

func (m method[S]) bindFits(b *pipeline.Binder) (func() *gatherers[S], error) {
	var fits []columnFit[S]
	_, err := m.each(b, func(b *pipeline.Binder) (pipeline.Kernel, error) {
		fit, err := m.bindFit(b)
		fits = append(fits, fit)
		return nil, err
	})
	return func() *gatherers[S] {
		all := &gatherers[S]{fits: fits}
		for _, fit := range fits {
			all.each = append(all.each, fit.start())
		}
		return all
	}, err
}

func (m method[S]) bindStates(b *pipeline.Binder, states []S) (pipeline.Kernel, error) {
	errCount := fmt.Errorf("it has %d learned states; want one for each of its columns", len(states))
	kernel, err := m.each(b, func(b *pipeline.Binder) (pipeline.Kernel, error) {
		if len(states) == 0 {
			return nil, errCount
		}
		state := states[0]
		states = states[1:]
		return m.bind(b, state)
	})
	if err == nil && len(states) > 0 {
		return nil, errCount
	}
	return kernel, err
}

// newMethod returns the method that gathers Ls, and applies the S that they give to Is.
func newMethod[L, S, I, O any](output types.Type[O], start func(*rows[L]) gatherer[S], apply func(S, I) O) method[S] {
	bind := func(b *pipeline.Binder, state S) (pipeline.Kernel, error) {
		return define(output, false, batched(false, func(dst []O, src []I) (int, error) {
			dst = dst[:len(src)]
			for i := range src {
				dst[i] = apply(state, src[i])
			}
			return len(src), nil
		})).fusing(func(in I) O { return apply(state, in) }).bindOne(b, types.Field{})
	}
	return method[S]{
		each: func(b *pipeline.Binder, bind pipeline.BindFunc) (pipeline.Kernel, error) {
			if err := checkLearnsOfEach[L, I](b.Params()); err != nil {
				return nil, err
			}
			return eachInput[I](b, bind)
		},
		bindFit: func(b *pipeline.Binder) (columnFit[S], error) {
			learned, served, err := learnedFields[L, I](b.Params())
			if err != nil {
				return columnFit[S]{}, err
			}
			for _, field := range learned {
				b.Input(field.Name, field.Type)
			}
			// Binding the function checks its columns and declares the outputs. Its kernel never runs.
			var none S
			if _, err := bind(b, none); err != nil {
				return columnFit[S]{}, err
			}
			isOneColumn := len(learned) == 1 && learned[0].Type.Equal(types.Of[L]())
			r, err := newRows[L](len(learned), !isOneColumn)
			return columnFit[S]{served[0].Name, len(learned) + len(served), func() gatherer[S] { return start(new(*r)) }}, err
		},
		bind: func(b *pipeline.Binder, state S) (pipeline.Kernel, error) {
			learned, served, err := learnedFields[L, I](b.Params())
			if err != nil {
				return nil, err
			}
			for _, field := range learned {
				if !slices.ContainsFunc(served, func(other types.Field) bool { return other.Name == field.Name }) {
					b.TrainingOnly(field.Name)
				}
			}
			return bind(b, state)
		},
	}
}

// ownColumn is the name by which a field of L reads the stage's input column, whichever that is.
const ownColumn = "{}"

// learnedFields returns the columns that make an L, and those that make an I.
func learnedFields[L, I any](p params.Set) (learned, served []types.Field, err error) {
	served, areFields, err := inputFields[I](p)
	switch {
	case err != nil:
		return nil, nil, err
	case reflect.TypeFor[L]() == reflect.TypeFor[I]():
		return served, served, nil
	case !takesFields[L](p) && areFields:
		return nil, nil, errors.New("it applies a struct of several columns, so it must learn from a struct too")
	case !takesFields[L](p):
		return []types.Field{{Name: served[0].Name, Type: types.Of[L]()}}, served, nil
	}
	renamed := map[string]string{ownColumn: served[0].Name}
	if areFields {
		for i, field := range types.Of[I]().Children() {
			renamed[field.Name] = served[i].Name
		}
	}
	learned = slices.Clone(types.Of[L]().Children())
	for i, field := range learned {
		if name, ok := renamed[field.Name]; ok {
			learned[i].Name = name
		}
	}
	return learned, served, nil
}

// checkLearnsOfEach refuses several columns that would all learn from the same ones.
func checkLearnsOfEach[L, I any](p params.Set) error {
	_, several := params.InputCols.Lookup(p)
	isOwn := func(field types.Field) bool { return field.Name == ownColumn }
	if several && !takesFields[I](p) && takesFields[L](p) && !slices.ContainsFunc(types.Of[L]().Children(), isOwn) {
		return fmt.Errorf("to learn of each of several columns, a field of %s needs the tag `col:\"{}\"`", reflect.TypeFor[L]())
	}
	return nil
}
