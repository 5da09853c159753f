package feature

import (
	"fmt"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Most functions are written with package unary. This file serves the few that take several types,
// or are much faster on a column's own memory.

// eachColumn returns the function that bind binds to each of its columns.
func eachColumn(bind pipeline.BindFunc, own ...params.Decl) *pipeline.FuncTransformer {
	return pipeline.NewTransformer(func(b *pipeline.Binder) (pipeline.Kernel, error) {
		return b.EachColumn(bind)
	}, oneOrManyColumns(own...)...)
}

// A valueKernel appends a result to out for each value of in, which may be the elements of arrays.
type valueKernel func(c *pipeline.Chunk, out, in *colbuf.Column) error

// valueType returns the type of the input column or, if that has arrays, of their innermost elements.
func valueType(b *pipeline.Binder) types.DataType {
	t := b.Field(params.InputCol.Get(b.Params())).Type
	for t.Kind() == types.KindArray {
		t = t.Children()[0].Type
	}
	return t
}

// bindValues declares the columns of a function whose values are those of [valueType], read as from.
func bindValues(b *pipeline.Binder, from, to types.DataType, run valueKernel) pipeline.Kernel {
	name := params.InputCol.Get(b.Params())
	for t := b.Field(name).Type; t.Kind() == types.KindArray; t = t.Children()[0].Type {
		from = types.ArrayOf(from)
		to = types.ArrayOf(to)
	}
	b.Input(name, from)
	b.Output(types.Field{Name: params.OutputCol.Get(b.Params()), Type: to})
	return valuesKernel(from, run)
}

// valuesKernel returns the kernel that calls run on the innermost values of a column of type t.
func valuesKernel(t types.DataType, run valueKernel) pipeline.Kernel {
	for ; t.Kind() == types.KindArray; t = t.Children()[0].Type {
		run = eachElement(run)
	}
	return func(c *pipeline.Chunk) error { return run(c, colbuf.Of(c.Out[0]), colbuf.Of(c.In[0])) }
}

func eachElement(run valueKernel) valueKernel {
	return func(c *pipeline.Chunk, out, in *colbuf.Column) error {
		if err := run(c, out.Child(0), in.Child(0)); err != nil {
			return err
		}
		out.EndRowsLike(in)
		return nil
	}
}

// skipNewNulls returns the kernel of a function that turns only invalid values into nulls. It drops
// their rows, if handleInvalid says so.
func skipNewNulls(b *pipeline.Binder, run pipeline.Kernel) pipeline.Kernel {
	if HandleInvalid.Get(b.Params()) != kernel.Skip {
		return run
	}
	b.MayDrop()
	return func(c *pipeline.Chunk) error {
		if err := run(c); err != nil {
			return err
		}
		for row := range c.Len {
			if hasNewNull(colbuf.Of(c.Out[0]), colbuf.Of(c.In[0]), row) {
				c.Drop(row)
			}
		}
		return nil
	}
}

func hasNewNull(out, in *colbuf.Column, row int) bool {
	if out.IsNull(row) {
		return !in.IsNull(row)
	}
	if in.Type().Kind() != types.KindArray {
		return false
	}
	for element, end := in.Span(row); element < end; element++ {
		if hasNewNull(out.Child(0), in.Child(0), element) {
			return true
		}
	}
	return false
}

// errorOrNull declares HandleInvalid for a function whose uid has always included its default.
func errorOrNull(what string) params.Decl {
	return handleInvalid(what+"; keep gives null", kernel.Fail, kernel.Skip, kernel.Keep)
}

// invalidValue returns the error for a value that a function has no answer for.
func invalidValue(format string, args ...any) error {
	return fmt.Errorf(format+`; set handleInvalid to "keep" for a null, or "skip" to drop the row`, args...)
}

// unlessTolerated is [invalidValue], but nil if handleInvalid is "keep" or "skip".
func unlessTolerated(p params.Set, format string, args ...any) error {
	if HandleInvalid.Get(p) != kernel.Fail {
		return nil
	}
	return invalidValue(format, args...)
}

func functionTypeError(in types.Field, want string) error {
	return fmt.Errorf("%w: column %q is %s, want %s", pipeline.ErrType, in.Name, in.Type, want)
}
