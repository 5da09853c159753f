package predict_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/pipeline/pipelinetest"
	"github.com/stagecraft/stagecraft/predict"
	"github.com/stagecraft/stagecraft/types"
)

var nan, inf = math.NaN(), math.Inf(1)

func features(vectors ...types.Vector) *frame.Frame {
	return check.Must(frame.New(frame.Col("features", vectors)))
}

func score(t *testing.T, stage pipeline.Stage, vectors ...types.Vector) *frame.Frame {
	t.Helper()
	out, err := pipeline.NewModel(stage).Transform(t.Context(), features(vectors...))
	check.OK(t, err)
	return out
}

func predictions(t *testing.T, stage pipeline.Stage, vectors ...types.Vector) []float64 {
	t.Helper()
	return check.Must(frame.Values[float64](score(t, stage, vectors...), "prediction"))
}

func near(t *testing.T, out *frame.Frame, name string, want ...float64) {
	t.Helper()
	got := check.Must(frame.Values[types.Vector](out, name))[0].Values
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-12, 0)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

func line(intercept float64, coefficients ...float64) predict.Linear {
	return predict.Linear{Coefficients: [][]float64{coefficients}, Intercepts: []float64{intercept}}
}

func TestEveryModelConforms(t *testing.T) {
	sample := check.Must(frame.New(frame.Col("features", []*types.Vector{
		new(types.Dense(1, 0, 1, 1, 0)), nil, new(types.Sparse(5, []int32{1, 4}, []float64{1, 1})),
		new(types.Dense(0, 1, 1, 1, 1)), new(types.Sparse(5, []int32{0}, []float64{1})),
	})))
	for name, model := range randomModels(5) {
		t.Run(name, func(t *testing.T) {
			check.OK(t, pipelinetest.Check(model, sample))
			out := check.Must(pipeline.NewModel(model).Transform(t.Context(), sample))
			check.Equal(t, check.Must(frame.Values[*float64](out, "prediction"))[1], nil)
			check.Error(t, check.Err(pipeline.NewModel(model).Transform(t.Context(), features(types.Dense(1, 1)))),
				"row 1", "size 2", "5 features")
		})
	}
}

func TestTrainingIsRefused(t *testing.T) {
	_, err := predict.LogisticRegression.With(params.FromJSON("regParam", []byte("0.1"))).Fit(t.Context(), features(types.Dense(1)))
	check.Error(t, err, "LogisticRegression", "training this stage is not supported")
	check.Equal(t, errors.Is(err, errors.ErrUnsupported), true)
}

func TestThresholds(t *testing.T) {
	threeWay := predict.Linear{Coefficients: [][]float64{{0}, {1}, {2}}, Intercepts: []float64{0, 0, 0}}
	for _, c := range []struct {
		reason  string
		state   predict.Linear
		setting params.Setting
		want    []float64 // at -800, 0 and 1
	}{
		{"a probability at the threshold is class 0", line(0, 1), predict.Threshold.To(0.5), []float64{0, 0, 1}},
		{"0 is below even a probability that rounds to 0", line(0, 1), predict.Threshold.To(0), []float64{1, 1, 1}},
		{"nothing exceeds 1", line(0, 1), predict.Threshold.To(1), []float64{0, 0, 0}},
		{"a pair is a ratio", line(0, 1), predict.Thresholds.To([]float64{3, 1}), []float64{0, 1, 1}},
		{"the first of equal classes wins", threeWay, predict.Threshold.To(0.9), []float64{0, 0, 2}},
		{"the first of equal ratios wins", threeWay, predict.Thresholds.To([]float64{1, 1, 1}), []float64{0, 0, 2}},
		{"a zero wins wherever its class is possible", threeWay, predict.Thresholds.To([]float64{1, 0, 1}), []float64{0, 1, 1}},
	} {
		t.Run(c.reason, func(t *testing.T) {
			model := check.Must(predict.LogisticRegression.With(c.setting, predict.ProbabilityCol.To("")).FromState(c.state))
			check.Equal(t, predictions(t, model, types.Dense(-800), types.Dense(0), types.Dense(1)), c.want)
		})
	}
}

func TestSoftmaxSurvivesHugeMargins(t *testing.T) {
	model := check.Must(predict.LogisticRegression.FromState(predict.Linear{Coefficients: [][]float64{{1}, {-1}}, Intercepts: []float64{0, 0}}))
	near(t, score(t, model, types.Dense(1e6)), "probability", 1, 0)
	near(t, score(t, model, types.Dense(-inf)), "probability", 0, 1)
}

