package sqlparse

import "slices"

func (p *parser) expr() *Expr {
	return p.nested(func() *Expr {
		return p.chain([]string{"OR"}, func() *Expr { return p.chain([]string{"AND"}, p.negation) })
	})
}

// chain reads operands with any of the operators between them, and groups them from the left.
func (p *parser) chain(operators []string, operand func() *Expr) *Expr {
	start := p.peek().start
	left := operand()
	for slices.Contains(operators, p.peek().key) {
		operator := p.take().key
		right := operand()
		left = p.node(start, Operator, operator, left, right)
	}
	return left
}

func (p *parser) negation() *Expr {
	start := p.peek().start
	if p.accept("NOT") || p.accept("!") {
		return p.node(start, Operator, "NOT", p.nested(p.negation))
	}
	return p.predicate()
}

func (p *parser) predicate() *Expr {
	start := p.peek().start
	value := p.value()
	is := p.accept("IS")
	negated := p.accept("NOT")
	var test *Expr
	switch key := p.peek().key; {
	case is && p.accept("DISTINCT", "FROM"):
		negated = !negated
		test = p.node(start, Operator, "<=>", value, p.value())
	case is && (p.accept("NULL") || p.accept("UNKNOWN")):
		test = p.node(start, Operator, "IS NULL", value)
	case is && (key == "TRUE" || key == "FALSE"):
		test = p.node(start, Operator, "<=>", value, p.primary())
	case is:
		p.want("NULL, TRUE, FALSE or DISTINCT FROM")
	case p.accept("BETWEEN"):
		low := p.value()
		p.expect("AND")
		test = p.node(start, Operator, "BETWEEN", value, low, p.value())
	case p.accept("IN"):
		test = p.node(start, Operator, "IN", append([]*Expr{value}, p.bracketed()...)...)
	case key == "LIKE" || key == "ILIKE" || key == "RLIKE" || key == "REGEXP":
		p.take()
		args := []*Expr{value, p.value()}
		if p.accept("ESCAPE") {
			args = append(args, p.primary())
		}
		test = p.node(start, Call, key, args...)
	case negated:
		p.want("BETWEEN, IN, LIKE or RLIKE")
	}
	if test == nil {
		return value
	}
	if negated {
		return p.node(start, Operator, "NOT", test)
	}
	return test
}

// bracketed reads a list in brackets.
func (p *parser) bracketed() []*Expr {
	p.expect("(")
	list := p.list(p.expr)
	p.expect(")")
	return list
}

// precedence lists the operators between values, from the loosest to the tightest.
var precedence = [][]string{
	{"=", "==", "<=>", "<>", "!=", "<", "<=", ">", ">="},
	{"|"}, {"^"}, {"&"}, {"<<", ">>", ">>>"}, {"+", "-", "||"}, {"*", "/", "%", "DIV"},
}

func (p *parser) value() *Expr { return p.level(0) }

func (p *parser) level(n int) *Expr {
	if n == len(precedence) {
		return p.signed()
	}
	return p.chain(precedence[n], func() *Expr { return p.level(n + 1) })
}

func (p *parser) signed() *Expr {
	t := p.peek()
	isNegativeNumber := t.key == "-" && p.ahead(1).kind == numberToken
	if isNegativeNumber || t.key != "-" && t.key != "+" && t.key != "~" {
		return p.postfixed()
	}
	p.take()
	return p.node(t.start, Operator, t.key, p.nested(p.signed))
}

func (p *parser) postfixed() *Expr {
	start := p.peek().start
	e := p.primary()
	for {
		switch {
		case p.accept("."):
			e = p.node(start, Field, p.name(), e)
		case p.accept("::"):
			e = p.node(start, Cast, p.typeName(0), e)
		case p.accept("["):
			index := p.expr()
			p.expect("]")
			e = p.node(start, Item, "", e, index)
		default:
			return e
		}
	}
}
