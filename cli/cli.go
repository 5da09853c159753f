// Package cli is the stagecraft command as a library. A program that registers its own functions
// and calls [Main] is the same tool with those functions in it, beside the stock stages.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
	_ "time/tzdata" // so that time zones work on a machine that has no database of them

	"github.com/spf13/cobra"

	"github.com/stagecraft/stagecraft/cli/internal/worker"
	_ "github.com/stagecraft/stagecraft/feature" // the stock stages
	"github.com/stagecraft/stagecraft/internal/display"
)

// The exit statuses.
const (
	exitFailure = 1
	exitUsage   = 2
	exitDrift   = 3
	exitSignal  = 128 // plus the signal's number, as shells have it
)

// Main runs the command with the process's arguments and standard streams, and exits.
// What the program's own functions print goes to stderr, as stdout may carry data.
func Main() {
	signal.Ignore(syscall.SIGPIPE) // a closed pipe becomes an error, so that temporary files are removed
	stdout := os.Stdout
	os.Stdout = os.Stderr
	os.Exit(Run(untilSignal(), os.Args, os.Stdin, stdout, os.Stderr))
}

// An interruption is the signal that cancelled the command's context.
type interruption syscall.Signal

func (i interruption) Error() string { return syscall.Signal(i).String() }

// untilSignal returns a context that the first signal to stop cancels, with an [interruption].
func untilSignal() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		received := <-signals
		signal.Stop(signals) // a second signal ends the process at once
		cancel(interruption(received.(syscall.Signal)))
	}()
	return ctx
}

// A standardOutput is stdout. It notes when its reader has gone, which, unlike any other broken
// pipe, is no failure: head closes its input when it has all that it wants.
type standardOutput struct {
	io.Writer
	closed bool
}

func (s *standardOutput) Write(data []byte) (int, error) {
	n, err := s.Writer.Write(data)
	if errors.Is(err, syscall.EPIPE) {
		s.closed = true
	}
	return n, err
}

// Run runs the command, whose name is args[0], and returns its exit status: 0, 1 for bad data or
// a bad model, 2 for bad usage, 3 for drift past a threshold, or 130 if ctx was cancelled. Under
// [Main], a signal gives 128 plus its number.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	name := strings.TrimSuffix(filepath.Base(args[0]), ".exe")
	root := &cobra.Command{
		Use:           name,
		Short:         "Fit feature pipelines to data files, and transform files with the models",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	loader := new(modelLoader)
	root.AddCommand(fitCommand(), transformCommand(), appendCommand(), serveCommand(), describeCommand(), explainCommand(), inspectCommand(), stagesCommand(),
		worker.Command(worker.Host{Guard: guard, LoadModel: loader.model, LoadPipeline: loader.pipeline}))
	out := &standardOutput{Writer: stdout}
	root.SetArgs(append([]string{}, args[1:]...))
	root.SetIn(stdin)
	root.SetOut(out)
	root.SetErr(stderr)

	command, err := root.ExecuteContextC(ctx)
	_, failed := errors.AsType[failure](err)
	_, hasDrifted := errors.AsType[drifted](err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		fmt.Fprintf(stderr, "%s: interrupted\n", name)
		if number, ok := errors.AsType[interruption](context.Cause(ctx)); ok {
			return exitSignal + int(number)
		}
		return exitSignal + int(syscall.SIGINT)
	case hasDrifted:
		fmt.Fprintf(stderr, "%s: %s\n", name, oneLine(err))
		return exitDrift
	case out.closed:
		return 0
	case failed:
		fmt.Fprintf(stderr, "%s: %s\n", name, oneLine(err))
		return exitFailure
	}
	fmt.Fprintf(stderr, "%s: %s\nRun '%s --help' for usage.\n", name, oneLine(err), command.CommandPath())
	return exitUsage
}

func oneLine(err error) string {
	return display.Escape(strings.NewReplacer("\n\n", " ", "\n\t", " ", "\n", "; ").Replace(strings.TrimSpace(err.Error())))
}

// A failure is the error of a command that was used correctly. Any other error is one of usage.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// A usageError is a mistake in the arguments that a command's own work comes upon.
type usageError struct{ error }

func (u usageError) Unwrap() error { return u.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// work returns run as a cobra command's RunE, under [guard].
func work(run func(command *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		return guard(func() error { return run(command, args) })
	}
}

// guard calls run, and returns its panic, or any error but one of usage, as a [failure].
func guard(run func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("internal error: %v", value)
		}
		if _, usage := errors.AsType[usageError](err); err != nil && !usage {
			err = failure{err}
		}
	}()
	return run()
}

// operands returns the check that a command has exactly the named arguments. If the last name
// ends in "...", it may be given several times.
func operands(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		isRepeated := strings.HasSuffix(names[len(names)-1], "...")
		if len(args) < len(names) || len(args) > len(names) && !isRepeated {
			return fmt.Errorf("want %s, got %d arguments", strings.TrimSuffix(strings.Join(names, " and "), "..."), len(args))
		}
		return nil
	}
}

func version() string {
	const module = "github.com/stagecraft/stagecraft"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}
