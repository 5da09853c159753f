package main

import (
	"encoding/binary"
	"os"
	"slices"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/io/lightgbmio"
	"github.com/stagecraft/stagecraft/io/xgboostio"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/predict"
	"github.com/stagecraft/stagecraft/types"
)

// boosters lists the models that time_boosters.py trains, each of 500 trees on 50 features.
func boosters() []workload {
	return grouped("boosters", workload{Name: "xgboost-depth-6"}, workload{Name: "xgboost-depth-8"}, workload{Name: "lightgbm"})
}

// measureBooster times a batch and single rows on one thread, on the rows that the library scored.
func (r *run) measureBooster(w workload) {
	var stage *pipeline.Fitted[predict.Ensemble]
	if w.Name == "lightgbm" {
		stage = must(lightgbmio.Load(r.path("boosters", w.Name+".txt")))
	} else {
		stage = must(xgboostio.Load(r.path("boosters", w.Name+".ubj"), xgboostio.Dense()))
	}
	model := pipeline.NewModel(stage.With(predict.FeaturesCol.To("v"), predict.PredictionCol.To("out")))

	saved := must(os.ReadFile(r.path("boosters", "rows.bin")))
	values := make([]float64, len(saved)/8)
	must(binary.Decode(saved, binary.LittleEndian, values))
	var vectors []types.Vector
	for row := range slices.Chunk(values, stage.State().Features) {
		vectors = append(vectors, types.Dense(row...))
	}
	df := must(frame.New(frame.Col("v", vectors)))

	score := func() *frame.Frame { return must(model.Transform(ctx, df, selectOut, pipeline.Workers(1))) }
	r.agree(w, digest(columnOf(score(), 0)))
	r.add(w.group, w.Name, median(func() { score() })/float64(df.Len()))
	nanos, _ := timeTo[struct{ V types.Vector }, float64](model, df.Head(1024))
	r.add(w.group, w.Name+rowSuffix, nanos)
}
