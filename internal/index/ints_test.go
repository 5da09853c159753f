package index

import (
	"math"
	"testing"
)

func TestNumbersNearFarAndNegativeKeys(t *testing.T) {
	keys := []int{7, math.MaxInt32, 0, -1, minReach, 1 << 30}
	x, distinct := OfInts(keys)
	if !distinct {
		t.Error("distinct keys were called repeated")
	}
	for want, key := range keys {
		if found, added := x.Find(key), x.Add(key); found != want || added != want {
			t.Errorf("key %d: found %d and added %d, want %d", key, found, added, want)
		}
	}
	for _, key := range []int{1, -2, minReach + 1, 1 << 29} {
		if got := x.Find(key); got != -1 {
			t.Errorf("absent key %d has number %d", key, got)
		}
	}
	if len(x.near) > minReach+1 {
		t.Errorf("a large key grew the table to %d", len(x.near))
	}
	if _, distinct := OfInts([]int{1 << 30, 1 << 30}); distinct {
		t.Error("a repeated key was called distinct")
	}
}
