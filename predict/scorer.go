package predict

import (
	"fmt"
	"math"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// A scorer is what sets one model apart. Its bind method gives the kernel that they all share.
type scorer struct {
	features int // the size of the vectors
	classes  int // of a classifier
	clusters int // of a clustering model, whose prediction is an int32
	score    scoreFunc

	probability probabilityFunc // nil if the model has none
	margin      *float64        // if set, class 1 of two is predicted where its score exceeds this
	details     []detail
}

// A scoreFunc sets, row after row, a score for each class or else the prediction.
type scoreFunc func(dst []float64, x *batch, w *workspace) error

// A detail is a further output, which is read off the workspace after a batch is scored.
type detail struct {
	field types.Field
	fill  func(dst []float64, w *workspace)
}

// A workspace is the buffers of one stage on one worker.
type workspace struct {
	batch   batch
	results [][]float64  // by output: the values of the chunk's rows
	spare   [][]float64  // by output: for the results that no column holds
	layers  [2][]float64 // for the values that a model passes through
	affine  vecmath.Scratch
	keys    []uint64
	nodes   []uint32
	changed []int
}

// through returns the outputs of m for x, which it keeps in w.layers[i].
func (w *workspace) through(i int, m *vecmath.Affine, x *batch) []float64 {
	w.layers[i] = resize(w.layers[i], x.rows*m.Outputs())
	x.apply(w.layers[i], m, w)
	return w.layers[i]
}

// The outputs that every kernel computes, before its details.
const (
	rawOutput = iota
	probabilityOutput
	predictionOutput
	firstDetail
)

// A scoring is a scorer with its params.
type scoring struct {
	scorer
	outputs    []types.Field // a nameless one is not written
	thresholds []float64
}

func (s scorer) bind(p params.Set) (pipeline.BindFunc, error) {
	k := &scoring{scorer: s, thresholds: Thresholds.Get(p), outputs: []types.Field{
		rawOutput:         {Type: types.VectorType, Size: s.classes},
		probabilityOutput: {Type: types.VectorType, Size: s.classes},
		predictionOutput:  {Name: PredictionCol.Get(p), Type: types.Double, Attribute: types.Attribute{Level: types.Numeric}},
	}}
	if k.thresholds != nil && len(k.thresholds) != s.classes {
		return nil, fmt.Errorf("%w: there are %d thresholds and %d classes; want as many", params.ErrInvalid, len(k.thresholds), s.classes)
	}
	if count := s.classes + s.clusters; count > 0 {
		k.outputs[predictionOutput].Attribute = types.Attribute{Level: types.Nominal, Count: count}
	}
	if s.clusters > 0 {
		k.outputs[predictionOutput].Type = types.Int32
	}
	if s.classes > 0 {
		k.outputs[rawOutput].Name = RawPredictionCol.Get(p)
	}
	if s.probability != nil {
		k.outputs[probabilityOutput].Name = ProbabilityCol.Get(p)
	}
	k.details = slices.DeleteFunc(s.details, func(d detail) bool { return d.field.Name == "" })
	for _, d := range k.details {
		k.outputs = append(k.outputs, d.field)
	}
	features, label := FeaturesCol.Get(p), LabelCol.Get(p)
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		if in := b.Input(features, types.VectorType); in.Size > 0 && in.Size != s.features {
			return nil, fmt.Errorf("column %q: %w", in.Name, s.wrongSize(in.Size))
		}
		if s.clusters == 0 {
			b.TrainingOnly(label)
		}
		for _, field := range k.outputs {
			if field.Name != "" {
				b.Output(field)
			}
		}
		return k.run, nil
	}, nil
}

func (s scorer) wrongSize(size int) error {
	return fmt.Errorf("a vector has size %d, but the model was trained on %d features", size, s.features)
}

func (k *scoring) run(c *pipeline.Chunk) error {
	in, w := colbuf.Of(c.In[0]), pipeline.Scratch[workspace](c)
	k.growResults(c, w)
	if err := k.scoreColumn(in, w); err != nil {
		return err
	}
	predictions := w.results[predictionOutput]
	if k.classes > 0 {
		k.classify(predictions, w.results[probabilityOutput], w.results[rawOutput])
	}
	if k.clusters > 0 && len(c.Out) > 0 {
		clusters := colbuf.Grow[int32](colbuf.Of(c.Out[0]), c.Len)
		for row, cluster := range predictions {
			clusters[row] = int32(cluster)
		}
	}
	if in.HasNulls() {
		for i, out := range colbuf.All(c.Out) {
			if c.Needs(i) {
				out.CopyNulls(in)
			}
		}
	}
	return nil
}

