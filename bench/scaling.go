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
		r.others["speed on two cores against one, "+name] = figure(one/timeAlike(stages, df), "x")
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
		r.unload()
		return timeAlike(stages, df)
	}
	r.others["time for ten times the "+what] = figure(timed(10)/timed(1), "x")
}

// timeAlike times a job over at least 15 runs. A short job gets that many anyway, and a long one
// needs them for its heap to settle likewise.
func timeAlike(stages []stage, df *frame.Frame) float64 {
	const runs = 15
	p := pipelineOf(stages)
	return medianOf(runs, func() { fitAndTransform(p, df) })
}
