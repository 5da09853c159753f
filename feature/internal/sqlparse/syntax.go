// Package sqlparse reads the row-wise part of Spark SQL: an expression, or a SELECT from __THIS__.
// It knows nothing of types or functions.
package sqlparse

import (
	"errors"
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"
)

// The limits on a text.
const (
	MaxBytes   = 256 << 10
	MaxNesting = 200 // of brackets, calls, CASEs and prefix operators
)

// A Kind is a form of expression.
type Kind uint8

// The kinds, with what their Text and Args hold.
const (
	Column   Kind = iota // its name
	Number               // as written, in upper case
	String               // its value
	Keyword              // TRUE, FALSE or NULL
	Call                 // the function's name; the arguments
	Named                // the name of an argument; its value
	Operator             // as in "+", "AND", "IN" or "IS NULL"; the operands
	Case                 // no text; conditions and results in turn, and then the ELSE
	Switch               // like Case, but the first is the value that the others are compared with
	Cast                 // the type in upper case, as in "DECIMAL(10,2)"; the value
	TryCast              // likewise
	Field                // the field's name; the struct
	Item                 // no text; the array or map, and the index
	Interval             // no text; for each unit, a Named whose value is a Number
)

// An Expr is an expression, which lies between two bytes of the text.
type Expr struct {
	Kind       Kind
	Text       string
	Args       []*Expr
	Start, End int
}

// All yields e and every expression within it.
func (e *Expr) All() iter.Seq[*Expr] {
	return func(yield func(*Expr) bool) { e.walk(yield) }
}

func (e *Expr) walk(yield func(*Expr) bool) bool {
	if !yield(e) {
		return false
	}
	for _, arg := range e.Args {
		if !arg.walk(yield) {
			return false
		}
	}
	return true
}

// A Select is a statement.
type Select struct {
	Items []SelectItem
	Where *Expr    // nil if there is none
	Table []string // the names that may qualify a column
}

// Expressions returns those of the items and the condition.
func (s *Select) Expressions() (all []*Expr) {
	for _, item := range s.Items {
		if item.Expr != nil {
			all = append(all, item.Expr)
		}
	}
	if s.Where != nil {
		all = append(all, s.Where)
	}
	return all
}

// A SelectItem is an expression with a name, or a star if Expr is nil.
type SelectItem struct {
	Expr   *Expr
	Alias  string
	Except []string // of a star
}

// An Error is a fault at a byte of the text.
type Error struct {
	Text string
	At   int
	Err  error
}

func (e *Error) Error() string {
	before := e.Text[:e.At]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	place := fmt.Sprintf("character %d", utf8.RuneCountInString(line)+1)
	if strings.Contains(e.Text, "\n") {
		place = fmt.Sprintf("line %d, %s", strings.Count(before, "\n")+1, place)
	}
	rest, _, _ := strings.Cut(e.Text[e.At:], "\n")
	if rest == "" {
		return fmt.Sprintf("at %s, the end: %v", place, e.Err)
	}
	return fmt.Sprintf("at %s, %.40q: %v", place, rest, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// ErrSyntax is wrapped by the error for a text that is not SQL, or is past a limit.
var ErrSyntax = errors.New("syntax error")

// Unsupported returns the error for SQL that is valid, but has no meaning here.
func Unsupported(format string, args ...any) error { return unsupported(fmt.Sprintf(format, args...)) }

type unsupported string

func (u unsupported) Error() string { return string(u) }
func (u unsupported) Unwrap() error { return errors.ErrUnsupported }

// DefaultName returns the name of a selected expression that has no alias. It is Spark's for
// columns, fields, casts of those, arithmetic and plain calls.
func (e *Expr) DefaultName(text string) string {
	var name strings.Builder
	if isCast := e.Kind == Cast || e.Kind == TryCast; isCast && (e.Args[0].Kind == Column || e.Args[0].Kind == Field) {
		return e.Args[0].Text
	}
	if e.Kind == Field {
		return e.Text
	}
	e.spell(&name, text)
	return name.String()
}

func (e *Expr) spell(name *strings.Builder, text string) {
	list := func(open, separator string) {
		name.WriteString(open)
		for i, arg := range e.Args {
			if i > 0 {
				name.WriteString(separator)
			}
			arg.spell(name, text)
		}
		name.WriteString(")")
	}
	switch {
	case e.Kind == Column || e.Kind == String || e.Kind == Number:
		name.WriteString(e.Text)
	case e.Kind == Call:
		list(strings.ToLower(e.Text)+"(", ", ")
	case e.Kind == Operator && len(e.Args) == 2:
		list("(", " "+e.Text+" ")
	default:
		name.WriteString(text[e.Start:e.End])
	}
}
