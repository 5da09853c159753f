package colbuf

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/types"
)

func TestADateIsTheDayInTheTimesOwnZone(t *testing.T) {
	random, c := rand.New(rand.NewPCG(1, 1)), New(types.Date)
	for row := range 3000 {
		at := time.Unix(3600*(random.Int64N(2e7)-1e7)-random.Int64N(2), 0).In(time.FixedZone("", 3600*(random.IntN(27)-12)))
		check.OK(t, c.AppendTime(at))
		check.Equal(t, c.Time(row).Format(time.DateOnly), at.Format(time.DateOnly))
	}
}

func TestPackedBoolsAreFalseWhereNull(t *testing.T) {
	random, c := rand.New(rand.NewPCG(1, 1)), New(types.Bool)
	for row := range 100 {
		c.AppendBool(random.IntN(2) == 0)
		if random.IntN(5) == 0 {
			c.SetNull(row)
		}
	}
	for start := range 20 {
		packed := c.Arrow(start, c.Len()).(*array.Boolean)
		for i := range packed.Len() {
			check.Equal(t, packed.Value(i), c.Bools()[start+i] && !c.IsNull(start+i))
		}
	}
}
