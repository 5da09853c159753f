package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/io/sparkio"
	"github.com/stagecraft/stagecraft/see"
)

func inspectCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "inspect MODEL|DATA...",
		Short: "Show a model's stages, or a data file's schema and first rows",
		Long: `Show a model's or a pipeline's stages, params and needed columns, or a data file's schema and
first rows. MODEL is a model file, or a directory that Spark saved.
A model that this program cannot load is still shown, with the reason and exit status 1.
` + dataHelp,
		Args: operands("MODEL or DATA..."),
	}
	rows := addRowsFlag(command)
	graph := command.Flags().Bool("graph", false, "print the model's columns and stages as a Mermaid flowchart")
	asJSON := addJSONFlag(command)
	in, loader := addInputFlags(command), addModelFlags(command)
	command.RunE = work(func(command *cobra.Command, args []string) error {
		isOneFile := len(args) == 1 && in.from == ""
		switch {
		case *graph && !isOneFile:
			return usagef("--graph is for one model")
		case *graph:
			return graphModel(command.OutOrStdout(), loader, args[0], *asJSON)
		case *asJSON:
			return usagef("--json is for --graph; for data, use describe")
		}
		if isOneFile && isSparkModel(args[0]) {
			return inspectSparkModel(command.OutOrStdout(), loader, args[0])
		}
		if isOneFile && isModelFile(args[0]) {
			return inspectModel(command.OutOrStdout(), loader, args[0])
		}
		if err := in.check(args...); err != nil {
			return err
		}
		return in.with(command, purpose{}, func(source frame.Source) error {
			return showTable(command.Context(), command.OutOrStdout(), in.progress, source.Schema().String()+"\n", source, *rows)
		})
	})
	return command
}

// isModelFile tells a model from JSON data, which shares its extension, by how it begins.
func isModelFile(path string) bool {
	if isYAML(path) {
		return true
	}
	info, err := os.Stat(path)
	if name := formatOf(path); err != nil || !info.Mode().IsRegular() || name != "" && name != "json" {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 256)) // a failure comes up again when the file is read
	return regexp.MustCompile(`^[^[{]*\{\s*("format"\s*:\s*\d|"\$schema"|"(stages|inputs)"\s*:\s*\[)`).Match(bytes.ReplaceAll(head, []byte{0}, nil))
}

// isSparkModel tells a directory that Spark ML saved, even if it is not whole, from one of data.
func isSparkModel(path string) bool {
	return slices.ContainsFunc([]string{"metadata", "stages"}, func(name string) bool { return isDirectory(filepath.Join(path, name)) })
}

func inspectSparkModel(stdout io.Writer, loader *modelLoader, path string) error {
	text, err := sparkio.Describe(path)
	if err == nil {
		_, err = io.WriteString(stdout, text)
	}
	if err == nil {
		_, err = loader.pipeline(path)
	}
	return err
}

func graphModel(stdout io.Writer, loader *modelLoader, path string, asJSON bool) error {
	model, err := loader.model(path)
	if err != nil {
		return err
	}
	chart, err := see.Graph(model)
	if err != nil {
		return loader.blame(path, err)
	}
	return show(stdout, chart, asJSON, func(int) string { return chart.String() })
}

func inspectModel(stdout io.Writer, loader *modelLoader, path string) error {
	file, err := openAsJSON(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, fitted, err := modelio.Describe(file)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if _, err := io.WriteString(stdout, text); err != nil {
		return err
	}
	if fitted {
		_, err = loader.model(path)
	} else {
		_, err = loader.pipeline(path)
	}
	return err
}
