package feature

import (
	"fmt"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/stagecraft/stagecraft/feature/internal/javacase"
	"github.com/stagecraft/stagecraft/feature/internal/javaregex"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

// Params of [RegexTokenizer]. Pattern also sets that of [RegexReplace] and [RegexExtract].
var (
	Pattern        = params.New("pattern", "regular expression, in Java's syntax", `\s+`)
	Gaps           = params.New("gaps", "whether the pattern matches the gaps between tokens, and not the tokens", true)
	MinTokenLength = params.New("minTokenLength", "least length of a token, in UTF-16 units", 1, params.AtLeast(0))
	ToLowercase    = params.New("toLowercase", "whether to lower-case the text before matching", true)
)

// RegexTokenizer splits text at the matches of a pattern or, with gaps false, lists the matches.
// It lower-cases first, and drops short tokens last.
//
// The pattern means what it does in Java 17: \w, \d and \s are ASCII unless it starts with (?U).
// A few rare constructs, such as \X and a lookbehind with no greatest length, are refused at bind.
// A search for one match that backtracks for more than 3 seconds is an error.
var RegexTokenizer = stock.Register("RegexTokenizer", pipeline.NewTransformer(bindRegexTokenizer,
	oneColumn(Pattern, Gaps, MinTokenLength, ToLowercase)...))

func compilePattern(p params.Set) (*javaregex.Pattern, error) {
	pattern, err := javaregex.Compile(Pattern.Get(p))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", params.ErrInvalid, err)
	}
	return pattern, nil
}

func bindRegexTokenizer(b *pipeline.Binder) (pipeline.Kernel, error) {
	p := b.Params()
	pattern, err := compilePattern(p)
	if err != nil {
		return nil, err
	}
	gaps, least, lower := Gaps.Get(p), MinTokenLength.Get(p), ToLowercase.Get(p)
	type scratch struct {
		search  javaregex.Scratch
		lowered []byte
		tokens  [][]byte
	}
	return unary.NewScratch(types.Array(types.StringBytes), func(s *scratch, in string) (_ [][]byte, err error) {
		text := colbuf.AsBytes(in)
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
	}).Bind(b)
}

// hasUTF16Units reports whether Java would give text a length of at least n.
func hasUTF16Units(text []byte, n int) bool {
	for n > 1 && len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		text, n = text[size:], n-utf16.RuneLen(r)
	}
	return len(text) >= n
}
