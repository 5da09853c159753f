package main

import (
	"fmt"
	"maps"
	"slices"
)

// A workload is a pipeline that is fitted to a table and then gives its column "out".
// The peers read the same definitions.
type workload struct {
	Name   string  `json:"name"`
	Table  string  `json:"table"`
	Stages []stage `json:"stages"`
	// Trained means that Spark fits the pipeline, and that only scoring is timed.
	Trained bool `json:"trained"`
	// Spark means that Spark ML has these stages.
	Spark bool `json:"spark"`
	// Tolerance is how far a peer's output may differ in sum: approximate quantiles and
	// scikit-learn's population variance move it a little.
	Tolerance float64 `json:"-"`
	group     string
}

func (w workload) isBooster() bool   { return w.group == "boosters" }
func (w workload) needsTables() bool { return w.Table != "" }

type stage struct {
	Kind   string `json:"kind"`
	Params set    `json:"params"`
}

type set = map[string]any

// step returns a stage from one column or several to one or several.
func step(kind string, in, out any, more ...set) stage {
	s := stage{kind, set{}}
	for name, columns := range (set{"inputCol": in, "outputCol": out}) {
		if _, several := columns.([]string); several {
			name += "s"
		}
		s.Params[name] = columns
	}
	for _, params := range more {
		maps.Copy(s.Params, params)
	}
	return s
}

// numbered returns n names from a pattern such as "n%di".
func numbered(pattern string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprintf(pattern, i))
	}
	return names
}

func scaled(columns int, out string) []stage {
	return []stage{
		step("Imputer", numbered("n%d", columns), numbered("n%di", columns)),
		step("VectorAssembler", numbered("n%di", columns), "nv"),
		step("StandardScaler", "nv", out, set{"withMean": true}),
	}
}

var indexLabels = step("StringIndexer", numbered("c%d", 4), numbered("c%di", 4), set{"handleInvalid": "keep"})

func tabular(out string) []stage {
	return append(scaled(6, "ns"), indexLabels,
		step("OneHotEncoder", numbered("c%di", 4), numbered("c%do", 4)),
		step("VectorAssembler", append([]string{"ns"}, numbered("c%do", 4)...), out))
}

var text = []stage{
	step("Tokenizer", "text", "words"), step("StopWordsRemover", "words", "kept"),
	step("HashingTF", "kept", "tf"), step("IDF", "tf", "out"),
}

func deep(stages int) (chain []stage) {
	names := slices.Concat([]string{"x"}, numbered("b%d", stages-1), []string{"out"})
	for i := range stages {
		chain = append(chain, step("Bucketizer", names[i], names[i+1], set{"splits": []any{"-Infinity", 1, 2, 40, 60, "Infinity"}}))
	}
	return chain
}

// mixed returns a chain of stages of five sorts in turn.
func mixed(stages int) (chain []stage) {
	names := slices.Concat([]string{"x"}, numbered("m%d", stages-1), []string{"out"})
	for i := range stages {
		in, out := names[i], names[i+1]
		chain = append(chain, []stage{
			step("bench.plus5", in, out), step("sqrt", in, out), step("bench.ratio", in, out),
			step("clip", in, out, set{"min": 0.1, "max": 0.9}), step("log1p", in, out),
		}[i%5])
	}
	return chain
}

var ownFunctions = []stage{
	step("bench.plus5", "x", "more"), step("bench.ratio", "more", "share"), step("bench.letters", "c", "letters"),
	step("VectorAssembler", []string{"x", "share", "letters"}, "out"),
}

// derived lists the tables that our own stages make from those of make_data.py.
var derived = []workload{
	{Name: "vectors", Table: "scalars", Stages: []stage{step("VectorAssembler", numbered("v%d", 8), "v")}},
	{Name: "documents", Table: "text", Stages: []stage{step("Tokenizer", "text", "words"), step("HashingTF", "words", "tf")}},
	{Name: "labelled", Table: "tabular", Stages: []stage{
		step("Imputer", "n0", "filled"), step("Binarizer", "filled", "label", set{"threshold": 50}),
	}},
}

