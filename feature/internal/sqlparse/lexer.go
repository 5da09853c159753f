package sqlparse

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/stagecraft/stagecraft/feature/internal/unicode15"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	wordToken
	quotedToken // a name in backticks
	numberToken
	stringToken
	symbolToken
)

type token struct {
	kind       tokenKind
	text       string
	key        string // a word in upper case, or a symbol; empty for any other token
	start, end int
}

var (
	numberPattern = regexp.MustCompile(`^(?i)(\d+\.?\d*|\.\d+)(E[+-]?\d+)?(BD|[LSYDF])?`)
	wordPattern   = regexp.MustCompile(`^[\pL\pN_]+`)
	symbolPattern = regexp.MustCompile(`^(<=>|>>>|<<|>>|<=|>=|<>|!=|==|\|\||::|=>|->|[-+*/%<>=!~&|^()\[\],.;:])`)
	escapePattern = regexp.MustCompile(`^\\(u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|[01][0-7]{2})`)
)

// scan cuts the text into tokens, of which the last is the end.
func (p *parser) scan() {
	for at := p.skipSpace(0); at < len(p.text) && p.err == nil; {
		t := p.scanToken(at)
		t.start = at
		p.tokens = append(p.tokens, t)
		at = p.skipSpace(t.end)
	}
	p.tokens = append(p.tokens, token{start: len(p.text), end: len(p.text)})
}

// skipSpace passes over white space and comments.
func (p *parser) skipSpace(at int) int {
	for at < len(p.text) {
		rest := p.text[at:]
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case unicode15.IsSpace(r):
			at += size
		case strings.HasPrefix(rest, "--"):
			comment, _, _ := strings.Cut(rest, "\n")
			at += len(comment)
		case strings.HasPrefix(rest, "/*"):
			at = p.skipComment(at)
		default:
			return at
		}
	}
	return at
}

func (p *parser) skipComment(start int) int {
	depth := 0
	for at := start; at+1 < len(p.text); at++ {
		switch p.text[at : at+2] {
		case "/*":
			depth++
			at++
		case "*/":
			depth--
			at++
		}
		if depth == 0 {
			return at + 1
		}
	}
	p.failAt(start, fmt.Errorf("%w: the comment is not closed", ErrSyntax))
	return len(p.text)
}

func (p *parser) scanToken(at int) token {
	rest := p.text[at:]
	switch {
	case rest[0] == '`':
		return p.scanQuoted(at, quotedToken, false)
	case rest[0] == '\'' || rest[0] == '"':
		return p.scanQuoted(at, stringToken, true)
	case len(rest) > 1 && (rest[0] == 'r' || rest[0] == 'R') && (rest[1] == '\'' || rest[1] == '"'):
		return p.scanQuoted(at+1, stringToken, false)
	}
	number, word := numberPattern.FindString(rest), wordPattern.FindString(rest)
	if number != "" && len(number) >= len(word) { // a name may start with digits
		return token{kind: numberToken, text: strings.ToUpper(number), end: at + len(number)}
	}
	if word != "" {
		return token{kind: wordToken, text: word, key: strings.ToUpper(word), end: at + len(word)}
	}
	symbol := symbolPattern.FindString(rest)
	if symbol == "" {
		p.failAt(at, fmt.Errorf("%w: unexpected character; text goes in 'straight quotes', and an odd name in `backticks`", ErrSyntax))
	}
	return token{kind: symbolToken, text: symbol, key: symbol, end: at + len(symbol)}
}

// scanQuoted reads up to the quote that closes the one at start. A doubled quote stands for one.
func (p *parser) scanQuoted(start int, kind tokenKind, hasEscapes bool) token {
	quote := p.text[start]
	var value []byte
	for at := start + 1; at < len(p.text); {
		switch c, isLast := p.text[at], at+1 == len(p.text); {
		case c == quote && !isLast && p.text[at+1] == quote:
			value = append(value, quote)
			at += 2
		case c == quote:
			return token{kind: kind, text: string(value), end: at + 1}
		case c == '\\' && hasEscapes && !isLast:
			var size int
			value, size = appendEscape(value, p.text[at:])
			at += size
		default:
			value = append(value, c)
			at++
		}
	}
	p.failAt(start, fmt.Errorf("%w: the quote is not closed", ErrSyntax))
	return token{end: len(p.text)}
}

// appendEscape appends what the escape at the start of text stands for, and returns its size.
func appendEscape(value []byte, text string) ([]byte, int) {
	if r, size := codeOf(text); size > 0 {
		if low, more := codeOf(text[size:]); utf16.IsSurrogate(r) && utf16.IsSurrogate(low) {
			return utf8.AppendRune(value, utf16.DecodeRune(r, low)), size + more
		}
		return utf8.AppendRune(value, r), size
	}
	c := text[1]
	if i := strings.IndexByte("0bnrtZ", c); i >= 0 {
		return append(value, "\x00\b\n\r\t\x1a"[i]), 2
	}
	if c == '%' || c == '_' { // these stay escaped, for LIKE
		value = append(value, '\\')
	}
	return append(value, c), 2
}

// codeOf returns the character that a numeric escape gives, and the escape's size or 0.
func codeOf(text string) (rune, int) {
	escape := escapePattern.FindString(text)
	if escape == "" {
		return 0, 0
	}
	digits, base := escape[1:], 8
	if len(escape) > 4 {
		digits, base = escape[2:], 16
	}
	code, _ := strconv.ParseUint(digits, base, 32) // the pattern allows only such digits
	return rune(code), len(escape)
}
