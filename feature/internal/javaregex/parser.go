package javaregex

import (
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

// A parser reads Java's syntax into nodes. They do not depend on flags: every character is a set of
// code points.
type parser struct {
	scanner
	depth, budget int
	behind        int            // the number of open lookbehinds
	referable     []bool         // by group, from 0: whether it has ended, and captures what Java's would
	names         map[string]int // of groups
}

// A term is a parsed part of a pattern.
type term struct {
	node            node // nil for a change of flags
	nullable        bool // it may match no characters
	class           set  // if it is one character of a set, or a greedy run of them
	run, possessive bool
	isBreak         bool   // it is \R
	inner           *term  // if it is only a group that does not capture
	steps           []step // if it is a chain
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
	return term{node: character(p.spend(s)), class: s, steps: []step{{class: s, low: 1, high: 1}}}
}

func (p *parser) alternatives() term {
	var choices []node
	for nullable := false; ; {
		t := p.sequence()
		choices = append(choices, t.node)
		nullable = nullable || t.nullable
		switch {
		case p.accept("|"):
			p.spend(nil)
		case len(choices) == 1:
			return t
		default:
			return term{node: firstOf(choices...), nullable: nullable}
		}
	}
}

func (p *parser) sequence() term {
	var parts []node
	var last term
	nullable, steps := true, []step{}
	for next := p.peek(); next != end && next != '|' && next != ')'; next = p.peek() {
		p.spend(nil)
		firstGroup := len(p.referable)
		if t := p.atom(); t.node != nil {
			last = p.quantified(t, firstGroup)
			parts = append(parts, last.node)
			steps = join(steps, last.steps)
			nullable = nullable && last.nullable
		}
	}
	if len(parts) == 1 {
		return last
	}
	return term{node: inSequence(parts...), nullable: nullable, steps: steps}
}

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
	case t.isBreak:
		t.node = wholeLineBreak // Java never splits a repeated \r\n
	case t.nullable && high > 1:
		clear(p.referable[firstGroup:])
	}
	repeated := term{nullable: t.nullable || low == 0}
	if p.accept("?") {
		repeated.node = repeat(t.node, t.nullable, low, high, true)
		return repeated
	}
	possessive := p.accept("+")
	if possessive {
		p.refuseBehind("a possessive quantifier")
	}
	repeated.node = greedy(t, low, high, possessive)
	if len(t.steps) == 1 && t.steps[0].low == 1 && t.steps[0].high == 1 {
		repeated.steps = []step{{class: t.steps[0].class, low: low, high: high}}
	}
	if low == 1 && high == math.MaxInt {
		repeated.class = t.class
		repeated.run = true
		repeated.possessive = possessive
	}
	return repeated
}

// greedy matches from low to high rounds of t, as many as it can. If possessive, it gives none back.
func greedy(t term, low, high int, possessive bool) node {
	bare := t
	for bare.inner != nil {
		bare = *bare.inner
	}
	switch {
	case bare.class != nil && !bare.run:
		return single(instruction{op: opRun, class: bare.class, low: low, high: high, possessive: possessive})
	case possessive: // Java does not go back into a round either
		return atomic(repeat(atomic(t.node), t.nullable, low, high, false))
	case bare.class != nil && !bare.possessive && low <= 1 && high == math.MaxInt: // (?:a+)+ is a+, without the endless ways to split it
		return single(instruction{op: opRun, class: bare.class, low: low, high: high})
	}
	return repeat(t.node, t.nullable, low, high, false)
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

// The two forms of \R. The first may take just the \r of a \r\n, and the second never does.
var (
	crLF           = inSequence(character(anyOf("\r")), character(anyOf("\n")))
	lineBreak      = firstOf(crLF, character(anyOf("\n\v\f\r\u0085\u2028\u2029")))
	wholeLineBreak = atomic(lineBreak)
)

// atom returns a term with no node for a change of flags.
func (p *parser) atom() term {
	if anchor := p.anchor(); anchor != nil {
		return term{node: single(instruction{op: opAssert, anchor: anchor}), nullable: true}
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
		return term{node: lineBreak, isBreak: true}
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

// unreferable says which groups may capture other text in Java than here.
const unreferable = "inside (?<=, (?<!, (?! or a repeat of something that can be empty"

func (p *parser) reference(group int) term {
	p.refuseBehind("a backreference")
	switch {
	case group == 0 || group >= len(p.referable) || !p.referable[group]:
		p.fail("a backreference needs a group that has ended before it, and is not %s", unreferable)
	case p.flags&ignoreCase != 0:
		p.fail("a backreference that ignores case is not supported")
	}
	return term{node: single(instruction{op: opReference, register: 2 * group}), nullable: true}
}

// group reads what follows a "(".
func (p *parser) group() term {
	defer p.descend()()
	outerFlags, firstInner := p.flags, len(p.referable)
	kind := p.groupKind()
	switch kind {
	case "?<=", "?<!":
		p.behind++
		defer func() { p.behind-- }()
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
	case "?<":
		p.nameGroup(p.until(">"), firstInner)
		fallthrough
	case "":
		p.referable = append(p.referable, false)
	}
	inner := p.alternatives()
	if !p.accept(")") {
		p.fail("a ) is missing")
	}
	p.flags = outerFlags
	switch kind {
	case "?":
		return term{node: inner.node, nullable: inner.nullable, steps: inner.steps, inner: &inner}
	case "?>":
		return term{node: atomic(inner.node), nullable: inner.nullable}
	case "", "?<":
		p.referable[firstInner] = true
		steps := join(join([]step{{opens: firstInner}}, inner.steps), []step{{closes: firstInner}})
		return term{node: captured(inner.node, firstInner), nullable: inner.nullable, steps: steps}
	}
	if kind != "?=" {
		clear(p.referable[firstInner:])
	}
	look := instruction{op: opLook, negated: strings.HasSuffix(kind, "!")}
	return term{node: enclosed(look, inner.node, strings.HasPrefix(kind, "?<")), nullable: true}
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
		if !clearing {
			clearing = p.accept("-")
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
