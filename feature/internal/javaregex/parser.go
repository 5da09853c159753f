package javaregex

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Limits on a pattern. The budget counts intervals of code points, and work that costs as much.
const (
	maxDepth        = 100
	maxRepeat       = 100_000
	maxBudget       = 200_000
	unicodeCaseCost = 10
	propertyCost    = 100
)

// A parser translates Java's syntax to regexp2's. What it writes means the same under any flags:
// every character is a set of code points, and every anchor is spelled out, but for \b and \B.
type parser struct {
	scanner
	depth, budget int
	behind        int            // the number of open lookbehinds
	referable     []bool         // by group, from 0: whether it has ended, and captures what Java's would
	names         map[string]int // of groups
}

// A term is a translated part of a pattern.
type term struct {
	text     string
	nullable bool // it may match no characters
	class    set  // if it is one character of a set, or a greedy run of them
	run      bool
	steps    []step // if it is a chain
}

func (p *parser) descend() (ascend func()) {
	p.depth++
	if p.depth > maxDepth {
		p.fail("it nests more than %d deep", maxDepth)
	}
	return func() { p.depth-- }
}

func (p *parser) spend(s set) set {
	p.budget -= 1 + len(s)
	if p.budget < 0 {
		p.fail("it is too large; split it, or use fewer Unicode classes")
	}
	return s
}

func (p *parser) oneOf(s set) term {
	return term{text: p.spend(s).String(), class: s, steps: []step{{class: s, low: 1, high: 1}}}
}

func (p *parser) alternatives() term {
	var texts []string
	for nullable := false; ; {
		t := p.sequence()
		texts = append(texts, t.text)
		nullable = nullable || t.nullable
		switch {
		case p.accept("|"):
			p.spend(nil)
		case len(texts) == 1:
			return t
		default:
			return term{text: strings.Join(texts, "|"), nullable: nullable}
		}
	}
}

func (p *parser) sequence() term {
	var text strings.Builder
	var last term
	terms, nullable, steps := 0, true, []step{}
	for next := p.peek(); next != end && next != '|' && next != ')'; next = p.peek() {
		p.spend(nil)
		firstGroup := len(p.referable)
		if t := p.atom(); t.text != "" {
			last = p.quantified(t, firstGroup)
			text.WriteString(last.text)
			steps = join(steps, last.steps)
			terms, nullable = terms+1, nullable && last.nullable
		}
	}
	if terms == 1 {
		return last
	}
	return term{text: text.String(), nullable: nullable, steps: steps}
}

// atomic wraps its result in a group, which is numbered after the pattern's own, or regexp2 would
// merge a loop inside it with a loop around it.
func atomic(text string) string { return "(?<atomic>(?>" + text + "))" }

// quantified applies any quantifier that comes next to an atom, whose groups start at firstGroup.
func (p *parser) quantified(t term, firstGroup int) term {
	low, high := 0, math.MaxInt
	switch {
	case p.accept("*"):
	case p.accept("+"):
		low = 1
	case p.accept("?"):
		high = 1
	case p.accept("{"):
		low, high = p.bounds()
	default:
		return t
	}
	switch {
	case high == math.MaxInt && p.behind > 0:
		p.fail("a lookbehind needs a greatest length; write {0,n} for * and {1,n} for +")
	case t.nullable && high > 1 && (low > 1 || high < math.MaxInt):
		p.fail("counting the repeats of something that can be empty is not supported")
	case t.text == lineBreak:
		t.text = atomic(t.text) // Java never splits a repeated \r\n
	case t.nullable && high > 1:
		clear(p.referable[firstGroup:])
	}
	counts := fmt.Sprintf("{%d,%d}", low, high)
	if high == math.MaxInt {
		counts = fmt.Sprintf("{%d,}", low)
	}
	repeated := term{text: t.text + counts, nullable: t.nullable || low == 0}
	if p.accept("?") {
		repeated.text += "?"
		return repeated
	}
	if p.accept("+") {
		p.refuseBehind("a possessive quantifier")
		repeated.text = atomic(repeated.text)
		if t.class == nil || t.run {
			repeated.text = atomic(atomic(t.text) + counts) // Java does not go back into a round either
		}
	}
	if len(t.steps) == 1 && t.steps[0].low == 1 && t.steps[0].high == 1 {
		repeated.steps = []step{{class: t.steps[0].class, low: low, high: high}}
	}
	if low == 1 && high == math.MaxInt {
		repeated.class, repeated.run = t.class, true
	}
	return repeated
}

