package javaregex

import (
	"slices"
	"unicode/utf8"
)

// Limits on the search of one text. They count work and memory, never time, so a text fails or
// passes alike on every machine. A step is an instruction, or a character that one passes over.
const (
	baseSteps    = 1 << 29
	stepsPerByte = 256
	maxFrames    = 1 << 22
)

// A machine runs a program on a text by backtracking. We have our own because Go's regexp lacks
// lookaround and backreferences, and the libraries that have them can only be stopped by a clock.
type machine struct {
	code      []instruction
	text      []byte
	lastEnd   int // of the previous match
	registers []int
	stack     []frame
	steps     int // that are left; negative once a limit is reached
}

// A frame is something to do when the machine backtracks.
type frame struct {
	kind frameKind
	pc   int32 // or the register to restore
	at   int   // or its value
	stop int   // for a run, its shortest end
}

type frameKind uint8

const (
	resume   frameKind = iota // go on from pc and at
	giveBack                  // shorten the run at pc, which ends at at
	restore                   // undo a change to a register
)

// appendMatches appends what [Pattern.Find] returns. It reports false if it reached a limit.
func (m *machine) appendMatches(spans []Span, p *program, text []byte, last, matches, steps int) ([]Span, bool) {
	m.code = p.code
	m.text = text
	m.steps = steps
	m.lastEnd = 0
	m.registers = slices.Grow(m.registers[:0], p.registers)[:p.registers]
	m.forget()
	for start := 0; start <= len(text) && matches != 0 && m.steps >= 0; {
		if p.anchored && start > 0 {
			break
		}
		for start < len(text) && !p.start.allows(text, start) {
			start++ // a guard rejects either all bytes of a character or none
		}
		end, matched := m.try(p, start)
		if matched {
			spans = m.appendGroups(append(spans, Span{start, end}), last)
			matches--
			m.lastEnd = end
			m.forget()
		}
		if end <= start {
			_, size := utf8.DecodeRune(text[start:])
			end = start + max(size, 1)
		}
		start = end
	}
	m.text = nil
	return spans, m.steps >= 0
}

// try returns the end of the match that begins at start. If there is none, it returns a position
// before which none begins.
func (m *machine) try(p *program, start int) (end int, matched bool) {
	skip := start
	if run := p.leadingRun; run != nil {
		skip, _ = m.take(run, start, run.high)
		if run.possessive && !run.next.allows(m.text, skip) {
			return skip, false
		}
	}
	if end := m.run(0, start); end >= 0 {
		return end, true
	}
	return skip, false
}

// forget clears the groups and the stack. A search that fails leaves them clear.
func (m *machine) forget() {
	m.stack = m.stack[:0]
	for i := range m.registers {
		m.registers[i] = -1
	}
}

func (m *machine) appendGroups(spans []Span, last int) []Span {
	for group := 1; group <= last; group++ {
		spans = append(spans, Span{max(m.registers[2*group], 0), max(m.registers[2*group+1], 0)})
	}
	return spans
}

// run returns where the code from pc first matches up to, from at, or -1.
func (m *machine) run(pc, at int) int {
	code, text, base := m.code, m.text, len(m.stack)
	for {
		m.steps--
		if m.steps < 0 || len(m.stack) > maxFrames {
			m.steps = -1
			return -1
		}
		in := &code[pc]
		pc++
		switch in.op { // a case that fails sets at to -1
		case opChar:
			if at < len(text) && text[at] < utf8.RuneSelf && !in.backwards {
				if in.takes.has(text[at]) {
					at++
					continue
				}
				at = -1
			} else {
				at = m.takeExactly(in, at, 1)
			}
		case opRun:
			at = m.takeRun(in, pc-1, at)
		case opFork:
			pc = in.second
			if in.next.allows(text, at) {
				m.stack = append(m.stack, frame{kind: resume, pc: int32(in.second), at: at})
				pc = in.first
			}
		case opJump:
			pc = in.first
		case opSave:
			m.set(in.register, at)
		case opAssert:
			if !in.anchor.holds(m, at) {
				at = -1
			}
		case opReference:
			at = m.takeAgain(in.register, at)
		case opAtomic:
			at = m.runOnce(pc, at)
			pc = in.first
		case opLook:
			if matched := m.runOnce(pc, at) >= 0; matched == in.negated {
				at = -1
			}
			pc = in.first
		case opResetLoop:
			m.set(in.register, 0)
		case opLoop:
			rounds, roundStart := m.registers[in.register], m.registers[in.register+1]
			if rounds < in.low {
				pc = in.first
			} else if rounds == in.high || rounds > 0 && at == roundStart { // an empty round is the last
				pc = in.second
			}
		case opRound:
			m.set(in.register, m.registers[in.register]+1)
			m.set(in.register+1, at)
		case opEnd:
			return at
		}
		if at < 0 {
			pc, at = m.backtrack(base)
			if at < 0 {
				return -1
			}
		}
	}
}

