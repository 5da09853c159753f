// Package glm has the families and links of Spark's generalized linear models.
package glm

import (
	"cmp"
	"fmt"
	"math"
	"strings"
)

// A Model is a family and a link, whose names may be in any case.
type Model struct {
	Family, Link  string // Link is "" for the family's usual one
	VariancePower float64
	LinkPower     *float64 // nil for the usual one
}

// A family has a usual link, and a range that means are kept in.
type family struct {
	link      string
	low, high float64
}

// margin is how far a mean stays from 0 and 1 where those end its range.
const margin = 1e-16

var families = map[string]family{
	"gaussian": {"identity", -math.MaxFloat64, math.MaxFloat64},
	"binomial": {"logit", margin, 1 - margin},
	"poisson":  {"log", margin, math.MaxFloat64},
	"gamma":    {"inverse", margin, math.MaxFloat64},
}

// inverses has the inverse of each link.
var inverses = map[string]func(float64) float64{
	"identity": Identity,
	"log":      math.Exp,
	"inverse":  func(x float64) float64 { return 1 / x },
	"sqrt":     func(x float64) float64 { return x * x },
	"logit":    func(x float64) float64 { return 1 / (1 + math.Exp(-x)) },
	"probit":   func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 },
	"cloglog":  func(x float64) float64 { return 1 - math.Exp(-math.Exp(x)) },
}

// Identity returns x.
func Identity(x float64) float64 { return x }

// Mean returns the function from a value of the link to the mean.
func (m Model) Mean() (func(float64) float64, error) {
	if strings.EqualFold(m.Family, "tweedie") {
		return m.tweedieMean(), nil
	}
	f, ok := families[strings.ToLower(m.Family)]
	if !ok {
		return nil, fmt.Errorf("the family %.40q is not known", m.Family)
	}
	inverse, ok := inverses[strings.ToLower(cmp.Or(m.Link, f.link))]
	if !ok {
		return nil, fmt.Errorf("the link %.40q is not known", m.Link)
	}
	return f.within(inverse), nil
}

func (m Model) tweedieMean() func(float64) float64 {
	f := families["gamma"]
	if m.VariancePower == 0 {
		f = families["gaussian"]
	}
	power := 1 - m.VariancePower
	if m.LinkPower != nil {
		power = *m.LinkPower
	}
	if power == 0 {
		return f.within(math.Exp)
	}
	return f.within(func(x float64) float64 { return math.Pow(x, 1/power) })
}

func (f family) within(inverse func(float64) float64) func(float64) float64 {
	return func(x float64) float64 { return min(max(inverse(x), f.low), f.high) }
}