// bounds reads what follows a "{".
func (p *parser) bounds() (low, high int) {
	text := p.until("}")
	count := func(digits string) int {
		n, err := strconv.ParseUint(digits, 10, 64)
		if err != nil || n > maxRepeat {
			p.fail(`%.20q is not {n}, {n,} or {n,m} with counts up to %d; write \{ for a brace`, "{"+text+"}", maxRepeat)
		}
		return int(n)
	}
	first, second, isRange := strings.Cut(text, ",")
	low = count(first)
	switch {
	case !isRange:
		return low, low
	case second == "":
		return low, math.MaxInt
	}
	high = count(second)
	if high < low {
		p.fail("the counts of {%d,%d} are out of order", low, high)
	}
	return low, high
}

func (p *parser) refuseBehind(what string) {
	if p.behind > 0 {
		p.fail("%s in a lookbehind is not supported", what)
	}
}

const lineBreak = `(?:\r\n|[\n-\r\x85\u2028\u2029])`

// atom returns a term with no text for a change of flags.
func (p *parser) atom() term {
	if text := p.anchor(); text != "" {
		return term{text: "(?:" + text + ")", nullable: true}
	}
	switch next := p.peek(); {
	case strings.ContainsRune("*+?{", next):
		p.fail(`%c has nothing to repeat; write \%[1]c for the character`, next)
	case p.accept("("):
		return p.group()
	case p.accept("["):
		return p.oneOf(p.class())
	case p.accept("."):
		if p.flags&dotAll != 0 {
			return p.oneOf(between(0, unicode.MaxRune))
		}
		return p.oneOf(p.lineEnds().complement())
	case p.accept(`\R`):
		return term{text: lineBreak}
	case p.accept(`\k<`):
		return p.reference(p.names[p.until(">")])
	case next == '\\' && len(p.rest) > 1 && '1' <= p.rest[1] && p.rest[1] <= '9':
		p.take()
		group := int(p.take() - '0')
		for '0' <= p.peek() && p.peek() <= '9' && 10*group+int(p.peek()-'0') < len(p.referable) {
			group = 10*group + int(p.take()-'0')
		}
		return p.reference(group)
	}
	r, class := p.character()
	if r != end {
		class = p.literal(r)
	}
	return p.oneOf(class)
}

func (p *parser) anchor() string {
	lineStart := `(?<=[\n\x85\u2028\u2029])|(?<=\r)(?!\n)`
	lineEnd := `(?<!\r)\n|[\r\x85\u2028\u2029]`
	lastBreak := `|\r\n`
	if p.flags&unixLines != 0 {
		lineStart = `(?<=\n)`
		lineEnd = `\n`
		lastBreak = ""
	}
	switch byLine := p.flags&multiline != 0; {
	case byLine && p.accept("^"):
		return `(?!\z)(?:\A|` + lineStart + ")"
	case byLine && p.accept("$"):
		return `(?=\z|` + lineEnd + ")"
	case p.accept("^"), p.accept(`\A`):
		return `\A`
	case p.accept("$"), p.accept(`\Z`):
		return `(?=(?:` + lineEnd + lastBreak + `)?\z)`
	case p.accept(`\z`):
		return `\z`
	case p.accept(`\G`):
		return `\G`
	case p.accept(`\b`):
		return p.boundary(false)
	case p.accept(`\B`):
		return p.boundary(true)
	}
	return ""
}

