package pipeline

import (
	"github.com/stagecraft/stagecraft/column"
)

// A Kernel computes a stage's outputs for a chunk. It appends Len rows to each column of Out, and
// changes none of In. It runs on several chunks at once, and each row's result must depend on that
// row alone.
//
// An error or a panic need not say which row caused it: the engine finds that out by running the
// chunk again, a row at a time.
type Kernel func(*Chunk) error

// A Chunk is the rows that a [Kernel] or an [Accumulator] works on: at least one, and few enough
// to stay in cache. It is lent for the call.
type Chunk struct {
	Len int
	In  []*column.Column // in the order of the calls to [Binder.Input]
	Out []*column.Column // empty at first; in the order of the calls to [Binder.Output]

	dropped []bool // by row; empty if none is
	unread  []bool // by output; empty if all are read
	scratch any

	onUnseen func(input int) // nil unless someone counts unseen labels
}

// Needs reports whether Out[output] is selected or read by a later stage. If it is not, the kernel
// may leave it empty.
func (c *Chunk) Needs(output int) bool { return len(c.unread) == 0 || !c.unread[output] }

// Drop removes a row from the result, for a stage that called [Binder.MayDrop].
// The kernel must still append something for it, such as a null.
func (c *Chunk) Drop(row int) {
	if len(c.dropped) == 0 {
		c.dropped = append(c.dropped, make([]bool, c.Len)...)
	}
	c.dropped[row] = true
}

// IsDropped reports whether [Chunk.Drop] was called for a row.
func (c *Chunk) IsDropped(row int) bool { return len(c.dropped) > 0 && c.dropped[row] }

// Unseen notes that a row of In[input] has a label that the fit did not see, for a server's metrics.
func (c *Chunk) Unseen(input int) {
	if c.onUnseen != nil {
		c.onUnseen(input)
	}
}

// Blame returns err marked as the fault of column In[input], so that the stage's error names that
// column and its value alone.
func (c *Chunk) Blame(input int, err error) error { return &blamed{input, err} }

type blamed struct {
	input int
	error
}

func (b *blamed) Unwrap() error { return b.error }

// Scratch returns a T that belongs to this stage on this worker, for buffers that are reused from
// chunk to chunk. It is zero at first. A kernel has one, and must always ask for the same type.
func Scratch[T any](c *Chunk) *T {
	scratch, ok := c.scratch.(*T)
	if !ok {
		scratch = new(T)
		c.scratch = scratch
	}
	return scratch
}
