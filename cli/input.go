package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/display"
	"github.com/stagecraft/stagecraft/pipeline"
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
	path     string        // of a regular file or a directory, or what messages call stream
	stream   io.Reader     // if the data is read as it arrives
	stated   *types.Schema // the types of --type
	purpose  purpose
	progress *progress
	padding  atomic.Int64 // the rows of bare separators that a scan passed over
	drops    atomic.Pointer[pipeline.Drops]
}

// A purpose is what the data is read for: a fit, a model, or neither.
type purpose struct {
	fit      *pipeline.Pipeline
	model    *pipeline.Model
	selected []string // of the model's result; nil for all
	copying  bool     // the result is written in the data's own kind of text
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
	in.format, err = chooseFormat("--from", in.from, implied, path)
	if err != nil {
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
	in.stated, err = types.NewSchema(stated...)
	if err != nil {
		return usagef("--type: %w", err)
	}
	if len(stated) > 0 && formats[in.format].family == "" {
		return usagef("--type is for CSV and JSON; a %s file has its own types", in.format)
	}
	return in.textFlags.check(in.format)
}

// with opens the data at path, which has passed check, and calls use.
func (in *input) with(command *cobra.Command, path string, p purpose, use func(frame.Source) error) error {
	ctx, stderr := command.Context(), command.ErrOrStderr()
	in.path = path
	in.purpose = p
	in.progress = newProgress(stderr, path)
	defer in.progress.clear()
	info, err := os.Stat(path)
	isPipe := path == standardStream || err == nil && !info.Mode().IsRegular() && !info.IsDir()
	if isPipe {
		stream := &lazyPipe{path: path, stdin: command.InOrStdin()}
		defer stream.close()
		if p.model != nil && formats[in.format].family != "" {
			in.path = displayName(path)
			in.stream = stream
		} else {
			in.path, err = spool(ctx, stream)
			if err != nil {
				return err
			}
			defer os.Remove(in.path) //nolint:errcheck // nothing more can be done
		}
	}
	source, err := in.open(ctx)
	if err == nil {
		err = use(source)
	}
	if err != nil && isPipe {
		return renamed{err, in.path, displayName(path)}
	}
	if rows := in.padding.Load(); err == nil && rows > 0 {
		in.progress.clear()
		fmt.Fprintf(stderr, "%s: passed over %d empty rows at the end of %s; to keep them, give --empty-rows keep\n",
			command.Root().Name(), rows, display.Escape(displayName(path)))
	}
	if drops := in.drops.Load(); err == nil && drops != nil {
		in.progress.clear()
		fmt.Fprintf(stderr, "%s: %s\n", command.Root().Name(), drops)
	}
	return err
}

// countDrops returns the option that makes [input.with] end by telling of dropped rows.
func (in *input) countDrops() pipeline.Option {
	return pipeline.OnDrops(func(drops pipeline.Drops) { in.drops.Store(&drops) })
}

func (in *input) open(ctx context.Context) (frame.Source, error) {
	source, err := formats[in.format].open(ctx, in)
	if err != nil {
		return nil, err
	}
	for _, name := range in.stated.Names() {
		if _, err := source.Schema().Index(name); err != nil {
			return nil, usagef("--type: %w", err)
		}
	}
	return source, nil
}

// A lazyPipe reads stdin or a named pipe. It opens the pipe at the first read, since that waits for
// a writer, and readers know how to give up waiting.
type lazyPipe struct {
	path  string
	stdin io.Reader
	file  atomic.Pointer[os.File]
}

func (p *lazyPipe) Read(data []byte) (int, error) {
	if p.path == standardStream {
		return p.stdin.Read(data)
	}
	if p.file.Load() == nil {
		file, err := os.Open(p.path)
		if err != nil {
			return 0, err
		}
		p.file.Store(file)
	}
	return p.file.Load().Read(data)
}

func (p *lazyPipe) close() {
	if file := p.file.Load(); file != nil {
		_ = file.Close() // it was only read
	}
}

// spool copies a pipe to a temporary file, for a fit, which reads it more than once, or for a format
// that cannot be read from its start.
func spool(ctx context.Context, pipe io.Reader) (string, error) {
	temp, err := os.CreateTemp("", "stagecraft-input-")
	if err != nil {
		return "", err
	}
	copied := make(chan error, 1)
	go func() { // a read cannot be interrupted
		_, err := io.Copy(temp, pipe)
		copied <- err
	}()
	select {
	case err = <-copied:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err := errors.Join(err, temp.Close()); err != nil {
		return "", errors.Join(err, os.Remove(temp.Name()))
	}
	return temp.Name(), nil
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
