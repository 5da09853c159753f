// Package sqleval gives SQL expressions Spark's types, and computes them a chunk at a time.
//
// Binding turns the syntax into a tree of typed nodes, which is one kernel. A node computes all the
// rows of a chunk into a buffer of its own. Branches are kept by guards: a row that a guard shuts
// out is not live, so it cannot fail and no user's function sees it.
package sqleval

import (
	"errors"
	"slices"

	"github.com/stagecraft/stagecraft/feature/internal/decimal"
	"github.com/stagecraft/stagecraft/feature/internal/sqlparse"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// A node is a typed expression.
type node struct {
	typ  types.DataType
	args []*node
	// eval returns a column with a value for each live row of the frame. It runs at most once a chunk.
	eval func(*frame) (*colbuf.Column, error)

	value     *colbuf.Column // the one row of a constant
	input     *input         // of a column that is read as it is
	isLiteral bool
	// ownsResult is set if eval fills its column anew for each chunk, so the caller may take its memory.
	ownsResult bool
	// units, if set, is a faster form of a decimal: its digits as a bigint. It may overflow.
	units *node
}

// A frame is one worker's memory for a tree.
type frame struct {
	rows   int
	inputs []*colbuf.Column
	cells  []*cell
	guards []guard
	pieces []*colbuf.Column // of the inputs, for a chunk that is computed a part at a time
}

// A cell is one worker's memory for a node.
type cell struct {
	*frame
	place
	out *colbuf.Column
	in  []*colbuf.Column // the values of the arguments

	row     int
	buffer  []byte
	choices []int32
	indices []int
	state   any
}

// A place is what a node needs to report a fault.
type place struct {
	text    string
	at      int
	lenient bool // an invalid value gives null
}

func (p place) locate(err error) error {
	if _, isLocated := errors.AsType[*sqlparse.Error](err); isLocated || p.text == "" {
		return err
	}
	return &sqlparse.Error{Text: p.text, At: p.at, Err: err}
}

// An invalid is the error for a value that ANSI mode refuses, and that otherwise gives null.
type invalid string

func (i invalid) Error() string { return string(i) }

// stateOf returns the cell's T, which is zero at first.
func stateOf[T any](s *cell) *T {
	state, ok := s.state.(*T)
	if !ok {
		state = new(T)
		s.state = state
	}
	return state
}

// A guard lets some rows into the nodes that are computed while it is in force.
type guard struct {
	admits  admission
	column  *colbuf.Column
	choices []int32
	choice  int32
}

type admission uint8

const (
	notNull admission = iota
	notTrue
	notFalse
	chosen
)

// isLive reports whether every guard lets the row in. Kernels of numbers ask only of a row that fails.
func (f *frame) isLive(row int) bool {
	for i := range f.guards {
		if !f.guards[i].lets(row) {
			return false
		}
	}
	return true
}

func (g *guard) lets(row int) bool {
	switch g.admits {
	case chosen:
		return g.choices[row] == g.choice
	case notNull:
		return !g.column.IsNull(row)
	}
	return g.column.IsNull(row) || g.column.Bools()[row] == (g.admits == notFalse)
}

// under computes n with one more guard.
func (f *frame) under(g guard, n *node) (*colbuf.Column, error) {
	f.guards = append(f.guards, g)
	values, err := n.eval(f)
	f.guards = f.guards[:len(f.guards)-1]
	return values, err
}

// cells returns the function that gives each frame's cell for a new node.
func (c *compiler) cells(t types.DataType, args int) func(*frame) *cell {
	id, where := c.nodes, c.place
	c.nodes++
	return func(f *frame) *cell {
		for len(f.cells) <= id {
			f.cells = append(f.cells, nil)
		}
		if f.cells[id] == nil {
			f.cells[id] = &cell{frame: f, place: where, out: colbuf.New(t), in: make([]*colbuf.Column, args)}
		}
		return f.cells[id]
	}
}

// lazy returns a node whose kernel computes the arguments that it needs, and fills s.out.
func (c *compiler) lazy(t types.DataType, kernel func(s *cell) error, args ...*node) *node {
	cellOf := c.cells(t, len(args))
	return &node{typ: t, args: args, ownsResult: true, eval: func(f *frame) (*colbuf.Column, error) {
		s := cellOf(f)
		s.out.Reset()
		if err := kernel(s); err != nil {
			return nil, s.locate(err)
		}
		return s.out, nil
	}}
}

// eager returns a node whose kernel finds its arguments in s.in.
func (c *compiler) eager(t types.DataType, kernel func(s *cell) error, args ...*node) *node {
	return c.lazy(t, func(s *cell) (err error) {
		for k, arg := range args {
			s.in[k], err = arg.eval(s.frame)
			if err != nil {
				return err
			}
		}
		return kernel(s)
	}, args...)
}

// strict is like eager, but the result is null where an argument is. As in Spark, the arguments
// after a null one cannot fail.
func (c *compiler) strict(t types.DataType, kernel func(s *cell) error, args ...*node) *node {
	return c.lazy(t, func(s *cell) (err error) {
		depth := len(s.guards)
		for k := 0; k < len(args) && err == nil; k++ {
			s.in[k], err = args[k].eval(s.frame)
			if err == nil && s.in[k].HasNulls() {
				s.guards = append(s.guards, guard{admits: notNull, column: s.in[k]})
			}
		}
		if err == nil {
			err = kernel(s)
		}
		for _, g := range s.guards[depth:] {
			s.out.CopyNulls(g.column)
		}
		s.guards = s.guards[:depth]
		return err
	}, args...)
}

// fail reports an invalid value in an existing row of s.out.
func (s *cell) fail(row int, err invalid) error {
	if !s.lenient && s.isLive(row) {
		return err
	}
	s.out.SetNull(row)
	return nil
}

// rowwise returns a strict node that calls f for each live row. F appends one row, or else fails.
func (c *compiler) rowwise(t types.DataType, f func(s *cell) error, args ...*node) *node {
	return c.strict(t, eachRow(f), args...)
}

func eachRow(f func(s *cell) error) func(s *cell) error {
	return func(s *cell) error {
		for s.row = 0; s.row < s.rows; s.row++ {
			if !s.isLive(s.row) {
				s.out.AppendNull()
				continue
			}
			err := f(s)
			if err == nil {
				continue
			}
			if _, isInvalid := errors.AsType[invalid](err); !isInvalid || !s.lenient {
				return err
			}
			s.out.AppendNull()
		}
		return nil
	}
}

// shared computes value once, for a body that uses it several times.
func (c *compiler) shared(value *node, body func(value *node) *node) *node {
	if value.value != nil || value.input != nil {
		return body(value)
	}
	cellOf := c.cells(value.typ, 1)
	result := body(&node{typ: value.typ, eval: func(f *frame) (*colbuf.Column, error) { return cellOf(f).in[0], nil }})
	return &node{typ: result.typ, args: []*node{value, result}, eval: func(f *frame) (_ *colbuf.Column, err error) {
		cellOf(f).in[0], err = value.eval(f)
		if err != nil {
			return nil, err
		}
		return result.eval(f)
	}}
}

// orElse computes fast and, if that fails, slow, which has the same values.
func orElse(fast, slow *node) *node {
	return &node{typ: slow.typ, args: []*node{fast, slow}, ownsResult: fast.ownsResult && slow.ownsResult, eval: func(f *frame) (*colbuf.Column, error) {
		if values, err := fast.eval(f); err == nil {
			return values, nil
		}
		return slow.eval(f)
	}}
}

// constant returns the node whose every row is the one row of value.
func (c *compiler) constant(value *colbuf.Column) *node {
	cellOf := c.cells(value.Type(), 0)
	n := &node{typ: value.Type(), value: value, eval: func(f *frame) (_ *colbuf.Column, err error) {
		out := cellOf(f).out
		if out.Len() == f.rows {
			return out, nil
		}
		out.Reset()
		err = out.AppendRows(value, 0, min(f.rows, 1))
		for out.Len() < f.rows && err == nil {
			err = out.AppendRows(out, 0, min(out.Len(), f.rows-out.Len()))
		}
		return out, err
	}}
	if n.typ.Kind() == types.KindDecimal && !value.IsNull(0) {
		var number decimal.Number
		number.Parse(value.LentText(0))
		if units, fits := number.Units(); fits {
			n.units = c.number(units)
		}
	}
	return n
}

// folded returns n as a constant, if its arguments are and it does not fail.
func (c *compiler) folded(n *node) *node {
	if n.value != nil || len(n.args) == 0 || slices.ContainsFunc(n.args, func(arg *node) bool { return arg.value == nil }) {
		return n
	}
	value, err := n.eval(&c.folding)
	if err != nil {
		return n
	}
	return c.constant(value)
}
