package unary_test

import (
	"regexp"
	"slices"
	"testing"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

var twoWords = check.Must(frame.New(frame.Col("a", []string{"Kia Rio"}), frame.Col("b", []string{"Fiat"})))

// fitState fits a stage that learns state, and writes the column "out".
func fitState[S any](t *testing.T, state S, apply func(S, string) string) (*pipeline.Model, error) {
	stage := unary.NewFit(types.String, func([]string) (S, error) { return state, nil }, apply)
	return pipeline.New(stage.WithInputCol("a").WithOutputCol("out")).Fit(t.Context(), twoWords)
}

func TestAFitRefusesAStateThatSavingWouldLose(t *testing.T) {
	type hidden struct {
		Index map[string]string `json:"-"`
	}
	_, err := fitState(t, hidden{map[string]string{"Kia Rio": "car"}}, func(h hidden, s string) string { return h.Index[s] })
	check.Error(t, err, "field Index", "would be lost")

	type omitted struct {
		Fill *string `json:",omitempty"`
	}
	_, err = fitState(t, omitted{new("")}, func(o omitted, _ string) string { return *o.Fill })
	check.Error(t, err, "Fill", "would come back as")
}

func TestTrainingAppliesTheStateThatServingWillLoad(t *testing.T) {
	// A saved regexp is its pattern alone, so it no longer prefers the longest match.
	model := check.Must(fitState(t, regexp.MustCompilePOSIX("Kia|Kia Rio"), (*regexp.Regexp).FindString))
	out := check.Must(model.Transform(t.Context(), twoWords))
	check.Equal(t, check.Must(frame.Values[string](out, "out")), []string{"Kia"})
}

func TestChangingTheStateOfAModelLeavesTheModel(t *testing.T) {
	model := check.Must(fitState(t, []string{"z", "a"}, func(words []string, _ string) string { return words[0] }))
	slices.Sort(check.Must(model.State[[]string]("out")))
	check.Equal(t, check.Must(model.State[[]string]("out")), []string{"z", "a"})
}

func TestColumnsKeepTheirStatesIfLearnReusesMemory(t *testing.T) {
	reused := make([]string, 1)
	stage := unary.NewFit(types.String,
		func(words []string) ([]string, error) { return append(reused[:0], words...), nil },
		func(words []string, _ string) string { return words[0] })
	model := check.Must(pipeline.New(stage.WithInputCols("a", "b").WithOutputCols("a2", "b2")).Fit(t.Context(), twoWords))
	check.Equal(t, check.Must(model.State[[]string]("a2")), []string{"Kia Rio"})
}
