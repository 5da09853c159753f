package feature_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/pipeline"
)

func TestIsNull(t *testing.T) {
	textGives(t, onText(feature.IsNull), textInput(nil, new(math.NaN())), true, false)
}

func TestFillNullKeepsTheType(t *testing.T) {
	fill := func(value any) pipeline.Stage { return onText(feature.FillNull, feature.FillValue.To(value)) }
	textGives(t, fill(" none"), textInput(nil, new("a"), new(""), nil, nil), " none", "a", "", " none", " none")
	textGives(t, fill(int64(math.MaxInt64)), textInput[*int64](nil), int64(math.MaxInt64))
	textGives(t, fill(math.Inf(-1)), textInput(nil, new(math.NaN())), math.Inf(-1), math.NaN())
	textGives(t, fill(false), textInput(nil, new(true)), false, true)
	textGives(t, fill(leapDay), textInput[*time.Time](nil), leapDay)
	textFails(t, fill(1.5), textInput[*int32](nil), `value is "1.5"`, "int32")
	textFails(t, fill([]int{1}), textInput[*int32](nil), "want text, a number or a boolean")
	textFails(t, fill(0), textInput(map[string]int{}), "is map<string,int64>")
}

func TestScatteredNulls(t *testing.T) {
	t.Run("double", scatteredNulls[float64])
	t.Run("float", scatteredNulls[float32])
	t.Run("int64", scatteredNulls[int64])
	t.Run("int32", scatteredNulls[int32])
	t.Run("int8, which is copied run by run", scatteredNulls[int8])
}

func scatteredNulls[T colbuf.Number](t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	in, filled, isNull := make([]*T, 200), make([]T, 200), make([]bool, 200)
	for i := range in {
		filled[i], isNull[i] = 101, random.IntN(3) == 0
		if !isNull[i] {
			filled[i], in[i] = T(random.IntN(100)), &filled[i]
		}
	}
	textGives(t, onText(feature.FillNull, feature.FillValue.To(101)), textInput(in...), filled...)
	textGives(t, onText(feature.IsNull), textInput(in...), isNull...)
}
