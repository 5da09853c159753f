package jsonio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/jsoncol"
	"github.com/stagecraft/stagecraft/io/internal/textfile"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// A missing key takes no room in the text, so without a limit a small file could be a huge table.
const (
	freeCells       = 100_000_000
	maxCellsPerByte = 100
)

// An inference finds a file's columns and settles their types.
type inference struct {
	*file
	*textfile.Options
	// needed has the plan of each key that the options name. If onlyNeeded is set, no other key's
	// values matter, and the survey can end when it has seen these.
	needed     map[string]textfile.Column
	onlyNeeded bool
	spellings  map[string]int // how many of the needed keys have this lower case
}

func newInference(f *file, o *textfile.Options) *inference {
	in := &inference{file: f, Options: o, needed: map[string]textfile.Column{}, spellings: map[string]int{}}
	in.onlyNeeded = o.Columns != nil || o.SkipsUnread()
	keys := slices.Concat(o.Named(), o.Passed())
	if o.Columns != nil {
		keys = slices.Clone(o.Columns)
	}
	plans, _ := o.Choose(slices.Compact(slices.Sorted(slices.Values(keys))))
	for _, plan := range plans {
		in.needed[plan.Name] = plan
		in.spellings[strings.ToLower(plan.Name)]++
	}
	return in
}

func (in *inference) newSurvey() *jsoncol.Survey {
	matters := func(key string) bool { return !in.onlyNeeded || in.spellings[strings.ToLower(key)] > 0 }
	// The strings show whether times have a zone and, for a fit to record, their notation.
	spelled := func(key string) bool {
		plan := in.needed[key]
		return plan.IsValue() && (plan.Type == nil || plan.Type.Kind() == types.KindTimestamp || in.Fitting)
	}
	wanted := func(key string) bool { return matters(key) && (in.needed[key].Type == nil || spelled(key)) }
	return &jsoncol.Survey{MaxFields: textfile.MaxColumns, Listed: matters, Wanted: wanted, Spelled: spelled}
}

// schema returns the schema of the wanted columns. Head is the start of the text, in whole rows.
func (in *inference) schema(ctx context.Context, head textfile.Chunk) (*types.Schema, error) {
	all := in.newSurvey()
	if in.input.IsLive() && !head.Last && in.knowsTypes() {
		if err := in.input.Check(head); err != nil {
			return nil, err
		}
		if err := in.observe(all, head); err != nil {
			return nil, err
		}
		return in.liveSchema(all)
	}
	type finding struct {
		survey *jsoncol.Survey
		end    int64
	}
	surveyChunk := func(chunk textfile.Chunk) (finding, error) {
		survey := in.newSurvey()
		return finding{survey, chunk.Offset + int64(len(chunk.Text))}, in.observe(survey, chunk)
	}
	var size int64
	for found, err := range textfile.Map(ctx, in.input, in.cutter, surveyChunk) {
		if err != nil {
			return nil, err
		}
		if err := all.Merge(found.survey); err != nil {
			return nil, err
		}
		size = found.end
		if in.isSettled(all) {
			break
		}
	}
	if cells := all.Cells(); cells > freeCells && cells > maxCellsPerByte*float64(size) {
		return nil, fmt.Errorf("the objects share so few keys that their table would have %.0f cells, above the limit of %d a byte; "+
			"name the columns with %s, or make one a map with %s", cells, maxCellsPerByte, in.Flag("select", "WithColumns"), in.Flag("type", "WithTypes"))
	}
	keys := all.Keys()
	if all.IsEmpty() { // a file without rows cannot name its columns, and lacks no value
		keys = in.Named()
	}
	return in.settleAll(all, keys)
}

// knowsTypes reports whether a model gives the type of every key whose values matter.
func (in *inference) knowsTypes() bool {
	for _, plan := range in.needed {
		if plan.Type == nil {
			return false
		}
	}
	return in.onlyNeeded && in.Model != nil
}

// isSettled reports whether the survey has seen every key that matters, and each has a given type.
func (in *inference) isSettled(survey *jsoncol.Survey) bool {
	settled := 0
	for k, key := range survey.Keys() {
		if t := in.needed[key].Type; t != nil && (t.Kind() != types.KindTimestamp || survey.Strings(k).HasValues()) {
			settled++
		}
	}
	return in.onlyNeeded && settled == len(in.needed)
}

