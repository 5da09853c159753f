package feature_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

func TestNGram(t *testing.T) {
	textGives(t, onText(feature.NGram), documents("a b c", "a", ""), []string{"a b", "b c"}, nil, nil)
	textGives(t, onText(feature.NGram, feature.N.To(1)), documents("a b"), []string{"a", "b"})
	textGives(t, onText(feature.NGram, feature.N.To(math.MaxInt)), documents("a b"), []string{})
	textFails(t, onText(feature.NGram, feature.N.To(0)), documents("a"), "want at least 1")
}

func TestNGramSpellsNullAsSparkDoes(t *testing.T) {
	textGives(t, onText(feature.NGram), textInput([]*string{new(""), nil, new("b")}), []string{" null", "null b"})
}

func TestAHugeRowIsTokenizedPairedAndCounted(t *testing.T) {
	const repeats = 100_000
	stages := pipeline.New(
		feature.Tokenizer.WithInputCol("in").WithOutputCol("words"),
		feature.NGram.WithInputCol("words").WithOutputCol("pairs"),
		feature.HashingTF.WithInputCol("pairs").WithOutputCol("out"))
	counts := outValues[types.Vector](check.Must(textTry(t, stages, textInput(strings.Repeat("To be ", repeats), "to be to"))))
	check.Equal(t, counts[0].Indices, counts[1].Indices)
	check.Equal(t, slices.Sorted(slices.Values(counts[0].Values)), []float64{repeats - 1, repeats})
}
