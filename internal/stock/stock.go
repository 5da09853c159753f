// Package stock has what the packages of stock stages share: how they register, and how they
// declare the estimators that others train and this library only applies.
package stock

import (
	"sync"

	"github.com/stagecraft/stagecraft/internal/fuse"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/registry"
)

// Register is [registry.Register] for a stock stage. Frozen tests hold such a stage's answers, so
// saving and loading do not probe it.
func Register[S pipeline.Stage](key string, stage S) S {
	keys.Store(key, true)
	unprobed := stage.Params().WithKind(key).WithoutProbes()
	return registry.Register(key, stage.WithParams(unprobed).(S))
}

var keys sync.Map // of the stock stages

// Is reports whether stage is a stock one. A user's stage under the same key in another registry is not.
func Is(stage pipeline.Stage) bool {
	_, isStockKey := keys.Load(stage.Params().Kind())
	return isStockKey && !stage.Params().Probed()
}

// Described returns kernel, having told b that rule describes it. A nil rule describes nothing.
func Described(b *pipeline.Binder, kernel pipeline.Kernel, rule fuse.Rule) pipeline.Kernel {
	fuse.Attach(b, kernel, rule)
	return kernel
}