func pipelines() []workload {
	own := func(name, table string, s stage) workload {
		return workload{Name: name, Table: table, Stages: []stage{s}}
	}
	stock := func(name, table string, stages []stage) workload {
		return workload{Name: name, Table: table, Stages: stages, Spark: true, Tolerance: 1e-4}
	}
	scored := func(name, kind string, params set) workload {
		w := stock(name, "labelled", append(tabular("features"), predictor(kind, "features", params)))
		w.Trained = true
		return w
	}
	return grouped("pipelines",
		own("plus5", "plus5", step("bench.plus5", "x", "out")),
		own("plus5-chunk", "plus5", step("bench.plus5Chunk", "x", "out")),
		own("split", "split", step("bench.split", "words", "out")),
		own("split-append", "split", step("bench.splitAppend", "words", "out")),
		own("split-stock", "split", step("split", "words", "out", set{"separator": ";"})),
		stock("tabular", "tabular", tabular("out")),
		stock("text", "text", text),
		scored("tabular-logistic", "LogisticRegression", set{"maxIter": 5}),
		scored("tabular-forest", "RandomForestClassifier", set{"numTrees": 20, "maxDepth": 5}),
		stock("1000-columns", "wide", scaled(1000, "out")),
		stock("million-labels", "labels", []stage{step("StringIndexer", "c", "out")}),
		stock("long-foreign-text", "foreign", text),
		stock("mostly-null", "nulls", tabular("out")),
		stock("100-stages", "scalars", deep(100)),
		workload{Name: "100-mixed-stages", Table: "scalars", Stages: mixed(100)},
		workload{Name: "own-functions", Table: "scalars", Stages: ownFunctions},
	)
}

func predictor(kind, features string, params set) stage {
	s := stage{kind, set{"featuresCol": features, "predictionCol": "out"}}
	maps.Copy(s.Params, params)
	return s
}

