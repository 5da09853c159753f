package unary

import (
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/types"
)

// A form is a stage type of this package: a [UnaryTransformer] or a [Learner].
type form[F any] interface {
	configured(build func(params.Set) (F, error), decls []params.Decl) F
}

// Configure gives params to a stage of any form: one that can fail, learns, or is fast. They are
// saved with the model. Build is given their values when the stage is bound, and returns the stage
// that does the work, or says what is wrong with them.
func Configure[F form[F]](build func(params.Set) (F, error), decls ...params.Decl) F {
	var none F
	return none.configured(build, decls)
}

func (*UnaryTransformer[I, O]) configured(build func(params.Set) (*UnaryTransformer[I, O], error), decls []params.Decl) *UnaryTransformer[I, O] {
	return definition[I, O]{output: types.Of[O](), build: build, hasBuiltOutput: true, isConfigured: true}.with(newSet(true, decls))
}

func (*Learner[S]) configured(build func(params.Set) (*Learner[S], error), decls []params.Decl) *Learner[S] {
	return newLearner(func(p params.Set) (method[S], error) {
		inner, err := build(p)
		if err != nil {
			return method[S]{}, err
		}
		return inner.method(p)
	}, decls)
}

// resolve returns the definition for the given params, which has an output and a loop.
func (d definition[I, O]) resolve(p params.Set) (definition[I, O], error) {
	if d.build == nil {
		return d, nil
	}
	built, err := d.build(p)
	if err != nil {
		return d, err
	}
	inner, err := built.resolve(p)
	inner.isConfigured = d.isConfigured
	if d.check != nil {
		inner.check = d.check
	}
	if d.slots != nil {
		inner.slots = d.slots
	}
	return inner, err
}