func (p *parser) boundary(negated bool) string {
	switch {
	case p.flags&unicodeClasses != 0:
		word, _ := shorthand('w', p.flags)
		return spellBoundary(p.spend(word).String(), p.spend(word).String(), negated)
	case negated:
		return `\B`
	}
	return `\b`
}

// spellBoundary is \b or \B, given what a word character is behind and ahead.
// It uses no conditional, after which regexp2 fails to capture the next group.
func spellBoundary(behind, ahead string, negated bool) string {
	if negated {
		return fmt.Sprintf("(?>(?<=%s)(?=%s)|(?<!%[1]s)(?!%[2]s))", behind, ahead)
	}
	return fmt.Sprintf("(?>(?<=%s)(?!%s)|(?<!%[1]s)(?=%[2]s))", behind, ahead)
}

// unreferable says which groups capture other text in Java than in regexp2.
const unreferable = "inside (?<=, (?<!, (?! or a repeat of something that can be empty"

func (p *parser) reference(group int) term {
	p.refuseBehind("a backreference")
	switch {
	case group == 0 || group >= len(p.referable) || !p.referable[group]:
		p.fail("a backreference needs a group that has ended before it, and is not %s", unreferable)
	case p.flags&ignoreCase != 0:
		p.fail("a backreference that ignores case is not supported")
	}
	return term{text: fmt.Sprintf(`\k<%d>`, group), nullable: true}
}

// group reads what follows a "(".
func (p *parser) group() term {
	defer p.descend()()
	outer := p.flags
	opening := "(?:"
	number := 0
	looks := false
	kind, firstInner := p.groupKind(), len(p.referable)
	switch kind {
	case "?<=", "?<!":
		p.behind++
		defer func() { p.behind-- }()
		opening, looks = "("+kind, true
	case "?=", "?!":
		opening, looks = "("+kind, true
	case "?>":
		p.refuseBehind("an atomic group")
	case "?":
		p.readFlags()
		if p.accept(")") {
			return term{}
		}
		if !p.accept(":") {
			p.fail("(? needs one of : = ! > <= <! <name>, or flags of %s", flagLetters)
		}
	default:
		opening, number = "(", len(p.referable)
		if kind == "?<" {
			p.nameGroup(p.until(">"), number)
		}
		p.referable = append(p.referable, false)
	}
	inner := p.alternatives()
	if !p.accept(")") {
		p.fail("a ) is missing")
	}
	p.flags = outer
	if number > 0 {
		p.referable[number] = true
	}
	if looks && kind != "?=" {
		clear(p.referable[firstInner:])
	}
	if kind == "?>" {
		return term{text: atomic(inner.text), nullable: inner.nullable}
	}
	whole := term{text: opening + inner.text + ")", nullable: inner.nullable || looks}
	if number > 0 {
		whole.steps = join(join([]step{{opens: number}}, inner.steps), []step{{closes: number}})
	} else if !looks {
		whole.steps = inner.steps
	}
	return whole
}

func (p *parser) groupKind() string {
	for _, kind := range []string{"?<=", "?<!", "?<", "?=", "?!", "?>", "?"} {
		if p.accept(kind) {
			return kind
		}
	}
	return ""
}

func (p *parser) nameGroup(name string, number int) {
	const digits, letters = "0123456789", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if name == "" || strings.Trim(name, letters+digits) != "" || strings.Contains(digits, name[:1]) || p.names[name] > 0 {
		p.fail("the group name %.40q must be new, and a letter followed by letters and digits", name)
	}
	p.names[name] = number
}

func (p *parser) readFlags() {
	for clearing := false; ; {
		if !clearing && p.accept("-") {
			clearing = true
		}
		i := strings.IndexRune(flagLetters, p.peek())
		if i < 0 {
			return
		}
		p.take()
		flag := flags(1) << i
		if flag == unicodeClasses {
			flag |= unicodeCase
		}
		p.flags |= flag
		if clearing {
			p.flags &^= flag
		}
	}
}
