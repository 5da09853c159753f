package feature

import (
	"github.com/stagecraft/stagecraft/params"
)

// RelativeError bounds the error of a quantile, in [Imputer], [QuantileDiscretizer] and [RobustScaler].
// Quantile p of n values is the one at rank ceil(p*n), give or take relativeError*n; it is never
// interpolated. Memory grows with 1/relativeError, and at 0 with the number of distinct values.
var RelativeError = params.New("relativeError", "how far a quantile's rank may be off, as a share of the rows; 0 is exact",
	0.001, params.Between(0.0, 1.0))
