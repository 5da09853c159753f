// Package convert brings a served column to the type that a model was fitted on. A conversion keeps
// each value or fails, except that a number rounds to a fitted float.
package convert

import (
	"fmt"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// A Func appends the rows of src, from start to below end, to dst. After an error dst must be reset.
type Func func(dst, src *colbuf.Column, start, end int) error

// A rowFunc appends one row of src, which is not null.
type rowFunc func(dst, src *colbuf.Column, row int) error

// New returns the conversion between two types, or nil if no value of the one has a sure meaning
// in the other.
func New(from, to types.DataType) Func {
	if keepsEveryValue(from, to) {
		return (*colbuf.Column).AppendRows
	}
	convertRow := newRowFunc(from, to)
	if convertRow == nil {
		return nil
	}
	return eachRow(convertRow)
}

func eachRow(convertRow rowFunc) Func {
	return func(dst, src *colbuf.Column, start, end int) error {
		for row := start; row < end; row++ {
			if src.IsNull(row) {
				dst.AppendNull()
			} else if err := convertRow(dst, src, row); err != nil {
				return err
			}
		}
		return nil
	}
}

// keepsEveryValue reports whether plain widening is right for every value.
func keepsEveryValue(from, to types.DataType) bool {
	if from.Kind() == types.KindNull || from.Equal(to) {
		return true
	}
	mayRound := from.Kind() == types.KindInt64 || from.Kind() == types.KindUint64 || from.Kind() == types.KindDecimal
	return !mayRound && len(to.Children()) == 0 && colbuf.Widens(from, to)
}

func newRowFunc(from, to types.DataType) rowFunc {
	switch f, t := from.Kind(), to.Kind(); {
	case t.IsNumeric() && (f.IsNumeric() || f == types.KindString):
		return toNumber(to)
	case t == types.KindBool && (f.IsNumeric() || f == types.KindString):
		return toBool
	case t == types.KindString && (f.IsInteger() || f == types.KindBool || f == types.KindDate):
		return toText
	case t == types.KindString && f == types.KindBytes, t == types.KindBytes && f == types.KindString:
		return copyText
	case t == types.KindDate && f == types.KindTimestamp:
		return toDate
	case t == types.KindVector && f == types.KindArray && from.Children()[0].Type.Kind().IsNumeric():
		return toVector(New(from.Children()[0].Type, types.Double))
	case t == f && (t == types.KindArray || t == types.KindMap || t == types.KindStruct):
		return toNested(from, to)
	}
	return nil
}

// toText is for the types whose values have just one spelling.
func toText(dst, src *colbuf.Column, row int) error {
	var room [24]byte
	dst.AppendText(string(src.AppendScalar(room[:0], row)))
	return nil
}

func copyText(dst, src *colbuf.Column, row int) error {
	dst.AppendBytes(src.Bytes(row))
	return nil
}

func toDate(dst, src *colbuf.Column, row int) error {
	t := src.Time(row)
	if err := dst.AppendTime(t); err != nil {
		return err
	}
	if !dst.Time(dst.Len() - 1).Equal(t) {
		return fmt.Errorf("it has a time of day, but the model was fitted on %s", dst.Type())
	}
	return nil
}

func toVector(convertElements Func) rowFunc {
	return func(dst, src *colbuf.Column, row int) error {
		start, end := src.Span(row)
		values := colbuf.New(types.Double)
		if err := convertElements(values, src.Child(0), start, end); err != nil {
			return err
		}
		if values.HasNulls() {
			return fmt.Errorf("element %d is null, but the model was fitted on vectors", values.NextNull(0))
		}
		dst.AppendVector(types.Dense(colbuf.Values[float64](values)...))
		return nil
	}
}

// toNested converts each child of an array, a map or a struct. A struct may have fields to spare.
func toNested(from, to types.DataType) rowFunc {
	sources := make([]int, len(to.Children()))
	children := make([]Func, len(to.Children()))
	for k, child := range to.Children() {
		sources[k] = colbuf.FindField(from, child.Name, k)
		if sources[k] < 0 {
			return nil
		}
		children[k] = New(from.Children()[sources[k]].Type, child.Type)
		if children[k] == nil {
			return nil
		}
	}
	isStruct := to.Kind() == types.KindStruct
	return func(dst, src *colbuf.Column, row int) error {
		start, end := row, row+1
		if !isStruct {
			start, end = src.Span(row)
		}
		for k, convertChild := range children {
			if err := convertChild(dst.Child(k), src.Child(sources[k]), start, end); err != nil {
				return err
			}
		}
		dst.EndRow()
		return nil
	}
}
