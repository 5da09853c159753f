package cli

import (
	"cmp"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/types"
)

// A sharedColumn is what the files so far make of one column.
type sharedColumn struct {
	field              types.Field
	typedBy, spelledBy string // the files that settled its type and its notation
	isText             bool   // its type was inferred, so whole numbers may join fractions
}

// admit takes in the column of one more file. Its error follows the column's name.
func (s *sharedColumn) admit(other types.Field, file string) error {
	had, has := s.field.Type, other.Type
	widens := func(from, to types.DataType) bool {
		return from.Kind() == types.KindNull || s.isText && from.Equal(types.Int64) && to.Equal(types.Double)
	}
	isAlike := had.Equal(has) && types.IsClockTime(had) == types.IsClockTime(has)
	switch {
	case isAlike && !s.field.Equal(other):
		return fmt.Errorf("has other labels or slots in %s than in %s", file, s.typedBy)
	case isAlike && arrow.TypeEqual(had.Arrow(), has.Arrow()), widens(has, had):
	case widens(had, has):
		notation := s.field.Notation
		s.field = other
		s.field.Notation = notation
		s.typedBy = file
	case isAlike && types.Plain(had).Err() == nil:
		s.field.Type = finer(types.Plain(had), types.Plain(has))
	case isAlike:
		return fmt.Errorf("is stored as %s in %s, and as %s in %s", had.Arrow(), s.typedBy, has.Arrow(), file)
	case had.Equal(has):
		return fmt.Errorf("has times with a zone in only one of %s and %s", s.typedBy, file)
	case s.isText:
		return fmt.Errorf("is %s in %s, and %s in %s; if both are right, give its type with --type", had, s.typedBy, has, file)
	default:
		return fmt.Errorf("is %s in %s, and %s in %s", had, s.typedBy, has, file)
	}
	return s.admitNotation(other.Notation, file)
}

// finer returns b if it counts time in a smaller unit than a, and otherwise a.
func finer(a, b types.DataType) types.DataType {
	first, hasUnit := a.Arrow().(arrow.TemporalWithUnit)
	second, _ := b.Arrow().(arrow.TemporalWithUnit)
	if hasUnit && second.TimeUnit() > first.TimeUnit() {
		return b
	}
	return a
}

// admitNotation gathers how the files spell the column, which a model records.
func (s *sharedColumn) admitNotation(other *types.Notation, file string) error {
	if s.field.Notation == nil || other == nil {
		s.field.Notation = cmp.Or(s.field.Notation, other)
		return nil
	}
	n := *s.field.Notation
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	switch {
	case differ(n.Decimal, other.Decimal):
		return fmt.Errorf("has the decimal mark %q in %s, and %q in %s", n.Decimal, s.spelledBy, other.Decimal, file)
	case differ(n.DateOrder, other.DateOrder):
		return fmt.Errorf("has dates as %s in %s, and as %s in %s", n.DateOrder, s.spelledBy, other.DateOrder, file)
	case n.Decimal+n.DateOrder == "":
		s.spelledBy = file
	}
	n.Decimal = cmp.Or(n.Decimal, other.Decimal)
	n.Thousands = cmp.Or(n.Thousands, other.Thousands)
	n.DateOrder = cmp.Or(n.DateOrder, other.DateOrder)
	n.Zone = cmp.Or(n.Zone, other.Zone)
	s.field.Notation = &n
	return nil
}
