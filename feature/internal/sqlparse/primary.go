package sqlparse

import (
	"slices"
	"strings"
)

var reserved = []string{"FROM", "WHERE", "AND", "OR", "WHEN", "THEN", "ELSE", "AS"}

func (p *parser) primary() *Expr {
	t, after := p.peek(), p.ahead(1)
	switch {
	case t.kind == numberToken:
		return p.node(t.start, Number, p.take().text)
	case t.key == "-" && after.kind == numberToken:
		p.take()
		return p.node(t.start, Number, "-"+p.take().text)
	case t.kind == stringToken:
		var joined strings.Builder
		for p.peek().kind == stringToken {
			joined.WriteString(p.take().text)
		}
		return p.node(t.start, String, joined.String())
	case t.key == "SELECT" || t.key == "EXISTS" && p.ahead(2).key == "SELECT":
		p.refuse("a subquery")
	case p.accept("("):
		inner := p.expr()
		p.expect(")")
		return inner
	case t.key == "TRUE" || t.key == "FALSE" || t.key == "NULL":
		return p.node(t.start, Keyword, p.take().key)
	case p.accept("CASE"):
		return p.cases(t.start)
	case p.accept("CAST", "("):
		return p.cast(t.start, Cast)
	case p.accept("TRY_CAST", "("):
		return p.cast(t.start, TryCast)
	case slices.Contains([]string{"DATE", "TIMESTAMP", "TIMESTAMP_NTZ", "TIMESTAMP_LTZ"}, t.key) && after.kind == stringToken:
		p.take()
		return p.node(t.start, Cast, t.key, p.primary())
	case t.key == "INTERVAL" && (after.kind == stringToken || after.kind == numberToken || after.key == "-" && p.ahead(2).kind == numberToken):
		p.take()
		return p.interval(t.start)
	case t.key == "CURRENT_DATE" || t.key == "CURRENT_TIMESTAMP":
		p.refuse(t.text)
	case p.isName() && !slices.Contains(reserved, t.key):
		return p.columnOrCall()
	default:
		p.want("a value")
	}
	return new(Expr)
}

func (p *parser) cases(start int) *Expr {
	kind := Case
	var args []*Expr
	if p.peek().key != "WHEN" {
		kind = Switch
		args = append(args, p.expr())
	}
	p.expect("WHEN")
	for more := true; more; more = p.accept("WHEN") {
		args = append(args, p.expr())
		p.expect("THEN")
		args = append(args, p.expr())
	}
	otherwise := p.node(start, Keyword, "NULL")
	if p.accept("ELSE") {
		otherwise = p.expr()
	}
	p.expect("END")
	return p.node(start, kind, "", append(args, otherwise)...)
}

func (p *parser) cast(start int, kind Kind) *Expr {
	value := p.expr()
	p.expect("AS")
	to := p.typeName(0)
	p.expect(")")
	return p.node(start, kind, to, value)
}

// typeName reads a type that lies within so many arrays.
func (p *parser) typeName(depth int) string {
	const maxDepth = 8
	if depth < maxDepth && p.accept("ARRAY", "<") {
		element := p.typeName(depth + 1)
		if t := p.peek(); t.key == ">>" || t.key == ">>>" {
			p.tokens[p.next].key = t.key[1:]
		} else {
			p.expect(">")
		}
		return "ARRAY<" + element + ">"
	}
	name := strings.ToUpper(p.name())
	if !p.accept("(") {
		return name
	}
	name += "(" + p.take().text
	if p.accept(",") {
		name += "," + p.take().text
	}
	p.expect(")")
	return name + ")"
}

// interval reads amounts with units, as in 1 DAY 2 HOURS, '1' DAY or '1 day'.
func (p *parser) interval(start int) *Expr {
	var words []string
	for {
		t := p.peek()
		if t.kind != numberToken && t.kind != stringToken && (words != nil || t.key != "-") {
			break
		}
		words = append(words, strings.Fields(p.primary().Text)...)
		if len(words)%2 == 1 {
			words = append(words, p.name())
		}
	}
	var parts []*Expr
	for pair := range slices.Chunk(words, 2) {
		unit := strings.TrimSuffix(strings.ToUpper(pair[1]), "S")
		parts = append(parts, p.node(start, Named, unit, p.node(start, Number, pair[0])))
	}
	return p.node(start, Interval, "", parts...)
}

func (p *parser) columnOrCall() *Expr {
	start := p.peek().start
	length := 1
	for p.ahead(length).key == "." && p.ahead(length+1).kind != symbolToken {
		length += 2
	}
	if p.ahead(length).key != "(" {
		return p.node(start, Column, p.name())
	}
	parts := []string{p.name()}
	for p.accept(".") {
		parts = append(parts, p.name())
	}
	name := strings.Join(parts, ".")
	p.expect("(")
	name, args := p.arguments(name)
	p.expect(")")
	if p.peek().key == "OVER" {
		p.refuse("a window (OVER)")
	}
	return p.node(start, Call, name, args...)
}

// arguments reads those of a call. A form with keywords, such as EXTRACT(YEAR FROM d), may call another function.
func (p *parser) arguments(name string) (string, []*Expr) {
	t, upper := p.peek(), strings.ToUpper(name)
	switch {
	case t.key == ")":
		return name, nil
	case t.key == "*" || t.key == "DISTINCT":
		p.refuse("the aggregate " + name)
	case upper == "EXTRACT" && p.ahead(1).key == "FROM":
		part := p.node(t.start, String, p.name())
		p.take()
		return "date_part", []*Expr{part, p.expr()}
	case upper == "TRIM" && (t.key == "BOTH" || t.key == "LEADING" || t.key == "TRAILING") && p.ahead(1).key != ")":
		name = map[string]string{"BOTH": "trim", "LEADING": "ltrim", "TRAILING": "rtrim"}[p.take().key]
		if p.accept("FROM") {
			return name, []*Expr{p.expr()}
		}
	case upper == "POSITION":
		args := []*Expr{p.nested(p.value)}
		if !p.accept("IN") {
			p.expect(",")
		}
		return name, append(args, p.list(p.expr)...)
	}
	args := p.list(p.argument)
	if (upper == "TRIM" || upper == "SUBSTRING" || upper == "SUBSTR") && p.accept("FROM") {
		args = append(args, p.expr())
		if p.accept("FOR") {
			args = append(args, p.expr())
		}
	}
	return name, args
}

func (p *parser) argument() *Expr {
	start := p.peek().start
	if p.ahead(1).key == "->" || p.peek().key == "(" && p.ahead(2).key == "," && p.ahead(5).key == "->" {
		p.failAt(start, Unsupported("a lambda is not supported; register a Go function and call that"))
	}
	if p.ahead(1).key != "=>" {
		return p.expr()
	}
	name := p.name()
	p.take()
	return p.node(start, Named, name, p.expr())
}
