package feature_test

import (
	"math"
	"testing"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/types"
)

var standardScaler = feature.StandardScaler.WithInputCol("v").WithOutputCol("out")

func TestStandardScaler(t *testing.T) {
	a, d := math.Sqrt(7), math.Sqrt(12)
	for _, c := range []struct {
		reason    string
		mean, std bool
		want      [][]float64
	}{
		{"a constant slot scales to zero", false, true, [][]float64{{1 / a, 0, 0, -4 / d}, {0, 0, 0, 2 / d}, nil, {5 / a, 0, 0, 2 / d}}},
		{"implicit zeros count and are centred", true, false, [][]float64{{-1, 0, 0, -4}, {-2, 0, 0, 2}, nil, {3, 0, 0, 2}}},
		{"both halves", true, true, [][]float64{{-1 / a, 0, 0, -4 / d}, {-2 / a, 0, 0, 2 / d}, nil, {3 / a, 0, 0, 2 / d}}},
		{"neither half copies", false, false, [][]float64{{1, 5, 0, -4}, {0, 5, 0, 2}, nil, {5, 5, 0, 2}}},
	} {
		t.Run(c.reason, func(t *testing.T) {
			stage := standardScaler.With(feature.WithMean.To(c.mean), feature.WithStd.To(c.std))
			numNear(t, numRows(numRun(t, stage, numMixed(), numMixed())), c.want)
		})
	}
}

func TestStandardScalerKeepsNamesButNotLevels(t *testing.T) {
	in := numDescribed(numVectors(types.Dense(1, 0), types.Dense(2, 1)),
		types.Attribute{Name: "age"}, types.Attribute{Name: "member", Level: types.Binary})
	field := numField(numRun(t, standardScaler, in, in), "out")
	check.Equal(t, []types.Attribute{field.Slot(0), field.Slot(1)}, []types.Attribute{{Name: "age"}, {Name: "member"}})
}

func TestStandardScalerKeepsSparseVectorsSparse(t *testing.T) {
	const size = 1 << 18
	in := numVectors(types.Sparse(size, []int32{7}, []float64{4}), types.Sparse(size, nil, nil))
	out := check.Must(numTry(t, standardScaler, in, in))
	numNear(t, check.Must(frame.Values[types.Vector](out, "out"))[0], types.Sparse(size, []int32{7}, []float64{math.Sqrt2}))
}

func TestStandardScalerRefusals(t *testing.T) {
	two := numVectors(types.Dense(1, 2))
	numFails(t, standardScaler, two.Head(0), two, feature.ErrNoRows.Error())
	numFails(t, standardScaler, numVectors(types.Dense()), two, "vectors are empty")
	numFails(t, standardScaler, numVectors(types.Dense(1, 2), types.Dense(1)), two, "row 2", "sizes 2 and 1")
	numFails(t, standardScaler, numVectors(types.Sparse(types.MaxVectorSize, nil, nil)), two, "at most 16777216")
	numFails(t, standardScaler, two, numVectors(types.Dense(1)), "row 1", "has size 1", "of size 2")
	numFails(t, standardScaler, two, numDescribed(numVectors(types.Dense(1)), types.Attribute{}).Head(0), "has size 1")

	for want, state := range map[string]feature.StandardScalerState{
		"lists of 2 and 1": {Mean: []float64{1, 2}, Std: []float64{1}},
		"0 slots":          {},
		"std -1 in slot 0": {Mean: []float64{1}, Std: []float64{-1}},
	} {
		check.Error(t, check.Err(standardScaler.FromState(state)), want)
	}
}
