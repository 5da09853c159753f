package scalar

import (
	"math"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// The number of columns that are read ahead together, and the most rows for which that pays.
const aheadColumns, aheadRows = 8, 512

// readAhead brings the next few columns into cache. A kernel that takes its columns in turn calls it
// before it takes columns[k]. A wide table's chunk holds so little of each column that the processor
// would otherwise wait for memory at every one.
func readAhead(columns []*colbuf.Column, k int) {
	if k%aheadColumns == 0 && len(columns)-k >= aheadColumns {
		touch(columns[k:])
	}
}

// touch reads a value in each cache line of the first columns. It returns their bits only so that
// the compiler does not remove the reads.
//
//go:noinline
func touch(columns []*colbuf.Column) (bits uint64) {
	const lineValues = 8
	var all [aheadColumns][]float64
	for i, c := range columns[:aheadColumns] {
		if c.Len() <= lineValues || c.Len() > aheadRows || c.Type().Kind() != types.KindDouble {
			return 0
		}
		all[i] = colbuf.Values[float64](c)
	}
	for row := 0; row < len(all[0]); row += lineValues {
		for i := range all {
			bits |= math.Float64bits(all[i][row])
		}
	}
	return bits
}
