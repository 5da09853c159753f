package names_test

import (
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/internal/names"
)

func TestNamesForTraining(t *testing.T) {
	check.Equal(t,
		names.ForTraining([]string{"age", "a:b", "a b", "A[b", "a_b_2", "town_Tromsø", "x<\"1,5\"\n", "{}]"}),
		[]string{"age", "a_b", "a_b_2", "A_b_3", "a_b_2_2", "town_Tromsø", "x__1_5__", "___"})
}
