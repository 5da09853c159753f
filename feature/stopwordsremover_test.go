package feature_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/feature/internal/javacase"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/params"
)

func TestStopWordsRemover(t *testing.T) {
	turkish := feature.StopWords.To([]string{"ılık", "İçin"})
	for _, c := range []struct {
		why      string
		settings []params.Setting
		in, want string
	}{
		{"English by default, in any case", nil, "The Cat wouldn't OUGHT sit", "Cat sit"},
		{"case can matter", []params.Setting{feature.CaseSensitive.To(true)}, "The the", "The"},
		{"Turkish pairs I with ı", []params.Setting{turkish, feature.Locale.To("tr")}, "ILIK ilik için", "ilik"},
		{"but not with a country, as in Spark", []params.Setting{turkish, feature.Locale.To("tr_TR")}, "ILIK ılık", "ILIK"},
		{"no stop words", []params.Setting{feature.StopWords.To(nil)}, "the", "the"},
	} {
		t.Run(c.why, func(t *testing.T) {
			textGives(t, onText(feature.StopWordsRemover, c.settings...), documents(c.in), strings.Fields(c.want))
		})
	}
}

func TestStopWordsRemoverKeepsNulls(t *testing.T) {
	stage := onText(feature.StopWordsRemover, feature.StopWords.To([]string{""}))
	textGives(t, stage, textInput(&[]*string{new(""), nil, new("a")}, nil), &[]*string{nil, new("a")}, nil)
}

func TestStopWordsRemoverOnSeveralColumns(t *testing.T) {
	in := check.Must(frame.New(frame.Col("a", [][]string{{"the", "x"}}), frame.Col("b", [][]string{{"y", "of"}})))
	textGives(t, feature.StopWordsRemover.WithInputCols("a", "b").WithOutputCols("other", "out"), in, []string{"y"})
}

func TestStopWordsRemoverAgreesWithLowerCasing(t *testing.T) {
	const letters = "aAaAiIiIkK_\x7FıİK\u0307"
	tokens := randomWords(3000, 0, 10, letters)
	for _, locale := range []string{"en_US", "tr", "lt"} {
		lower := func(word string) string { return string(javacase.LowerIn(locale)(nil, []byte(word))) }
		words, stop := make([]string, len(tokens)/2), map[string]bool{}
		for i := range words {
			words[i] = lower(tokens[i])
			stop[lower(words[i])] = true
		}
		stage := onText(feature.StopWordsRemover, feature.StopWords.To(words), feature.Locale.To(locale))
		got := check.Must(frame.Values[[]string](check.Must(textTry(t, stage, textInput(tokens))), "out"))
		check.Equal(t, got[0], slices.DeleteFunc(slices.Clone(tokens), func(token string) bool { return stop[lower(token)] }))
	}
}
