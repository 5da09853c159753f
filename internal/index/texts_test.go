package index

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAgreesWithMap(t *testing.T) {
	random, want := rand.New(rand.NewPCG(1, 2)), map[string]int{}
	var index Texts
	for range 50_000 {
		buffer := make([]byte, 40)
		for i := range buffer {
			buffer[i] = "\x00a"[random.IntN(2)]
		}
		size := random.IntN(24)
		key := buffer[: size : size+random.IntN(17)] // with and without room to read ahead
		number, known := want[string(key)]
		if !known {
			if got := index.Find(key); got != -1 {
				t.Fatalf("Find(%q) = %d before it was added", key, got)
			}
			number, want[string(key)] = len(want), len(want)
		}
		if got := index.Add(key); got != number || index.Key(got) != string(key) {
			t.Fatalf("Add(%q) = %d, which is %q; want %d", key, got, index.Key(got), number)
		}
	}
}

func TestAStringIsFoundAtEveryLength(t *testing.T) {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	var x Texts
	for n := range len(letters) {
		x.Add([]byte(letters[:n]))
	}
	for n := range len(letters) {
		if got := x.FindString(letters[:n]); got != n {
			t.Errorf("%q has number %d, want %d", letters[:n], got, n)
		}
		for i := range n {
			if other := letters[:i] + "#" + letters[i+1:n]; x.FindString(other) != -1 {
				t.Errorf("%q was found", other)
			}
		}
	}
}

func TestBatchesAgreeWithSingleKeys(t *testing.T) {
	random, text, bounds := rand.New(rand.NewPCG(3, 4)), []byte{}, []int{0}
	for range 200_000 { // enough for an index that is prefetched
		for range random.IntN(24) {
			text = append(text, "\x00ab"[random.IntN(3)])
		}
		bounds = append(bounds, len(text))
	}
	var batched, single Texts
	numbers := make([]int32, len(bounds)-1)
	half := len(numbers) / 2
	for _, step := range []struct {
		keys int
		all  func([]int32, []byte, []int)
		one  func([]byte) int
	}{
		{100, batched.FindAll, single.Find}, {half, batched.AddAll, single.Add},
		{len(numbers), batched.FindAll, single.Find}, {len(numbers), batched.AddAll, single.Add},
	} {
		step.all(numbers[:step.keys], slices.Clip(text), bounds)
		for i, got := range numbers[:step.keys] {
			if key := text[bounds[i]:bounds[i+1]]; int(got) != step.one(key) {
				t.Fatalf("%q has number %d in a batch, and %d alone", key, got, step.one(key))
			}
		}
	}
}
