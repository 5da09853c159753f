package predict_test

import (
	"bytes"
	"testing"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/predict"
)

var homes = check.Must(frame.New(frame.Col("floor area", []float64{50, 80}), frame.Col("zip", []string{"7010", "150"})))

// homeFeatures returns the fitted model that assembles two slots, and then runs more stages.
func homeFeatures(t *testing.T, more ...pipeline.Stage) *pipeline.Model {
	return check.Must(pipeline.New(
		feature.StringIndexer.WithInputCol("zip").WithOutputCol("zip:index"),
		feature.VectorAssembler.WithInputCols("floor area", "zip:index").WithOutputCol("features"),
		pipeline.New(more...),
	).Fit(t.Context(), homes))
}

func trainedOn(names ...string) *pipeline.Fitted[predict.Equations] {
	return check.Must(predict.LinearModel.FromState(predict.Equations{FeatureNames: names, Linear: line(1, 2, 10)}))
}

func TestAppendKeepsTheInputs(t *testing.T) {
	model := homeFeatures(t)
	for _, names := range [][]string{nil, {"floor_area", "zip_index"}, {"floor area", "zip:index"}} {
		var saved bytes.Buffer
		check.OK(t, modelio.Write(&saved, check.Must(predict.Append(model, trainedOn(names...)))))
		whole := check.Must(modelio.Read(&saved))
		check.Equal(t, whole.Inputs().String(), model.Inputs().String())
		check.Equal(t, check.Must(frame.Values[float64](check.Must(whole.Transform(t.Context(), homes)), "prediction")), []float64{111, 161})
	}
}

func TestAppendRefusesOtherFeatures(t *testing.T) {
	model := homeFeatures(t)
	narrow := check.Must(predict.LinearRegression.FromState(line(0, 1)))
	check.Error(t, check.Err(predict.Append(model, narrow)), "size 2", "trained on 1 features")
	check.Error(t, check.Err(predict.Append(model, trainedOn("zip_index", "floor_area"))), "slot 0", "the order differs")
	check.Error(t, check.Err(predict.Append(model, trainedOn("floor_area", "age"))), `slot 1 of column "features" is "zip_index"`, `"age"`)
	check.Error(t, check.Err(predict.Append(model, trainedOn().With(predict.FeaturesCol.To("other")))), `"other"`)
	check.Error(t, check.Err(predict.Append(pipeline.NewModel(), trainedOn())), "fit it first")

	// A model that is put together without Append is checked too.
	check.Error(t, check.Err(pipeline.NewModel(model, trainedOn("zip_index", "floor_area")).Transform(t.Context(), homes)), "the order differs")

	raw := check.Must(predict.TreeEnsemble.FromState(predict.Ensemble{
		Features: 2, Base: []float64{0}, Codings: []predict.Coding{{Feature: 1, Values: []float64{150, 7010}}},
	}))
	check.Error(t, check.Err(predict.Append(model, raw)), "slot 1", "trained on the value 150")
}

func TestSlotsWithoutNamesGoByTheirColumn(t *testing.T) {
	model := homeFeatures(t, feature.DCT.WithInputCol("features").WithOutputCol("scaled"))
	scaled := predict.FeaturesCol.To("scaled")
	check.OK(t, check.Err(predict.Append(model, trainedOn("scaled_0", "scaled_1").With(scaled))))
	check.Error(t, check.Err(predict.Append(model, trainedOn("floor_area", "zip_index").With(scaled))), `is "scaled_0"`)
}
