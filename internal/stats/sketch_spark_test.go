package stats

import (
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
)

// The answers are those of approxQuantile in Spark 4.1.2, for the numbers 1 to n in one partition.
func TestSmallDataGivesSparksAnswers(t *testing.T) {
	for _, c := range []struct {
		reason        string
		n             int
		relativeError float64
		want          []float64
	}{
		{"too few values to be off", 499, 0.001, []float64{5, 25, 125, 250, 375, 475, 495}},
		{"one rank early", 891, 0.001, []float64{8, 44, 222, 445, 668, 846, 882}},
		{"the tails give the ends", 270, 0.05, []float64{1, 1, 68, 130, 195, 270, 270}},
		{"the most values", ExactBelow - 1, 0.01, []float64{1, 856, 3620, 7485, 11154, 14109, 14999}},
	} {
		t.Run(c.reason, func(t *testing.T) {
			s := NewSketch(c.relativeError)
			for i := c.n; i > 0; i-- {
				s.Add(float64(i))
			}
			check.Equal(t, s.Quantiles(QuantilesAt(0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99)), c.want)
		})
	}
}
