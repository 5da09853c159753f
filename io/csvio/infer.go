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

// An inference settles the type and the notation of a file's columns. Each column's come from the
// options and its own cells, and never from another column.
type inference struct {
	*file
	plans   []textfile.Column // by position
	seen    *survey
	nulls   []string // of the options
	fitting bool
	agreed  cell.Notation // see [survey.agreed]
}

// infer sets f.columns. It looks at the first rows, and goes on through the file only while a
// column needs that.
func (f *file) infer(ctx context.Context, o *options) error {
	plans, wanted := o.Choose(f.names)
	in := &inference{file: f, plans: plans, nulls: o.nulls, fitting: o.Fitting}
	all := make([]int, len(plans))
	for position := range plans {
		all[position] = position
		f.markers = append(f.markers, cell.NewReader(types.String, cell.Notation{}, in.nullsOf(position)))
		if plan := &plans[position]; plan.Type == nil && types.String.Equal(plan.Want.Required) {
			plan.Type = types.String
		}
	}
	var malformed error
	in.seen, malformed = f.survey(f.first, plans, all)
	in.agreed = in.seen.agreed(f.separator)
	open := in.unsettled(wanted)
	if malformed != nil && len(open) > 0 {
		return malformed
	}
	if len(open) > 0 && !f.first.Last {
		surveyOpen := func(chunk textfile.Chunk) (*survey, error) { return f.survey(chunk, plans, open) }
		for later, err := range textfile.Map(ctx, f.input, f.cutter(), surveyOpen) {
			if err != nil {
				return err
			}
			in.seen.merge(later)
			if len(in.unsettled(open)) == 0 {
				break
			}
		}
	}

	first := &in.seen.columns[0]
	leading, _ := first.Type(cell.Notation{Decimal: '.', DateOrder: cell.DayFirst})
	isGivenAsText := types.String.Equal(plans[0].Type) && (plans[0].Stated || plans[0].Recorded != nil || plans[0].Guessed)
	f.refuseTotals = len(f.names) > 1 && first.HasValues() && !types.String.Equal(leading) && !isGivenAsText
	for _, position := range wanted {
		column, err := in.settle(position)
		if err != nil {
			return err
		}
		f.columns = append(f.columns, column)
	}
	return nil
}

// nullsOf returns the texts that stand for null in a column: the options', and the fit's.
func (in *inference) nullsOf(position int) []string {
	recorded := in.plans[position].Recorded
	if recorded == nil || recorded.Nulls == nil {
		return in.nulls
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(in.nulls, recorded.Nulls))))
}

// unsettled returns the columns that later rows may tell more of.
func (in *inference) unsettled(positions []int) []int {
	return slices.DeleteFunc(slices.Clone(positions), func(position int) bool {
		e, plan := &in.seen.columns[position], &in.plans[position]
		switch {
		case plan.Type == nil:
			return e.IsText()
		case !plan.IsValue() || plan.Recorded != nil:
			return true
		case in.fitting: // the model must record all that the cells show
			return e.IsText()
		}
		_, doubt := e.Type(in.notation(position))
		return doubt == nil
	})
}

// notation returns how a column is read: as the options say, or else as at the model's fit, or
// else as its own cells show. If nothing gives a decimal mark, a point is assumed, but not between
// semicolons, which are what files with decimal commas have.
func (in *inference) notation(position int) cell.Notation {
	e, plan := &in.seen.columns[position], &in.plans[position]
	n := cell.Recorded(plan.Recorded)
	n.Zone = ""
	if plan.Recorded == nil {
		n.DateOrder = e.DateOrder()
		// Between commas, a column of "1,5" may as well hold lists.
		if mark := e.Decimal(); mark != ',' || in.separator != ',' || plan.IsValue() {
			n.Decimal = mark
		}
	}
	assumesPoint := in.separator != ';'
	if plan.Guessed { // other columns still settle what would be an error, and contradict the assumption
		n.DateOrder = cmp.Or(n.DateOrder, in.agreed.DateOrder)
		if in.agreed.Decimal == '.' || !assumesPoint {
			n.Decimal = cmp.Or(n.Decimal, in.agreed.Decimal)
		}
		assumesPoint = assumesPoint && in.agreed.Decimal != ','
	}
	if n.Decimal == 0 && assumesPoint {
		n.Decimal, n.Assumed = '.', true
	}
	if in.decimal != 0 {
		n.Decimal, n.Assumed, n.OnlyDecimal = in.decimal, false, true
	}
	if in.dateOrder != "" {
		n.DateOrder, n.OnlyOrder = in.dateOrder, true
	}
	return n
}

