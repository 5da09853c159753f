package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/stagecraft/stagecraft/internal/display"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/see"
)

func stagesCommand() *cobra.Command {
	var asSchema bool
	command := &cobra.Command{
		Use:   "stages [KIND]",
		Short: "List the stages that this program has, or explain one's params",
		Args:  cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) (keys []string, _ cobra.ShellCompDirective) {
			for _, entry := range registry.Default.Entries() {
				keys = append(keys, entry.Key)
			}
			return keys, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: work(func(command *cobra.Command, args []string) error {
			if asSchema && len(args) > 0 {
				return usagef("--schema covers all the stages, and takes no KIND")
			}
			if asSchema {
				return printSchema(command.OutOrStdout())
			}
			if len(args) == 0 {
				return listStages(command.OutOrStdout())
			}
			stage, err := registry.Default.New(args[0])
			if err != nil {
				return err
			}
			fmt.Fprintf(command.OutOrStdout(), "%s: %s\n", args[0], summary(stage))
			for line := range strings.Lines(stage.Params().Explain()) {
				fmt.Fprintf(command.OutOrStdout(), "  %s\n", display.Escape(strings.TrimSuffix(line, "\n")))
			}
			return nil
		}),
	}
	command.Flags().BoolVar(&asSchema, "schema", false, "print a JSON Schema of pipeline files, for an editor")
	return command
}

func printSchema(stdout io.Writer) error {
	schema, err := see.PipelineSchema(registry.Default)
	if err != nil {
		return err
	}
	return writeJSON(stdout, schema)
}

func listStages(stdout io.Writer) error {
	table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
	for _, entry := range registry.Default.Entries() {
		fmt.Fprintf(table, "%s\t%s\n", entry.Key, summary(entry.Stage))
	}
	return table.Flush()
}

func summary(stage pipeline.Stage) string {
	if signature := pipeline.Signature(stage); signature != "" {
		return display.Escape(signature)
	}
	if _, ok := stage.(pipeline.Estimator); ok {
		return "estimator"
	}
	return "transformer"
}
