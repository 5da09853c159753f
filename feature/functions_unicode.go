package feature

import (
	"golang.org/x/text/unicode/norm"

	"github.com/stagecraft/stagecraft/feature/internal/unicode15"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

// Functions that give one spelling to text that can be typed in several. They follow Unicode 15.
var (
	// NormalizeUnicode puts text in a normal form of Unicode. NFC joins a letter and its accent, and NFKC
	// also turns ﬁ into fi and ２ into 2. As in Unicode's stream-safe format, U+034F follows every 30 marks in a row.
	NormalizeUnicode = stock.Register("normalizeUnicode", unary.Configure(unicodeNormalizer, UnicodeForm))
	// FoldAccents removes the accents, U+0300 to U+036F, from letters, and the strokes from ø, ł, đ, ħ and ŧ:
	// Tromsø and São Tomé give Tromso and Sao Tome. The result is in NFC. It keeps ß, æ and the marks of Indic
	// and Japanese writing.
	FoldAccents = stock.Register("foldAccents", unary.NewScratch(types.StringBytes, func(f *unicode15.Folder, text types.RawBytes) ([]byte, error) {
		return f.Fold(text), nil
	}))
)

// UnicodeForm is the param of [NormalizeUnicode].
var UnicodeForm = params.New("form", "normal form", "NFC", params.OneOf("NFC", "NFD", "NFKC", "NFKD"))

func unicodeNormalizer(p params.Set) (*unary.UnaryTransformer[types.RawBytes, []byte], error) {
	form := map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}[UnicodeForm.Get(p)]
	return unary.NewAppend(types.StringBytes, func(dst []byte, text types.RawBytes) ([]byte, error) {
		return unicode15.AppendNormal(dst, form, text), nil
	}), nil
}
