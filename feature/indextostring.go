package feature

import (
	"fmt"

	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

// IndexToString turns an index, without its fraction, back into its label. The labels are [Labels]
// or, if there are none, those that the column carries, as from a [StringIndexer]. An index that
// has no label is an error, and null gives null.
var IndexToString = stock.Register("IndexToString", pipeline.NewTransformer(bindIndexToString, oneColumn(Labels)...))

// Labels are the labels of an [IndexToString].
var Labels = params.Required[[]string]("labels", "the labels by index, if not those that the input column carries").Optional()

func bindIndexToString(b *pipeline.Binder) (pipeline.Kernel, error) {
	labels := Labels.Get(b.Params())
	field := b.Field(params.InputCol.Get(b.Params()))
	if len(labels) == 0 {
		labels = field.Attribute.Labels
	}
	kernel, err := unary.NewChunk(types.String, func(dst []string, indices []float64) error {
		for row, index := range indices {
			if !(index > -1 && index < float64(len(labels))) {
				return fmt.Errorf("the index has no label; want one from 0 to %d", len(labels)-1)
			}
			dst[row] = labels[int(index)]
		}
		return nil
	}).Bind(b)
	if len(labels) == 0 && !b.Provisional() {
		return nil, fmt.Errorf("column %q carries no labels; set labels, or read the output of a StringIndexer", field.Name)
	}
	return kernel, err
}
