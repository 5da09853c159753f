package feature_test

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/pipeline/pipelinetest"
	"github.com/stagecraft/stagecraft/types"
)

// What the tests of the numeric stages share. Their vector stages read "v" and write "out".

var numNaN, numInf = math.NaN(), math.Inf(1)

func numVectors(rows ...types.Vector) *frame.Frame {
	return check.Must(frame.New(frame.Col("v", rows)))
}

func numDoubles(rows ...float64) *frame.Frame { return check.Must(frame.New(frame.Col("v", rows))) }

// numMixed has dense, sparse and null rows. Slot 1 is constant, and slot 2 all zero.
func numMixed() *frame.Frame {
	return check.Must(frame.New(frame.Col("v", []*types.Vector{
		new(types.Dense(1, 5, 0, -4)),
		new(types.Sparse(4, []int32{1, 3}, []float64{5, 2})),
		nil,
		new(types.Dense(5, 5, 0, 2)),
	})))
}

// numRun checks a stage's conformance, fits it on one frame and transforms another.
func numRun(t *testing.T, stage pipeline.Stage, fit, in *frame.Frame) *frame.Frame {
	t.Helper()
	check.OK(t, pipelinetest.Check(stage, fit))
	out, err := numTry(t, stage, fit, in)
	check.OK(t, err)
	return out
}

func numTry(t *testing.T, stage pipeline.Stage, fit, in *frame.Frame) (*frame.Frame, error) {
	model, err := pipeline.New(stage).Fit(t.Context(), fit)
	if err != nil {
		return nil, err
	}
	return model.Transform(t.Context(), in)
}

func numFails(t *testing.T, stage pipeline.Stage, fit, in *frame.Frame, parts ...string) {
	t.Helper()
	check.Error(t, check.Err(numTry(t, stage, fit, in)), parts...)
}

func numNear[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-12, 1e-12), cmpopts.EquateNaNs()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// numRows returns the column "out" in dense form, with nil for null. An empty vector is not nil.
func numRows(df *frame.Frame) (rows [][]float64) {
	for _, v := range check.Must(frame.Values[*types.Vector](df, "out")) {
		var dense []float64
		if v != nil {
			dense = v.AppendDense([]float64{})
		}
		rows = append(rows, dense)
	}
	return rows
}

func numField(df *frame.Frame, name string) types.Field {
	return df.Schema().Field(check.Must(df.Schema().Index(name)))
}

// numDescribed returns df with attributes for the slots of its one column.
func numDescribed(df *frame.Frame, slots ...types.Attribute) *frame.Frame {
	field := df.Schema().Field(0)
	field.Size, field.Slots = len(slots), func(i int) types.Attribute { return slots[i] }
	return check.Must(frame.FromBatches(check.Must(types.NewSchema(field)), df.Batches()...))
}
