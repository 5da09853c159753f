// Package pipeline chains stages, fits them to data and runs them.
//
// A [Transformer] adds columns; an [Estimator] learns one from data. A [Pipeline] lists stages of
// both sorts, and fitting it gives a [Model], which transforms a frame, a stream or, through
// [NewRowFunc], one row at a time. Most transformers are a function wrapped by package unary.
//
// Every stage is first bound to the schema, which checks it and yields its [Kernel]. Only then is
// a row read. Workers pass chunks of rows through the kernels in parallel and keep their order.
package pipeline

import (
	"context"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/params"
)

// A Stage is a [Transformer], an [Estimator], a [Pipeline] or a [Model]. It is an immutable value.
// Embed a [Base] to get these methods.
type Stage interface {
	// Params returns the stage's params, kind and uid.
	Params() params.Set
	// WithParams returns a stage of the same Go type that differs only in holding these.
	WithParams(params.Set) Stage
}

// A Transformer computes new columns from the columns of each row.
type Transformer interface {
	Stage
	// Bind checks the stage against a schema, declares its inputs and outputs, and returns the
	// kernel that computes them. It is the place for lookups, reflection and type switches.
	Bind(*Binder) (Kernel, error)
}

// A BindFunc is the Bind method of a [Transformer].
type BindFunc func(*Binder) (Kernel, error)

// Base gives the stage type S that embeds it the methods that every stage has.
type Base[S Stage] struct {
	set    params.Set
	remake func(params.Set) S
}

// NewBase returns the Base of a stage with the given params. Remake builds the same stage around
// other params, and is usually the constructor that calls NewBase.
func NewBase[S Stage](set params.Set, remake func(params.Set) S) Base[S] { return Base[S]{set, remake} }

// Params returns the stage's params, kind and uid.
func (b Base[S]) Params() params.Set { return b.set }

// WithParams implements [Stage].
func (b Base[S]) WithParams(set params.Set) Stage { return b.remake(set) }

// With returns a copy of the stage with the settings applied. A bad one is reported at bind.
func (b Base[S]) With(settings ...params.Setting) S { return b.remake(b.set.With(settings...)) }

// WithInputCol returns a copy of the stage that reads the named column.
func (b Base[S]) WithInputCol(name string) S { return b.With(params.InputCol.To(name)) }

// WithOutputCol returns a copy of the stage that writes the named column.
func (b Base[S]) WithOutputCol(name string) S { return b.With(params.OutputCol.To(name)) }

// WithInputCols returns a copy of the stage that reads the named columns.
func (b Base[S]) WithInputCols(names ...string) S { return b.With(params.InputCols.To(names)) }

// WithOutputCols returns a copy of the stage that writes the named columns.
func (b Base[S]) WithOutputCols(names ...string) S { return b.With(params.OutputCols.To(names)) }

// WithHandleInvalid returns a copy of the stage that, for a row that it fails on, stops ("error"),
// drops the row ("skip") or keeps it ("keep"). A function gives null for a row that it keeps.
func (b Base[S]) WithHandleInvalid(choice string) S { return b.With(params.HandleInvalid.To(choice)) }

// WithoutProbes returns a copy of the stage that saving and loading do not call on made-up inputs.
// Loading then cannot tell whether its code has changed.
func (b Base[S]) WithoutProbes() S { return b.remake(b.set.WithoutProbes()) }

// Transform runs the stage alone, as [Model.Transform] does. An estimator must be fitted first.
func (b Base[S]) Transform(ctx context.Context, df *frame.Frame, options ...Option) (*frame.Frame, error) {
	return NewModel(b.remake(b.set)).Transform(ctx, df, options...)
}

// A FuncTransformer is a [Transformer] made of its Bind function.
type FuncTransformer struct {
	Base[*FuncTransformer]
	bind BindFunc
}

// NewTransformer returns the transformer with the declared params that bind implements.
func NewTransformer(bind BindFunc, decls ...params.Decl) *FuncTransformer {
	var remake func(params.Set) *FuncTransformer
	remake = func(set params.Set) *FuncTransformer { return &FuncTransformer{NewBase(set, remake), bind} }
	return remake(params.NewSet(decls...))
}

// Bind implements [Transformer].
func (t *FuncTransformer) Bind(b *Binder) (Kernel, error) { return t.bind(b) }

// Signature returns the result of the stage's Signature method, or "" if it has none. A signature
// names the types that a function takes and returns. It is saved, and must be the same on loading.
func Signature(stage Stage) string {
	if typed, ok := stage.(interface{ Signature() string }); ok {
		return typed.Signature()
	}
	return ""
}
