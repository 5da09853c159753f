package feature

import (
	"fmt"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// function registers a function that is built from its params and input column, which it may refuse.
func function(key string, build func(p params.Set, in types.Field) (pipeline.Transformer, error), own ...params.Decl) *pipeline.FuncTransformer {
	return stock.Register(key, pipeline.NewTransformer(func(b *pipeline.Binder) (pipeline.Kernel, error) {
		stage, err := build(b.Params(), b.Field(params.InputCol.Get(b.Params())))
		if err != nil {
			return nil, err
		}
		return stage.Bind(b)
	}, oneColumn(own...)...))
}

// errorOrNull declares HandleInvalid for a function.
func errorOrNull(what string) params.Decl {
	return handleInvalid(what+"; keep gives null", kernel.Fail, kernel.Keep)
}

// unlessKept returns the error for an invalid value, which is nil if such values become null.
func unlessKept(p params.Set, format string, args ...any) error {
	if HandleInvalid.Get(p) == kernel.Keep {
		return nil
	}
	return fmt.Errorf(format+`; set handleInvalid to "keep" for a null`, args...)
}

func functionTypeError(in types.Field, want string) error {
	return fmt.Errorf("%w: column %q is %s, want %s", pipeline.ErrType, in.Name, in.Type, want)
}
