// Package unary turns a Go function into a pipeline stage.
//
//	plus5 := unary.New(types.Double, func(x float64) float64 { return x + 5 })
//	out, err := plus5.WithInputCol("id").WithOutputCol("sum").Transform(ctx, df)
//
// The declared output type must match the function's, or the call does not compile. The input type
// comes from the function, and a column that is not of that type, or does not widen to it, is
// refused before any row is read. A function of one value also maps the elements of an array and
// the slots of a vector.
//
// A null input gives a null output, without a call. A function that takes a pointer sees nulls as
// nil, and one that returns a pointer can make them.
//
// A function that takes a struct reads several columns: those that its fields name (see
// [types.Of]), or those of WithInputCols, in order. With WithInputCol it reads one column of
// structs. Any other function is applied to each column of WithInputCols (see
// [pipeline.Binder.EachColumn]). A struct result becomes several columns with WithOutputCols.
//
// Functions must be pure. They run concurrently, in any order, more than once for a row during a
// fit or after an error, and on made-up inputs when a model is saved or loaded. What they capture
// is not saved; params are (see [NewParam]), and so is what [NewFit] learns.
package unary

import (
	"slices"

	"github.com/stagecraft/stagecraft/internal/fuse"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// A UnaryTransformer is a stage that computes a column of Os from Is. It is an immutable value:
// each With method returns a new one.
type UnaryTransformer[I, O any] struct {
	pipeline.Base[*UnaryTransformer[I, O]]
	definition[I, O]
}

// A definition is all of a stage but its params.
type definition[I, O any] struct {
	output types.Type[O]
	loop   func(*codecs[I, O]) (loop[I, O], error) // returns what calls the function on a column

	// build, if set, makes the definition from the params, in place of loop.
	build          func(params.Set) (*UnaryTransformer[I, O], error)
	hasBuiltOutput bool // and in place of output, which is then only the likely type

	rule fuse.Rule // nil unless the function can be fused
	// isConfigured marks the work of [Configure]. Any other stage that format 1 saved with a param
	// handleInvalid gave that its own meaning.
	isConfigured bool

	check    func(types.Field) error
	slots    []string
	examples []I
}

// New returns the stage that applies f to each row. The function may keep or change its argument.
func New[I, O any](output types.Type[O], f func(I) O) *UnaryTransformer[I, O] {
	return define(output, false, batched(false, func(dst []O, src []I) (int, error) {
		dst = dst[:len(src)]
		for i := range src {
			dst[i] = f(src[i])
		}
		return len(src), nil
	})).fusing(f)
}

// NewErr is [New] for a function that can fail. Its error stops the job, wrapped in a
// [pipeline.StageError] that names the row, unless WithHandleInvalid says otherwise.
func NewErr[I, O any](output types.Type[O], f func(I) (O, error)) *UnaryTransformer[I, O] {
	return define(output, true, batched(false, func(dst []O, src []I) (done int, err error) {
		for i := range src {
			dst[i], err = f(src[i])
			if err != nil {
				return i, err
			}
		}
		return len(src), nil
	}))
}

// NewParam is [New] for a function with settings, which are saved with the model. Build is given
// their values when the stage is bound, and returns the function. [Configure] does the same for
// every other form.
func NewParam[I, O any](output types.Type[O], build func(params.Set) func(I) O, decls ...params.Decl) *UnaryTransformer[I, O] {
	d := definition[I, O]{output: output, build: func(p params.Set) (*UnaryTransformer[I, O], error) {
		return New(output, build(p)), nil
	}}
	return d.with(newSet(parsesText[I](), decls))
}

func define[I, O any](output types.Type[O], canFail bool, loop func(*codecs[I, O]) (loop[I, O], error)) *UnaryTransformer[I, O] {
	set := plainSet
	if canFail || parsesText[I]() {
		set = failingSet
	}
	return definition[I, O]{output: output, loop: loop}.with(set.WithKind("")) // for a uid of its own
}

var plainSet, failingSet = newSet(false, nil), newSet(true, nil)

// newSet returns the params that every stage of this package has, and then its own.
func newSet(canFail bool, own []params.Decl) params.Set {
	decls := []params.Decl{params.InputCol.Optional(), params.OutputCol, params.InputCols.Optional(), params.OutputCols.Optional()}
	if canFail {
		decls = append(decls, params.HandleInvalid)
	}
	return params.NewSet(append(decls, own...)...)
}

func (d definition[I, O]) with(set params.Set) *UnaryTransformer[I, O] {
	return &UnaryTransformer[I, O]{pipeline.NewBase(set, d.with), d}
}

// fusing returns the stage with a rule, if its function f gives a double of a double or a string.
func (u *UnaryTransformer[I, O]) fusing(f func(I) O) *UnaryTransformer[I, O] {
	d := u.definition
	switch f := any(f).(type) {
	case func(float64) float64:
		d.rule = fuse.Call(f)
	case func(string) float64:
		d.rule = fuse.CallOnText(f)
	}
	return d.with(u.Params())
}

// WithInputCheck returns the stage with a check of its own, which sees each input column at bind,
// before any widening.
func (u *UnaryTransformer[I, O]) WithInputCheck(check func(types.Field) error) *UnaryTransformer[I, O] {
	d := u.definition
	d.check = check
	return d.with(u.Params())
}

// WithSlotNames returns the stage with a name for each slot of the vectors that it gives. The names
// reach an assembled vector. A vector of another size is an error.
func (u *UnaryTransformer[I, O]) WithSlotNames(names ...string) *UnaryTransformer[I, O] {
	d := u.definition
	d.slots = slices.Clone(names)
	return d.with(u.Params())
}

// WithExamples returns the stage with inputs that pin its behaviour, beside the made-up ones. They
// are saved with their outputs, and loading refuses a function that answers them differently.
func (u *UnaryTransformer[I, O]) WithExamples(inputs ...I) *UnaryTransformer[I, O] {
	d := u.definition
	d.examples = slices.Clone(inputs)
	return d.with(u.Params())
}
