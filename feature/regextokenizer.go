package feature

import (
	"fmt"

	"github.com/stagecraft/stagecraft/feature/internal/javaregex"
	"github.com/stagecraft/stagecraft/feature/internal/text"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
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
// A text on which the pattern backtracks for more than 2^29 steps, plus 256 for each byte, is an error.
// That is a few seconds of work, and the same on every machine.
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
	return text.RegexTokenizer(pattern, Gaps.Get(p), ToLowercase.Get(p), MinTokenLength.Get(p)).Bind(b)
}
