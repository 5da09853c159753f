package scoring

import (
	"math"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/vecmath"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// The outputs that every kernel computes, before its details.
const (
	rawOutput = iota
	probabilityOutput
	predictionOutput
	firstDetail
)

// An output is one result of a kernel. Each is computed as doubles.
type output struct {
	field  types.Field // has no name if the output is not written
	column int         // its place in the chunk's outputs, or -1
	direct bool        // whether that column holds the doubles themselves
}

// A kernel is a scorer with its settings.
type kernel struct {
	Scorer
	outputs    []output
	thresholds []float64
}

func newKernel(s Scorer, settings Settings) *kernel {
	k := &kernel{Scorer: s, thresholds: settings.Thresholds}
	fields := []types.Field{
		rawOutput:         {Type: types.VectorType, Size: s.Classes},
		probabilityOutput: {Type: types.VectorType, Size: s.Classes},
		predictionOutput:  s.predictionField(settings.Prediction),
	}
	if s.Classes > 0 {
		fields[rawOutput].Name = settings.RawPrediction
	}
	if s.Probability != nil {
		fields[probabilityOutput].Name = settings.Probability
	}
	k.Details = nil
	for _, detail := range s.Details {
		if detail.Field.Name != "" {
			k.Details = append(k.Details, detail)
			fields = append(fields, detail.Field)
		}
	}
	columns := 0
	for _, field := range fields {
		out := output{field: field, column: -1}
		if field.Name != "" {
			out.column = columns
			out.direct = true
			columns++
		}
		k.outputs = append(k.outputs, out)
	}
	if s.Clusters > 0 || s.Labels != nil {
		k.outputs[predictionOutput].direct = false
	}
	return k
}

func (k *kernel) run(c *pipeline.Chunk) error {
	in := colbuf.Of(c.In[0])
	w := pipeline.Scratch[Workspace](c)
	k.growResults(c, w)
	if err := k.scoreColumn(in, w); err != nil {
		return err
	}
	predictions := w.results[predictionOutput]
	if k.Classes > 0 {
		k.classify(predictions, w.results[probabilityOutput], w.results[rawOutput])
	}
	if out := &k.outputs[predictionOutput]; !out.direct && out.column >= 0 {
		if err := k.convert(colbuf.Of(c.Out[out.column]), predictions); err != nil {
			return err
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

// convert appends the predictions to a column that holds clusters or labels.
func (k *kernel) convert(out *colbuf.Column, predictions []float64) error {
	if k.Labels == nil {
		clusters := colbuf.Grow[int32](out, len(predictions))
		for row, cluster := range predictions {
			clusters[row] = int32(cluster)
		}
		return nil
	}
	for _, class := range predictions {
		if err := out.AppendRows(k.Labels, int(class), int(class)+1); err != nil {
			return err
		}
	}
	return nil
}

// scoreColumn scores a column of dense vectors in batches, and any other a row at a time.
func (k *kernel) scoreColumn(in *colbuf.Column, w *Workspace) error {
	if values, size, ok := in.Dense(); ok && in.Len() > 1 {
		for row := 0; row < in.Len(); row += vecmath.BatchRows {
			rows := min(vecmath.BatchRows, in.Len()-row)
			w.batch.Set(rows, size, nil, values[row*size:][:rows*size])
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
		w.batch.Set(1, size, indices, values)
		if err := k.scoreBatch(row, w); err != nil {
			return err
		}
	}
	return nil
}

// scoreBatch sets the scores and details of w.batch, which starts at the given row.
func (k *kernel) scoreBatch(row int, w *Workspace) error {
	x := &w.batch
	if x.First.Size != k.Features {
		return WrongSize(x.First.Size, k.Features)
	}
	scores, width := w.results[rawOutput], k.Classes
	if k.Classes == 0 {
		scores, width = w.results[predictionOutput], max(1, k.Targets)
	}
	if err := k.Score(scores[row*width:][:x.Rows*width], x, w); err != nil {
		return err
	}
	for i := range k.Details {
		width := max(1, k.Details[i].Field.Size)
		k.Details[i].Fill(w.results[firstDetail+i][row*width:][:x.Rows*width], w)
	}
	return nil
}

// growResults points w.results at the chunk's new rows, or at spare memory. It leaves the
// probabilities empty if nothing depends on them.
func (k *kernel) growResults(c *pipeline.Chunk, w *Workspace) {
	w.results = Resize(w.results, len(k.outputs))
	w.spare = Resize(w.spare, len(k.outputs))
	for i := range k.outputs {
		out := &k.outputs[i]
		isWritten := out.direct && c.Needs(out.column)
		switch {
		case isWritten && out.field.Size > 0:
			w.results[i] = colbuf.Of(c.Out[out.column]).GrowDense(c.Len, out.field.Size)
		case isWritten:
			w.results[i] = colbuf.Grow[float64](colbuf.Of(c.Out[out.column]), c.Len)
		case i == probabilityOutput && k.thresholds == nil && !k.ByProbability:
			w.results[i] = nil
		default:
			w.spare[i] = Resize(w.spare[i], c.Len*max(1, out.field.Size))
			w.results[i] = w.spare[i]
		}
	}
}

// classify sets the predictions of a chunk and, if there is room for them, its probabilities.
func (k *kernel) classify(predictions, probabilities, scores []float64) {
	n := k.Classes
	if len(probabilities) > 0 {
		k.Probability(probabilities, scores, n)
	}
	if k.ByProbability {
		scores = probabilities
	}
	switch {
	case k.Margin != nil:
		margin := *k.Margin
		for row := range predictions {
			class := 0
			if scores[2*row+1] > margin {
				class = 1
			}
			predictions[row] = float64(class)
		}
	case k.thresholds == nil:
		for row := range predictions {
			predictions[row] = float64(Argmax(scores[row*n:][:n]))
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
