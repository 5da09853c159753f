package sparkio

import (
	"slices"

	"github.com/stagecraft/stagecraft/feature"
)

// Each function of this file reads the table that Spark saves for one model, into the state of the Go stage.

func countVectorizer(t table) feature.CountVectorizerState {
	var state feature.CountVectorizerState
	for slot, term := range cell[[]*string](t, "vocabulary") {
		if term != nil {
			state.Vocabulary = append(state.Vocabulary, *term)
			continue
		}
		t.require(state.NullSlot == nil, "the vocabulary has null twice")
		state.NullSlot = &slot
	}
	return state
}

func idf(t table) feature.IDFState {
	state := feature.IDFState{IDF: t.vector("idf")}
	if t.has("docFreq") { // since Spark 3.0
		state.DocFreq, state.NumDocs = cell[[]int64](t, "docFreq"), cell[int64](t, "numDocs")
	}
	return state
}

func imputer(t table) feature.ImputerState {
	surrogates := map[string]float64{}
	for _, name := range t.columns() {
		surrogates[name] = cell[float64](t, name)
	}
	return feature.ImputerState{Surrogates: surrogates}
}

func maxAbsScaler(t table) feature.MaxAbsScalerState {
	return feature.MaxAbsScalerState{MaxAbs: t.vector("maxAbs")}
}

func minMaxScaler(t table) feature.MinMaxScalerState {
	return feature.MinMaxScalerState{OriginalMin: t.vector("originalMin"), OriginalMax: t.vector("originalMax")}
}

func robustScaler(t table) feature.RobustScalerState {
	return feature.RobustScalerState{Median: t.vector("median"), Range: t.vector("range")}
}

func standardScaler(t table) feature.StandardScalerState {
	return feature.StandardScalerState{Mean: t.vector("mean"), Std: t.vector("std")}
}

func pca(t table) feature.PCAState {
	return feature.PCAState{PC: t.transposed("pc"), ExplainedVariance: t.vector("explainedVariance")}
}

func oneHotEncoder(t table) feature.OneHotEncoderState {
	return feature.OneHotEncoderState{CategorySizes: cell[[]int](t, "categorySizes")}
}

func stringIndexer(t table) feature.StringIndexerState {
	if t.has("labels") { // before Spark 3.0
		return feature.StringIndexerState{Labels: [][]string{cell[[]string](t, "labels")}}
	}
	return feature.StringIndexerState{Labels: cell[[][]string](t, "labelsArray")}
}

func targetEncoder(t table) (state feature.TargetEncoderState) {
	type saved struct {
		Index                     int
		Categories, Counts, Stats []float64
	}
	for _, column := range inOrder(t.data, "column", rows[saved](t), func(s *saved) int { return s.Index }) {
		state.Columns = append(state.Columns,
			feature.TargetStats{Categories: t.whole(column.Categories), Counts: column.Counts, Stats: column.Stats})
	}
	return state
}

func vectorIndexer(t table) feature.VectorIndexerState {
	state := feature.VectorIndexerState{NumFeatures: cell[int](t, "numFeatures"), Categories: map[int][]float64{}}
	for slot, indices := range cell[map[int]map[float64]int](t, "categoryMaps") {
		state.Categories[slot] = byIndex(t.data, "category", indices)
	}
	return state
}

func selector(t table) feature.SelectorState {
	return feature.SelectorState{SelectedFeatures: slices.Sorted(slices.Values(cell[[]int](t, "selectedFeatures")))}
}

func varianceThreshold(t table) feature.VarianceThresholdSelectorState {
	return feature.VarianceThresholdSelectorState{SelectedFeatures: selector(t).SelectedFeatures}
}

func minHash(t table) feature.MinHashLSHState {
	return feature.MinHashLSHState{RandCoefficients: cell[[]int32](t, "randCoefficients")}
}

func randomProjection(t table) feature.BucketedRandomProjectionLSHState {
	return feature.BucketedRandomProjectionLSHState{RandUnitVectors: t.matrix("randUnitVectors")}
}

func word2Vec(t table) (state feature.Word2VecState) {
	if t.has("wordIndex") { // before Spark 2.2
		state.Words = byIndex(t.data, "word", cell[map[string]int](t, "wordIndex"))
		values := cell[[]float32](t, "wordVectors")
		state.Vectors = slices.Collect(slices.Chunk(values, max(1, len(values)/max(1, len(state.Words)))))
		return state
	}
	type saved struct {
		Word   string
		Vector []float32
	}
	for _, row := range rows[saved](t) {
		state.Words = append(state.Words, row.Word)
		state.Vectors = append(state.Vectors, row.Vector)
	}
	return state
}

func formula(t table) feature.RFormulaState {
	return feature.RFormulaState{
		Label:        cell[string](t, "label"),
		Intermediate: cell[[]string](t.tableIn(t.stage.steps[prunerClass], "data"), "columnsToPrune"),
		Renames:      cell[map[string]string](t.tableIn(t.stage.steps[rewriterClass], "data"), "prefixesToRewrite"),
	}
}
