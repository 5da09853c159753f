package types

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/apache/arrow-go/v18/arrow"
)

// MaxDepth is the deepest nesting of arrays, maps and structs that is read from a file.
const MaxDepth = 64

func (t *dataType) String() string {
	var parts []string
	for _, child := range t.children {
		part := child.Type.String()
		if t.kind == KindStruct {
			part = quoteName(child.Name) + ":" + part
		}
		parts = append(parts, part)
	}
	switch t.kind {
	case KindInvalid:
		return "invalid"
	case KindDecimal:
		return t.name
	case KindOther:
		return "other(" + strconv.Quote(t.name) + ")"
	case KindArray:
		return "array<" + parts[0] + ">"
	case KindMap:
		return "map<" + strings.Join(parts, ",") + ">"
	case KindStruct:
		return "struct<" + strings.Join(parts, ",") + ">"
	}
	return scalars[t.kind].name
}

func quoteName(name string) string {
	if name == "" || strings.ContainsFunc(name, endsWord) {
		return strconv.Quote(name)
	}
	return name
}

func endsWord(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// Parse reads a type as [DataType.String] writes it: boolean, int8 to int64, uint8 to uint64,
// float, double, decimal(p,s), string, bytes, date, timestamp, duration, vector, array<T>, map<K,V> or
// struct<name:T,...>. It also reads timestamp_ntz, Spark's name for [ClockTime].
func Parse(text string) (DataType, error) {
	p := parser{rest: text}
	t := p.dataType(0)
	if p.err == nil && strings.TrimSpace(p.rest) != "" {
		p.err = errors.New("text follows the type")
	}
	if p.err == nil {
		p.err = t.Err()
	}
	if p.err != nil {
		return nil, fmt.Errorf("type %.80q: %w", text, p.err)
	}
	return t, nil
}

// A parser keeps its first error and consumes nothing after it.
type parser struct {
	rest string
	err  error
}

func (p *parser) dataType(depth int) DataType {
	if depth > MaxDepth {
		return p.fail(fmt.Errorf("nested more than %d deep", MaxDepth))
	}
	name := p.word()
	var children []Field
	switch name {
	case "array", "map", "struct":
		p.expect("<")
		for p.err == nil && !p.accept(">") {
			var child Field
			if len(children) > 0 {
				p.expect(",")
			}
			if name == "struct" {
				child.Name = p.word()
				p.expect(":")
			}
			child.Type = p.dataType(depth + 1)
			children = append(children, child)
		}
	case "decimal":
		p.expect("(")
		precision := p.integer()
		p.expect(",")
		scale := p.integer()
		p.expect(")")
		return FromArrow(&arrow.Decimal256Type{Precision: precision, Scale: scale})
	case "timestamp_ntz":
		return clockTime()
	case "other":
		p.expect("(")
		t := &dataType{kind: KindOther, name: p.word(), storage: arrow.Null}
		p.expect(")")
		return t
	}
	switch {
	case name == "array" && len(children) == 1:
		return ArrayOf(children[0].Type)
	case name == "map" && len(children) == 2:
		return MapOf(children[0].Type, children[1].Type)
	case name == "struct":
		return StructOf(children...)
	}
	for kind, s := range scalars {
		if s.name == name {
			return scalar(kind)
		}
	}
	return p.fail(errors.New("want boolean, int8 to int64, uint8 to uint64, float, double, string, bytes, " +
		"date, timestamp, duration, vector, array<T>, map<K,V> or struct<name:T,...>"))
}

// word consumes a bare or quoted name.
func (p *parser) word() string {
	p.rest = strings.TrimSpace(p.rest)
	if quoted, err := strconv.QuotedPrefix(p.rest); err == nil {
		p.rest = p.rest[len(quoted):]
		word, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it
		return word
	}
	end := strings.IndexFunc(p.rest, endsWord)
	if end < 0 {
		end = len(p.rest)
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	return word
}

func (p *parser) integer() int32 {
	sign := ""
	if p.accept("-") {
		sign = "-"
	}
	n, err := strconv.ParseInt(sign+p.word(), 10, 16)
	if err != nil {
		p.fail(errors.New("want decimal(precision,scale)"))
	}
	return int32(n)
}

func (p *parser) accept(token string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimSpace(p.rest), token)
	return found
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.fail(fmt.Errorf("want %q before %.20q", token, p.rest))
	}
}

func (p *parser) fail(err error) DataType {
	if p.err == nil {
		p.rest = ""
		p.err = err
	}
	return invalid(p.err)
}
