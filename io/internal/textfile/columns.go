package textfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// A Column is what the options say of one of a file's columns, before its cells are seen.
type Column struct {
	Name string
	// Type decides how the cells are read. If it is nil, they are surveyed for [Column.Settle].
	Type types.DataType
	// Recorded is the notation of a model's fit, in which each cell is read on its own. If it is
	// nil, the column's cells show their notation.
	Recorded *types.Notation
	// Guessed is set for an input of a model of format 1, which recorded no notations.
	Guessed bool
	// Stated is set if the user gave the type.
	Stated bool
	// Rounds is set for an input that was fitted as integers, and is read as its stages' doubles.
	Rounds bool
	// Unread is set if nothing needs the values. The type is then string, and takes no survey.
	Unread bool
	// HasTwin is set if another of the file's columns has this name in another case, and ExactCase
	// if that was so at the fit.
	HasTwin, ExactCase bool
	Want               pipeline.Want

	wholeType types.DataType // the fitted type of whole numbers that may have fractions this time
}

// Choose returns what is known of each of a file's columns, whose names differ, and the positions
// of those that are wanted.
func (o *Options) Choose(fileNames []string) (columns []Column, wanted []int) {
	var index names.Index
	spellings := map[string]int{}
	columns = make([]Column, len(fileNames))
	for position, name := range fileNames {
		index.Add(name)
		spellings[strings.ToLower(name)]++
		columns[position].Name = name
		if o.Columns == nil {
			wanted = append(wanted, position)
		}
	}
	for _, name := range o.Columns {
		wanted = append(wanted, index.Matches(name)...)
	}
	slices.Sort(wanted)

	read, selected := make([]bool, len(columns)), make([]bool, len(columns))
	for _, name := range o.Selected {
		for _, position := range index.Matches(name) {
			selected[position] = true
		}
	}
	wants := o.wants
	if o.wantsOf != nil {
		wants = o.wantsOf(fileNames...)
	}
	for _, want := range wants {
		for _, position := range index.Matches(want.Name) {
			if !read[position] || want.Name == fileNames[position] {
				columns[position].Want = want
			}
			read[position] = true
		}
	}
	// A field that names one column exactly is not also for another that differs in case.
	fieldOf := func(schema *types.Schema, position int) (types.Field, bool) {
		if schema == nil {
			return types.Field{}, false
		}
		field, ok := schema.Lookup(fileNames[position])
		return field, ok && (!field.ExactCase || field.Name == fileNames[position]) && slices.Contains(index.Matches(field.Name), position)
	}
	for position := range columns {
		c := &columns[position]
		c.HasTwin = spellings[strings.ToLower(c.Name)] > 1
		valuesGoOut := !o.Copying && (o.Selected == nil || selected[position])
		input, isInput := fieldOf(o.inputs(), position)
		if isInput {
			c.fit(input, valuesGoOut)
		}
		if field, ok := fieldOf(o.Types, position); ok {
			c.state(field)
		}
		if c.Type == nil && !isInput && !read[position] && !valuesGoOut && o.SkipsUnread() {
			c.Type = types.String
			c.Unread = true
		}
	}
	return columns, slices.Compact(wanted)
}

// fit makes c an input of a model.
func (c *Column) fit(input types.Field, valuesGoOut bool) {
	c.record(input)
	c.Type = cell.Readable(input.Type)
	if !input.Type.Kind().IsInteger() {
		return
	}
	switch {
	case c.Want.AsDoubles && !valuesGoOut:
		c.Type = types.Double
		c.Rounds = true
	case c.Want.AsDoubles || types.Double.Equal(c.Want.Required):
		c.wholeType = c.Type
		c.Type = nil
	}
}

// state gives c a field of WithTypes, which may be one of a model's inputs.
func (c *Column) state(field types.Field) {
	isInput := field.Notation != nil || field.Format1
	if isInput {
		c.record(field)
	}
	if t := cell.Readable(field.Type); t != nil {
		c.Type = t
		c.Stated = !isInput
	}
}

func (c *Column) record(input types.Field) {
	c.ExactCase = input.ExactCase
	c.Guessed = input.Format1
	if !input.Format1 {
		c.Recorded = cmp.Or(input.Notation, &types.Notation{})
	}
}

// IsValue reports whether the cells are known to be numbers or times rather than any text.
func (c *Column) IsValue() bool {
	t := cmp.Or(c.Type, c.wholeType, c.Want.Required)
	return t != nil && (t.Kind().IsNumeric() || t.Kind() == types.KindDate || t.Kind() == types.KindTimestamp)
}

// A Guess is what the survey of a column found.
type Guess struct {
	Type      types.DataType
	Localized bool // its numbers or dates cannot be read without its notation
	Odd       bool // a number is spelled as a code may be, such as 2.10
	Long      bool // a number has more digits than a double keeps
}

// Settle returns the type of a column that was surveyed: the one that its stages prefer, if the
// cells allow it; else the guess, if the stages can take it; and else the one that they require.
// So 10115 is a postcode to a function of strings, and "ten" among numbers an error with its line.
func (c *Column) Settle(guess Guess) types.DataType {
	kind, preferred := guess.Type.Kind(), c.Want.Preferred
	switch {
	case c.wholeType != nil && kind == types.KindNull:
		return c.wholeType
	case c.wholeType != nil && kind != types.KindInt64:
		return types.Double
	case preferred != nil && colbuf.Widens(guess.Type, preferred) && !guess.Long:
		return cell.Readable(preferred)
	case types.String.Equal(preferred) && !cell.IsNested(kind) && !guess.Localized, c.Want.Labels && kind.IsNumeric() && guess.Odd:
		return types.String
	}
	return cell.TypeFor(guess.Type, c.Want.Required)
}

// Timestamps is [cell.Timestamps], given whether the first cells have a zone. What every cell must
// be is open only if the user or an old model gave the type.
func (c *Column) Timestamps(t types.DataType, seen string) (_ types.DataType, zone string) {
	if seen == "" && c.Recorded != nil {
		seen = c.Recorded.Zone
	}
	t, zone = cell.Timestamps(t, seen)
	if c.Stated || c.Guessed {
		return t, ""
	}
	return t, zone
}
