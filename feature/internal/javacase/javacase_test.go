package javacase_test

import (
	"bytes"
	"testing"

	"github.com/stagecraft/stagecraft/feature/internal/javacase"
	"github.com/stagecraft/stagecraft/internal/check"
)

// The answers are Java 17's.
func TestLower(t *testing.T) {
	for _, c := range []struct{ why, language, text, want string }{
		{"ASCII's neighbours stay", "en", "@AZ[`az{ ABCDEFGHÉ", "@az[`az{ abcdefghé"},
		{"length may change", "en", "İȺK\U00010400", "i\u0307ⱥk\U00010428"},
		{"a sigma is final only after a letter", "en", "Σ ΑΣ ΑΣΑ", "σ ας ασα"},
		{"a word runs over a hyphen and digits", "en", "ΑΣ-Β ΑΣ1Β Α1.1Σ", "ασ-β ασ1β α1.1ς"},
		{"but not over two, nor a colon or kanji", "en", "ΑΣ--Β ΑΣ:Β ΑΣ中Β", "ας--β ας:β ας中β"},
		{"nor a mark on a hyphen", "en", "Α-\u0301Σ ΑΣ-\u0301Β Α\u0301-Σ", "α-\u0301σ ας-\u0301β α\u0301-ς"},
		{"Turkish has two i's", "tr", "IİI\u0323\u0307", "ıii\u0323"},
		{"Lithuanian keeps the dot", "lt", "IÌJ\u0301", "ii\u0307\u0300j\u0307\u0301"},
	} {
		t.Run(c.why, func(t *testing.T) {
			check.Equal(t, string(javacase.LowerIn(c.language)([]byte("X"), []byte(c.text))), "X"+c.want)
		})
	}
}

func TestLowerKeepsInvalidBytes(t *testing.T) {
	check.Equal(t, string(javacase.AppendLower(nil, []byte("A\xFF\xC3B"))), "a\xFF\xC3b")
}

func TestIsPlainSeesEveryByteAndNoMore(t *testing.T) {
	for at := range 16 {
		for b := range 256 {
			text := bytes.Repeat([]byte("a"), 16)
			text[at] = byte(b)
			check.Equal(t, javacase.IsPlain(text[:at+1]), b < 'A' || 'Z' < b && b < 0x80)
			check.Equal(t, javacase.IsPlain(text[:at]), true)
		}
	}
}
