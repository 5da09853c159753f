package feature_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/pipeline"
)

// everyCodePoint returns a column in which form occurs once for each code point, with that in
// place of each "_". A row holds perRow of them.
func everyCodePoint(form string, perRow int) *frame.Frame {
	var rows []string
	var row []byte
	for r := range rune(utf8.MaxRune + 1) {
		for _, part := range form {
			if part == '_' {
				part = r
			}
			row = utf8.AppendRune(row, part)
		}
		if int(r+1)%perRow == 0 {
			rows = append(rows, string(row))
			row = row[:0]
		}
	}
	return textInput(rows...)
}

// The digests are of the answers of the release that saved model format 1, built with Go 1.26,
// whose Unicode is 15. They must never change.
func TestAnswersStayAtUnicode15(t *testing.T) {
	mark := func(pattern string) pipeline.Stage {
		return onText(feature.RegexReplace, feature.Pattern.To(pattern), feature.Replacement.To("<$0>"))
	}
	// stopWords removes the words that are the same as the given ones, once both are in lower case.
	stopWords := func(locale string, words ...string) pipeline.Stage {
		return pipeline.New(
			feature.Split.WithInputCol("in").WithOutputCol("words").With(feature.Separator.To(" ")),
			feature.StopWordsRemover.WithInputCol("words").WithOutputCol("out").With(feature.Locale.To(locale), feature.StopWords.To(words)))
	}
	plain := everyCodePoint("_", 1024)
	for _, c := range []struct {
		name  string
		stage pipeline.Stage
		in    *frame.Frame
		want  string
	}{
		{"upper", onText(feature.UpperCase), plain, "5235bd10b86295a5"},
		{"lower", onText(feature.LowerCase), plain, "09c67cd77d387f6b"},
		{"finalSigma", onText(feature.LowerCase), everyCodePoint("_Σ a_Σ aΣ_b ", 1024), "dd37a0f98078d7f3"},
		{"Tokenizer", onText(feature.Tokenizer), plain, "2ed3c05d45c667ea"},
		{"trim", onText(feature.Trim), everyCodePoint("_", 1), "d1dbea46fa5b6f76"},
		{"stopWords", stopWords("en", "ɤ", "ƛ", "\u1C8A", "\U00010D70", "é"), everyCodePoint("_ ", 1024), "fd4229523350fd7d"},
		{"letters", mark(`\p{L}+`), plain, "ab018734ed3efe14"},
		{"boundaries", mark(`\b`), everyCodePoint("_ a_ ", 1024), "668d0b64c5d3d516"},
		{"unicodeBoundaries", mark(`(?U)\b`), everyCodePoint("_ ", 1024), "2b45ce4c1ecb0c9e"},
		{"anyCase", mark(`(?iu)[\x{100}-\x{2FF}\x{1C8A}\x{10D70}-\x{10D85}]`), plain, "253be34daef7d772"},
	} {
		t.Run(c.name, func(t *testing.T) {
			out := check.Must(textTry(t, c.stage, c.in))
			texts, err := frame.Values[string](out, "out")
			if err != nil {
				for _, tokens := range outValues[[]string](out) {
					texts = append(texts, strings.Join(tokens, " "))
				}
			}
			digest := sha256.Sum256([]byte(strings.Join(texts, "\n")))
			check.Equal(t, fmt.Sprintf("%x", digest[:8]), c.want)
		})
	}
}
