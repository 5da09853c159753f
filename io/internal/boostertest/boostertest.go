// Package boostertest checks the readers of XGBoost and LightGBM against the cases in testdata/predictors.
package boostertest

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/internal/jsonx"
	"github.com/stagecraft/stagecraft/io/internal/booster"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/predict"
	"github.com/stagecraft/stagecraft/types"
)

// A Case is a saved model, some rows, and what the library answered for them.
type Case struct {
	Version     string      `json:"-"`
	Name        string      `json:"name"`
	Text        string      `json:"text"`
	Binary      []byte      `json:"binary"`
	Choices     []string    `json:"choices"`
	Rows        [][]float64 `json:"rows"`
	Margin      [][]float64 `json:"margin"`
	Probability [][]float64 `json:"probability"`
	Prediction  [][]float64 `json:"prediction"`
}

// Cases returns the cases of a library, from its oldest version to its newest.
func Cases(library string) (all []Case) {
	for _, path := range check.Must(filepath.Glob("../../testdata/predictors/" + library + "-*.json.gz")) {
		unpacked := check.Must(gzip.NewReader(bytes.NewReader(check.Must(os.ReadFile(path)))))
		var cases []Case
		check.Must(0, jsonx.Unmarshal(check.Must(io.ReadAll(unpacked)), &cases))
		for _, c := range cases {
			c.Version = strings.TrimSuffix(filepath.Base(path), ".json.gz")
			all = append(all, c)
		}
	}
	if len(all) == 0 {
		panic("there are no cases of " + library)
	}
	return all
}

// Named returns the newest case of that name.
func Named(cases []Case, name string) Case {
	for _, c := range slices.Backward(cases) {
		if c.Name == name {
			return c
		}
	}
	panic("there is no case " + name)
}

// Model returns the saved model.
func (c Case) Model() []byte { return append([]byte(c.Text), c.Binary...) }

// Frame returns rows as the column "features", dense or sparse. If it is labelled, its first slot
// has the labels that the cases of that name use.
func Frame(rows [][]float64, sparse, labelled bool) *frame.Frame {
	var vectors []types.Vector
	for _, row := range rows {
		v := types.Vector{Size: len(row)}
		for slot, value := range row {
			if value != 0 || !sparse {
				v.Indices = append(v.Indices, int32(slot))
				v.Values = append(v.Values, value)
			}
		}
		vectors = append(vectors, v)
	}
	df := check.Must(frame.New(frame.Col("features", vectors)))
	if !labelled {
		return df
	}
	slots := []types.Attribute{
		{Name: "town", Level: types.Nominal, Labels: []string{"Oslo", "Ålesund", "Bergen", "Tromsø", "Bodø"}},
		{Name: "size"},
		{Name: "floor"},
	}
	field := types.Field{Name: "features", Type: types.VectorType, Size: len(slots), Slots: func(i int) types.Attribute { return slots[i] }}
	return check.Must(frame.FromBatches(check.Must(types.NewSchema(field)), df.Batches()...))
}

// Check fails the test unless stage gives the case's answers, before and after it is saved, for dense
// and for sparse vectors. The tolerances are relative.
func (c Case) Check(t *testing.T, stage *booster.Stage, marginTolerance, tolerance float64) {
	var saved bytes.Buffer
	check.OK(t, modelio.Write(&saved, stage))
	state := stage.State()
	for _, model := range []*pipeline.Model{pipeline.NewModel(stage), check.Must(modelio.Read(&saved))} {
		for _, sparse := range []bool{false, true} {
			out, err := model.Transform(t.Context(), Frame(c.Rows, sparse, strings.HasPrefix(c.Name, "labels")))
			check.OK(t, err)
			compare(t, out, "prediction", c.Prediction, tolerance)
			if c.Probability != nil {
				compare(t, out, "probability", c.Probability, tolerance)
			}
			if state.Classes > 0 {
				compare(t, out, "rawPrediction", c.Margin, marginTolerance)
			}
		}
	}
	if state.Classes == 0 { // a regressor's margins show once its link is taken away
		state.Link = ""
		state.Divisor = 0
		bare := check.Must(predict.TreeEnsemble.FromState(state))
		out := check.Must(bare.Transform(t.Context(), Frame(c.Rows, false, strings.HasPrefix(c.Name, "labels"))))
		compare(t, out, "prediction", c.Margin, marginTolerance)
	}
}

// compare checks a column. Where one margin serves two classes, it is the last of the row.
func compare(t *testing.T, out *frame.Frame, name string, want [][]float64, tolerance float64) {
	t.Helper()
	vectors, err := frame.Values[types.Vector](out, name)
	if err != nil {
		vectors = nil
		for _, value := range check.Must(frame.Values[float64](out, name)) {
			vectors = append(vectors, types.Dense(value))
		}
	}
	check.Equal(t, len(vectors), len(want))
	isNear := func(got, want float64) bool { return math.Abs(got-want) <= tolerance*math.Abs(want) }
	for row, v := range vectors {
		got := v.Values
		if name == "rawPrediction" && len(want[row]) == 1 {
			got = got[1:]
		}
		if !slices.EqualFunc(got, want[row], isNear) {
			t.Fatalf("%s of row %d is %v, want %v", name, row, got, want[row])
		}
	}
}

// Exercise fails the test if a stage that was read cannot be saved, or panics in scoring.
func Exercise(t *testing.T, stage *booster.Stage) {
	size := stage.State().Features
	df := check.Must(frame.New(frame.Col("features", []types.Vector{
		types.Sparse(size, nil, nil), types.Sparse(size, []int32{0}, []float64{math.NaN()}),
	})))
	_, err := stage.Transform(t.Context(), df)
	if _, panicked := errors.AsType[*pipeline.PanicError](err); panicked {
		t.Fatal(err)
	}
	check.OK(t, modelio.Write(io.Discard, stage))
}
