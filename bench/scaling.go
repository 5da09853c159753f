package main

import (
	"runtime"
	"slices"

	"github.com/stagecraft/stagecraft/frame"
)

func (r *run) measureScaling() {
	for name, stages := range map[string][]stage{"tabular": tabular("out"), "text": text} {
		df := r.table(name)
		cores := runtime.GOMAXPROCS(1)
		one := timeAlike(stages, df)
		runtime.GOMAXPROCS(2)
		r.record("two cores against one, "+name, ours, one/timeAlike(stages, df))
		runtime.GOMAXPROCS(cores)
		r.tenfold("rows, "+name, func(tenths int) ([]stage, *frame.Frame) {
			whole := r.table(name)
			return stages, plain(whole.Head(whole.Len() * tenths / 10))
		})
	}
	r.tenfold("columns", func(tenths int) ([]stage, *frame.Frame) {
		return scaled(100*tenths, "out"), must(r.table("wide").Select(numbered("n%d", 100*tenths)...))
	})
	r.tenfold("labels", func(tenths int) ([]stage, *frame.Frame) {
		twiceEach := slices.Repeat(numbered("user-%x", 100_000*tenths), 2)
		return []stage{step("StringIndexer", "c", "out")}, must(frame.New(frame.Col("c", twiceEach)))
	})
}

// tenfold records the time of a whole job over that of a tenth. Each has only its own table in
// memory: beside the large one, the small job would hardly ever pay for a collection.
func (r *run) tenfold(what string, job func(tenths int) ([]stage, *frame.Frame)) {
	timed := func(tenths int) float64 {
		stages, df := job(tenths)
		r.loadedName, r.loaded = "", nil
		return timeAlike(stages, df)
	}
	r.record("ten times the "+what, ours, timed(10)/timed(1))
}

// timeAlike gives a long job as many runs as let its heap settle, which a short one has anyway.
func timeAlike(stages []stage, df *frame.Frame) float64 {
	const runs = 15
	p := pipelineOf(stages)
	return medianOf(runs, func() { fitAndTransform(p, df) })
}
