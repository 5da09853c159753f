package csvio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/io/internal/textfile"
	"github.com/stagecraft/stagecraft/types"
)

// A survey is what some rows have shown of each of the file's columns.
type survey struct {
	columns []cell.Evidence
	total   bool // the first column has a word such as Total, which its evidence leaves out
}

// survey looks at the columns at the given positions. It returns what it saw before any error.
func (f *file) survey(chunk textfile.Chunk, positions []int) (*survey, error) {
	s := &survey{columns: make([]cell.Evidence, len(f.names))}
	var b block
	var unused []float64
	return s, f.eachBlock(chunk, &b, func() error {
		for _, position := range positions {
			e := &s.columns[position]
			var news []int32 // the rows that may show something
			if mark, ok := e.Knows(); ok {
				unused = slices.Grow(unused[:0], b.rows())[:b.rows()]
				news = shortNumbers(&b, unused, position, mark)
			} else if !e.IsText() {
				news = b.everyRow()
			}
			for i := 0; i < len(news) && !e.IsText(); i++ {
				field := b.field(news[i], position)
				if b.isNull(field) {
					continue
				}
				text, offset := b.bytes(field), b.offset+int64(field.Start)
				if position == 0 && b.width > 1 && isTotal(text) {
					s.total = true
				} else {
					e.Observe(text, offset, f.dateOrder)
				}
			}
		}
		return nil
	})
}

func (s *survey) merge(later *survey) {
	for position := range s.columns {
		s.columns[position].Merge(&later.columns[position])
	}
	s.total = s.total || later.total
}

// decimal returns the decimal mark that the columns of numbers agree on, or else 0.
func (s *survey) decimal(separator byte) (mark byte) {
	for _, e := range s.columns {
		own := e.Decimal()
		if own == 0 || own == ',' && separator == ',' { // there "1,5" is as likely a list
			continue
		}
		if t, _ := e.Type(cell.Notation{Decimal: own}); t == nil || t.Kind() != types.KindDouble {
			continue
		}
		if mark != 0 && mark != own {
			return 0
		}
		mark = own
	}
	return mark
}

// dateOrder returns the order that the columns of dates agree on, or else "".
func (s *survey) dateOrder() (order string) {
	for _, e := range s.columns {
		if own := e.DateOrder(); own != "" && !e.IsText() {
			if order != "" && order != own {
				return ""
			}
			order = own
		}
	}
	return order
}

// infer settles the type and notation of the wanted columns. It looks at the first rows, and goes
// on through the file only while a column needs that.
func (f *file) infer(ctx context.Context, wanted []int, given []types.DataType) error {
	all := make([]int, len(f.names))
	for position := range all {
		all[position] = position
	}
	s, malformed := f.survey(f.first, all)
	open := f.unsettled(s, wanted, given)
	if malformed != nil && len(open) > 0 {
		return malformed
	}
	if len(open) > 0 && !f.first.Last {
		for later, err := range textfile.Map(ctx, f.input, f.cutter(), func(chunk textfile.Chunk) (*survey, error) { return f.survey(chunk, open) }) {
			if err != nil {
				return err
			}
			if s.merge(later); len(f.unsettled(s, open, given)) == 0 {
				break
			}
		}
	}
	leading, _ := s.columns[0].Type(cell.Notation{Decimal: '.', DateOrder: cell.DayFirst})
	f.refuseTotals = len(f.names) > 1 && s.columns[0].HasValues() && !types.String.Equal(leading) && !types.String.Equal(given[0])
	var err error
	f.columns, err = f.settle(s, wanted, given)
	return err
}

// unsettled returns the columns that later rows may tell more of: those without a type that are not
// yet known to be text, and those with one that would fail for a doubt.
func (f *file) unsettled(s *survey, positions []int, given []types.DataType) []int {
	shared := f.sharedNotation(s)
	return slices.DeleteFunc(slices.Clone(positions), func(position int) bool {
		e, t := &s.columns[position], given[position]
		if t == nil {
			return e.IsText()
		}
		_, err := e.Type(f.notation(e, shared, true))
		return err == nil || !t.Kind().IsNumeric() && t.Kind() != types.KindDate && t.Kind() != types.KindTimestamp
	})
}

// sharedNotation returns what holds for a column whose own cells leave it open.
func (f *file) sharedNotation(s *survey) cell.Notation {
	shared := cell.Notation{Decimal: s.decimal(f.separator), DateOrder: s.dateOrder()}
	if shared.Decimal == 0 && f.separator != ';' {
		shared.Decimal, shared.Assumed = '.', true
	}
	return shared
}

// notation returns what the options say, or else what a column's cells show, or else shared.
func (f *file) notation(e *cell.Evidence, shared cell.Notation, typed bool) cell.Notation {
	n, own := shared, e.Decimal()
	// A column of "1,5" among decimal points, or between commas, may not be numbers at all.
	doubtful := own == ',' && !typed && (f.separator == ',' || shared.Decimal != ',')
	if mark := cmp.Or(byte(f.decimal), own); f.decimal != 0 || own != 0 && !doubtful {
		n.Decimal, n.Assumed = mark, false
	} else if doubtful && f.separator != ',' {
		n.Decimal = 0
	}
	n.DateOrder = cmp.Or(f.dateOrder, e.DateOrder(), shared.DateOrder)
	return n
}

func (f *file) settle(s *survey, wanted []int, given []types.DataType) ([]source, error) {
	shared, columns := f.sharedNotation(s), make([]source, len(wanted))
	for k, position := range wanted {
		e, name, t := &s.columns[position], f.names[position], given[position]
		n := f.notation(e, shared, t != nil)
		inferred, err := e.Type(n)
		switch {
		case t != nil:
			if err == nil && t.Kind() == types.KindTimestamp && inferred.Kind() == types.KindTimestamp {
				t = inferred // the same type, stored as the file has it: without a zone, or in nanoseconds
			}
		case err != nil:
			return nil, &textfile.Fault{Offset: e.Doubt.Offset, Column: name, Err: fmt.Errorf("%s %w, or keep the column as text with %s",
				cell.Quote([]byte(e.Doubt.Text)), doubt(err), typeFlag)}
		case position == 0 && s.total && !e.HasValues():
			t = types.String
		default:
			t = inferred
		}
		columns[k] = source{types.Field{Name: name, Type: t}, position, n}
	}
	return columns, nil
}

// doubt words [cell.ErrDecimal] or [cell.ErrDateOrder], to follow a value.
func doubt(err error) error {
	if errors.Is(err, cell.ErrDecimal) {
		return fmt.Errorf("depends on whether the decimal mark is a point or a comma; give it with %s", decimalFlag)
	}
	return fmt.Errorf("depends on the order of day, month and year; give dmy, mdy or ymd with %s", dateOrderFlag)
}
