package conformance

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/io/parquetio"
	"github.com/stagecraft/stagecraft/io/sparkio"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/pipeline/pipelinetest"
	"github.com/stagecraft/stagecraft/predict"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
)

// A use is a pipeline with a sample that it accepts.
type use struct {
	name     string
	pipeline *pipeline.Pipeline
	sample   *frame.Frame
}

// usesInCases returns the pipeline of each case that fits, and the model of each that only loads.
func usesInCases(t testing.TB) (uses []use) {
	table := func(c *sparkCase, name string) *frame.Frame {
		return check.Must(frame.Collect(t.Context(), check.Must(parquetio.OpenFS(t.Context(), c.files, name))))
	}
	for _, c := range sparkCases() {
		switch {
		case c.Error != nil:
		case c.has("fit"):
			p := check.Must(modelio.ReadPipeline(bytes.NewReader(c.files["pipeline.json"].Data)))
			uses = append(uses, use{c.name, p, table(c, c.fitData())})
		default:
			uses = append(uses, use{c.name, pipeline.New(check.Must(sparkio.LoadFS(c.files, "model"))), table(c, "input.parquet")})
		}
	}
	return slices.DeleteFunc(uses, func(u use) bool { return u.sample.Len() < 2 })
}

var (
	everyday = withCategories(check.Must(frame.New(
		frame.Col("index", []float64{2, 0, 1, 0}),
		frame.Col("number", []*float64{new(2.5), nil, new(0.0), new(41.0)}),
		frame.Col("text", []*string{new("2024-02-29"), new("1969-07-20"), nil, new("2024-02-29")}),
		frame.Col("stamp", []*string{nil, new("2024-02-29T01:02:03Z"), new("1969-07-20T20:17:00Z"), nil}),
		frame.Col("time", []*time.Time{new(time.Unix(1e9, 0)), nil, new(time.Unix(-1e8, 0)), nil}),
		frame.Col("numbers", []*[]float64{{1, 2}, nil, {0, 3}, {4, 0}}),
		frame.Col("vector", []*types.Vector{new(types.Dense(1, 2)), nil, new(types.Sparse(2, nil, nil)), nil}),
		frame.Col("list", []*[]string{{"a", "b"}, {"c"}, nil, {"d"}}))))

	// plausible has values, as JSON, to try for a param that a function cannot do without.
	plausible = []string{`2`, `0`, `"0"`, `"string"`, `{"2024-02-29": 1, "1969-07-20": 2}`, `{"2024-02-29": "a", "1969-07-20": "b"}`}
)

// withCategories makes the first column state that it has three.
func withCategories(df *frame.Frame) *frame.Frame {
	fields := df.Schema().Fields()
	fields[0].Attribute = types.Attribute{Level: types.Nominal, Count: 3}
	return check.Must(frame.FromBatches(check.Must(types.NewSchema(fields...)), df.Batches()...))
}

// everydayUses returns a use of the stage on each column of the everyday sample that it accepts.
func everydayUses(t *testing.T, entry registry.Entry) (uses []use) {
	for _, name := range everyday.Schema().Names() {
		base := entry.Stage.Params().With(params.InputCol.To(name))
		sets := []params.Set{base}
		for _, decl := range base.Decls() {
			for i := 0; base.JSON(decl.Info().Name) == nil && i < len(plausible); i++ {
				sets = append(sets, base.With(params.FromJSON(decl.Info().Name, []byte(plausible[i]))))
			}
		}
		for _, set := range sets {
			stage := entry.Stage.WithParams(set)
			model, err := pipeline.New(stage).Fit(t.Context(), everyday)
			if err == nil {
				_, err = model.Transform(t.Context(), everyday)
			}
			if err == nil {
				uses = append(uses, use{entry.Key + " of " + name, pipeline.New(stage), everyday})
				break
			}
		}
	}
	return uses
}

// usesOfOtherPredictors returns a use of each predictor that Spark does not train.
func usesOfOtherPredictors() []use {
	head := predict.Head{Classes: 2, Link: "sigmoid", Decision: "probability"}
	line := predict.Linear{Coefficients: [][]float64{{1, -1}}, Intercepts: []float64{0.5}}
	stump := predict.EnsembleTree{Left: []int{1, -1, -1}, Right: []int{2, -1, -1}, Feature: make([]int, 3),
		Threshold: make([]float64, 3), Value: []float64{0, -1, 1}}
	labels := predict.ClassLabels.To([]string{"no", "yes"})
	linear := check.Must(predict.LinearModel.With(labels).FromState(predict.Equations{Head: head, Linear: line}))
	trees := check.Must(predict.TreeEnsemble.With(labels).FromState(
		predict.Ensemble{Head: head, Features: 2, Base: []float64{0}, Trees: []predict.EnsembleTree{stump}}))
	sample := check.Must(frame.New(frame.Col("features", []*types.Vector{new(types.Dense(1, 2)), nil, new(types.Sparse(2, nil, nil))})))
	return []use{{"LinearModel", pipeline.New(linear), sample}, {"TreeEnsemble", pipeline.New(trees), sample}}
}

// usesOfSQL returns a use of each stage that runs SQL, and of each function of SQL's as a stage.
func usesOfSQL(t *testing.T) []use {
	statement := "SELECT *, upper(text) AS loud, `index` * 0.5 AS half FROM __THIS__ WHERE number IS NULL OR number > 0"
	uses := []use{
		{"expr", pipeline.New(feature.Expr.With(feature.Expression.To("if(number = 0, year(time), 1 / number)"))), everyday},
		{"SQLTransformer", pipeline.New(feature.SQLTransformer.With(feature.Statement.To(statement))), everyday},
	}
	arguments := []string{"number", "text", "list", "number, 2", "text, 2", "text, '(2)'", "list, 1", "list, 'a'", "list, list", "time, time",
		"time, 'UTC'", "'day', time", "text, '-', 2", "text, 2, 2", "number > 1, 1, 2", "list, 1, 1", "2024, 1, `index` + 1", "number > 1", ""}
	for _, entry := range registry.Default.Entries() {
		for i := 0; strings.HasPrefix(entry.Key, "sql.") && i < len(arguments); i++ {
			stage := entry.Stage.WithParams(entry.Stage.Params().With(feature.Arguments.To(arguments[i])))
			if _, err := pipeline.NewModel(stage).Transform(t.Context(), everyday); err == nil {
				uses = append(uses, use{entry.Key, pipeline.New(stage), everyday})
				break
			}
		}
	}
	return uses
}

func TestEveryRegisteredStageConforms(t *testing.T) {
	uses := slices.Concat(usesInCases(t), usesOfOtherPredictors(), usesOfSQL(t))
	for _, entry := range registry.Default.Entries() {
		if slices.ContainsFunc(uses, func(u use) bool {
			return slices.ContainsFunc(u.pipeline.Stages(), func(s pipeline.Stage) bool { return s.Params().Kind() == entry.Key })
		}) {
			continue
		}
		found := everydayUses(t, entry)
		uses = append(uses, found...)
		if len(found) == 0 {
			t.Errorf("stage %s is in no Spark case, and accepts nothing in the everyday sample", entry.Key)
		}
	}
	for _, u := range uses {
		t.Run(u.name, func(t *testing.T) {
			t.Parallel()
			check.OK(t, pipelinetest.Check(u.pipeline, u.sample))
		})
	}
}