// runOnce is run, but drops the choices that the code leaves, so that nothing backtracks into it.
func (m *machine) runOnce(pc, at int) int {
	base := len(m.stack)
	end := m.run(pc, at)
	kept := slices.DeleteFunc(m.stack[base:], func(f frame) bool { return f.kind != restore })
	m.stack = m.stack[:base+len(kept)]
	return end
}

func (m *machine) set(register, value int) {
	m.stack = append(m.stack, frame{kind: restore, pc: int32(register), at: m.registers[register]})
	m.registers[register] = value
}

// backtrack undoes the work since the latest choice above base, and returns where to go on from.
// At is -1 if no choice is left.
func (m *machine) backtrack(base int) (pc, at int) {
	for len(m.stack) > base {
		f := &m.stack[len(m.stack)-1]
		if f.kind == giveBack {
			if shortened := m.shorten(f); shortened {
				return int(f.pc) + 1, f.at
			}
		}
		m.stack = m.stack[:len(m.stack)-1]
		switch f.kind {
		case resume:
			return int(f.pc), f.at
		case restore:
			m.registers[f.pc] = f.at
		}
	}
	return 0, -1
}

// shorten gives back characters of a run until the rest may match, and reports whether it got there.
func (m *machine) shorten(f *frame) bool {
	run := &m.code[f.pc]
	for f.at != f.stop {
		m.steps--
		_, f.at = m.neighbour(f.at, !run.backwards)
		if run.next.allows(m.text, f.at) {
			return true
		}
	}
	return false
}

// neighbour returns the character after at, or the one before it, and the position on its other side.
// At either end of the text that character is end.
func (m *machine) neighbour(at int, before bool) (r rune, beyond int) {
	switch {
	case before && at > 0:
		if b := m.text[at-1]; b < utf8.RuneSelf {
			return rune(b), at - 1
		}
		r, size := utf8.DecodeLastRune(m.text[:at])
		return r, at - size
	case !before && at < len(m.text):
		r, size := utf8.DecodeRune(m.text[at:])
		return r, at + size
	}
	return end, at
}

// take passes over up to most characters of an instruction's class. It returns where it stopped, and
// how many it took.
func (m *machine) take(in *instruction, at, most int) (stop, count int) {
	for text := m.text; count < most; count++ {
		if at < len(text) && text[at] < utf8.RuneSelf && !in.backwards {
			if !in.takes.has(text[at]) {
				break
			}
			at++
			continue
		}
		r, beyond := m.neighbour(at, in.backwards)
		if !in.class.has(r) {
			break
		}
		at = beyond
	}
	m.steps -= count
	return at, count
}

// takeExactly returns the position after n characters of an instruction's class, or -1.
func (m *machine) takeExactly(in *instruction, at, n int) int {
	if stop, count := m.take(in, at, n); count == n {
		return stop
	}
	return -1
}

// takeRun returns the end of the longest run for the instruction at pc, or -1.
func (m *machine) takeRun(in *instruction, pc, at int) int {
	shortest := m.takeExactly(in, at, in.low)
	if shortest < 0 {
		return -1
	}
	longest, extra := m.take(in, shortest, in.high-in.low)
	if extra > 0 && !in.possessive {
		m.stack = append(m.stack, frame{giveBack, int32(pc), longest, shortest})
	}
	return longest
}

// takeAgain returns the position after a repeat of the group that starts at register, or -1.
func (m *machine) takeAgain(register, at int) int {
	from, to := m.registers[register], m.registers[register+1]
	if to < 0 {
		return -1
	}
	for from < to {
		m.steps--
		var want, got rune
		want, from = m.neighbour(from, false)
		got, at = m.neighbour(at, false)
		if got != want {
			return -1
		}
	}
	return at
}
