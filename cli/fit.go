package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/pipeline"
)

func fitCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "fit PIPELINE DATA... -o MODEL.json",
		Short: "Fit a pipeline to a data file and save the model",
		Long: `Fit a pipeline to a data file of any size, and save the model.

PIPELINE is a YAML or JSON file such as
  stages:
    - kind: StringIndexer
      params: {inputCol: city, outputCol: cityIndex}
The stages command lists the kinds and their params.
` + dataHelp,
		Args: operands("PIPELINE", "DATA..."),
	}
	output := command.Flags().StringP("output", "o", "", "model `file` to write, or - for stdout")
	refit := command.Flags().Bool("refit", false, "forget what the stages of PIPELINE have learned, and fit them anew")
	training := addFoldFlags(command, "fit the stages after a TargetEncoder on its out-of-fold values")
	in, loader := addInputFlags(command), addModelFlags(command)
	command.RunE = work(func(command *cobra.Command, args []string) error {
		if err := in.check(args[1:]...); err != nil {
			return err
		}
		if err := checkModelOutput(*output, args[0], in); err != nil {
			return err
		}
		var options []modelio.Option
		if *refit {
			options = append(options, modelio.WithoutState())
		}
		p, err := loader.pipelineWith(args[0], options...)
		if err != nil {
			return err
		}
		p, err = leftToFit(p, args[0], *refit)
		if err != nil {
			return err
		}
		err = in.with(command, purpose{fit: p}, func(source frame.Source) error {
			if err := checkFirstRows(command.Context(), p, source); err != nil {
				return err
			}
			model, err := training.fit(command.Context(), p, source, in.countDrops())
			in.progress.clear()
			if err != nil {
				return err
			}
			if isStdout(*output) {
				return modelio.Write(command.OutOrStdout(), model)
			}
			return modelio.Save(*output, model)
		})
		return loader.blame(args[0], loader.addAsker(args[0], p, in, err))
	})
	return command
}

// leftToFit returns the pipeline to fit. With refit, each fitted stage becomes its estimator again.
// Without it, a file in which all is learned is refused, as it would be written back unchanged.
// A directory that Spark saved is not, since the fit converts it.
func leftToFit(p *pipeline.Pipeline, path string, refit bool) (*pipeline.Pipeline, error) {
	stages := p.Stages()
	hasLearned, hasEstimator := false, false
	for i, stage := range stages {
		switch stage := stage.(type) {
		case pipeline.Estimator:
			hasEstimator = true
		case interface{ Estimator() pipeline.Estimator }:
			hasLearned = true
			stages[i] = stage.Estimator()
		default:
			stages[i] = stage.WithParams(stage.Params().WithFormat1(false)) // a new fit follows today's rules
		}
	}
	if refit {
		return pipeline.New(stages...), nil
	}
	if hasLearned && !hasEstimator && !isDirectory(path) {
		return nil, fmt.Errorf("%s is fitted already, and has nothing left to learn; give --refit to learn anew from this data", path)
	}
	return p, nil
}

// checkModelOutput finds what would otherwise lose a long fit, the pipeline or the data.
func checkModelOutput(output, pipeline string, data *input) error {
	switch {
	case output == "":
		return usagef("give the model file to write with -o")
	case isStdout(output):
		return nil
	case data.has(output):
		return usagef("-o %s would replace the data with the model", output)
	case sameFile(output, pipeline):
		return usagef("-o %s would replace the pipeline with the model", output)
	case isDirectory(output):
		return usagef("-o %s is a directory; a model is one file, such as model.json", output)
	}
	_, err := os.Stat(filepath.Dir(output))
	return err
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
