package javaregex

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestChainsAgreeWithTheEngine(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var sequence func(depth int) string
	sequence = func(depth int) (pattern string) {
		for range random.IntN(4) {
			if depth > 0 && random.IntN(3) == 0 {
				pattern += pick("(", "(", "(", "(?:", "(?i:", "(?=", "(?>") + sequence(depth-1) + ")"
			} else {
				pattern += pick("a", "b", "-", `\d`, `\w`, "[^a]", ".", "é", "a|b", "^")
			}
			pattern += pick("", "", "", "", "", "+", "*", "?", "{2}", "{0}", "{1,2}", "+?", "*+")
		}
		return pattern
	}
	chains := 0
	for range 6000 {
		pattern := sequence(2)
		fast, err := Compile(pattern)
		if err != nil || fast.chain == nil {
			continue
		}
		slow := *fast
		slow.chain = nil
		chains++
		for range 20 {
			var text []byte
			for range random.IntN(12) {
				text = append(text, pick("a", "a", "b", "A", "-", "1", "\n", "aa", "12")...)
			}
			text = append(text, pick("", "", "", "é")...)
			last, matches := random.IntN(len(fast.referable)), random.IntN(2)*2-1
			got, _ := fast.Find(new(Scratch), text, last, matches)
			if want, err := slow.Find(new(Scratch), text, last, matches); err != nil || !slices.Equal(got, want) {
				t.Fatalf("%q in %q gives %v, want %v (%v)", pattern, text, got, want, err)
			}
		}
	}
	if chains < 300 {
		t.Errorf("only %d patterns were chains", chains)
	}
}