func TestPerceptronScoresComeBeforeTheSoftmax(t *testing.T) {
	out := score(t, check.Must(predict.MultilayerPerceptronClassifier.FromState(predict.Network{Layers: []predict.Linear{
		line(0, 1), {Coefficients: [][]float64{{4}, {0}}, Intercepts: []float64{0, 3}},
	}})), types.Dense(math.Log(3)))
	near(t, out, "rawPrediction", 3, 3)
	near(t, out, "probability", 0.5, 0.5)
}

func TestGaussianKeepsSmallTermsOfASparseVector(t *testing.T) {
	// The zero vector is 1e20 away, by a slot in which this one is not away at all.
	model := check.Must(predict.NaiveBayes.With(predict.ModelType.To("gaussian")).FromState(predict.Likelihoods{
		Pi: []float64{0}, Theta: [][]float64{{3, 1e10}}, Sigma: [][]float64{{1, 1}}}))
	near(t, score(t, model, types.Sparse(2, []int32{1}, []float64{1e10})), "rawPrediction", -4.5)
}

func TestKMeansFindsTheNearestFarFromTheOrigin(t *testing.T) {
	const far = 1.7e12 // a time in milliseconds
	model := check.Must(predict.KMeans.FromState(predict.Clusters{Centres: [][]float64{{0, 0}, {far, 0}, {far + 2, 0}, {far + 4, 0}}}))
	check.Equal(t, predictions(t, model,
		types.Dense(far+0.9, 0), types.Dense(far+1, 0), types.Dense(far+1.1, 0), types.Sparse(2, []int32{0}, []float64{far + 3.1}), types.Dense(1, 1),
	), []float64{1, 1, 2, 3, 0})
}

// Points of a small grid are often equally near two centres, and their distances are exact.
func TestKMeansGivesTheFirstOfTheNearest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for k := 1; k <= 19; k++ {
		for _, grid := range []struct{ origin, step float64 }{{0, 1}, {1 << 40, 1}, {0, 0x1p-460}, {0, 0x1p400}} {
			draw := func() []float64 {
				return []float64{grid.origin + grid.step*float64(random.IntN(9)-4), grid.step * float64(random.IntN(9)-4)}
			}
			centres, vectors, want := make([][]float64, k), make([]types.Vector, 150), make([]float64, 150)
			for i := range centres {
				centres[i] = draw()
			}
			for row := range vectors {
				x, least := draw(), math.Inf(1)
				vectors[row] = types.Dense(x...)
				for i, c := range centres {
					if d := (x[0]-c[0])*(x[0]-c[0]) + (x[1]-c[1])*(x[1]-c[1]); d < least {
						want[row], least = float64(i), d
					}
				}
			}
			vectors[140], want[140] = types.Dense(nan, 0), 0 // it must not disturb the rows near it
			check.Equal(t, predictions(t, check.Must(predict.KMeans.FromState(predict.Clusters{Centres: centres})), vectors...), want)
		}
	}
}

func TestKMeansGivesABatchWhatItGivesEachRow(t *testing.T) {
	agrees := func(centres [][]float64, vectors ...types.Vector) {
		model := check.Must(predict.KMeans.FromState(predict.Clusters{Centres: centres}))
		var want []float64
		for _, v := range vectors {
			want = append(want, predictions(t, model, v)...)
		}
		check.Equal(t, predictions(t, model, vectors...), want)
	}
	agrees([][]float64{{-1, 0}, {0, 1}, {0, 1.000000001}}, types.Dense(1e8, 1.523), types.Dense(1e8, 1.523))
	agrees([][]float64{{1.000000001}, {1}}, types.Dense(-4.357067283731111e8), types.Dense(-4.357067283731111e8))
	agrees([][]float64{{-1}, {1}}, types.Dense(1e308), types.Dense(0))

	random := rand.New(rand.NewPCG(1, 2))
	for range 300 { // centres that nearly coincide, seen from far away
		centres, vectors := make([][]float64, 2+random.IntN(6)), make([]types.Vector, 4)
		for i := range centres {
			centres[i] = []float64{float64(random.IntN(2) - 1), 1 + 1e-9*random.NormFloat64()}
		}
		for i := range vectors {
			vectors[i] = types.Dense(math.Pow10(random.IntN(18))*random.NormFloat64(), random.NormFloat64())
		}
		agrees(centres, vectors...)
	}
}

