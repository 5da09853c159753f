package main

import (
	"slices"

	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

// A fit that holds its column, and gives a value's rank among the distinct ones.
var _ = registry.Register("test.rank", unary.NewFit(types.Int,
	func(values []string) ([]string, error) {
		slices.Sort(values)
		return slices.Compact(values), nil
	}, slices.Index[[]string]))

// A fit that streams, and subtracts the mean.
var _ = registry.Register("test.centre", unary.NewStreamFit(types.Double,
	func() *mean { return new(mean) },
	func(m *mean, x float64) float64 { return x - m.Sum/m.Count }))

type mean struct{ Sum, Count float64 }

func (m *mean) Add(x float64)     { m.Merge(&mean{x, 1}) }
func (m *mean) Merge(other *mean) { *m = mean{m.Sum + other.Sum, m.Count + other.Count} }
