package cli

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stagecraft/stagecraft/io/lightgbmio"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/io/xgboostio"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/predict"
)

// maxPredictorBytes is the limit that each reader of a predictor has.
const maxPredictorBytes = 1 << 30

func appendCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "append MODEL PREDICTOR -o WHOLE.json",
		Short: "Join a feature model and a predictor that was trained on its vectors",
		Long: `Join a feature model and a predictor that was trained on its vectors, and save the whole.

PREDICTOR is XGBoost's JSON or UBJSON, LightGBM's text, or a model file with one stage. It must take
vectors of the model's size and, if it recorded its features' names, those names in that order.
An XGBoost model that was not trained on a data frame needs --dense, --sparse or --missing.`,
		Args: operands("MODEL", "PREDICTOR"),
	}
	flags := command.Flags()
	output := flags.StringP("output", "o", "", "model `file` to write, or - for stdout")
	features := flags.String("features", "features", "`column` of vectors that the predictor reads")
	labels := flags.StringSlice("labels", nil, "a classifier's `labels` in the order of its classes, as in no,yes")
	var labelType string
	choiceFlag(command, &labelType, "label-type", "type of the labels, if not string", "string", "int64", "double", "boolean")
	loader, xgboost := addModelFlags(command), addXGBoostFlags(command)
	command.RunE = work(func(command *cobra.Command, args []string) error {
		if sameFile(*output, args[0]) || sameFile(*output, args[1]) {
			return usagef("-o %s would replace a part with the whole; give another file", *output)
		}
		if err := checkModelOutput(*output, args[0], new(input)); err != nil {
			return err
		}
		var settings []params.Setting
		if flags.Changed("features") {
			settings = append(settings, predict.FeaturesCol.To(*features))
		}
		if flags.Changed("labels") {
			settings = append(settings, predict.ClassLabels.To(*labels))
		}
		if labelType != "" {
			settings = append(settings, predict.LabelType.To(labelType))
		}
		model, err := loader.model(args[0])
		if err != nil {
			return err
		}
		predictor, err := loadPredictor(args[1], xgboost)
		if err != nil {
			return fmt.Errorf("%s: %w", args[1], err)
		}
		whole, err := predict.Append(model, predictor.WithParams(predictor.Params().With(settings...)).(pipeline.Transformer))
		if err != nil {
			return err
		}
		if isStdout(*output) {
			return modelio.Write(command.OutOrStdout(), whole)
		}
		return modelio.Save(*output, whole)
	})
	return command
}

// loadPredictor tells a file's format by its content. XGBoost's reader gets what is neither of the
// others, as it names what it cannot read.
func loadPredictor(path string, xgboost xgboostFlags) (pipeline.Stage, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err) // the caller names the path
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxPredictorBytes+1))
	if err != nil {
		return nil, err
	}
	text := bytes.TrimPrefix(data, []byte("\uFEFF"))
	isLightGBM := bytes.HasPrefix(text, []byte("tree"))
	var ours struct {
		Stages jsontext.Value `json:"stages"`
	}
	isOurs := json.Unmarshal(text, &ours) == nil && ours.Stages != nil
	switch stated := xgboost.stated(); {
	case !isLightGBM && !isOurs:
		return xgboost.read(data)
	case stated != "":
		return nil, usagef("--%s is only for XGBoost's models", stated)
	case isLightGBM:
		return lightgbmio.Read(bytes.NewReader(data))
	}
	model, err := modelio.Read(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if stages := model.Stages(); len(stages) != 1 {
		return nil, fmt.Errorf("it has %d stages; want one, the predictor", len(stages))
	}
	return model.Stages()[0], nil
}

// xgboostFlags state what XGBoost's file does not.
type xgboostFlags struct{ command *cobra.Command }

var xgboostSwitches = []struct {
	name, usage string
	option      xgboostio.Option
}{
	{"dense", "XGBoost was trained on dense data, such as a NumPy array: 0 is a number", xgboostio.Dense()},
	{"sparse", "XGBoost was trained on a sparse matrix without stored zeros: 0 is missing", xgboostio.Sparse()},
	{"best-iteration", "after early stopping, predict as XGBoost's scikit-learn models do", xgboostio.BestIteration()},
	{"all-iterations", "after early stopping, predict as XGBoost's Booster.predict does", xgboostio.AllIterations()},
	{"category-codes", "the categorical slots hold the very codes that XGBoost, before 3.1, was trained on", xgboostio.CategoryCodes()},
}

func addXGBoostFlags(command *cobra.Command) xgboostFlags {
	for _, s := range xgboostSwitches {
		command.Flags().Bool(s.name, false, s.usage)
	}
	command.Flags().Float64("missing", 0, "XGBoost was trained on dense data with this `value` as its argument missing")
	command.MarkFlagsMutuallyExclusive("dense", "sparse", "missing")
	command.MarkFlagsMutuallyExclusive("best-iteration", "all-iterations")
	return xgboostFlags{command}
}

// stated returns the name of a flag that was given, or "".
func (x xgboostFlags) stated() string {
	names := []string{"missing"}
	for _, s := range xgboostSwitches {
		names = append(names, s.name)
	}
	if i := slices.IndexFunc(names, x.command.Flags().Changed); i >= 0 {
		return names[i]
	}
	return ""
}

func (x xgboostFlags) read(data []byte) (pipeline.Stage, error) {
	flags := x.command.Flags()
	options := []xgboostio.Option{xgboostio.DenseIfDataFrame()}
	for _, s := range xgboostSwitches {
		if isSet, _ := flags.GetBool(s.name); isSet { // the flag exists
			options = append(options, s.option)
		}
	}
	if missing, _ := flags.GetFloat64("missing"); flags.Changed("missing") {
		options = append(options, xgboostio.Missing(missing))
	}
	predictor, err := xgboostio.Read(bytes.NewReader(data), options...)
	var unknown []error
	for _, choice := range []struct {
		err   error
		flags string
	}{
		{xgboostio.ErrMissingUnknown, "--dense, --sparse or --missing"},
		{xgboostio.ErrIterationsUnknown, "--best-iteration or --all-iterations"},
		{xgboostio.ErrCategoriesUnknown, "--category-codes if the slots hold those numbers"},
	} {
		if errors.Is(err, choice.err) {
			unknown = append(unknown, usagef("%w; give %s", choice.err, choice.flags))
		}
	}
	if len(unknown) > 0 {
		return nil, errors.Join(unknown...)
	}
	return predictor, err
}