func stockStages() []workload {
	alone := func(table, kind string, in any, params ...set) workload {
		return workload{Name: kind, Table: table, Stages: []stage{step(kind, in, "out", params...)}, Spark: true, Tolerance: 1e-4}
	}
	loosely := func(w workload) workload {
		w.Tolerance = 1e-2
		return w
	}
	trained := func(s stage) workload {
		return workload{Name: s.Kind, Table: "vectors", Stages: []stage{s}, Spark: true, Trained: true}
	}
	selector := func(kind string, params set) workload {
		maps.Copy(params, set{"featuresCol": "v", "outputCol": "out"})
		return trained(stage{kind, params})
	}
	word2vec := trained(step("Word2Vec", "words", "out", set{"vectorSize": 32, "minCount": 50}))
	word2vec.Table = "documents"
	sizeHint := alone("vectors", "VectorSizeHint", "v")
	sizeHint.Stages = []stage{{"VectorSizeHint", set{"inputCol": "v", "size": 8}}, step("VectorSlicer", "v", "out", set{"indices": []int{0}})}
	variance := selector("VarianceThresholdSelector", set{"varianceThreshold": 1.5})
	variance.Trained = false
	return slices.Concat(grouped("stages",
		alone("documents", "Tokenizer", "text"),
		alone("documents", "RegexTokenizer", "text", set{"pattern": `\W+`}),
		alone("documents", "StopWordsRemover", "words"),
		alone("documents", "NGram", "words"),
		alone("documents", "HashingTF", "words"),
		alone("documents", "CountVectorizer", "words"),
		alone("documents", "IDF", "tf"),
		alone("vectors", "FeatureHasher", []string{"x", "c"}),
		alone("vectors", "StringIndexer", "c"),
		alone("vectors", "IndexToString", "index", set{"labels": numbered("label %d", 50)}),
		alone("vectors", "OneHotEncoder", "index"),
		alone("vectors", "TargetEncoder", "index"),
		alone("vectors", "VectorIndexer", "v"),
		alone("vectors", "Binarizer", "x", set{"threshold": 50}),
		alone("vectors", "Bucketizer", "x", set{"splits": []any{"-Infinity", 20, 30, 40, 50, 60, 70, 80, "Infinity"}}),
		loosely(alone("vectors", "QuantileDiscretizer", "x", set{"numBuckets": 10})),
		alone("vectors", "Imputer", "gaps"),
		alone("vectors", "StandardScaler", "v", set{"withMean": true}),
		alone("vectors", "MinMaxScaler", "v"),
		alone("vectors", "MaxAbsScaler", "v"),
		loosely(alone("vectors", "RobustScaler", "v")),
		alone("vectors", "Normalizer", "v"),
		alone("vectors", "VectorAssembler", []string{"x", "v"}),
		alone("vectors", "VectorSlicer", "v", set{"indices": []int{1, 3, 6}}),
		sizeHint,
		alone("vectors", "ElementwiseProduct", "v", set{"scalingVec": []float64{1, 2, 3, 4, 5, 6, 7, 8}}),
		alone("vectors", "PolynomialExpansion", "v"),
		alone("vectors", "Interaction", []string{"x", "v"}),
		alone("vectors", "DCT", "v"),
		alone("vectors", "PCA", "v", set{"k": 3}),
		variance,
	), grouped("scoring",
		selector("UnivariateFeatureSelector", set{"featureType": "continuous", "labelType": "categorical", "selectionThreshold": 3}),
		word2vec,
		trained(step("MinHashLSH", "v", "out", set{"numHashTables": 3})),
		trained(step("BucketedRandomProjectionLSH", "v", "out", set{"numHashTables": 3, "bucketLength": 2})),
		trained(stage{"RFormula", set{"formula": "label ~ x + c", "featuresCol": "out"}}),
		trained(predictor("LinearRegression", "v", nil)),
		trained(predictor("LogisticRegression", "v", nil)),
		trained(predictor("LinearSVC", "v", set{"maxIter": 10})),
		trained(predictor("NaiveBayes", "v", nil)),
		trained(predictor("MultilayerPerceptronClassifier", "v", set{"layers": []int{8, 16, 2}, "maxIter": 10})),
		trained(predictor("KMeans", "v", set{"k": 8, "maxIter": 5})),
		trained(predictor("DecisionTreeClassifier", "v", nil)),
		trained(predictor("DecisionTreeRegressor", "v", nil)),
		trained(predictor("RandomForestClassifier", "v", nil)),
		trained(predictor("RandomForestRegressor", "v", nil)),
		trained(predictor("GBTClassifier", "v", nil)),
		trained(predictor("GBTRegressor", "v", nil)),
	))
}

func grouped(group string, workloads ...workload) []workload {
	for i := range workloads {
		workloads[i].group = group
		workloads[i].Tolerance = max(workloads[i].Tolerance, 1e-9)
	}
	return workloads
}

// functions has one of each family of the everyday functions.
func functions() []workload {
	alone := func(kind, in string, params ...set) workload {
		return workload{Name: kind, Table: "vectors", Stages: []stage{step(kind, in, "out", params...)}}
	}
	cast := alone("cast", "x", set{"to": "string"})
	cast.Tolerance = 1e-5 // Polars gives the smallest numbers no exponent
	return grouped("functions",
		alone("sqrt", "x"), alone("log1p", "x"), alone("pow", "x", set{"exponent": 1.5}), alone("round", "x", set{"digits": 1}),
		alone("clip", "x", set{"min": 20, "max": 80}), cast,
		alone("fillNull", "gaps", set{"value": "0"}), alone("isNull", "gaps"),
		alone("lower", "c"), alone("upper", "c"), alone("trim", "c"), alone("length", "c"),
		alone("regexReplace", "c", set{"pattern": "[aeiou]+", "replacement": "_"}),
		alone("regexExtract", "day", set{"pattern": `-(\d+)-`, "group": 1}),
		alone("parseDate", "day"), alone("year", "date"), alone("dayOfYear", "date"))
}
