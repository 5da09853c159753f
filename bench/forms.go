package main

import (
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

// The short forms are timed beside parallel loops that call the same function values on Go slices.
// For a frame that includes the fit, and making the result. The data is made here, so no peer runs.

const formRows, formSampleRows = 1 << 20, 1024

type (
	polar     struct{ Sin, Cos float64 }
	oneNumber struct{ X float64 }
	twoNumber struct{ X, Y float64 }
	oneList   struct{ List []float64 }
	oneText   struct{ Text string }
	oneOut    struct{ Out float64 }
	maybeOut  struct{ Out *float64 }
	twoOut    struct{ Out, Out2 float64 }
	listOut   struct{ Out []float64 }
)

type total struct{ Sum, Count float64 }

func (t *total) Add(x float64)      { *t = total{t.Sum + x, t.Count + 1} }
func (t *total) Merge(other *total) { *t = total{t.Sum + other.Sum, t.Count + other.Count} }

// These are variables, so that the compiler inlines them on neither side.
var (
	addFive = plus5
	toPolar = func(x float64) polar { return polar{math.Sin(x), math.Cos(x)} }
	parse   = func(text string) (float64, error) {
		x, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return 0, errNoNumber
		}
		return x, nil
	}
	learnShares = func(labels []string) (map[string]float64, error) {
		shares := map[string]float64{}
		for _, label := range labels {
			shares[label] += 1 / float64(len(labels))
		}
		return shares, nil
	}
	shareOf  = func(shares map[string]float64, label string) float64 { return shares[label] }
	addTo    = (*total).Add
	lessMean = func(t *total, x float64) float64 { return x - t.Sum/t.Count }

	errNoNumber = errors.New("not a number")
)

// formData is the columns of the forms, as Go slices and as a frame.
type formData struct {
	x, y  []float64
	lists [][]float64 // of four
	texts []string    // a thousand numbers, of which ten are spoilt
	df    *frame.Frame
}

func newFormData() formData {
	var d formData
	random := rand.New(rand.NewPCG(1, 1))
	for range formRows {
		x, n := random.NormFloat64(), random.IntN(1000)
		text := strconv.Itoa(n) + ".25"
		if n%100 == 0 {
			text += "?"
		}
		d.x = append(d.x, x)
		d.y = append(d.y, -x)
		d.lists = append(d.lists, []float64{x, 1, 2, 3})
		d.texts = append(d.texts, text)
	}
	d.df = must(frame.New(frame.Col("x", d.x), frame.Col("y", d.y), frame.Col("list", d.lists), frame.Col("text", d.texts)))
	return d
}

func (r *run) measureForms() {
	d, plus := newFormData(), unary.New(types.Double, addFive)
	timeForm(r, "several-columns", d.df, plus.WithInputCols("x", "y").WithOutputCols("out", "out2"),
		func() []float64 { mapped(d.y, addFive); return mapped(d.x, addFive) },
		func(in *twoNumber, out *twoOut) { *out = twoOut{addFive(in.X), addFive(in.Y)} })
	timeForm(r, "in-place", d.df, plus.WithInputCol("x").WithOutputCol("x"),
		func() []float64 { return mapped(d.x, addFive) },
		func(in, out *oneNumber) { out.X = addFive(in.X) })
	timeForm(r, "struct-result", d.df, unary.New(types.Of[polar](), toPolar).WithInputCol("x").WithOutputCols("out", "out2"),
		d.sinesByHand,
		func(in *oneNumber, out *twoOut) { p := toPolar(in.X); *out = twoOut{p.Sin, p.Cos} })
	timeForm(r, "elements", d.df, plus.WithInputCol("list").WithOutputCol("out"),
		d.elementsByHand,
		func(in *oneList, out *listOut) {
			out.Out = out.Out[:0]
			for _, x := range in.List {
				out.Out = append(out.Out, addFive(x))
			}
		})
	var parsed float64
	timeForm(r, "handle-invalid", d.df, unary.NewErr(types.Double, parse).WithInputCol("text").WithOutputCol("out").WithHandleInvalid("keep"),
		d.parseByHand,
		func(in *oneText, out *maybeOut) {
			var err error
			out.Out = &parsed
			parsed, err = parse(in.Text)
			if err != nil {
				out.Out = nil
			}
		})
	shares := must(learnShares(d.texts))
	timeForm(r, "new-fit", d.df, unary.NewFit(types.Double, learnShares, shareOf).WithInputCol("text").WithOutputCol("out"),
		d.sharesByHand,
		func(in *oneText, out *oneOut) { out.Out = shareOf(shares, in.Text) })
	sum := d.totalByHand()
	timeForm(r, "new-stream-fit", d.df, unary.NewStreamFit(types.Double, func() *total { return new(total) }, lessMean).WithInputCol("x").WithOutputCol("out"),
		d.centreByHand,
		func(in *oneNumber, out *oneOut) { out.Out = lessMean(sum, in.X) })
	r.timeWidths(d, plus)
}

