package text

import (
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
func NGrams(n int) pipeline.Kernel {
	type scratch struct {
		joined []byte // every token, each followed by a space
		starts []int  // of each token in joined, and of the end
	}
	return kernel.EachNonNullRow(func(s *scratch, out, in *colbuf.Column, row int) {
		start, end := in.Span(row)
		tokens, grams := in.Child(0), out.Child(0)
		joined, starts := s.joined[:0], append(s.starts[:0], 0)
		for i := start; i < end; i++ {
			if tokens.IsNull(i) {
				joined = append(joined, "null"...)
			} else {
				joined = append(joined, tokens.Bytes(i)...)
			}
			joined = append(joined, ' ')
			starts = append(starts, len(joined))
		}
		for i := n; i < len(starts); i++ {
			grams.AppendBytes(joined[starts[i-n] : starts[i]-1])
		}
		out.EndRow()
		s.joined, s.starts = joined, starts
	})
}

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
func Tokenize() pipeline.Kernel {
	return kernel.EachNonNullRow(func(lowered *[]byte, out, in *colbuf.Column, row int) {
		text := in.Bytes(row)
		end := len(text)
		for end > 0 && tokenizerGaps[text[end-1]] == 1 {
			end--
		}
		if end > 0 || len(text) == 0 {
			*lowered = javacase.AppendLower((*lowered)[:0], text[:end])
			out.Child(0).AppendSplit(*lowered, &tokenizerGaps)
		}
		out.EndRow()
	})
}
