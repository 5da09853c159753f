package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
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

// inputFlags say how to read DATA.
type inputFlags struct {
	textFlags
	from      string
	typeFlags []string
}

// An input is the DATA arguments, with the flags that say how to read them.
type input struct {
	inputFlags
	files  []*dataFile
	format string
	stated *types.Schema // the types of --type
	// mayLackStated is set if the flags are for other data too, which has those columns.
	mayLackStated bool

	purpose  purpose
	progress *progress
	drops    atomic.Pointer[pipeline.Drops]
}

// A dataFile is one of the files, directories or pipes of an input.
type dataFile struct {
	name    string    // as the user gave it
	path    string    // of a regular file or a directory, or what messages call stream
	stream  io.Reader // if the data is read as it arrives
	report  func(done, total int64)
	padding atomic.Int64 // the rows of bare separators that a scan passed over
}

// A purpose is what the data is read for: a fit, a model, or neither.
type purpose struct {
	fit       *pipeline.Pipeline
	model     *pipeline.Model
	selected  []string // of the model's result; nil for all
	copying   bool     // the result is written in the data's own kind of text
	rereading bool     // the model reads the data more than once
}

// forSeveralFiles returns p for files of a family that are read as one table. A writer can copy
// only one file's cells, so the model's inputs go out as values. CSV's other cells stay text.
func (p purpose) forSeveralFiles(family string) purpose {
	if p.copying && family == "csv" {
		p.selected = wantedBy(p.model)
	}
	p.copying = false
	return p
}

// wantedBy returns the selection of a model's inputs.
func wantedBy(model *pipeline.Model) []string {
	columns := []string{""} // names no column, as an empty selection would stand for all
	for _, want := range model.Wants() {
		columns = append(columns, want.Name)
	}
	return columns
}

func addInputFlags(command *cobra.Command) *input {
	in := new(input)
	choiceFlag(command, &in.from, "from", "format of DATA, if not its extension's (csv for stdin)", formatNames...)
	command.Flags().StringArrayVar(&in.typeFlags, "type", nil, "type of a CSV or JSON column, as `name=type`; may be repeated")
	in.add(command)
	return in
}

// check finds the files that the arguments name, and validates the flags, before any is read.
func (in *input) check(args ...string) error {
	if err := in.find(args); err != nil {
		return err
	}
	return in.checkFlags()
}

// find sets the files and their format.
func (in *input) find(args []string) error {
	paths, err := expandPatterns(args)
	if err != nil {
		return err
	}
	for _, path := range paths {
		format, err := inputFormat(path, in.from)
		if err != nil {
			return err
		}
		if in.format != "" && format != in.format {
			return usagef("%s is %s and %s is %s; give files of one format", displayName(paths[0]), in.format, displayName(path), format)
		}
		in.format = format
		in.files = append(in.files, &dataFile{name: path, path: path})
	}
	return nil
}

func inputFormat(path, from string) (string, error) {
	implied := formatOf(path)
	if info, err := os.Stat(path); path == standardStream || err == nil && implied == "" && info.Mode()&os.ModeNamedPipe != 0 {
		implied = "csv"
	} else if err == nil && info.IsDir() {
		implied = "parquet"
	} else if err != nil && implied == "" {
		return "", err
	}
	return chooseFormat("--from", from, implied, path)
}

// has reports whether the file at path is one of the input's.
func (in *input) has(path string) bool {
	return slices.ContainsFunc(in.files, func(f *dataFile) bool { return sameFile(path, f.name) })
}

func (in *input) checkFlags() (err error) {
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

// with opens the data, which has passed check, and calls use.
func (in *input) with(command *cobra.Command, p purpose, use func(frame.Source) error) (err error) {
	ctx, stderr := command.Context(), command.ErrOrStderr()
	in.purpose = p
	if len(in.files) > 1 {
		in.purpose = p.forSeveralFiles(formats[in.format].family)
	}
	in.progress = newProgress(stderr, in.name())
	defer in.progress.clear()
	defer func() { err = in.reword(err) }()

	sources := make([]frame.Source, len(in.files))
	for i, file := range in.files {
		release, err := in.prepare(ctx, file, command.InOrStdin())
		if err != nil {
			return err
		}
		defer release()
		file.report = in.progress.ofPart(i, len(in.files))
		sources[i], err = in.open(ctx, file)
		if err != nil {
			return err
		}
	}
	source, err := in.join(sources)
	if err != nil {
		return err
	}
	if err := use(source); err != nil {
		return err
	}
	in.progress.clear()
	in.tellOfLeftOutRows(stderr, command.Root().Name())
	return nil
}

// name returns what a message calls the whole input.
func (in *input) name() string {
	if len(in.files) > 1 {
		return fmt.Sprint(len(in.files), " files")
	}
	return displayName(in.files[0].name)
}

// prepare makes a pipe ready to be opened as a file is. The caller must call release when it has read it.
func (in *input) prepare(ctx context.Context, file *dataFile, stdin io.Reader) (release func(), err error) {
	info, err := os.Stat(file.name)
	if isPipe := file.name == standardStream || err == nil && !info.Mode().IsRegular() && !info.IsDir(); !isPipe {
		return func() {}, nil
	}
	pipe := &lazyPipe{path: file.name, stdin: stdin}
	if in.purpose.model != nil && !in.purpose.rereading && formats[in.format].family != "" {
		file.path = displayName(file.name)
		file.stream = pipe
		return pipe.close, nil
	}
	defer pipe.close()
	spooled, err := spool(ctx, pipe)
	if err != nil {
		return nil, err
	}
	file.path = spooled
	return func() { _ = os.Remove(spooled) }, nil // nothing more can be done about a failure
}

// reword puts the names of pipes in place of their temporary files.
func (in *input) reword(err error) error {
	for _, file := range in.files {
		if err != nil && file.path != file.name {
			err = renamed{err, file.path, displayName(file.name)}
		}
	}
	return err
}

func (in *input) tellOfLeftOutRows(stderr io.Writer, program string) {
	for _, file := range in.files {
		if rows := file.padding.Load(); rows > 0 {
			fmt.Fprintf(stderr, "%s: passed over %d empty rows at the end of %s; to keep them, give --empty-rows keep\n",
				program, rows, display.Escape(displayName(file.name)))
		}
	}
	if drops := in.drops.Load(); drops != nil {
		fmt.Fprintf(stderr, "%s: %s\n", program, drops)
	}
}

// countDrops returns the option that makes [input.with] end by telling of dropped rows.
func (in *input) countDrops() pipeline.Option {
	return pipeline.OnDrops(func(drops pipeline.Drops) { in.drops.Store(&drops) })
}

func (in *input) open(ctx context.Context, file *dataFile) (frame.Source, error) {
	source, err := formats[in.format].open(ctx, in, file)
	if err != nil {
		return nil, err
	}
	for _, name := range in.stated.Names() {
		if _, err := source.Schema().Index(name); err != nil && !in.mayLackStated {
			return nil, usagef("--type: %w", err)
		}
	}
	return source, nil
}
