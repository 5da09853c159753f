package main

import (
	"fmt"
	"log"
	"reflect"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// A plainTabular is the fitted tabular pipeline as a Go programmer would write it by hand.
type plainTabular struct {
	fill, mean, scale [6]float64
	slots             [4]map[string]int32 // of each label in the vector
	size              int
}

func newPlainTabular(model *pipeline.Model) *plainTabular {
	p := &plainTabular{size: 6}
	imputed := must(model.State[feature.ImputerState]("n0i"))
	scaler := must(model.State[feature.StandardScalerState]("ns"))
	for i := range p.fill {
		p.fill[i] = imputed.Surrogates[fmt.Sprint("n", i)]
		p.mean[i] = scaler.Mean[i]
		p.scale[i] = 1 / scaler.Std[i]
	}
	for i, labels := range must(model.State[feature.StringIndexerState]("c0i")).Labels {
		p.slots[i] = map[string]int32{}
		for _, label := range labels {
			p.slots[i][label] = int32(p.size)
			p.size++
		}
	}
	return p
}

// apply writes the sparse vector of a row into out, and reuses its memory.
func (p *plainTabular) apply(row *tabularRow, out *types.Vector) {
	indices, values := out.Indices[:0], out.Values[:0]
	for i, cell := range [6]*float64{row.N0, row.N1, row.N2, row.N3, row.N4, row.N5} {
		x := p.fill[i]
		if cell != nil {
			x = *cell
		}
		indices = append(indices, int32(i))
		values = append(values, (x-p.mean[i])*p.scale[i])
	}
	for i, label := range [4]string{row.C0, row.C1, row.C2, row.C3} {
		if slot, ok := p.slots[i][label]; ok {
			indices = append(indices, slot)
			values = append(values, 1)
		}
	}
	*out = types.Sparse(p.size, indices, values)
}

// measurePlainRow times the hand-written function on the rows that our RowFunc is timed on.
func (r *run) measurePlainRow(w workload, df *frame.Frame) {
	model := must(pipelineOf(w.Stages).Fit(ctx, df))
	df = df.Head(timedRows)
	plain, rows := newPlainTabular(model), must(frame.Structs[tabularRow](df))
	var out types.Vector
	for i, want := range must(frame.Values[types.Vector](must(model.Transform(ctx, df, selectOut)), "out")) {
		plain.apply(&rows[i], &out)
		if !reflect.DeepEqual(out.AppendDense(nil), want.AppendDense(nil)) {
			log.Fatalf("row %d: plain Go gives %v, and we give %v", i+1, out, want)
		}
	}
	nanos := median(func() {
		for i := range rows {
			plain.apply(&rows[i], &out)
		}
	}) / float64(len(rows))
	r.others["one row of tabular, written by hand with maps"] = figure(nanos, " ns")
}
