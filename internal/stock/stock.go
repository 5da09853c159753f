// Package stock has what the packages of stock stages share: how they register, and how they
// declare the estimators that others train and this library only applies.
package stock

import (
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/registry"
)

// Register is [registry.Register] for a stock stage. Frozen tests hold such a stage's answers, so
// saving and loading do not probe it.
func Register[S pipeline.Stage](key string, stage S) S {
	unprobed := stage.Params().WithKind(key).WithoutProbes()
	return registry.Register(key, stage.WithParams(unprobed).(S))
}