func TestValuesThatAModelRefuses(t *testing.T) {
	bayes := func(kind string) pipeline.Stage {
		return check.Must(predict.NaiveBayes.With(predict.ModelType.To(kind)).FromState(predict.Likelihoods{Pi: []float64{0}, Theta: [][]float64{{-1}}}))
	}
	for _, c := range []struct {
		stage pipeline.Stage
		value float64
		want  string
	}{
		{bayes("multinomial"), -1, "at least 0"},
		{bayes("complement"), nan, "at least 0"},
		{bayes("bernoulli"), 0.5, "only 0 and 1"},
		{check.Must(predict.KMeans.With(predict.DistanceMeasure.To("cosine")).FromState(predict.Clusters{Centres: [][]float64{{1}}})), 0, "zero vector"},
	} {
		check.Error(t, check.Err(pipeline.NewModel(c.stage).Transform(t.Context(), features(types.Dense(1), types.Dense(c.value)))), "row 2", c.want)
	}
}

func TestInconsistentStatesAreRefused(t *testing.T) {
	tree := func(nodes string) string { return `{"features":2,"trees":[{"nodes":[` + nodes + `]}]}` }
	gaussian := predict.NaiveBayes.With(predict.ModelType.To("gaussian"))
	for _, c := range []struct {
		estimator   pipeline.Estimator
		state, want string
	}{
		{predict.LinearRegression, `{}`, "no values"},
		{predict.LinearSVC, `{"coefficients":[[1],[2]],"intercepts":[0,0]}`, "2 rows, want 1"},
		{predict.LogisticRegression, `{"coefficients":[[1],[2,3]],"intercepts":[0,0]}`, "row 1 has 2 values"},
		{predict.LogisticRegression, `{"coefficients":[[1]],"intercepts":[]}`, "0 intercepts"},
		{predict.LogisticRegression.With(predict.Thresholds.To([]float64{1})), `{"coefficients":[[1]],"intercepts":[0]}`, "1 thresholds and 2 classes"},
		{predict.LogisticRegression.With(predict.Thresholds.To([]float64{0, 0})), `{}`, "at most one zero"},
		{predict.MultilayerPerceptronClassifier, `{}`, "no layers"},
		{predict.MultilayerPerceptronClassifier,
			`{"layers":[{"coefficients":[[1]],"intercepts":[0]},{"coefficients":[[1,2]],"intercepts":[0]}]}`, "takes 2 values, but is given 1"},
		{predict.NaiveBayes, `{"pi":[0,0],"theta":[[1]]}`, "pi has 2 classes"},
		{gaussian, `{"pi":[0],"theta":[[1]]}`, "sigma must have"},
		{gaussian, `{"pi":[0],"theta":[[1]],"sigma":[[0]]}`, "variance of 0"},
		{predict.KMeans, `{"centres":[[1],[]]}`, "row 1 has 0 values"},
		{predict.KMeans.With(predict.DistanceMeasure.To("cosine")), `{"centres":[[0]]}`, "centre 0 is zero"},
		{predict.GBTRegressor, `{"features":1}`, "no trees"},
		{predict.GBTRegressor, `{"features":1099511627776,"trees":[{"nodes":[{}]}]}`, "1099511627776 features"},
		{predict.GBTRegressor, tree(``), "lacks node 0"},
		{predict.GBTRegressor, tree(`{"left":1,"right":2},{"left":1,"right":2},{}`), "reached twice"},
		{predict.GBTRegressor, tree(`{"left":1,"right":7},{}`), "lacks node 7"},
		{predict.GBTRegressor, tree(`{},{}`), "no path leads to node 1"},
		{predict.GBTRegressor, tree(`{"feature":2,"left":1,"right":2},{},{}`), "feature 2"},
		{predict.GBTRegressor, tree(`{"categories":2,"leftCategories":[2],"left":1,"right":2},{},{}`), "2 categories"},
		{predict.GBTRegressor, tree(`{"categories":1099511627776,"left":1,"right":2},{},{}`), "out of range"},
		{predict.RandomForestClassifier, tree(`{}`), "0 classes"},
		{predict.RandomForestClassifier, `{"features":1,"classes":1099511627776,"trees":[{"nodes":[{"counts":[1]}]}]}`, "1 counts"},
		{predict.RandomForestClassifier, `{"features":1,"classes":1,"trees":[{"nodes":[{"counts":[-1]}]}]}`, "negative"},
		{predict.RandomForestClassifier, `{"features":1,"classes":1,"trees":[{"nodes":[{"counts":["Infinity"]}]}]}`, "not finite"},
		{predict.DecisionTreeRegressor, `{"features":1,"trees":[{"nodes":[{}]},{"nodes":[{}]}]}`, "2 trees, want 1"},
	} {
		t.Run(c.want, func(t *testing.T) { check.Error(t, check.Err(c.estimator.Restore([]byte(c.state))), c.want) })
	}
}
