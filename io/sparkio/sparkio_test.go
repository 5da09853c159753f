package sparkio_test

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/sparkio"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/pipeline/pipelinetest"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
)

func TestModelsGiveSparksAnswers(t *testing.T) {
	rows := readTable(archive(), "rows")
	for name, about := range map[string]string{
		"logistic":        "six feature stages into logistic regression",
		"forest":          "the same into a forest, whose one-hot slots are categories",
		"bare":            "a model outside a pipeline",
		"crossvalidator":  "the best pipeline of a search",
		"trainvalidation": "the best model of a search inside a pipeline",
		"perceptron":      "two hidden layers",
		"label":           "splits on more than 64 categories",
		"unseen":          "a value that is no category goes to the side that has more",
		"formula":         "a boolean label, and no intermediate columns",
		"custom":          "Python stages, one with a bare Infinity, and a SQLTransformer",
	} {
		t.Run(about, func(t *testing.T) {
			model, err := sparkio.LoadFS(archive(), name+"/model", supplied...)
			check.OK(t, err)
			out, want := check.Must(model.Transform(t.Context(), rows)), readTable(archive(), name+"/expected")
			check.Equal(t, out.Schema().Names(), slices.Concat(rows.Schema().Names(), want.Schema().Names()))
			sameColumns(t, out, want)
			check.OK(t, pipelinetest.Check(model, rows))
		})
	}
}

func TestFormulaNamesSlotsAsSparkDoes(t *testing.T) {
	out := check.Must(check.Must(sparkio.LoadFS(archive(), "formula/model")).Transform(t.Context(), readTable(archive(), "rows")))
	got, _ := out.Schema().Lookup("features")
	want, _ := readTable(archive(), "formula/expected").Schema().Lookup("features")
	check.Equal(t, got.SlotNames(), want.SlotNames())
}

func TestUnfittedPipeline(t *testing.T) {
	rows := readTable(archive(), "rows")
	model := check.Must(check.Must(sparkio.LoadPipelineFS(archive(), "unfitted/model")).Fit(t.Context(), rows))
	sameColumns(t, check.Must(model.Transform(t.Context(), rows)), readTable(archive(), "unfitted/expected"))

	check.Error(t, check.Err(sparkio.LoadFS(archive(), "unfitted/model")), "stage 1 (Imputer)", "not fitted")
	check.Error(t, check.Err(check.Must(sparkio.LoadPipelineFS(archive(), "untrained/model")).Fit(t.Context(), rows)),
		"stage 2 (LogisticRegression)", "training this stage is not supported")
}

// The label shares its StringIndexer, which skips invalid rows, with a feature.
func TestServingDataNeedsNoLabel(t *testing.T) {
	model, rows := check.Must(sparkio.LoadFS(archive(), "label/model")), readTable(archive(), "rows")
	want, unlabelled := without(readTable(archive(), "label/expected"), "y"), without(rows, "tier")
	out := check.Must(model.Transform(t.Context(), unlabelled))
	check.Equal(t, out.Schema().Names(), slices.Concat(unlabelled.Schema().Names(), want.Schema().Names()))
	sameColumns(t, out, want)
	check.OK(t, pipelinetest.Check(model, unlabelled))

	type request struct {
		C3 string
		X  float64
	}
	type answer struct{ Name string }
	var got answer
	check.OK(t, check.Must(pipeline.NewRowFunc[request, answer](model)).Apply(&check.Must(frame.Structs[request](rows))[0], &got))
	check.Equal(t, got, check.Must(frame.Structs[answer](want))[0])

	check.Error(t, check.Err(model.Transform(t.Context(), without(rows, "c3"))), `no column "c3"`)
	check.Error(t, check.Err(model.Transform(t.Context(), unlabelled, pipeline.Select("y"))), `no column "tier"`)
}

func TestEveryUnsupportedStageIsListed(t *testing.T) {
	_, err := sparkio.LoadFS(archive(), "custom/model")
	check.Error(t, err, "sparkio.WithStage", "--map")
	unsupported, _ := errors.AsType[*sparkio.UnsupportedError](err)
	var classes []string
	for _, stage := range unsupported.Stages {
		classes = append(classes, stage.Class[strings.LastIndex(stage.Class, ".")+1:])
	}
	check.Equal(t, classes, []string{"Cap", "Cap"})

	load := func(options ...sparkio.Option) error {
		return check.Err(sparkio.LoadFS(archive(), "custom/model", slices.Concat(supplied, options)...))
	}
	check.Error(t, load(sparkio.WithStage(unsupported.Stages[1].UID, "test.twice")), "stage 2", `"limit": there is no such param`)
	check.Error(t, load(sparkio.WithStage("org.apache.spark.ml.feature.SQLTransformer", "test.twise")), `did you mean "test.twice"`)
	check.Error(t, load(sparkio.WithRegistry(new(registry.Registry))), `"test.cap", "test.twice"`)
}

