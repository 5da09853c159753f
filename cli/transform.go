package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/pipeline"
)

func transformCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "transform MODEL DATA... [-o OUT]",
		Short: "Add a model's columns to a data file",
		Long: `Add a model's columns to a data file of any size.

With -o the result replaces OUT in one step, so OUT may be DATA. Without it, the first rows are
shown as a table. OUT may be - for stdout.
` + dataHelp,
		Args: operands("MODEL", "DATA..."),
	}
	var to string
	output := command.Flags().StringP("output", "o", "", "data `file` to write, or - for stdout")
	selection := command.Flags().StringSlice("select", nil, "write only these `columns`, as in a,b")
	choiceFlag(command, &to, "to", "format of OUT, if not its extension's (DATA's for stdout)", formatNames...)
	rows, training := addRowsFlag(command), addTrainingFlags(command)
	in, loader := addInputFlags(command), addModelFlags(command)
	command.RunE = work(func(command *cobra.Command, args []string) error {
		if err := in.check(args[1:]...); err != nil {
			return err
		}
		outFormat, err := chooseOutputFormat(*output, to, in.format)
		if err != nil {
			return err
		}
		if sameFile(*output, args[0]) {
			return usagef("-o %s would replace the model with the data", *output)
		}
		if len(in.files) > 1 && in.has(*output) {
			return usagef("-o %s is one of the files to read, and would be replaced with the rows of them all", *output)
		}
		model, err := loader.model(args[0])
		if err != nil {
			return err
		}
		*selection = trimEach(*selection)
		family := formats[in.format].family
		p := purpose{model: model, selected: *selection, copying: family != "" && family == formats[outFormat].family}
		err = in.with(command, training.purpose(p), func(source frame.Source) error {
			result, err := training.stream(command.Context(), model, source, pipeline.Select(*selection...), in.countDrops())
			if err != nil {
				return err
			}
			switch ctx, stdout := command.Context(), command.OutOrStdout(); {
			case outFormat == "":
				return showTable(ctx, stdout, in.progress, "", result, *rows)
			case *output == "" || isStdout(*output):
				return writeStdout(ctx, stdout, in.progress, outFormat, result)
			default:
				return formats[outFormat].write(ctx, *output, result)
			}
		})
		return loader.blame(args[0], loader.addAsker(args[0], model, in, err))
	})
	return command
}

// chooseOutputFormat returns the format to write, or "" if the rows are to be shown as a table.
func chooseOutputFormat(path, to, inputFormat string) (string, error) {
	switch {
	case path == "" && to == "":
		return "", nil
	case path == "" || isStdout(path):
		return chooseFormat("--to", to, inputFormat, path)
	}
	return chooseFormat("--to", to, formatOf(path), path)
}

func writeStdout(ctx context.Context, stdout io.Writer, reading *progress, format string, source frame.Source) error {
	if isTerminal(stdout) {
		reading.clear()
		if formats[format].family == "" {
			return usagef("%s is not text; redirect stdout, or give a file with -o", format)
		}
	}
	return formats[format].encode(ctx, stdout, source)
}

// showTable prints a heading and the table of a source's first rows.
func showTable(ctx context.Context, stdout io.Writer, reading *progress, heading string, source frame.Source, rows int) error {
	table, err := preview(ctx, source, rows, stdout)
	reading.clear()
	if err != nil {
		return err
	}
	_, err = io.WriteString(stdout, heading+table)
	return err
}

func addRowsFlag(command *cobra.Command) *int {
	return command.Flags().IntP("rows", "n", 20, "rows to show in a table")
}

// preview returns the table of a source's first rows. It reads them all, to count and check them.
func preview(ctx context.Context, source frame.Source, rows int, stdout io.Writer) (string, error) {
	var first []frame.Batch
	total := 0
	for f, err := range source.Scan(ctx) {
		if err != nil {
			return "", err
		}
		first = append(first, f.Head(rows-total).Batches()...)
		total += f.Len()
	}
	head, err := frame.FromBatches(source.Schema(), first...)
	if err != nil {
		return "", err
	}
	table := tableFor(stdout, head)
	if head.Len() < total {
		table += fmt.Sprintf("showing %d of %d rows\n", head.Len(), total)
	}
	return table, nil
}
