package feature

import (
	"github.com/stagecraft/stagecraft/feature/internal/vector"
	"github.com/stagecraft/stagecraft/internal/fuse"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/pipeline"
)

// newRescaler returns the Bind function of a stage that shifts and scales each slot.
func newRescaler(shift, scale []float64, target *vector.Target) pipeline.BindFunc {
	rescale := vector.Rescale(shift, scale, target)
	var rule fuse.Rule
	if target == nil {
		rule = fuse.Rescale(shift, scale)
	}
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		return stock.Described(b, rescale, rule), bindSlotwise(b, len(scale))
	}
}

// spreadRescaler is a rescaler that may subtract centre, and may divide by spread.
// A spread of zero gives zero.
func spreadRescaler(centre, spread []float64, subtract, divide bool) pipeline.BindFunc {
	scale := make([]float64, len(spread))
	for i, width := range spread {
		if !divide {
			scale[i] = 1
		} else if width != 0 {
			scale[i] = 1 / width
		}
	}
	if !subtract {
		centre = nil
	}
	return newRescaler(centre, scale, nil)
}
