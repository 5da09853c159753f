package feature

import (
	"bytes"
	"fmt"

	"github.com/stagecraft/stagecraft/feature/internal/javacase"
	"github.com/stagecraft/stagecraft/feature/internal/javaregex"
	"github.com/stagecraft/stagecraft/feature/internal/unicode15"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

// Functions of text. Patterns are those of [RegexTokenizer].
var (
	// LowerCase, with the key "lower", lower-cases as [Tokenizer] does.
	LowerCase = stock.Register("lower", unary.NewAppend(types.StringBytes, func(dst []byte, text types.RawBytes) ([]byte, error) {
		return javacase.AppendLower(dst, text), nil
	}))
	// UpperCase, with the key "upper", upper-cases by Unicode's full rules: ß gives SS.
	UpperCase = stock.Register("upper", unary.NewAppend(types.StringBytes, func(dst []byte, text types.RawBytes) ([]byte, error) {
		return javacase.AppendUpper(dst, text), nil
	}))
	// Trim removes white space, as Unicode defines it, from both ends.
	Trim = stock.Register("trim", unary.NewChunk(types.String, trimSpaces))
	// Split cuts text at each separator, which is not a pattern. It keeps empty parts: "" gives [""].
	Split = stock.Register("split", eachColumn(bindSplit, Separator))
	// RegexReplace replaces every match of a pattern.
	RegexReplace = stock.Register("regexReplace", unary.Configure(regexReplacer, requiredPattern, Replacement))
	// RegexExtract gives a group of the first match of a pattern, or null if nothing matches.
	RegexExtract = stock.Register("regexExtract", eachColumn(bindRegexExtract, requiredPattern, Group, params.HandleInvalid))
	// RegexMatch tells whether a pattern matches anywhere in the text.
	RegexMatch = stock.Register("regexMatch", unary.Configure(regexMatcher, requiredPattern))
)

// Params of the functions of text.
var (
	Separator   = params.Required[string]("separator", "text between parts", params.NotEmpty())
	Replacement = params.New("replacement", `text for each match, where $1 or ${name} is a group and \$ a dollar sign`, "")
	Group       = params.New("group", "number of the group; 0 is the whole match", 0, params.AtLeast(0))

	requiredPattern = params.Required[string]("pattern", Pattern.Info().Doc)
)

// trimSpaces gives parts of the lent text, which the engine copies before it reuses that memory.
func trimSpaces(dst []string, src []types.RawBytes) error {
	for i, text := range src {
		dst[i] = unicode15.TrimSpace(colbuf.AsString(text))
	}
	return nil
}

func bindSplit(b *pipeline.Binder) (pipeline.Kernel, error) {
	separator := []byte(Separator.Get(b.Params()))
	if len(separator) > 1 {
		return unary.NewAppend(types.Array(types.StringBytes), func(parts [][]byte, text types.RawBytes) ([][]byte, error) {
			for more := true; more; {
				var part []byte
				part, text, more = bytes.Cut(text, separator)
				parts = append(parts, part)
			}
			return parts, nil
		}).Bind(b)
	}
	var separators colbuf.Separators
	separators[separator[0]] = 1
	return bindValues(b, types.String, tokensType, func(_ *pipeline.Chunk, out, in *colbuf.Column) error {
		for row := range in.Len() {
			if in.IsNull(row) {
				out.AppendNull()
				continue
			}
			out.Child(0).AppendSplit(in.Bytes(row), &separators)
			out.EndRow()
		}
		return nil
	}), nil
}

type regexFunctionScratch struct {
	search javaregex.Scratch
	text   []byte
}

func regexReplacer(p params.Set) (*unary.UnaryTransformer[types.RawBytes, []byte], error) {
	pattern, err := compilePattern(p)
	if err != nil {
		return nil, err
	}
	replacer, err := pattern.Replacer(Replacement.Get(p))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", params.ErrInvalid, err)
	}
	return unary.NewScratch(types.StringBytes, func(s *regexFunctionScratch, text types.RawBytes) (_ []byte, err error) {
		s.text, err = replacer.Append(s.text[:0], &s.search, text)
		return s.text, err
	}), nil
}

func bindRegexExtract(b *pipeline.Binder) (pipeline.Kernel, error) {
	p := b.Params()
	pattern, err := compilePattern(p)
	if err != nil {
		return nil, err
	}
	group := Group.Get(p)
	if err := pattern.CheckGroup(group); err != nil {
		return nil, fmt.Errorf("%w: %w", params.ErrInvalid, err)
	}
	extract := func(s *regexFunctionScratch, text types.RawBytes) (*[]byte, error) {
		groups, err := pattern.Find(&s.search, text, group, 1)
		if len(groups) == 0 {
			return nil, err
		}
		s.text = text[groups[group].Start:groups[group].End]
		return &s.text, err
	}
	if _, ok := params.HandleInvalid.Lookup(p); ok {
		return unary.NewScratch(types.Nullable(types.StringBytes), extract).Bind(b)
	}
	// For a short text, this loop takes two thirds of the time that package unary does.
	return bindValues(b, types.String, types.String, func(c *pipeline.Chunk, out, in *colbuf.Column) (err error) {
		scratch := pipeline.Scratch[regexFunctionScratch](c)
		for row := 0; row < in.Len() && err == nil; row++ {
			var found *[]byte
			if !in.IsNull(row) {
				found, err = extract(scratch, in.Bytes(row))
			}
			if found == nil {
				out.AppendNull()
			} else {
				out.AppendBytes(*found)
			}
		}
		return err
	}), nil
}

func regexMatcher(p params.Set) (*unary.UnaryTransformer[types.RawBytes, bool], error) {
	pattern, err := compilePattern(p)
	return unary.NewScratch(types.Bool, func(s *javaregex.Scratch, text types.RawBytes) (bool, error) {
		matches, err := pattern.Find(s, text, 0, 1)
		return len(matches) > 0, err
	}), err
}
