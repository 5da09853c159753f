package javaregex

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
)

func texts(text string, spans []Span) (parts []string) {
	for _, span := range spans {
		parts = append(parts, text[span.Start:span.End])
	}
	return parts
}

// The answers are Java 17's, with a / after each match.
var matchCases = []struct{ why, pattern, text, want string }{
	{`\w is ASCII`, `\w+`, "café_1", "caf/_1/"},
	{"unless the flag says otherwise", `(?U)\w+`, "café ٣", "café/٣/"},
	{`\s has the vertical tab`, `\S+`, "a\vb\u00a0c", "a/b\u00a0c/"},
	{`\b knows every script, and marks`, `\b.+?\b`, "ée\u0301 _", "ée\u0301/ /_/"},
	{"a dot stops at every line end", `.+`, "a\rb\u0085c", "a/b/c/"},
	{"or only at a newline", `(?d).+`, "a\rb\nc", "a\rb/c/"},
	{"$ matches before a last line break", `\w$`, "a\nb\r\n", "b/"},
	{"^ does not match in a CRLF, nor at the end", `(?m)^`, "a\r\nb\n", "//"},
	{"ignoring case is ASCII", `(?i)[k-s]é`, "Ké KÉ \u212Aé", "Ké/"},
	{"unless the flag says otherwise", `(?iu)kσ`, "\u212Aς", "\u212Aς/"},
	{"flags end with their group", `((?i)a)a`, "AA Aa", "Aa/"},
	{"ignoring case widens a category", `(?i)\p{Lu}`, "é", "é/"},
	{"classes intersect and nest", `[a-z&&[^aeiou]]+|[^a-z[0-9]]`, "bca1!", "bc/!/"},
	{"] and - can stand for themselves", `[]a-]+`, "]-a b", "]-a/"},
	{"a class can be empty", `[a&&b]|c`, "abc", "c/"},
	{"POSIX classes are ASCII", `\p{Punct}`, "$«", "$/"},
	{"scripts and blocks", `\p{IsHan}+|\p{InGreek}+|\p{block=Basic Latin}`, "中αa", "中/α/a/"},
	{"escapes", `\0141\x62\u0063\cJ\uD83D\uDE00`, "abc\n😀", "abc\n😀/"},
	{"a quantifier binds to the last quoted character", `\Qa.\E+`, "a..ab", "a../"},
	{"comments reach into classes", "(?x) [a b] + # c\n d", "a b abd", "abd/"},
	{"a backreference takes only digits that name a group", `(a)\11`, "aa1", "aa1/"},
	{"named groups keep their place", `(?<x>a)(b)\k<x>\2`, "abab", "abab/"},
	{"a possessive gives nothing back", `a++a|b`, "aab", "b/"},
	{"nor does one of its rounds", `(?:.{1,2}){2,}+`, "ba", ""},
	{"an atomic group stays atomic in a loop", `(?>a{1,2}){2}`, "aa", ""},
	{"a repeated line break is whole", `\R?\n`, "\r\n", "\n/"},
	{`\G is where the last match ended`, `\G\d`, "12a3", "1/2/"},
	{"a group after a boundary captures", `\b(é)\1`, "éé", "éé/"},
	{"an empty match may follow another", `a*`, "aab", "aa///"},
}

func TestFind(t *testing.T) {
	for _, c := range matchCases {
		t.Run(c.why, func(t *testing.T) {
			spans := check.Must(check.Must(Compile(c.pattern)).Find(new(Scratch), []byte(c.text), 0, -1))
			check.Equal(t, strings.Join(append(texts(c.text, spans), ""), "/"), c.want)
		})
	}
}

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		why, pattern, text string
		want               []string
	}{
		{"empty parts go only at the end", ",", ",a,,b,,", []string{"", "a", "", "b"}},
		{"an empty match at the start makes no part", "", "ab", []string{"a", "b"}},
		{"no match leaves the text, even if empty", ",", "", []string{""}},
		{"separators alone leave nothing", ",", ",,", nil},
		{"unlike in Java, a surrogate pair stays whole", "", "😀a", []string{"😀", "a"}},
		{"an invalid byte stays as it is", `\d`, "\xFF1\xC3", []string{"\xFF", "\xC3"}},
	} {
		t.Run(c.why, func(t *testing.T) {
			check.Equal(t, texts(c.text, check.Must(check.Must(Compile(c.pattern)).Split(new(Scratch), []byte(c.text)))), c.want)
		})
	}
}

