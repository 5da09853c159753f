// Package worker is the part of the command that Python talks to. Each run does one step of a fit or
// a transform, on messages and Arrow rows that the Python package sends.
package worker

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"

	"github.com/spf13/cobra"

	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/pipeline"
)

// A Host is what the worker borrows from the rest of the command.
type Host struct {
	// Guard runs a step, and marks its error or panic as a failure rather than a mistake of usage.
	Guard        func(step func() error) error
	LoadModel    func(path string) (*pipeline.Model, error)
	LoadPipeline func(path string) (*pipeline.Pipeline, error)
}

// A worker is one run of a step on behalf of the Python package.
type worker struct {
	Host
	in        io.Reader
	out       io.Writer
	selection []string
	timeZone  string
	matrix    matrixJob
}

// Command returns the worker command, which has a subcommand for each step.
func Command(host Host) *cobra.Command {
	command := &cobra.Command{
		Use:   "worker",
		Short: "Do a step for the Python packages",
		Long: `Do a step for Spark or scikit-learn. The Python packages run this command for you.

A step reads stdin and replies on stdout. A message is a length, of 8 bytes in little-endian order,
and that many bytes. MODEL and PIPELINE are messages in the format of a model file, SCHEMA is one
with the Arrow schema of the whole table, and COLUMNS is one with a JSON list of names. ROWS is an
Arrow IPC stream of the columns that the step reads. MATRIX is three messages for each batch of vectors,
with the entries that are not zero: each row's count and their slots as int32, and their values as doubles.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("name a step") },
	}
	w := &worker{Host: host}
	socket := command.PersistentFlags().Uint("socket", 0,
		"reply on the socket with this `descriptor`, where no print can reach, and stop when its peer closes")
	step := func(name, short string, run func(context.Context) error) *cobra.Command {
		sub := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs}
		sub.RunE = func(sub *cobra.Command, _ []string) error { return w.run(sub, *socket, run) }
		command.AddCommand(sub)
		return sub
	}

	var path string
	for _, sub := range []*cobra.Command{
		step("load-model", "Reply with the MODEL at --path", func(context.Context) error { return w.replyResult(w.LoadModel(path)) }),
		step("load-pipeline", "Reply with the PIPELINE at --path", func(context.Context) error { return w.replyResult(w.LoadPipeline(path)) }),
		step("save", "Read MODEL; write it to --path, and reply with an empty message", func(context.Context) error { return w.save(path) }),
	} {
		sub.Flags().StringVar(&path, "path", "", "the `file`")
	}
	begin := step("begin", "Read PIPELINE SCHEMA; reply with the next pass's COLUMNS and PIPELINE, or with null and the MODEL", w.begin)
	begin.Flags().StringVar(&w.timeZone, "time-zone", "", "the `zone` of the stages that name none")
	for _, sub := range []*cobra.Command{
		step("plan", "Read MODEL SCHEMA; reply with the COLUMNS read, the COLUMNS written and the output SCHEMA", w.plan),
		step("transform", "Read MODEL SCHEMA ROWS; reply with the columns written, a batch at a time", w.transform),
		begin,
	} {
		sub.Flags().StringArrayVar(&w.selection, "select", nil, "a `column` to keep; may be repeated (default all)")
	}
	step("accumulate", "Read PIPELINE SCHEMA ROWS; reply with the state of the next pass", w.accumulate)
	step("merge", "Read PIPELINE SCHEMA and any number of states; reply with one state", w.merge)
	step("finish", "Read PIPELINE SCHEMA and any number of states; end the pass, and reply as begin does", w.finish)

	fit := step("fit-matrix", "Read PIPELINE ROWS; reply with the MODEL, the names of its inputs and slots, and the training MATRIX", w.fitMatrix)
	fit.Flags().IntVar(&w.matrix.folds.Count, "folds", 5, "number of folds for out-of-fold values")
	fit.Flags().Uint64Var(&w.matrix.folds.Seed, "seed", 0, "seed of the folds")
	fit.Flags().IntVar(&w.matrix.targets, "targets", 0, "how many of the last columns are forms of y, in order of preference")
	fit.Flags().StringVar(&w.matrix.target, "target", "", "y's own `name`")
	for _, sub := range []*cobra.Command{fit, step("matrix", "Read MODEL ROWS; reply with the MATRIX", w.transformMatrix)} {
		sub.Flags().StringVar(&w.matrix.column, "features", "features", "the `column` of vectors")
	}
	return command
}

// run returns when the step does, or at once if the caller goes. Neither a read nor a user's
// function can be interrupted, so the step is then left to end with the process.
func (w *worker) run(command *cobra.Command, socket uint, step func(context.Context) error) error {
	ctx, stop := context.WithCancelCause(command.Context())
	defer stop(nil)
	w.in, w.out = command.InOrStdin(), command.OutOrStdout()
	if socket != 0 {
		file := os.NewFile(uintptr(socket), "--socket")
		caller, err := net.FileConn(file) // a copy that child processes do not inherit
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		defer caller.Close()
		w.out = caller
		go func() {
			_, _ = io.Copy(io.Discard, caller) // ends when either side closes
			stop(errors.New("the worker's caller has gone"))
		}()
	}
	done := make(chan error, 1)
	go func() { done <- w.Guard(func() error { return step(ctx) }) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return w.Guard(func() error { return context.Cause(ctx) })
	}
}

func (w *worker) replyResult(stage pipeline.Stage, err error) error {
	if err != nil {
		return err
	}
	return w.replyStage(stage)
}

func (w *worker) replyStage(stage pipeline.Stage) error {
	var file bytes.Buffer
	if err := modelio.Write(&file, stage); err != nil {
		return err
	}
	return w.reply(file.Bytes())
}

func (w *worker) save(path string) error {
	model, err := receiveStage(w, modelio.Read)
	if err != nil {
		return err
	}
	if err := modelio.Save(path, model); err != nil {
		return err
	}
	return w.reply(nil)
}