func TestHarmlessDifferencesInASave(t *testing.T) {
	rows := readTable(archive(), "rows")
	for reason, change := range map[string]func(folder){
		"a vendor's version": func(f folder) { f.replace("metadata/*", `"sparkVersion":"4.`, `"sparkVersion":"3.5.0-amzn-`) },
		"a vendor's default": func(f folder) {
			f.replace("stages/6*/metadata/*", `"defaultParamMap":{`, `"defaultParamMap":{"new":1,`)
		},
		"a 64-bit seed":   func(f folder) { f.replace("stages/6*/metadata/*", `"seed":1`, `"seed":-9223372036854775807`) },
		"an editor's BOM": func(f folder) { f.replace("metadata/*", `{`, "\uFEFF{\r\n") },
		"markers and an empty part": func(f folder) {
			data := strings.TrimSuffix(f.find("stages/6*/data/*"), "part-00000.parquet")
			for _, name := range []string{"metadata/_committed_1", "metadata/.part-00000.crc", data + "_started_1", data + "_temporary/0"} {
				f[name] = &fstest.MapFile{Data: []byte("?")}
			}
			f["metadata/part-0"] = &fstest.MapFile{}
		},
		"nodes in several parts, out of order": func(f folder) {
			name := f.find("stages/6*/data/*")
			table := readTable(f.fs(), name)
			f.setTable(name, table.Slice(100, table.Len()))
			f.setTable(strings.Replace(name, "00000", "00001", 1), table.Head(100))
		},
	} {
		t.Run(reason, func(t *testing.T) {
			f := copyOf(archive(), "forest/model")
			change(f)
			sameColumns(t, check.Must(check.Must(sparkio.LoadFS(f.fs(), ".")).Transform(t.Context(), rows)), readTable(archive(), "forest/expected"))
		})
	}
}

func TestOlderLayoutsAndOddParams(t *testing.T) {
	const columns = `"inputCol":"in","outputCol":"out"`
	for _, c := range []struct {
		reason   string
		model    folder
		in, want frame.Series
	}{
		{"Spark 2.0 has one row of logistic coefficients",
			bare("classification.LogisticRegressionModel", "2.0.2", `"threshold":0.5`, one("intercept", 1.0), one("coefficients", types.Dense(2))),
			one("features", types.Dense(3)), one("rawPrediction", types.Dense(-7, 7))},
		{"Spark 2 keeps a network's layers in its data",
			bare("classification.MultilayerPerceptronClassificationModel", "2.4.6", ``,
				one("layers", []int32{2, 2}), one("weights", types.Dense(1, 2, 3, 4, 5, 6))),
			one("features", types.Dense(1, 10)), one("rawPrediction", types.Dense(36, 48))},
		{"Spark 2.1 keeps word vectors in one row",
			bare("feature.Word2VecModel", "2.1.3", columns,
				one("wordIndex", map[string]int32{"a": 1, "b": 0}), one("wordVectors", []float32{1, 2, 3, 4})),
			one("in", []string{"a", "?"}), one("out", types.Dense(1.5, 2))},
		{"Spark 2.3 saves the default outputCol beside outputCols",
			bare("feature.Bucketizer", "2.3.0", `"inputCols":["in"],"outputCols":["out"],"outputCol":"u__output","splitsArray":[["-Inf",0,"Inf"]]`),
			one("in", 1e300), one("out", 1.0)},
		{"a param may be a sparse vector",
			bare("feature.ElementwiseProduct", "3.5.5", columns+`,"scalingVec":{"type":0,"size":2,"indices":[1],"values":[3]}`),
			one("in", types.Dense(5, 5)), one("out", types.Dense(0, 15))},
		{"Inf is a number only where one is wanted",
			bare("feature.IndexToString", "3.5.5", columns+`,"labels":["Inf"]`), one("in", 0.0), one("out", "Inf")},
	} {
		t.Run(c.reason, func(t *testing.T) {
			model, err := sparkio.LoadFS(c.model.fs(), ".")
			check.OK(t, err)
			sameColumns(t, check.Must(model.Transform(t.Context(), check.Must(frame.New(c.in)))), check.Must(frame.New(c.want)))
		})
	}
}

// Spark saves an impurity of -1 for a leaf that it found no split for, and answers from its stats.
func TestVarianceComesFromALeafsStats(t *testing.T) {
	type split struct {
		FeatureIndex, NumCategories int32
		LeftCategoriesOrThreshold   []float64
	}
	f := bare("regression.DecisionTreeRegressionModel", "4.1.2", `"varianceCol":"variance"`,
		one("id", 0), one("leftChild", -1), one("rightChild", -1), one("split", split{-1, -1, nil}),
		one("prediction", 3.0), one("impurity", -1.0), one("impurityStats", []float64{2, 1 + 5, 1 + 25}))
	f.replace("metadata/*", `{`, `{"numFeatures":1,`)
	out := check.Must(check.Must(sparkio.LoadFS(f.fs(), ".")).Transform(t.Context(), check.Must(frame.New(one("features", types.Dense(0))))))
	check.Equal(t, check.Must(frame.Values[float64](out, "variance")), []float64{4})
}

func TestOneHotEncoderDependsOnTheVersion(t *testing.T) {
	for _, c := range [][3]string{
		{"OneHotEncoder", "2.2.0", "Spark2OneHotEncoder"},
		{"OneHotEncoderEstimator", "2.4.6", "OneHotEncoder"},
		{"OneHotEncoder", "3.0.0", "OneHotEncoder"},
	} {
		p := check.Must(sparkio.LoadPipelineFS(bare("feature."+c[0], c[1], `"inputCol":"in"`).fs(), "."))
		check.Equal(t, p.Stages()[0].Params().Kind(), c[2])
	}
}

func onDisk(t *testing.T, name string) string {
	dir := t.TempDir()
	check.OK(t, os.CopyFS(dir, check.Must(fs.Sub(archive(), name))))
	return dir
}

func TestDescribe(t *testing.T) {
	text := check.Must(sparkio.Describe(onDisk(t, "label/model")))
	needs, stages, _ := strings.Cut(text, "Stages\n")
	check.Equal(t, needs, "Needs columns\n  c3\n  tier (only to make the label)\n  x\n")
	check.Error(t, errors.New(stages), "  3. DecisionTreeClassificationModel (uid DecisionTreeClassifier_", "       maxDepth = 4\n")
}
