package unicode15

import (
	"hash/crc32"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/stagecraft/stagecraft/internal/check"
)

// The sums are those of Python 3.12's unicodedata, which has Unicode 15.0.
func TestNormalFormsAreThoseOfUnicode15(t *testing.T) {
	for form, want := range map[norm.Form]uint32{norm.NFC: 0xea4f2543, norm.NFD: 0xb0f09224, norm.NFKC: 0x5b40ff99, norm.NFKD: 0x7e5ca87b} {
		var sum uint32
		var text, normal []byte
		for r := range rune(0x30000) {
			if !utf8.ValidRune(r) {
				continue
			}
			c := string(r)
			text = AppendNormal(append(text[:0], c+"\u0301 a"+c+"\u0323 "...), norm.NFD, []byte(c))
			normal = AppendNormal(normal[:0], form, text)
			sum = crc32.Update(sum, crc32.IEEETable, normal)
		}
		check.Equal(t, sum, want)
	}
}
