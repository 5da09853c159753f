package text

import (
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/stagecraft/stagecraft/feature/internal/javacase"
	"github.com/stagecraft/stagecraft/feature/internal/javaregex"
	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

// NGrams returns the kernel that joins each run of n tokens with spaces. A null token is spelled "null".
//
//go:noinline
func NGrams(n int) pipeline.Kernel {
	return kernel.EachNonNullRow(func(buffer *[]byte, out, in *colbuf.Column, row int) {
		start, end := in.Span(row)
		tokens, grams := in.Child(0), out.Child(0)
		_, bounds := tokens.Texts()
		joinedSize := bounds[end] - bounds[start] + end - start
		if end-start > manyTokens && n <= 8 { // a token is in at most n grams, which is a fair estimate for small n
			grams.ReserveTexts(end-start, n*joinedSize)
		}
		spell := func(i int) []byte {
			if tokens.IsNull(i) {
				return nullToken
			}
			return tokens.Bytes(i)
		}
		// Joined has the tokens so far, each followed by a space. The next gram begins at from.
		joined, from := slices.Grow((*buffer)[:0], joinedSize), 0
		for i := start; i < end; i++ {
			joined = append(append(joined, spell(i)...), ' ')
			if first := i - n + 1; first >= start {
				grams.AppendBytes(joined[from : len(joined)-1])
				from += len(spell(first)) + 1
			}
		}
		out.EndRow()
		*buffer = joined
	})
}

var nullToken = []byte("null")

// manyTokens is the size of a row from which a kernel reserves its output at once, to save memory.
const manyTokens = 1 << 16

// RegexTokenizer returns the function that splits text at the matches of a pattern or, without gaps,
// lists the matches. With lower it lower-cases first. It drops tokens of fewer than least UTF-16 units.
func RegexTokenizer(pattern *javaregex.Pattern, gaps, lower bool, least int) pipeline.Transformer {
	type scratch struct {
		search  javaregex.Scratch
		lowered []byte
		tokens  [][]byte
	}
	return unary.NewScratch(types.Array(types.StringBytes), func(s *scratch, text types.RawBytes) (_ [][]byte, err error) {
		if lower {
			s.lowered = javacase.AppendLower(s.lowered[:0], text)
			text = s.lowered
		}
		var spans []javaregex.Span
		if gaps {
			spans, err = pattern.Split(&s.search, text)
		} else {
			spans, err = pattern.Find(&s.search, text, 0, -1)
		}
		tokens := s.tokens[:0]
		for _, span := range spans {
			if token := text[span.Start:span.End]; hasUTF16Units(token, least) {
				tokens = append(tokens, token)
			}
		}
		s.tokens = tokens
		return tokens, err
	})
}

// hasUTF16Units reports whether Java would give text a length of at least n.
func hasUTF16Units(text []byte, n int) bool {
	for n > 1 && len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		text, n = text[size:], n-utf16.RuneLen(r)
	}
	return len(text) >= n
}

var tokenizerGaps = colbuf.Separators{' ': 1, '\t': 1, '\n': 1, '\v': 1, '\f': 1, '\r': 1}

// Tokenize returns the kernel that lower-cases text and splits it at ASCII white space. As Java's
// split does, it drops the empty tokens at the end.
//
//go:noinline
func Tokenize() pipeline.Kernel {
	return kernel.EachNonNullRow(func(lowered *[]byte, out, in *colbuf.Column, row int) {
		text := in.Bytes(row)
		end := len(text)
		for end > 0 && tokenizerGaps[text[end-1]] == 1 {
			end--
		}
		if end > 0 || len(text) == 0 {
			*lowered = javacase.AppendLower((*lowered)[:0], text[:end])
			if end > manyTokens {
				reserveTokens(out.Child(0), *lowered)
			}
			out.Child(0).AppendSplit(*lowered, &tokenizerGaps)
		}
		out.EndRow()
	})
}

// reserveTokens makes room for the tokens of text, and for the spare rows that AppendSplit asks for.
func reserveTokens(tokens *colbuf.Column, text []byte) {
	gaps := 0
	for _, b := range text {
		gaps += int(tokenizerGaps[b])
	}
	tokens.ReserveTexts(gaps+1024, len(text))
}
