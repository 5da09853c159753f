package javacase

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"unicode/utf8"

	"github.com/stagecraft/stagecraft/internal/check"
)

func TestWordsAgreeWithCharacters(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 1)), []rune("@AMZ[`amz{\x00\x7f 1É")
	for range 3000 {
		text := bytes.Repeat([]byte{0xff}, 64)[:0] // what lies past the end must not count
		for range random.IntN(26) {
			text = utf8.AppendRune(text, alphabet[random.IntN(len(alphabet))])
		}
		ascii := utf8.RuneCount(text) == len(text)
		check.Equal(t, string(AppendUpper([]byte("x"), text)), "x"+string(bytes.ToUpper(text)))
		check.Equal(t, string(AppendLower([]byte("X"), text)), "X"+string(bytes.ToLower(text)))
		check.Equal(t, IsShortASCII(text), ascii && len(text) <= 16)
	}
}