func (k *scoring) scoreColumn(in *colbuf.Column, w *workspace) error {
	if values, size, ok := in.Dense(); ok && in.Len() > 1 {
		for row := 0; row < in.Len(); row += vecmath.BatchRows {
			rows := min(vecmath.BatchRows, in.Len()-row)
			w.batch.set(rows, size, nil, values[row*size:][:rows*size])
			if err := k.scoreBatch(row, w); err != nil {
				return err
			}
		}
		return nil
	}
	for row := range in.Len() {
		if in.IsNull(row) {
			for _, values := range w.results {
				width := len(values) / in.Len()
				clear(values[row*width:][:width])
			}
			continue
		}
		size, indices, values := in.VectorParts(row)
		w.batch.set(1, size, indices, values)
		if err := k.scoreBatch(row, w); err != nil {
			return err
		}
	}
	return nil
}

// scoreBatch sets the scores and details of w.batch, which starts at the given row.
func (k *scoring) scoreBatch(row int, w *workspace) error {
	x, scores, n := &w.batch, w.results[rawOutput], k.classes
	if x.first.Size != k.features {
		return k.wrongSize(x.first.Size)
	}
	if n == 0 {
		scores, n = w.results[predictionOutput], 1
	}
	if err := k.score(scores[row*n:][:x.rows*n], x, w); err != nil {
		return err
	}
	for i := range k.details {
		width := max(1, k.details[i].field.Size)
		k.details[i].fill(w.results[firstDetail+i][row*width:][:x.rows*width], w)
	}
	return nil
}

// growResults points w.results at the chunk's new rows, or at spare memory. It leaves the
// probabilities empty if nothing depends on them.
func (k *scoring) growResults(c *pipeline.Chunk, w *workspace) {
	w.results, w.spare = resize(w.results, len(k.outputs)), resize(w.spare, len(k.outputs))
	next := 0
	for i := range k.outputs {
		field := &k.outputs[i]
		var out *colbuf.Column
		if field.Name != "" {
			if c.Needs(next) && k.clusters == 0 {
				out = colbuf.Of(c.Out[next])
			}
			next++
		}
		switch {
		case out == nil && i == probabilityOutput && k.thresholds == nil:
			w.results[i] = nil
		case out == nil:
			w.spare[i] = resize(w.spare[i], c.Len*max(1, field.Size))
			w.results[i] = w.spare[i]
		case field.Size > 0:
			w.results[i] = out.GrowDense(c.Len, field.Size)
		default:
			w.results[i] = colbuf.Grow[float64](out, c.Len)
		}
	}
}

// classify sets the predictions of a chunk and, if there is room for them, its probabilities.
func (k *scoring) classify(predictions, probabilities, scores []float64) {
	n := k.classes
	if len(probabilities) > 0 {
		k.probability(probabilities, scores, n)
	}
	switch {
	case k.margin != nil:
		margin := *k.margin
		for row := range predictions {
			class := 0
			if scores[2*row+1] > margin {
				class = 1
			}
			predictions[row] = float64(class)
		}
	case k.thresholds == nil:
		for row := range predictions {
			predictions[row] = float64(argmax(scores[row*n:][:n]))
		}
	default:
		for row := range predictions {
			class, highest := 0, math.Inf(-1)
			for i, p := range probabilities[row*n:][:n] {
				if scaled := p / k.thresholds[i]; scaled > highest {
					class, highest = i, scaled
				}
			}
			predictions[row] = float64(class)
		}
	}
}

// oppose turns the margins m in the second half of scores into the pairs -m, m.
func oppose(scores []float64) {
	for row, margin := range scores[len(scores)/2:] {
		scores[2*row], scores[2*row+1] = -margin, margin
	}
}

// resize returns a slice of n values that mean nothing, in buffer's memory if that has room.
func resize[T any](buffer []T, n int) []T {
	if n > cap(buffer) {
		return make([]T, n)
	}
	return buffer[:n]
}
