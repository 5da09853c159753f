package feature

import (
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/types"
)

// Params of the stages that turn terms into vectors.
var (
	NumFeatures = params.New("numFeatures", "size of the vectors", 1<<18, params.Between(1, types.MaxVectorSize))
	Binary      = params.New("binary", "whether every count above zero becomes 1", false)
)

// tokensType is the type of a column of documents.
var tokensType = types.Array(types.String)
