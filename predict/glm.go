package predict

import (
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/predict/internal/glm"
	"github.com/stagecraft/stagecraft/predict/internal/scoring"
	"github.com/stagecraft/stagecraft/types"
)

// GeneralizedLinearRegression predicts the mean whose [Link] is w·x + b + offset, from a [Linear] of
// one row. As in Spark, the mean is kept finite, and at least 1e-16 inside the range of its [Family].
var GeneralizedLinearRegression = stock.Register("GeneralizedLinearRegression", stock.ScoreOnly(generalizedLinear, slices.Concat(
	supervisedParams, []params.Decl{Family, Link, VariancePower, LinkPower, OffsetCol, LinkPredictionCol}, iterativeParams,
	stock.Training[int64]("aggregationDepth"), stock.Training[float64]("regParam"),
	stock.Training[bool]("fitIntercept"), stock.Training[string]("solver"))...))

// Params of [GeneralizedLinearRegression].
var (
	Family = params.New("family", "distribution of the label: gaussian, binomial, poisson, gamma or tweedie", "gaussian")
	Link   = params.Required[string]("link",
		"identity, log, inverse, sqrt, logit, probit or cloglog, if not the family's usual one; tweedie ignores it").Optional()
	VariancePower     = params.New("variancePower", "power of the mean in a tweedie's variance", 0.0, params.AtLeast(0.0))
	LinkPower         = params.Required[float64]("linkPower", "power of a tweedie's link, if not 1 - variancePower; 0 is the logarithm").Optional()
	OffsetCol         = params.New("offsetCol", `column that is added to w·x + b, or ""`, "")
	LinkPredictionCol = params.New("linkPredictionCol", `output column for w·x + b + offset, or ""`, "")
)

func generalizedLinear(p params.Set, state Linear) (pipeline.BindFunc, error) {
	m, err := state.compileOneRow()
	if err != nil {
		return nil, err
	}
	model := glm.Model{Family: Family.Get(p), Link: Link.Get(p), VariancePower: VariancePower.Get(p)}
	if power, ok := LinkPower.Lookup(p); ok {
		model.LinkPower = &power
	}
	mean, err := model.Mean()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", params.ErrInvalid, err)
	}
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		if err := scoring.BindFeatures(b, FeaturesCol.Get(p), m.Inputs()); err != nil {
			return nil, err
		}
		if offset := OffsetCol.Get(p); offset != "" {
			b.Input(offset, types.Double)
		}
		b.TrainingOnly(LabelCol.Get(p))
		var results []func(float64) float64
		output := func(name string, result func(float64) float64) {
			if name != "" {
				b.Output(types.Field{Name: name, Type: types.Double, Attribute: types.Attribute{Level: types.Numeric}})
				results = append(results, result)
			}
		}
		output(LinkPredictionCol.Get(p), glm.Identity)
		output(PredictionCol.Get(p), mean)
		return linkKernel(m, results), nil
	}, nil
}

// linkKernel gives each output its own function of the output of m plus the offset, if that is an input.
func linkKernel(m *vecmath.Affine, results []func(float64) float64) pipeline.Kernel {
	type scratch struct {
		features types.Vector
		link     [1]float64
	}
	return func(c *pipeline.Chunk) error {
		s := pipeline.Scratch[scratch](c)
		in, outs := colbuf.All(c.In), colbuf.All(c.Out)
		for row := range c.Len {
			if slices.ContainsFunc(in, func(column *colbuf.Column) bool { return column.IsNull(row) }) {
				for _, out := range outs {
					out.AppendNull()
				}
				continue
			}
			s.features = in[0].Vector(row)
			if s.features.Size != m.Inputs() {
				return scoring.WrongSize(s.features.Size, m.Inputs())
			}
			m.Apply(s.link[:], &s.features)
			if len(in) > 1 {
				s.link[0] += colbuf.Values[float64](in[1])[row]
			}
			for i, result := range results {
				colbuf.Grow[float64](outs[i], 1)[0] = result(s.link[0])
			}
		}
		return nil
	}
}
