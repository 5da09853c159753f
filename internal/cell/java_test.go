package cell

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
)

func TestPlainDoublesAgreeWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		x := math.Pow(10, 10*random.Float64()-3)
		for _, x := range []float64{x, -x, math.Floor(x), math.Ceil(x*100) / 100} {
			check.Equal(t, string(AppendJavaFloat([]byte("."), x, 64)), string(withPoint(strconv.AppendFloat([]byte("."), x, 'f', -1, 64), 1)))
		}
	}
}
