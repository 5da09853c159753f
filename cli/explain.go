package cli

import (
	"github.com/spf13/cobra"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/see"
)

func explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "explain MODEL DATA... [--row N]",
		Short: "Show one row's values after each stage of a model",
		Long: `Show one row's values after each stage of a model, and the stage that drops it or fails on it.
` + dataHelp,
		Args: operands("MODEL", "DATA..."),
	}
	row := command.Flags().Int64("row", 1, "the row's `number`, from 1 and without the header")
	asJSON := addJSONFlag(command)
	in, loader := addInputFlags(command), addModelFlags(command)
	command.RunE = work(func(command *cobra.Command, args []string) error {
		if *row < 1 {
			return usagef("--row is %d; rows count from 1", *row)
		}
		if err := in.check(args[1:]...); err != nil {
			return err
		}
		model, err := loader.model(args[0])
		if err != nil {
			return err
		}
		// No column that passes through is shown, so none needs a type.
		p := purpose{model: model, selected: wantedBy(model)}
		err = in.with(command, p, func(source frame.Source) error {
			explanation, err := see.Explain(command.Context(), model, source, *row)
			in.progress.clear()
			if err != nil {
				return err
			}
			return show(command.OutOrStdout(), explanation, *asJSON, explanation.Text)
		})
		return loader.blame(args[0], err)
	})
	return command
}
