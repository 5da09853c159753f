package scalar

import (
	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// CopyBoolsAsDoubles is the kernel that copies each input to its output, and turns booleans into 1 and 0.
func CopyBoolsAsDoubles(c *pipeline.Chunk) error {
	for k, in := range colbuf.All(c.In) {
		if in.Type().Kind() != types.KindBool {
			if err := colbuf.Of(c.Out[k]).AppendRows(in, 0, c.Len); err != nil {
				return err
			}
			continue
		}
		labels := colbuf.Grow[float64](colbuf.Of(c.Out[k]), c.Len)
		for row, value := range in.Bools() {
			labels[row] = float64(kernel.OneIf(value))
		}
		colbuf.Of(c.Out[k]).CopyNulls(in)
	}
	return nil
}
