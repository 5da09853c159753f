package sqleval

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/stagecraft/stagecraft/feature/internal/javacase"
	"github.com/stagecraft/stagecraft/feature/internal/javaregex"
	"github.com/stagecraft/stagecraft/types"
)

func patternFunctions() map[string]function {
	return map[string]function{
		"like": does("string string string?", (*compiler).like),
		"ilike": does("string string string?", func(c *compiler, args []*node) *node {
			for k, arg := range args[:2] {
				if text, isConstant := arg.constantText(); isConstant {
					args[k] = c.string(string(javacase.AppendLower(nil, []byte(text))))
				} else {
					args[k] = c.callKey("lower", arg)
				}
			}
			return c.like(args)
		}),
		"rlike": searching("string string", types.Bool, func(s *cell, p *javaregex.Pattern) error {
			matches, err := s.find(p, 0, 1)
			return errors.Join(err, s.putBool(len(matches) > 0))
		}),
		"regexp_count": searching("string string", types.Int32, func(s *cell, p *javaregex.Pattern) error {
			matches, err := s.find(p, 0, -1)
			return errors.Join(err, s.putInt(len(matches)))
		}),
		"regexp_extract":     searching("string string int?", types.String, extract),
		"regexp_extract_all": searching("string string int?", types.ArrayOf(types.String), extractAll),
		"split":              searching("string string int?", types.ArrayOf(types.String), split),
		"regexp_replace":     does("string string string", (*compiler).regexpReplace),
	}
}

// searching is a function whose second argument is a pattern of Java's.
func searching(takes string, result types.DataType, f func(*cell, *javaregex.Pattern) error) function {
	return does(takes, func(c *compiler, args []*node) *node {
		patternOf := prepared(c, args, 1, javaregex.Compile)
		return c.rowwise(result, func(s *cell) error {
			pattern, err := patternOf(s)
			if err != nil {
				return err
			}
			return f(s, pattern)
		}, args...)
	})
}

func (s *cell) find(p *javaregex.Pattern, lastGroup, matches int) ([]javaregex.Span, error) {
	return p.Find(stateOf[javaregex.Scratch](s), s.in[0].Bytes(s.row), lastGroup, matches)
}

// findGroup returns, of each match, the groups up to the one that the third argument names.
func (s *cell) findGroup(p *javaregex.Pattern, matches int) (groups []javaregex.Span, group int, err error) {
	group = 1
	if len(s.in) > 2 {
		group = s.int(2)
	}
	if group < 0 {
		return nil, 0, errors.New("a group's number cannot be negative")
	}
	if err := p.CheckGroup(group); err != nil {
		if found, _ := s.find(p, 0, 1); len(found) == 0 {
			return nil, 0, nil // Spark looks for the group only in a match.
		}
		return nil, 0, err
	}
	groups, err = s.find(p, group, matches)
	return groups, group, err
}

func extract(s *cell, p *javaregex.Pattern) error {
	groups, group, err := s.findGroup(p, 1)
	if len(groups) == 0 {
		return errors.Join(err, s.putText(""))
	}
	return s.putText(s.text(0)[groups[group].Start:groups[group].End])
}

func extractAll(s *cell, p *javaregex.Pattern) error {
	groups, group, err := s.findGroup(p, -1)
	for i := group; i < len(groups); i += group + 1 {
		s.out.Child(0).AppendText(s.text(0)[groups[i].Start:groups[i].End])
	}
	s.out.EndRow()
	return err
}

// split keeps empty parts. A positive third argument is the most parts to give.
func split(s *cell, p *javaregex.Pattern) error {
	matches, err := s.find(p, 0, -1)
	text, parts := s.text(0), s.out.Child(0)
	left := len(matches) + 1
	if len(s.in) > 2 && s.int(2) > 0 {
		left = s.int(2)
	}
	start := 0
	for _, match := range matches {
		isAtEdge := match.End == 0 || match.Start == len(text) && s.text(1) == ""
		if left > 1 && !isAtEdge {
			parts.AppendText(text[start:match.Start])
			start = match.End
			left--
		}
	}
	parts.AppendText(text[start:])
	s.out.EndRow()
	return err
}

func (c *compiler) regexpReplace(args []*node) *node {
	type scratch struct {
		search      javaregex.Scratch
		pattern     *javaregex.Pattern
		replacement string
		replacer    *javaregex.Replacer
	}
	patternOf := prepared(c, args, 1, javaregex.Compile)
	return c.rowwise(types.String, func(s *cell) error {
		pattern, err := patternOf(s)
		if err != nil {
			return err
		}
		last := stateOf[scratch](s)
		if last.replacer == nil || last.pattern != pattern || last.replacement != s.text(2) {
			last.pattern, last.replacement = pattern, strings.Clone(s.text(2))
			last.replacer, err = pattern.Replacer(last.replacement)
			if err != nil {
				return err
			}
		}
		if len(s.text(0))*len(last.replacement) > maxTextBytes { // it may be too long, so count
			if matches, _ := pattern.Find(&last.search, s.in[0].Bytes(s.row), 0, -1); len(matches)*len(last.replacement) > maxTextBytes {
				return errTooLong
			}
		}
		replaced, err := last.replacer.Append(s.buffer[:0], &last.search, s.in[0].Bytes(s.row))
		if err != nil {
			return err
		}
		return s.putBuffer(replaced)
	}, args...)
}

func (c *compiler) like(args []*node) *node {
	escape, isConstant := withDefaults(args, 3, c.string(`\`))[2].constantText()
	if !isConstant || utf8.RuneCountInString(escape) != 1 {
		return c.fail(errors.New("the ESCAPE of LIKE must be one character"))
	}
	matcherOf := prepared(c, args, 1, func(pattern string) (func(string) bool, error) { return likeMatcher(pattern, escape) })
	return c.rowwise(types.Bool, func(s *cell) error {
		matches, err := matcherOf(s)
		if err != nil {
			return err
		}
		return s.putBool(matches(s.text(0)))
	}, args[:2]...)
}

// likeMatcher reads a pattern in which % stands for any text, and _ for one character.
func likeMatcher(pattern, escape string) (func(string) bool, error) {
	if inner := strings.Trim(pattern, "%"); !strings.ContainsAny(inner, "%_"+escape) && escape != "%" {
		test := func(text, whole string) bool { return text == whole }
		switch hasHead, hasTail := strings.HasPrefix(pattern, "%"), strings.HasSuffix(pattern, "%"); {
		case hasHead && hasTail:
			test = strings.Contains
		case hasHead:
			test = strings.HasSuffix
		case hasTail:
			test = strings.HasPrefix
		}
		return func(text string) bool { return test(text, inner) }, nil
	}
	var expression strings.Builder
	isEscaped := false
	for character := range strings.SplitSeq(pattern, "") {
		switch {
		case isEscaped && !strings.Contains("%_"+escape, character):
			return nil, fmt.Errorf("LIKE pattern %.60q: %s may escape only %%, _ and itself", pattern, escape)
		case !isEscaped && character == escape:
		case !isEscaped && character == "%":
			expression.WriteString(".*")
		case !isEscaped && character == "_":
			expression.WriteString(".")
		default:
			expression.WriteString(regexp.QuoteMeta(character))
		}
		isEscaped = !isEscaped && character == escape
	}
	if isEscaped {
		return nil, fmt.Errorf("LIKE pattern %.60q ends in its escape", pattern)
	}
	compiled, err := regexp.Compile(`(?s)^` + expression.String() + `$`)
	return compiled.MatchString, err
}
