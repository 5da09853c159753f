package cli

import (
	"context"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/io/arrowio"
	"github.com/stagecraft/stagecraft/io/csvio"
	"github.com/stagecraft/stagecraft/io/jsonio"
	"github.com/stagecraft/stagecraft/io/parquetio"
)

// A format is the verbs of one data format.
type format struct {
	family string // of text, whose columns have no types of their own: "csv" or "json"; else ""
	open   func(context.Context, *input, *dataFile) (frame.Source, error)
	write  func(context.Context, string, frame.Source) error
	encode func(context.Context, io.Writer, frame.Source) error
}

var formats = map[string]format{
	"csv":     textFormat("csv", openCSV, csvio.Write, csvio.Encode, csvio.WithOutputSeparator(',')),
	"tsv":     textFormat("csv", openCSV, csvio.Write, csvio.Encode, csvio.WithOutputSeparator('\t')),
	"jsonl":   textFormat("json", openJSON, jsonio.Write, jsonio.Encode, jsonio.AsLines()),
	"json":    textFormat("json", openJSON, jsonio.Write, jsonio.Encode, jsonio.AsArray()),
	"parquet": {"", openParquet, parquetio.Write, parquetio.Encode},
	"arrow":   {"", openArrow, arrowio.Write, arrowio.Encode},
}

var (
	formatNames = slices.Sorted(maps.Keys(formats))
	synonyms    = map[string]string{
		"txt": "csv", "tab": "tsv", "ndjson": "jsonl", "pq": "parquet", "arrows": "arrow", "feather": "arrow", "ipc": "arrow",
	}
)

func textFormat[O any](family string, open func(context.Context, *input, *dataFile) (frame.Source, error),
	write func(context.Context, string, frame.Source, ...O) error,
	encode func(context.Context, io.Writer, frame.Source, ...O) error, options ...O,
) format {
	return format{family, open,
		func(ctx context.Context, path string, s frame.Source) error { return write(ctx, path, s, options...) },
		func(ctx context.Context, w io.Writer, s frame.Source) error { return encode(ctx, w, s, options...) }}
}

// formatOf returns the name of the format that a path's extension stands for, or "".
func formatOf(path string) string {
	path = strings.ToLower(path)
	bare := strings.TrimSuffix(strings.TrimSuffix(path, ".gz"), ".zst")
	name := strings.TrimPrefix(filepath.Ext(bare), ".")
	if synonym, ok := synonyms[name]; ok {
		name = synonym
	}
	if f, ok := formats[name]; !ok || bare != path && f.family == "" {
		return ""
	}
	return name
}

// chooseFormat returns the format that a flag names, or else the one that is implied.
func chooseFormat(flag, stated, implied, path string) (string, error) {
	choices := strings.Join(formatNames, ", ")
	if _, ok := formats[stated]; ok {
		return stated, nil
	}
	if stated != "" {
		return "", usagef("%s is %q; want one of %s", flag, stated, choices)
	}
	if implied == "" {
		return "", usagef("the extension of %s names no format; give %s with one of %s", path, flag, choices)
	}
	return implied, nil
}

// choiceFlag adds a flag whose choices the shell can complete.
func choiceFlag(command *cobra.Command, value *string, name, usage string, choices ...string) {
	command.Flags().StringVar(value, name, "", usage+": "+strings.Join(choices, ", "))
	// This fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

func openParquet(ctx context.Context, _ *input, file *dataFile) (frame.Source, error) {
	return parquetio.Open(ctx, file.path, parquetio.WithProgress(file.report))
}

func openArrow(ctx context.Context, _ *input, file *dataFile) (frame.Source, error) {
	return arrowio.Open(ctx, file.path, arrowio.WithProgress(file.report))
}
