package pipeline

import (
	"errors"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// Call binds another stage to columns that only this stage sees, and returns the field of the named
// output and the kernel that computes it. Unlike a part, the callee runs only when this stage's
// kernel calls it, on the rows that it chooses. It is given a [Chunk] of its own on each worker.
func (b *Binder) Call(stage Transformer, inputs *types.Schema, output string) (Kernel, types.Field, error) {
	g := newGraph(inputs, nil, 1)
	s := &step{position: b.step.position, stage: stage}
	if err := g.bindStage(s); err != nil {
		return nil, types.Field{}, err
	}
	result, err := g.find(output)
	if err != nil {
		return nil, types.Field{}, err
	}
	p, err := g.compile([]int{result}, func(s *step) bool { return s.mayDrop })
	if failure, ok := errors.AsType[*StageError](err); ok {
		return nil, types.Field{}, failure.Err
	}
	for _, needed := range p.needed {
		if needed.mayDrop {
			return nil, types.Field{}, errors.New("it may drop rows, so it must be a stage of its own")
		}
	}
	b.step.calls = append(b.step.calls, g.wire([]*step{s})...)
	return func(c *Chunk) error {
		w := Scratch[worker](c)
		if w.program == nil {
			*w = *newWorker(p, nil)
		}
		for _, id := range p.loads {
			*w.columns[id] = *colbuf.Of(c.In[id]) // a view, which is only read
		}
		err := w.run(c.Len)
		if blame, ok := errors.AsType[*blamed](err); ok {
			return blame.error // it counts the callee's inputs, and not the caller's
		}
		out := colbuf.Of(c.Out[0])
		*out, *w.columns[result] = *w.columns[result], *out
		return err
	}, g.slots[result].field, nil
}
