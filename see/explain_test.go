package see_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/see"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

var half = registry.Register("half", unary.NewErr(types.Double, func(x float64) (float64, error) {
	if x < 0 {
		return 0, errors.New("negative")
	}
	return x / 2, nil
}))

func townModel(t *testing.T) *pipeline.Model {
	train := check.Must(frame.New(frame.Col("town", []string{"Oslo", "Rome", "Rome"}), frame.Col("x", []int{1, 2, 3}),
		frame.Col("y", []float64{1, 2, 3}), frame.Col("label", []string{"a", "b", "c"})))
	return check.Must(pipeline.New(
		feature.StringIndexer.WithInputCol("label").WithOutputCol("class"),
		feature.StringIndexer.WithInputCol("town").WithOutputCol("place").WithHandleInvalid("skip"),
		half.WithInputCols("x", "y").WithOutputCols("{}"),
		half.WithInputCol("x").WithOutputCol("x"),
		feature.VectorAssembler.WithInputCols("place", "x").WithOutputCol("features"),
	).Fit(t.Context(), train))
}

func TestARowIsFollowedThroughEachStage(t *testing.T) {
	model := townModel(t)
	served := check.Must(frame.New(frame.Col("town", []string{"Oslo", "Bern", "Rome"}), frame.Col("x", []float64{2.5, 1, 1}),
		frame.Col("y", []float64{8, 1, -1}), frame.Col("unused", []int{1, 2, 3})))
	explain := func(row int64) *see.Explanation { return check.Must(see.Explain(t.Context(), model, served, row)) }
	check.Equal(t, explain(1).String(), `Row 1
  town  "Oslo"
  x     2.5
  y     8.0

1. StringIndexer
  not run: the data lacks a column that it depends on

2. StringIndexer
  place  1.0 (Oslo)

3. half
  x  1.25
  y  4.0

4. half
  x  0.625

5. VectorAssembler
  features  vector of 2
    place   1.0 (Oslo)
    x       0.625
`)
	dropped, failed := explain(2).Steps, explain(3).Steps
	check.Equal(t, []any{len(dropped), dropped[1].Outcome}, []any{2, see.Dropped})
	check.Equal(t, []any{len(failed), failed[2].Outcome, failed[2].Error}, []any{3, see.Failed, `column "y", value -1.0: negative`})
	check.Error(t, check.Err(see.Explain(t.Context(), model, served, 4)), "no row 4", "has 3")

	var outcomes []see.Outcome
	for _, step := range check.Must(see.Explain(t.Context(), model, check.Must(served.Drop("x")), 1)).Steps {
		outcomes = append(outcomes, step.Outcome)
	}
	check.Equal(t, outcomes, []see.Outcome{see.NotRun, see.Passed, see.Passed, see.NotRun, see.NotRun})
}

func TestAReplacedColumnIsAnotherNode(t *testing.T) {
	chart := check.Must(see.Graph(townModel(t)))
	check.Equal(t, chart.Stages[2:], []see.ChartStage{
		{Stage: "half", Inputs: []int{4, 5}, Outputs: []int{6, 7}},
		{Stage: "half", Inputs: []int{6}, Outputs: []int{8}},
		{Stage: "VectorAssembler", Inputs: []int{3, 8}, Outputs: []int{9}},
	})
	check.Equal(t, chart.Columns[4], see.ChartColumn{Name: "x", Type: "int64"})
}

func TestNamesStayTextInMermaid(t *testing.T) {
	chart := check.Must(see.Graph(pipeline.NewModel(half.WithInputCol("\"]) <b>`*a*`\n%%#1;").WithOutputCol("wind direction LR_2 (_m_)"))))
	check.Equal(t, strings.Split(chart.String(), "\n"), []string{
		"flowchart TD",
		`  c0(["#34;#93;)#32;#60;b#62;#96;#42;a#42;#96;#92;n#37;#37;#35;1#59;"])`,
		`  c1(["wind direction#32;LR_2 (#95;m#95;)<br>double"])`,
		`  s1["half (stage 1)"]`, "  c0 --> s1", "  s1 --> c1", "",
	})
}