func TestCompileRefuses(t *testing.T) {
	for pattern, want := range map[string]string{
		`a)`: "closes nothing", `[a`: "] is missing", `[z-a]`: "later character", `*`: "nothing to repeat", `a{,2}`: "is not {n}",
		`a{2,1}`: "out of order", `a\`: `ends in a \`, `\x{110000}`: "not a code point", `(?P<a>b)`: "(? needs", `(?<a>)(?<a>)`: "must be new",
		`\X`: "not supported", `\p{Foo}`: `"Foo" is unknown`, `(?<=a*)`: "greatest length", `(?<=a?+)`: "in a lookbehind",
		`\1(a)`: "ended before", `\k<x>`: "ended before", `(?!(a))\1`: "ended before", `(?i)(a)\1`: "ignores case",
		`(a?){2}`: "can be empty", `[a&&]`: "both sides", `[\v-]`: "ambiguous", `[a&&[b]c&&d]`: "between two &&",
		`(?x)[a& b]`: "single &", `(?x)[a& &b]`: "single &", `[a&&b&c]`: "single &",
		strings.Repeat("(", 1e6): "nests more than", strings.Repeat("[", 1e6): "nests more than",
		strings.Repeat(`\p{L}`, 1e5): "too large", strings.Repeat("a", 1e6): "too large",
	} {
		check.Error(t, check.Err(Compile(pattern)), want)
	}
}

func TestTheLimitIsOnWork(t *testing.T) {
	p := check.Must(Compile(`(a+)+\1b$`))
	p.steps = 100_000
	scratch := new(Scratch)
	find := func(n int) error { return check.Err(p.Find(scratch, []byte(strings.Repeat("a", n)+"b!"), 0, -1)) }
	check.Error(t, find(100), "backtracks too much")
	check.OK(t, find(8)) // a failure leaves nothing behind

	deep := check.Must(Compile(`(?:(a)|b)+`))
	check.Error(t, check.Err(deep.Find(scratch, bytes.Repeat([]byte("a"), maxFrames/2), 0, -1)), "backtracks too much")
}

func TestALeadingRunIsNotTriedFromEveryCharacter(t *testing.T) {
	for _, pattern := range []string{`.*b`, `(\w+)@`, `(?:a+)+b`} {
		p := check.Must(Compile(pattern))
		p.steps = 0
		check.Equal(t, check.Must(p.Find(new(Scratch), bytes.Repeat([]byte("a"), 100_000), 0, -1)), nil)
	}
}

func TestLongMatchesFitTheStack(t *testing.T) {
	text := bytes.Repeat([]byte("ab"), 100_000)
	check.Equal(t, check.Must(check.Must(Compile(`(?:a|bc?)+`)).Find(new(Scratch), text, 0, -1)), []Span{{0, len(text)}})
}

// Matches must be in order, and a class must match as the machine would.
func FuzzCompile(f *testing.F) {
	for _, c := range matchCases {
		f.Add(c.pattern, c.text)
	}
	f.Fuzz(func(t *testing.T, pattern, text string) {
		p, err := Compile(pattern)
		if err != nil {
			return
		}
		p.steps = 100_000
		spans, err := p.Find(new(Scratch), []byte(text), 0, -1)
		if err != nil {
			check.Error(t, err, "backtracks too much")
		}
		done := 0
		for _, span := range spans {
			if span.Start < done || span.End < span.Start || span.End > len(text) {
				t.Fatalf("the matches %v are out of order", spans)
			}
			done = span.End
		}
		if slow, err := Compile("(" + pattern + ")"); p.class != nil && err == nil {
			check.Equal(t, spans, check.Must(slow.Find(new(Scratch), []byte(text), 0, -1)))
		}
	})
}