// timeForm times a stage beside a loop, which returns the values of its first output, and beside
// a function of one row. The fields of Out name the outputs.
func timeForm[In, Out any](r *run, name string, df *frame.Frame, s pipeline.Stage, loop func() []float64, row func(*In, *Out)) {
	p, outputs := pipeline.New(s), pipeline.Select(must(types.SchemaOf[Out]()).Names()...)
	job := func() *frame.Frame { return must(must(p.Fit(ctx, df)).Transform(ctx, df, outputs)) }
	var want float64
	for _, x := range loop() {
		want += math.Abs(x)
	}
	if got := digest(columnOf(job(), 0))[0]; !(math.Abs(got-want) <= 1e-9*want) {
		log.Fatalf("%s: the output sums to %v, but the loop's to %v", name, got, want)
	}
	r.add("forms", name, median(func() { job() })/formRows)
	r.record(name, byHand, median(func() { loop() })/formRows)

	f, rows, result := must(pipeline.NewRowFunc[In, Out](must(p.Fit(ctx, df)))), must(frame.Structs[In](df.Head(formSampleRows))), new(Out)
	r.record(name+rowSuffix, ours, median(func() {
		for i := range rows {
			check(f.Apply(&rows[i], result))
		}
	})/formSampleRows)
	r.record(name, byHand+"-row", median(func() {
		for i := range rows {
			row(&rows[i], result)
		}
	})/formSampleRows)
}

// timeWidths times as many values in one column as in 200, and gives nanoseconds a value.
func (r *run) timeWidths(d formData, plus *unary.UnaryTransformer[float64, float64]) {
	values := slices.Repeat(d.x, 8)
	for _, width := range []int{1, 200} {
		var columns []frame.Series
		rows := len(values) / width
		for i, name := range numbered("c%d", width) {
			columns = append(columns, frame.Col(name, values[i*rows:][:rows]))
		}
		df, stage := must(frame.New(columns...)), plus.WithInputCols("c*").WithOutputCols("{}")
		r.add("forms", fmt.Sprintf("columns-%d", width), median(func() { must(stage.Transform(ctx, df)) })/float64(rows*width))
	}
}

// inParallel calls work on each core's share of the rows.
func inParallel(work func(start, end int)) {
	share := formRows/runtime.GOMAXPROCS(0) + 1
	var running sync.WaitGroup
	for start := 0; start < formRows; start += share {
		running.Go(func() { work(start, min(start+share, formRows)) })
	}
	running.Wait()
}

func mapped(in []float64, f func(float64) float64) []float64 {
	out := make([]float64, formRows)
	inParallel(func(start, end int) { applyAll(out[start:], in[start:end], f) })
	return out
}

func (d formData) sinesByHand() []float64 {
	sines, cosines := make([]float64, formRows), make([]float64, formRows)
	inParallel(func(start, end int) {
		for i := start; i < end; i++ {
			p := toPolar(d.x[i])
			sines[i], cosines[i] = p.Sin, p.Cos
		}
	})
	return sines
}

func (d formData) elementsByHand() []float64 {
	elements, lists := make([]float64, 4*formRows), make([][]float64, formRows)
	inParallel(func(start, end int) {
		for i := start; i < end; i++ {
			lists[i] = elements[4*i:][:4]
			applyAll(lists[i], d.lists[i], addFive)
		}
	})
	return elements
}

func (d formData) parseByHand() []float64 {
	out, isValid := make([]float64, formRows), make([]bool, formRows)
	inParallel(func(start, end int) {
		for i := start; i < end; i++ {
			x, err := parse(d.texts[i])
			out[i], isValid[i] = x, err == nil
		}
	})
	return out
}

func (d formData) sharesByHand() []float64 {
	shares, out := must(learnShares(d.texts)), make([]float64, formRows)
	inParallel(func(start, end int) {
		for i := start; i < end; i++ {
			out[i] = shareOf(shares, d.texts[i])
		}
	})
	return out
}

func (d formData) totalByHand() *total {
	var all total
	var merging sync.Mutex
	inParallel(func(start, end int) {
		own := new(total)
		for _, x := range d.x[start:end] {
			addTo(own, x)
		}
		merging.Lock()
		defer merging.Unlock()
		all.Merge(own)
	})
	return &all
}

func (d formData) centreByHand() []float64 {
	sum, out := d.totalByHand(), make([]float64, formRows)
	inParallel(func(start, end int) {
		for i := start; i < end; i++ {
			out[i] = lessMean(sum, d.x[i])
		}
	})
	return out
}
