package feature

import (
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
)

// ScalingVec is the weights of an [ElementwiseProduct].
var ScalingVec = params.Required("scalingVec", "the weight of each slot",
	params.Rule[[]float64]{Text: "at least one", Allows: func(weights []float64) bool { return len(weights) > 0 }})

// ElementwiseProduct multiplies each slot of a vector by its weight in scalingVec, which has the
// vector's size.
var ElementwiseProduct = stock.Register("ElementwiseProduct", pipeline.NewTransformer(
	func(b *pipeline.Binder) (pipeline.Kernel, error) {
		return newRescaler(nil, ScalingVec.Get(b.Params()), nil)(b)
	},
	oneColumn(ScalingVec)...))
