package predict_test

import (
	"testing"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/predict"
	"github.com/stagecraft/stagecraft/types"
)

var oneLine = predict.Linear{Coefficients: [][]float64{{2}}, Intercepts: []float64{1}}

func TestBadRivalsFactorsMixturesAndLinksAreRefused(t *testing.T) {
	wide := predict.Linear{Coefficients: [][]float64{{1, 1}}, Intercepts: []float64{0}}
	three := predict.Linear{Coefficients: [][]float64{{1}, {2}, {3}}, Intercepts: make([]float64, 3)}
	rivals := func(models ...predict.Rival) error {
		return check.Err(predict.OneVsRest.FromState(predict.Rivals{Models: models}))
	}
	users := func(ids ...int) error {
		return check.Err(predict.ALS.FromState(predict.Factors{Rank: 1, Users: predict.FactorTable{IDs: ids, Values: []float32{1, 2}}}))
	}
	cluster := func(g predict.Gaussian) error {
		return check.Err(predict.GaussianMixture.FromState(predict.Mixture{Gaussians: []predict.Gaussian{g}}))
	}
	for want, err := range map[string]error{
		"no models":              rivals(),
		"no state":               rivals(predict.Rival{}),
		"several kinds":          rivals(predict.Rival{Linear: &oneLine, GBT: new(predict.Forest)}),
		"3 classes":              rivals(predict.Rival{Linear: &three}),
		"model 1 has 2 features": rivals(predict.Rival{Linear: &oneLine}, predict.Rival{Linear: &wide}),
		"2 values for 1 ids":     users(7),
		"an id is repeated":      users(7, 7),
		"its weight is -1":       cluster(predict.Gaussian{Weight: -1}),
		"its mean has 0 values":  cluster(predict.Gaussian{Whitening: [][]float64{{1}}}),
		`link "lag"`:             check.Err(predict.GeneralizedLinearRegression.With(predict.Link.To("lag")).FromState(oneLine)),
	} {
		check.Error(t, err, want)
	}
}

func TestALSGivesNullForANullID(t *testing.T) {
	table := predict.FactorTable{IDs: []int{0}, Values: []float32{3}}
	df := check.Must(frame.New(frame.Col("user", []*int64{nil, new(int64)}), frame.Col("item", []int32{0, 0})))
	for strategy, want := range map[string][]*float32{"nan": {nil, new(float32(9))}, "drop": {new(float32(9))}} {
		model := check.Must(predict.ALS.With(predict.ColdStartStrategy.To(strategy)).FromState(predict.Factors{Rank: 1, Users: table, Items: table}))
		check.Equal(t, check.Must(frame.Values[*float32](check.Must(model.Transform(t.Context(), df)), "prediction")), want)
	}
}

func TestANullOffsetGivesNull(t *testing.T) {
	model := check.Must(predict.GeneralizedLinearRegression.With(predict.OffsetCol.To("o")).FromState(oneLine))
	df := check.Must(frame.New(frame.Col("features", []types.Vector{types.Dense(1), types.Dense(1)}), frame.Col("o", []*int{nil, new(4)})))
	check.Equal(t, check.Must(frame.Values[*float64](check.Must(model.Transform(t.Context(), df)), "prediction")), []*float64{nil, new(7.0)})
}
