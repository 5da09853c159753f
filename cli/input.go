package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// standardStream is the path that stands for stdin or stdout.
const standardStream = "-"

// isStdout reports whether an output is stdout. Written by its path, a file that the shell opened
// for appending would be replaced.
func isStdout(path string) bool {
	return path == standardStream || path == "/dev/stdout" || path == "/dev/fd/1"
}

// An input is a DATA argument, with the flags that say how to read it.
type input struct {
	textFlags
	from      string
	typeFlags []string

	format   string
	path     string        // of a regular file or a directory
	stated   *types.Schema // the types of --type
	types    *types.Schema // that decide, in a text format
	columns  []string      // the only ones needed; nil if that is not known
	progress *progress
}

// needs is what a model or a pipeline asks of a file of text.
type needs struct {
	fitted  []types.Field // the types that the model was fitted on
	wants   []types.Field // the types that its stages take
	columns []string      // the only columns needed; nil if that is not known
}

func addInputFlags(command *cobra.Command) *input {
	in := new(input)
	choiceFlag(command, &in.from, "from", "format of DATA, if not its extension's (csv for stdin)", formatNames...)
	command.Flags().StringArrayVar(&in.typeFlags, "type", nil, "type of a CSV or JSON column, as `name=type`; may be repeated")
	in.add(command)
	return in
}

// check validates the flags, before any file is read.
func (in *input) check(path string) (err error) {
	implied := formatOf(path)
	if info, err := os.Stat(path); path == standardStream || err == nil && implied == "" && info.Mode()&os.ModeNamedPipe != 0 {
		implied = "csv"
	} else if err == nil && info.IsDir() {
		implied = "parquet"
	} else if err != nil && implied == "" {
		return err
	}
	if in.format, err = chooseFormat("--from", in.from, implied, path); err != nil {
		return err
	}
	var stated []types.Field
	for _, flag := range in.typeFlags {
		at := strings.LastIndex(flag, "=")
		t, err := types.Parse(flag[at+1:])
		if at < 0 {
			err = errors.New("want name=type")
		}
		if err != nil {
			return usagef("--type %s: %w", flag, err)
		}
		stated = append(stated, types.Field{Name: flag[:at], Type: t})
	}
	if in.stated, err = types.NewSchema(stated...); err != nil {
		return usagef("--type: %w", err)
	}
	if len(stated) > 0 && !formats[in.format].isText {
		return usagef("--type is for CSV and JSON; a %s file has its own types", in.format)
	}
	return in.textFlags.check(in.format)
}

// with opens the data at path, which has passed check, and calls use.
func (in *input) with(command *cobra.Command, path string, n needs, use func(frame.Source) error) error {
	ctx := command.Context()
	in.path, in.columns, in.progress = path, n.columns, newProgress(command.ErrOrStderr(), path)
	defer in.progress.clear()
	if in.columns != nil {
		in.columns = append(in.stated.Names(), in.columns...) // so that a misspelled one is noticed
	}
	if info, err := os.Stat(path); path == standardStream || err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		if in.path, err = spool(ctx, command.InOrStdin(), path); err != nil {
			return err
		}
		defer os.Remove(in.path) //nolint:errcheck // nothing more can be done
	}
	attempt := func() error {
		source, err := in.open(ctx, n)
		if err != nil {
			return err
		}
		return use(source)
	}
	err := attempt()
	if errors.Is(err, types.ErrNoColumn) && in.columns != nil {
		in.columns = nil // so that the error can suggest any column of the file
		err = attempt()
	}
	if err != nil && in.path != path {
		return renamed{err, in.path, displayName(path)}
	}
	return err
}

func (in *input) open(ctx context.Context, n needs) (frame.Source, error) {
	f := formats[in.format]
	in.types = in.stated
	wants, err := types.NewSchema(n.wants...)
	if err != nil {
		return nil, err
	}
	// Whole numbers that stages only take as doubles may have fractions this time.
	in.addTypes(slices.DeleteFunc(slices.Clone(n.fitted), func(fitted types.Field) bool {
		want, ok := wants.Lookup(fitted.Name)
		return ok && want.Type.Equal(types.Double) && fitted.Type.Kind().IsInteger()
	}))
	source, err := f.open(ctx, in)
	if err != nil || !f.isText {
		return source, err
	}
	for _, name := range in.stated.Names() {
		if _, err := source.Schema().Index(name); err != nil {
			return nil, usagef("--type: %w", err)
		}
	}
	// Where a guessed type does not suit a stage, the stage decides: 10115 is then a postcode,
	// and "ten" is an error with its line.
	misfits := slices.DeleteFunc(wants.Fields(), func(want types.Field) bool {
		guessed, ok := source.Schema().Lookup(want.Name)
		if ok && want.Type.Equal(types.Double) { // a stage that wants numbers may take booleans or vectors too
			return !guessed.Type.Equal(types.String)
		}
		return !ok || colbuf.Widens(guessed.Type, want.Type)
	})
	if in.addTypes(misfits) {
		return f.open(ctx, in)
	}
	return source, nil
}

// addTypes decides the types of the fields that have none yet, and reports whether there were any.
func (in *input) addTypes(fields []types.Field) bool {
	fields = slices.DeleteFunc(fields, func(field types.Field) bool {
		_, decided := in.types.Lookup(field.Name)
		return decided
	})
	in.types, _ = types.NewSchema(append(in.types.Fields(), fields...)...) // the names are distinct
	return len(fields) > 0
}

// spool copies stdin or a pipe to a temporary file, as guessing types and fitting read it more than once.
func spool(ctx context.Context, stdin io.Reader, path string) (string, error) {
	temp, err := os.CreateTemp("", "stagecraft-input-")
	if err != nil {
		return "", err
	}
	copied := make(chan error, 1)
	go func() { copied <- copyFrom(temp, stdin, path) }() // a read cannot be interrupted
	select {
	case err = <-copied:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err = errors.Join(err, temp.Close()); err != nil {
		return "", errors.Join(err, os.Remove(temp.Name()))
	}
	return temp.Name(), nil
}

func copyFrom(w io.Writer, stdin io.Reader, path string) error {
	if path != standardStream {
		pipe, err := os.Open(path)
		if err != nil {
			return err
		}
		defer pipe.Close()
		stdin = pipe
	}
	_, err := io.Copy(w, stdin)
	return err
}

func displayName(path string) string {
	if path == standardStream {
		return "stdin"
	}
	return path
}

// renamed is an error about a temporary file, worded for what the user named.
type renamed struct {
	error
	temporary, name string
}

func (r renamed) Error() string { return strings.ReplaceAll(r.error.Error(), r.temporary, r.name) }
func (r renamed) Unwrap() error { return r.error }
