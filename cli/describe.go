package cli

import (
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/see"
	"github.com/stagecraft/stagecraft/types"
)

// describeFlags are those of describe that do not say how to read the data.
type describeFlags struct {
	selected, ignored, against []string

	argsBeforeAgainst int
	threshold         float64
	asJSON            *bool
}

func describeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "describe DATA... [--against TRAINING_DATA]",
		Short: "Summarise each column of a data file, or its drift from the training data",
		Long: `Summarise each column of a data file of any size.

With --against, list the columns in the order of their drift from the training data, by the
population stability index (PSI). With --threshold too, the exit status is 3 if a column's PSI is
above that, or if a column is missing or cannot be compared.
` + dataHelp,
		Args: operands("DATA..."),
	}
	d := &describeFlags{asJSON: addJSONFlag(command)}
	flags := command.Flags()
	flags.StringSliceVar(&d.selected, "select", nil, "only these `columns`, as in a,b")
	flags.StringSliceVar(&d.ignored, "ignore", nil, "all but these `columns`, such as a label or a date")
	flags.Float64Var(&d.threshold, "threshold", 0, "the highest `PSI` that gives exit status 0, such as 0.25")
	flags.Func("against", "the training data: a `file` or a quoted pattern; may be repeated", func(path string) error {
		d.against = append(d.against, path)
		d.argsBeforeAgainst = flags.NArg()
		return nil
	})
	in := addInputFlags(command)
	command.RunE = work(func(command *cobra.Command, args []string) error {
		switch {
		case d.selected != nil && d.ignored != nil:
			return usagef("give --select or --ignore, not both")
		case d.against == nil && flags.Changed("threshold"):
			return usagef("--threshold needs --against")
		case d.threshold < 0 || math.IsNaN(d.threshold):
			return usagef("--threshold is %v; want at least 0", d.threshold)
		case d.against != nil && len(args) > max(d.argsBeforeAgainst, 1):
			return usagef("--against takes one argument, so %s would be read as DATA; put a pattern in quotes, or DATA first", args[d.argsBeforeAgainst])
		case d.against != nil:
			return d.showDrift(command, in, args)
		}
		if err := in.check(args...); err != nil {
			return err
		}
		description, err := d.describe(command, in, true)
		if err != nil {
			return err
		}
		return show(command.OutOrStdout(), description, *d.asJSON, description.Text)
	})
	return command
}

// describe reads the chosen columns of in. If mustHave is set, it has every one that a flag names.
func (d *describeFlags) describe(command *cobra.Command, in *input, mustHave bool) (description *see.Description, err error) {
	err = in.with(command, purpose{}, func(source frame.Source) error {
		schema := source.Schema()
		isNamed := map[string]bool{}
		for _, name := range trimEach(slices.Concat(d.selected, d.ignored)) {
			position, err := schema.Index(name)
			if err == nil {
				isNamed[schema.Field(position).Name] = true
			} else if mustHave && (d.selected != nil || d.against == nil) {
				return usagef("%s: %w", in.name(), err)
			}
		}
		isLeftOut := func(name string) bool { return isNamed[name] != (d.selected != nil) }
		columns := slices.DeleteFunc(slices.Clone(schema.Names()), isLeftOut)
		if len(columns) == 0 && schema.Len() > 0 {
			return fmt.Errorf("%s has none of the chosen columns", in.name())
		}
		description, err = see.Describe(command.Context(), source, columns...)
		return err
	})
	return description, err
}

func (d *describeFlags) showDrift(command *cobra.Command, data *input, args []string) error {
	training, err := data.checkBeside(args, d.against)
	if err != nil {
		return err
	}
	then, err := d.describe(command, training, true)
	if err != nil {
		return err
	}
	if formats[data.format].family == "csv" {
		data.stated = withTextColumns(data.stated, then)
	}
	now, err := d.describe(command, data, false)
	if err != nil {
		return err
	}
	drift, err := see.Compare(now, then)
	if err != nil {
		return err
	}
	// The verdict stands even if the reader of stdout has gone.
	err = show(command.OutOrStdout(), drift, *d.asJSON, drift.Text)
	if over := drift.Over(d.threshold); command.Flags().Changed("threshold") && len(over) > 0 {
		return drifted{fmt.Errorf("missing, retyped or above a PSI of %v: %s", d.threshold, names.List(over))}
	}
	return err
}

// A drifted is the error for data that is past the threshold.
type drifted struct{ error }

// checkBeside is [input.check] for in and for its training data, which it returns. A flag need
// only suit one of them, and --from gives way to the training data's extension.
func (in *input) checkBeside(args, trainingArgs []string) (training *input, err error) {
	if slices.Contains(args, standardStream) && slices.Contains(trainingArgs, standardStream) {
		return nil, usagef("stdin can be read only once")
	}
	training = &input{inputFlags: in.inputFlags}
	if formatOf(trainingArgs[0]) != "" || isDirectory(trainingArgs[0]) {
		training.from = ""
	}
	if err := in.find(args); err != nil {
		return nil, err
	}
	if err := training.find(trainingArgs); err != nil {
		return nil, err
	}
	checked, other := training, in
	if formats[training.format].family == "" || formats[training.format].family == "json" && formats[in.format].family == "csv" {
		checked, other = in, training
	}
	if err := checked.checkFlags(); err != nil {
		return nil, err
	}
	other.textFlags = checked.textFlags
	other.stated = checked.stated
	in.mayLackStated = true
	training.mayLackStated = other == training
	return training, nil
}

// withTextColumns adds the text columns of the training data to the stated types. So codes such as
// A7 and 12 stay labels on a day when all of them look like numbers.
func withTextColumns(stated *types.Schema, training *see.Description) *types.Schema {
	fields := stated.Fields()
	for _, column := range training.Columns {
		if _, isStated := stated.Lookup(column.Name); !isStated && column.Type == types.String.String() {
			fields = append(fields, types.Field{Name: column.Name, Type: types.String})
		}
	}
	schema, _ := types.NewSchema(fields...) // the names are distinct
	return schema
}
