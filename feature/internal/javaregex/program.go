package javaregex

import (
	"math"
	"slices"
	"unicode/utf8"
)

// A node is a part of a parsed pattern. It appends its own instructions to a program.
type node func(p *program)

// A program is a pattern as instructions for a [machine]. Unless an instruction says otherwise, the
// machine goes on to the next one.
type program struct {
	code      []instruction
	registers int  // two for each group, its start and end, and then two for each counted loop
	backwards bool // while a lookbehind is being appended

	start    guard
	anchored bool // a match can only begin at the start of the text
	// leadingRun is an unlimited run that every match begins with, or nil. If no match begins at the
	// start of such a run, none begins inside it.
	leadingRun *instruction
}

type operation uint8

const (
	opChar      operation = iota // take one character of class
	opRun                        // take from low to high of them, as many as the rest allows
	opFork                       // go to first and, if that fails, to second
	opJump                       // go to first
	opSave                       // put the position in register
	opAssert                     // go on if the anchor holds
	opReference                  // take the text of the group that starts at register again
	opAtomic                     // run the code that follows once, keep what it took, and go to first
	opLook                       // likewise, but take nothing; if negated, that code must fail
	opResetLoop                  // set the count of rounds in register to 0
	opLoop                       // skip the next instruction, a fork, if the count leaves no choice
	opRound                      // count a round, and note where it starts
	opEnd                        // succeed
)

type instruction struct {
	op                 operation
	backwards, negated bool
	possessive         bool // the run never gives a character back
	first, second      int
	register           int
	low, high          int
	class              set
	takes              byteSet // the bytes that can start a character of class
	next               guard   // for a fork's first choice, and for what follows a run
	anchor             *anchor
}

// A byteSet has a bit for each byte.
type byteSet [4]uint64

func (s *byteSet) has(b byte) bool { return s[b>>6]>>(b&63)&1 != 0 }

// firstBytes is exact for ASCII. It has all other bytes if the class has any other character.
func firstBytes(class set) (s byteSet) {
	for _, part := range class {
		for r := part.low; r <= min(part.high, utf8.RuneSelf-1); r++ {
			s[r>>6] |= 1 << (r & 63)
		}
		if part.high >= utf8.RuneSelf {
			s[2], s[3] = math.MaxUint64, math.MaxUint64
		}
	}
	return s
}

// A guard tells from one byte that some code cannot match, which saves trying it.
type guard struct {
	bytes byteSet
	open  bool // nothing is known
}

func (g *guard) allows(text []byte, at int) bool {
	return g.open || at < len(text) && g.bytes.has(text[at])
}

// excludes reports whether the code cannot match at any of the bytes.
func (g *guard) excludes(s byteSet) bool {
	return !g.open && g.bytes[0]&s[0]|g.bytes[1]&s[1]|g.bytes[2]&s[2]|g.bytes[3]&s[3] == 0
}

func newProgram(whole node, groups int) *program {
	const nearby = 32 // instructions that are looked at for one guard
	p := &program{registers: 2 * groups}
	whole(p)
	p.add(instruction{op: opEnd})
	for pc := range p.code {
		switch in := &p.code[pc]; in.op {
		case opFork:
			in.next = p.guardAt(in.first, nearby)
		case opRun:
			in.next = p.guardAt(pc+1, nearby)
			if !in.backwards && in.next.excludes(in.takes) {
				in.possessive = true // the rest could not start with a character that the run gave back
			}
		}
	}
	p.start = p.guardAt(0, 2*len(p.code))

	first := &p.code[slices.IndexFunc(p.code, func(in instruction) bool { return in.op != opSave })]
	p.anchored = first.anchor == textStart
	refers := slices.ContainsFunc(p.code, func(in instruction) bool { return in.op == opReference })
	if first.op == opRun && first.high == math.MaxInt && !refers {
		p.leadingRun = first
	}
	return p
}

