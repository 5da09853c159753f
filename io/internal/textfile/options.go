package textfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Options are the read options of every text format.
type Options struct {
	Package   string // that offers them, for messages
	Types     *types.Schema
	Columns   []string // nil for all
	Encoding  string
	DateOrder string
	Progress  func(done, total int64)

	Fitting  bool            // the file is read for a fit, which records its notations
	Model    *pipeline.Model // that the file is read for, or nil
	Selected []string        // the columns of the model's result that are wanted; nil for all
	Copying  bool            // the result is written in the file's own format

	wants      []pipeline.Want
	wantsOf    func(columns ...string) []pipeline.Want // nil unless the wants depend on the columns, through a pattern
	knowsReads bool                                    // the model has said which columns it reads
}

// ForFit reads the file as the stages of p want it.
func (o *Options) ForFit(p *pipeline.Pipeline) {
	o.Fitting = true
	o.ask(p.Wants)
}

// ForModel reads the file as model's training data was read.
func (o *Options) ForModel(model *pipeline.Model, selected []string) {
	o.Model = model
	o.ask(model.Wants)
	if len(selected) > 0 {
		o.Selected = slices.Clone(selected)
	}
	o.knowsReads = model.Inputs() != nil || o.wantsOf == nil && bindsTo(model, o.wants)
}

// ask records what stages want of the file's columns.
func (o *Options) ask(wantsOf func(columns ...string) []pipeline.Want) {
	o.wants = wantsOf()
	if slices.ContainsFunc(o.wants, func(want pipeline.Want) bool { return strings.ContainsAny(want.Name, "*?") }) {
		o.wantsOf = wantsOf
	}
}

// bindsTo reports whether model can run on the wanted columns alone.
func bindsTo(model *pipeline.Model, wants []pipeline.Want) bool {
	fields := make([]types.Field, len(wants))
	for i, want := range wants {
		if strings.Contains(want.Name, ".") {
			return false // it may be a field of a column that is not among them
		}
		fields[i] = types.Field{Name: want.Name, Type: cmp.Or[types.DataType](want.Required, types.Double)}
	}
	schema, err := types.NewSchema(fields...)
	if err == nil {
		_, err = model.Plan(schema)
	}
	return err == nil
}

// SkipsUnread reports whether the columns that no stage reads can do without a survey, unless their
// values are selected.
func (o *Options) SkipsUnread() bool { return o.knowsReads && (o.Copying || o.Selected != nil) }

func (o *Options) inputs() *types.Schema {
	if o.Model == nil {
		return nil
	}
	return o.Model.Inputs()
}

// Flag names a setting as the command and the library spell it.
func (o *Options) Flag(flag, option string) string {
	return fmt.Sprintf("--%s (%s.%s)", flag, o.Package, option)
}

// CheckDateOrder refuses an order that is not one of the three.
func (o *Options) CheckDateOrder() error {
	if !slices.Contains([]string{"", cell.DayFirst, cell.MonthFirst, cell.YearFirst}, o.DateOrder) {
		return fmt.Errorf("%s is %q; want dmy, mdy or ymd", o.Flag("date-order", "WithDateOrder"), o.DateOrder)
	}
	return nil
}

// Named returns the names of the columns that the options give a type, or ask for, or that stages read.
func (o *Options) Named() []string {
	var list []string
	for _, schema := range []*types.Schema{o.inputs(), o.Types} {
		if schema != nil {
			list = append(list, schema.Names()...)
		}
	}
	for _, want := range o.wants {
		list = append(list, want.Name)
	}
	list = append(list, o.Columns...)
	seen := map[string]bool{}
	return slices.DeleteFunc(list, func(name string) bool {
		again := seen[name]
		seen[name] = true
		return again
	})
}

// Passed returns the selected columns that no stage reads or writes, which must come from the file.
func (o *Options) Passed() []string {
	if o.inputs() == nil || o.Selected == nil {
		return o.Selected
	}
	whole, wholeErr := o.Model.Plan(o.inputs())
	return slices.DeleteFunc(slices.Clone(o.Selected), func(name string) bool {
		if wholeErr == nil {
			if _, ok := whole.Output.Lookup(name); ok {
				return true
			}
		}
		// A hidden column is in the result only if it is selected.
		_, err := o.Model.Plan(o.inputs(), pipeline.Select(name))
		return err == nil
	})
}
