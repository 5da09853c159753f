package jsonio

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stagecraft/stagecraft/internal/jsoncol"
	"github.com/stagecraft/stagecraft/io/internal/textfile"
	"github.com/stagecraft/stagecraft/types"
)

// A missing key takes no room in the text, so without a limit a small file could be a huge table.
const (
	freeCells       = 100_000_000
	maxCellsPerByte = 100
)

// infer returns the schema of the wanted columns. It reads on until every one has been seen and
// has a given type, which without such options means to the end.
func (f *file) infer(ctx context.Context, o textfile.Options) (*types.Schema, error) {
	selected, typed := map[string]bool{}, map[string]bool{}
	for _, name := range o.Columns {
		selected[strings.ToLower(name)] = true
	}
	if o.Types != nil {
		for _, field := range o.Types.Fields() {
			typed[field.Name] = textfile.Readable(field.Type) != nil
		}
	}
	newSurvey := func() *jsoncol.Survey {
		return &jsoncol.Survey{MaxFields: textfile.MaxColumns, Wanted: func(key string) bool {
			return !typed[key] && (o.Columns == nil || selected[strings.ToLower(key)])
		}}
	}
	all := newSurvey()
	settled := func() bool {
		unseen := map[string]bool{}
		for _, name := range o.Columns {
			unseen[name] = true
		}
		for _, key := range all.Keys() {
			if typed[key] {
				delete(unseen, key)
			}
		}
		return len(unseen) == 0
	}
	type finding struct {
		survey *jsoncol.Survey
		end    int64
	}
	var size int64
	for found, err := range textfile.Map(ctx, f.input, f.cutter, func(chunk textfile.Chunk) (finding, error) {
		survey := newSurvey()
		return finding{survey, chunk.Offset + int64(len(chunk.Text))}, f.observe(survey, chunk)
	}) {
		if err == nil {
			err = all.Merge(found.survey)
		}
		if err != nil {
			return nil, err
		}
		if size = found.end; o.Columns != nil && settled() {
			break
		}
	}
	if cells := all.Cells(); cells > freeCells && cells > maxCellsPerByte*float64(size) {
		return nil, fmt.Errorf("the objects share so few keys that their table would have %.0f cells, above the limit of %d a byte; "+
			"name the columns with %s, or make one a map with %s", cells, maxCellsPerByte, o.Flag("select", "WithColumns"), o.Flag("type", "WithTypes"))
	}
	return schemaOf(all, o)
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

func schemaOf(survey *jsoncol.Survey, o textfile.Options) (*types.Schema, error) {
	keys := survey.Keys()
	if survey.IsEmpty() && o.Types != nil {
		keys = o.Types.Names() // a file without rows cannot name its columns, and lacks no value
	}
	wanted, given := o.Choose(keys)
	fields := make([]types.Field, len(wanted))
	for i, k := range wanted {
		if fields[i] = (types.Field{Name: keys[k], Type: given[k]}); given[k] != nil || survey.IsEmpty() {
			continue
		}
		t, offset, err := survey.Type(k)
		if errors.Is(err, jsoncol.ErrMixedScalars) {
			err = fmt.Errorf("%w; give it with %s, where string takes them all as text", err, o.Flag("type", "WithTypes"))
		} else if err != nil {
			err = fmt.Errorf("%w, and no type holds both; make them alike, or leave the column out with %s", err, o.Flag("select", "WithColumns"))
		}
		if err != nil {
			return nil, &textfile.Fault{Offset: offset, Column: keys[k], Err: err}
		}
		fields[i].Type = t
	}
	return types.NewSchema(slices.DeleteFunc(fields, func(f types.Field) bool { return f.Type == nil })...)
}
