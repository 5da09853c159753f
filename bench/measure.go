package main

import (
	"bytes"
	"context"
	"encoding/json"
	"iter"
	"math"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/io/parquetio"
	"github.com/stagecraft/stagecraft/io/sparkio"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

var ctx = context.Background()

// median returns the median nanoseconds of job after a warm-up: of three runs, or more to fill 0.3 seconds.
func median(job func()) float64 { return medianOf(3, job) }

func medianOf(leastRuns int, job func()) float64 {
	runtime.GC()
	job()
	var times []float64
	for begun := time.Now(); len(times) < leastRuns || time.Since(begun) < 300*time.Millisecond; {
		start := time.Now()
		job()
		times = append(times, float64(time.Since(start)))
	}
	slices.Sort(times)
	return times[len(times)/2]
}

// table returns the named table, and keeps no other in memory.
func (r *run) table(name string) *frame.Frame {
	if r.loadedName != name {
		r.unload()
		r.loaded = plain(must(parquetio.Read(ctx, r.path(name+".parquet"))))
		r.loadedName = name
	}
	return r.loaded
}

// unload lets go of the table in memory.
func (r *run) unload() {
	r.loadedName = ""
	r.loaded = nil
}

// plain copies df into plain storage, so that no stage profits from a file's dictionaries.
func plain(df *frame.Frame) *frame.Frame {
	fields := df.Schema().Fields()
	columns := make([]*colbuf.Column, df.Schema().Len())
	for k := range fields {
		fields[k].Type = types.Plain(fields[k].Type)
		read := columnOf(df, k)
		columns[k] = colbuf.New(fields[k].Type)
		check(columns[k].AppendRows(read, 0, read.Len()))
	}
	schema := must(types.NewSchema(fields...))
	return must(frame.FromBatches(schema, must(colbuf.Batches[frame.Batch](schema, columns...))...))
}

func columnOf(df *frame.Frame, k int) *colbuf.Column {
	c := colbuf.New(df.Schema().Field(k).Type)
	for _, batch := range df.Batches() {
		check(c.AppendArrow(batch.Columns[k], 0, batch.Len))
	}
	return c
}

func pipelineFile(stages []stage) []byte {
	return must(json.Marshal(set{"format": 1, "stages": stages}))
}

func pipelineOf(stages []stage) *pipeline.Pipeline {
	return must(modelio.ReadPipeline(bytes.NewReader(pipelineFile(stages))))
}

var selectOut = pipeline.Select("out")

func fitAndTransform(p *pipeline.Pipeline, df *frame.Frame) *frame.Frame {
	return must(must(p.Fit(ctx, df)).Transform(ctx, df, selectOut))
}

// measure times a workload through each interface.
func (r *run) measure(w workload) {
	df := r.table(w.Table)
	var p *pipeline.Pipeline
	if w.Trained {
		p = pipeline.New(must(sparkio.Load(r.path("models", w.Name))))
	} else {
		p = pipelineOf(w.Stages)
	}
	r.agree(w, digest(columnOf(fitAndTransform(p, df), 0)))
	rows := float64(df.Len())
	small := df.Head(smallRows)
	model := must(p.Fit(ctx, df))
	r.record(w.Name, ours, median(func() { fitAndTransform(p, df) })/rows)
	r.record(w.Name+smallSuffix, ours, median(func() { fitAndTransform(p, small) }))
	r.record(w.Name, viaStream, median(func() {
		source := inPieces(df)
		for _, err := range must(must(p.Fit(ctx, source)).Stream(source, selectOut)).Scan(ctx) {
			check(err)
		}
	})/rows)
	if nanos, allocations, ok := timeRow(model, df.Head(timedRows)); ok {
		r.record(w.Name+rowSuffix, ours, nanos)
		r.record(w.Name+rowSuffix, allocs, allocations)
	}

	data, modelPath := r.path(w.Table+".parquet"), r.path("models", w.Name)
	r.record(w.Name, viaCommand, median(func() {
		if !w.Trained {
			modelPath = r.path("model.json")
			check(os.WriteFile(r.path("pipeline.json"), pipelineFile(w.Stages), 0o600))
			command("fit", r.path("pipeline.json"), data, "-o", modelPath)
		}
		command("transform", modelPath, data, "--select", "out", "-o", r.path("out.parquet"))
	})/rows)
}

// inPieces returns df as a source of many frames, as a reader would yield it.
func inPieces(df *frame.Frame) frame.Source {
	const rows = 16384
	return frame.NewSource(df.Schema(), func(context.Context) iter.Seq2[*frame.Frame, error] {
		return func(yield func(*frame.Frame, error) bool) {
			for start := 0; start < df.Len(); start += rows {
				if !yield(df.Slice(start, start+rows), nil) {
					return
				}
			}
		}
	})
}

// command runs this program as the stagecraft command.
func command(args ...string) { check(newCommand(args).Run()) }

func newCommand(args []string) *exec.Cmd {
	process := exec.Command(must(os.Executable()), args...)
	process.Env = append(os.Environ(), asCommand+"=1")
	process.Stderr = os.Stderr
	return process
}

// digest sums an output, as the peers do theirs: the magnitudes of numbers and the bytes of text.
// A vector has a second sum, weighted by slot.
func digest(c *colbuf.Column) []float64 {
	var sum, bySlot float64
	switch kind := c.Type().Kind(); {
	case kind == types.KindArray:
		return digest(c.Child(0))
	case kind.IsNumeric() && kind != types.KindDouble:
		widened := colbuf.New(types.Double)
		check(widened.AppendRows(c, 0, c.Len()))
		return digest(widened)
	}
	for i := range c.Len() {
		switch kind := c.Type().Kind(); {
		case c.IsNull(i):
		case kind == types.KindDouble:
			sum += math.Abs(colbuf.Values[float64](c)[i])
		case kind == types.KindString:
			sum += float64(len(c.LentText(i)))
		case kind == types.KindDate:
			sum += float64(c.Time(i).Unix() / (24 * 60 * 60))
		case kind == types.KindBool && c.Bools()[i]:
			sum++
		case kind == types.KindVector:
			for slot, value := range c.Vector(i).Stored() {
				sum += math.Abs(value)
				bySlot += math.Abs(value) * float64(slot%7+1)
			}
		}
	}
	return []float64{sum, bySlot}
}