// settle returns the source of the column at position.
func (in *inference) settle(position int) (source, error) {
	e, plan, n := &in.seen.columns[position], &in.plans[position], in.notation(position)
	n.Rounds = plan.Rounds
	guess, doubt := e.Type(n)
	t := plan.Type
	switch {
	case t != nil:
	case doubt != nil && plan.Want.Labels, position == 0 && in.seen.total && !e.HasValues():
		t = types.String
	case doubt != nil:
		return source{}, &textfile.Fault{Offset: e.Doubt.Offset, Column: plan.Name, Err: fmt.Errorf("%s %w, or keep the column as text with %s",
			cell.Quote([]byte(e.Doubt.Text)), wordDoubt(doubt), typeFlag)}
	default:
		t = plan.Settle(textfile.Guess{Type: guess, Localized: !e.IsPlain(), Odd: in.seen.odd[position], Long: !e.FitsDouble()})
	}
	if t.Kind() == types.KindTimestamp {
		if t.Equal(guess) {
			t = guess // the same type, in nanoseconds if the file has them
		}
		t, n.Zone = plan.Timestamps(t, e.Zone())
	}

	nulls := in.nullsOf(position)
	s := source{position: position, cells: cell.NewReader(t, n, nulls)}
	s.field = types.Field{Name: plan.Name, Type: t, Notation: in.record(position, t, n)}
	s.field.Notation.Nulls = nulls
	// Without a notation to go by, no cell is read that could go either way, so any mix is safe.
	switch kind := t.Kind(); {
	case plan.Type == nil && plan.Recorded == nil && t.Equal(guess):
	case kind.IsNumeric():
		s.mayContradict = !n.OnlyDecimal && (n.Decimal != 0 || plan.Recorded != nil)
	case kind == types.KindDate || kind == types.KindTimestamp:
		s.mayContradict = !n.OnlyOrder && (n.DateOrder != "" || plan.Recorded != nil)
	}
	return s, nil
}

// record returns what a model should remember of a column of type t that is read in n. A mark that
// was only assumed, and that no cell has, is left out.
func (in *inference) record(position int, t types.DataType, n cell.Notation) *types.Notation {
	e, plan := &in.seen.columns[position], &in.plans[position]
	var record types.Notation
	if plan.Recorded != nil {
		record = *plan.Recorded
	}
	record.Zone = n.Zone
	isOpen := t.Kind() == types.KindNull // a served file will show what it holds
	if isOpen || t.Kind() == types.KindDate || t.Kind() == types.KindTimestamp {
		record.DateOrder = n.DateOrder
	}
	isShown := plan.Recorded == nil && n.Decimal != 0 && e.UsesMark()
	if (isOpen || t.Kind().IsNumeric()) && (n.OnlyDecimal || isShown) {
		cell.RecordMarks(&record, n.Decimal, n.OnlyDecimal || e.Groups(n.Decimal))
	}
	return &record
}

// wordDoubt words [cell.ErrDecimal] or [cell.ErrDateOrder], to follow a value.
func wordDoubt(err error) error {
	if errors.Is(err, cell.ErrDecimal) {
		return fmt.Errorf("depends on whether the decimal mark is a point or a comma; give it with %s", decimalFlag)
	}
	return fmt.Errorf("depends on the order of day, month and year; give dmy, mdy or ymd with %s", dateOrderFlag)
}