func (f *file) observe(survey *jsoncol.Survey, chunk textfile.Chunk) error {
	for r := f.rows(chunk); ; {
		more, err := r.next()
		if more {
			err = survey.Observe(&r.Scanner, chunk.Offset)
		}
		if err != nil {
			return r.fault(err)
		}
		if !more {
			return nil
		}
	}
}

// liveSchema returns the schema of a stream of which only the first rows are known. A key that they
// lack is a column if the model cannot do without it, as it can without a label. It is then awaited:
// the stream fails at its end if no row had it, as a file would at its start.
func (in *inference) liveSchema(head *jsoncol.Survey) (*types.Schema, error) {
	arrived := map[string]bool{}
	for _, key := range head.Keys() {
		arrived[strings.ToLower(key)] = true
	}
	absent := slices.DeleteFunc(slices.Sorted(maps.Keys(in.needed)), func(key string) bool {
		if in.spellings[strings.ToLower(key)] > 1 || in.needed[key].ExactCase {
			return slices.Contains(head.Keys(), key)
		}
		return arrived[strings.ToLower(key)]
	})
	schema, err := in.settleAll(head, slices.Concat(head.Keys(), absent))
	if err != nil {
		return nil, err
	}
	in.awaited = map[string]bool{}
	for _, key := range absent {
		without, _ := types.NewSchema(slices.DeleteFunc(schema.Fields(), func(f types.Field) bool { return f.Name == key })...) // fewer fields are valid too
		if _, err := in.Model.Plan(without, pipeline.Select(in.Selected...)); err == nil {
			schema = without
		} else {
			in.awaited[key] = true
		}
	}
	return schema, nil
}

// settleAll returns the schema of the wanted ones among keys, which start with those of the survey.
func (in *inference) settleAll(survey *jsoncol.Survey, keys []string) (*types.Schema, error) {
	plans, wanted := in.Choose(keys)
	var fields []types.Field
	for _, k := range wanted {
		field, err := in.settle(survey, k, &plans[k])
		if err != nil {
			return nil, err
		}
		fields = append(fields, field)
	}
	return types.NewSchema(fields...)
}

// settle returns the field of key k.
func (in *inference) settle(survey *jsoncol.Survey, k int, plan *textfile.Column) (types.Field, error) {
	field := types.Field{Name: plan.Name, Type: plan.Type, Notation: &types.Notation{}}
	shown := survey.Strings(k)
	if plan.Recorded != nil {
		*field.Notation = *plan.Recorded
	} else if !plan.Guessed {
		field.Notation.DateOrder = shown.DateOrder()
		cell.RecordMarks(field.Notation, shown.Decimal(), shown.Groups(shown.Decimal()))
	}
	field.Notation.Rounds = plan.Rounds
	field.Notation.DateOrder = cmp.Or(in.DateOrder, field.Notation.DateOrder)
	// A key in another case is another column if the fit, or the user, knew of both.
	field.ExactCase = plan.ExactCase || plan.HasTwin && (plan.Recorded == nil || in.spellings[strings.ToLower(plan.Name)] > 1)
	if field.Type == nil && survey.IsEmpty() {
		field.Type = plan.Settle(textfile.Guess{Type: types.FromArrow(arrow.Null)})
	}
	if field.Type == nil {
		guess, offset, err := survey.Type(k)
		isMixed := errors.Is(err, jsoncol.ErrMixedScalars)
		switch {
		case isMixed && (plan.IsValue() || types.String.Equal(plan.Want.Preferred) || types.String.Equal(plan.Want.Required)):
			guess, err = types.String, nil
		case isMixed:
			err = fmt.Errorf("%w; give it with %s, where string takes them all as text", err, in.Flag("type", "WithTypes"))
		case err != nil:
			err = fmt.Errorf("%w, and no type holds both; make them alike, or leave the column out with %s", err, in.Flag("select", "WithColumns"))
		}
		if err != nil {
			return field, &textfile.Fault{Offset: offset, Column: plan.Name, Err: err}
		}
		field.Type = plan.Settle(textfile.Guess{Type: guess, Long: !survey.FitsDouble(k)})
	}
	if field.Type.Kind() == types.KindTimestamp {
		field.Type, field.Notation.Zone = plan.Timestamps(field.Type, shown.Zone())
	}
	return field, nil
}
