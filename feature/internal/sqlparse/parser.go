package sqlparse

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A parser keeps its first error. After that it sees only the end of the text, so every loop ends.
type parser struct {
	text   string
	tokens []token
	next   int
	depth  int
	err    error
}

func newParser(text string) *parser {
	p := &parser{text: text}
	if len(text) > MaxBytes {
		p.err = fmt.Errorf("%w: the text has %d bytes, and the limit is %d", ErrSyntax, len(text), MaxBytes)
	} else if !utf8.ValidString(text) {
		p.err = fmt.Errorf("%w: the text is not UTF-8", ErrSyntax)
	}
	p.scan()
	return p
}

// ParseExpr reads one expression.
func ParseExpr(text string) (*Expr, error) {
	p := newParser(text)
	e := p.expr()
	p.finish("an operator or the end; a name with spaces goes in `backticks`")
	return e, p.err
}

// ParseList reads expressions with commas between them. There may be none.
func ParseList(text string) ([]*Expr, error) {
	p := newParser(text)
	if p.peek().kind == endToken {
		return nil, p.err
	}
	list := p.list(p.expr)
	p.finish("a comma or the end")
	return list, p.err
}

// ParseSelect reads a statement.
func ParseSelect(text string) (*Select, error) {
	p := newParser(text)
	s := &Select{Table: []string{"__THIS__"}}
	p.refuseClause()
	p.expect("SELECT")
	p.refuseClause()
	p.accept("ALL")
	for more := true; more; more = p.accept(",") {
		s.Items = append(s.Items, p.selectItem())
	}
	p.expect("FROM")
	if p.peek().key == "(" {
		p.refuse("a subquery")
	}
	if !strings.EqualFold(p.peek().text, "__THIS__") {
		p.refuse("a table other than __THIS__")
	}
	p.take()
	if alias := p.alias(); alias != "" {
		s.Table = append(s.Table, alias)
	}
	if p.peek().key == "," {
		p.refuse("JOIN")
	}
	if p.accept("WHERE") {
		s.Where = p.expr()
	}
	p.refuseClause()
	p.accept(";")
	p.finish("WHERE or the end")
	return s, p.err
}

// clauses names what each keyword starts that works on more than one row.
var clauses = map[string]string{
	"JOIN": "JOIN", "INNER": "JOIN", "LEFT": "JOIN", "RIGHT": "JOIN", "FULL": "JOIN", "CROSS": "JOIN", "NATURAL": "JOIN",
	"SEMI": "JOIN", "ANTI": "JOIN", "GROUP": "GROUP BY", "HAVING": "HAVING", "ORDER": "ORDER BY", "SORT": "SORT BY",
	"CLUSTER": "CLUSTER BY", "DISTRIBUTE": "DISTRIBUTE BY", "LIMIT": "LIMIT", "OFFSET": "OFFSET", "UNION": "UNION",
	"INTERSECT": "INTERSECT", "EXCEPT": "EXCEPT", "MINUS": "MINUS", "WINDOW": "a window", "LATERAL": "LATERAL VIEW",
	"PIVOT": "PIVOT", "UNPIVOT": "UNPIVOT", "TABLESAMPLE": "TABLESAMPLE", "DISTINCT": "DISTINCT", "WITH": "a subquery (WITH)",
}

func (p *parser) refuseClause() {
	t, after := p.peek(), p.ahead(1)
	isName := after.kind == symbolToken && t.key != "DISTINCT" && p.next == 1 || after.key == "FROM" || after.key == "AS"
	if clause, ok := clauses[t.key]; ok && !isName {
		p.refuse(clause)
	}
}

func (p *parser) refuse(what string) {
	p.failAt(p.peek().start, Unsupported("%s is not supported: each row's result must come from that row alone", what))
}

func (p *parser) selectItem() SelectItem {
	if p.isName() && p.ahead(1).key == "." && p.ahead(2).key == "*" {
		if !p.namesTable(p.peek().text) {
			p.failAt(p.peek().start, Unsupported("the star of a struct is not supported; list its fields"))
		}
		p.next += 2
	}
	if !p.accept("*") {
		return SelectItem{Expr: p.expr(), Alias: p.alias()}
	}
	var star SelectItem
	if p.accept("EXCEPT") {
		p.expect("(")
		for more := true; more; more = p.accept(",") {
			star.Except = append(star.Except, p.name())
		}
		p.expect(")")
	}
	return star
}

// namesTable reports whether name is __THIS__, or follows it as its alias.
func (p *parser) namesTable(name string) bool {
	for i, t := range p.tokens {
		if strings.EqualFold(t.text, "__THIS__") && t.kind != stringToken {
			near := p.tokens[i:min(i+3, len(p.tokens))]
			if slices.ContainsFunc(near, func(t token) bool { return strings.EqualFold(t.text, name) }) {
				return true
			}
		}
	}
	return false
}

func (p *parser) alias() string {
	if p.accept("AS") {
		return p.name()
	}
	t := p.peek()
	isLastItem := p.ahead(1).key == "FROM" || p.ahead(1).key == ","
	if !p.isName() || t.key == "FROM" || t.key == "WHERE" || clauses[t.key] != "" && !isLastItem {
		return ""
	}
	return p.name()
}

func (p *parser) peek() token { return p.ahead(0) }

func (p *parser) ahead(n int) token {
	if p.err != nil || p.next+n >= len(p.tokens) {
		return p.tokens[len(p.tokens)-1]
	}
	return p.tokens[p.next+n]
}

func (p *parser) take() token {
	t := p.peek()
	if t.kind != endToken {
		p.next++
	}
	return t
}

// accept takes the given words or symbols, if they come next.
func (p *parser) accept(keys ...string) bool {
	for i, key := range keys {
		if p.ahead(i).key != key {
			return false
		}
	}
	p.next += len(keys)
	return true
}

func (p *parser) expect(key string) {
	if !p.accept(key) {
		p.want(key)
	}
}

func (p *parser) isName() bool { return p.peek().kind == wordToken || p.peek().kind == quotedToken }

func (p *parser) name() string {
	if !p.isName() || p.peek().text == "" {
		p.want("a name")
	}
	return p.take().text
}

func (p *parser) list(item func() *Expr) (items []*Expr) {
	for more := true; more; more = p.accept(",") {
		items = append(items, item())
	}
	return items
}

func (p *parser) finish(wanted string) {
	if p.peek().kind != endToken {
		p.want(wanted)
	}
}

func (p *parser) want(what string) {
	p.failAt(p.peek().start, fmt.Errorf("%w: want %s", ErrSyntax, what))
}

func (p *parser) failAt(at int, err error) {
	if p.err == nil {
		p.err = &Error{p.text, at, err}
	}
}

// node returns an expression that runs from start to the last token taken.
func (p *parser) node(start int, kind Kind, text string, args ...*Expr) *Expr {
	return &Expr{kind, text, args, start, max(start, p.tokens[max(p.next-1, 0)].end)}
}

// nested calls parse one level deeper.
func (p *parser) nested(parse func() *Expr) *Expr {
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > MaxNesting {
		p.failAt(p.peek().start, fmt.Errorf("%w: the nesting is deeper than the limit of %d", ErrSyntax, MaxNesting))
		return new(Expr)
	}
	return parse()
}