// guardAt follows every path from pc to its first character. It gives up after so many instructions.
func (p *program) guardAt(pc, most int) (g guard) {
	for pending := []int{pc}; len(pending) > 0; most-- {
		pc, pending = pending[len(pending)-1], pending[:len(pending)-1]
		in := &p.code[pc]
		if most == 0 || in.backwards || in.op == opEnd || in.op == opReference {
			return guard{open: true}
		}
		for i, word := range in.takes {
			g.bytes[i] |= word
		}
		switch {
		case in.op == opChar, in.op == opRun && in.low > 0:
		case in.op == opFork:
			pending = append(pending, in.second, in.first)
		case in.op == opJump, in.op == opLook:
			pending = append(pending, in.first)
		default:
			pending = append(pending, pc+1)
		}
	}
	return g
}

// add appends an instruction, and returns its place.
func (p *program) add(in instruction) int {
	in.backwards = p.backwards
	in.takes = firstBytes(in.class)
	p.code = append(p.code, in)
	return len(p.code) - 1
}

// choose makes the fork at pc prefer one more round, or else, if lazy, what follows the code so far.
func (p *program) choose(pc, round int, lazy bool) {
	fork := &p.code[pc]
	fork.first, fork.second = round, len(p.code)
	if lazy {
		fork.first, fork.second = fork.second, fork.first
	}
}

func single(in instruction) node { return func(p *program) { p.add(in) } }

func character(class set) node { return single(instruction{op: opChar, class: class}) }

func inSequence(parts ...node) node {
	return func(p *program) {
		for i := range parts {
			if p.backwards {
				i = len(parts) - 1 - i
			}
			parts[i](p)
		}
	}
}

func firstOf(choices ...node) node {
	return func(p *program) {
		var jumps []int
		for _, choice := range choices[:len(choices)-1] {
			fork := p.add(instruction{op: opFork})
			choice(p)
			jumps = append(jumps, p.add(instruction{op: opJump}))
			p.choose(fork, fork+1, false)
		}
		choices[len(choices)-1](p)
		for _, jump := range jumps {
			p.code[jump].first = len(p.code)
		}
	}
}

func captured(inner node, group int) node {
	return inSequence(single(instruction{op: opSave, register: 2 * group}), inner, single(instruction{op: opSave, register: 2*group + 1}))
}

// enclosed appends inner as code that head runs on its own, in the given direction.
func enclosed(head instruction, inner node, backwards bool) node {
	return func(p *program) {
		pc, outer := p.add(head), p.backwards
		p.backwards = backwards
		inner(p)
		p.add(instruction{op: opEnd})
		p.backwards = outer
		p.code[pc].first = len(p.code)
	}
}

func atomic(inner node) node {
	return func(p *program) { enclosed(instruction{op: opAtomic}, inner, p.backwards)(p) }
}

// repeat matches from low to high rounds of inner, which may be nullable. It counts rounds only
// where it must, because each count has to be undone on backtracking.
func repeat(inner node, nullable bool, low, high int, lazy bool) node {
	return func(p *program) {
		switch start := len(p.code); {
		case low == 0 && high == 1:
			p.add(instruction{op: opFork})
			inner(p)
			p.choose(start, start+1, lazy)
		case low == 0 && high == math.MaxInt && !nullable:
			p.add(instruction{op: opFork})
			inner(p)
			p.add(instruction{op: opJump, first: start})
			p.choose(start, start+1, lazy)
		case low == 1 && high == math.MaxInt && !nullable:
			inner(p)
			fork := p.add(instruction{op: opFork})
			p.choose(fork, start, lazy)
		default:
			count := p.registers
			p.registers += 2
			p.add(instruction{op: opResetLoop, register: count})
			loop := p.add(instruction{op: opLoop, register: count, low: low, high: high})
			fork := p.add(instruction{op: opFork})
			round := p.add(instruction{op: opRound, register: count})
			inner(p)
			p.add(instruction{op: opJump, first: loop})
			p.choose(fork, round, lazy)
			p.code[loop].first, p.code[loop].second = round, len(p.code)
		}
	}
}
