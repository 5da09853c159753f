package nearest

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/predict/internal/scoring"
)

// ByAngle returns the function that predicts the centre at the least cosine distance.
func ByAngle(centres [][]float64) (scoring.Func, error) {
	directions := make([][]float64, len(centres))
	for i, centre := range centres {
		length := math.Sqrt(squaredLength(centre))
		if length == 0 {
			return nil, fmt.Errorf("centre %d is zero, so it has no cosine", i)
		}
		for _, x := range centre {
			directions[i] = append(directions[i], x/length)
		}
	}
	m, err := vecmath.NewAffine(directions, make([]float64, len(centres)))
	return func(dst []float64, x *scoring.Batch, w *scoring.Workspace) error {
		all := w.Through(0, m, x)
		for row := range dst {
			if !slices.ContainsFunc(x.Vector(row).Values, func(value float64) bool { return value != 0 }) {
				return errors.New("a zero vector has no cosine distance; remove such rows first")
			}
			dst[row] = float64(scoring.Argmax(all[row*len(centres):][:len(centres)]))
		}
		return nil
	}, err
}
