package main

import (
	"github.com/stagecraft/stagecraft/column"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
)

// An estimator that learns its input as it came, which shows a row lost, repeated or out of order.
var _ = registry.Register("test.sequence", pipeline.NewEstimator(
	func(b *pipeline.Binder) (func() *sequence, error) {
		b.Input(params.InputCol.Get(b.Params()), types.Int64)
		return func() *sequence { return new(sequence) }, nil
	},
	func(params.Set, []int64) (pipeline.BindFunc, error) {
		return func(*pipeline.Binder) (pipeline.Kernel, error) {
			return func(*pipeline.Chunk) error { return nil }, nil
		}, nil
	}, params.InputCol))

type sequence struct{ Values []int64 }

func (s *sequence) Add(c *pipeline.Chunk) error {
	return s.Merge(&sequence{column.Values[int64](c.In[0])})
}

func (s *sequence) Merge(other *sequence) error {
	s.Values = append(s.Values, other.Values...)
	return nil
}

func (s *sequence) Finish() ([]int64, error) { return s.Values, nil }
