package feature

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// StringIndexer numbers the distinct labels of a column from 0, in the order of [StringOrderType].
// Labels of equal frequency ascend by code point. Its output carries the labels as attributes.
//
// A number, boolean or date is labelled by its text, as Java writes it. A number finds its label
// whatever its type, so 2 and 2.0 are one label. The fit ignores null and NaN. They are invalid
// afterwards, as is an unseen label, and "keep" gives them all one more index, labelled "__unknown".
//
// Data that lacks one of its columns, such as the label, can still be transformed by selecting
// columns that do not depend on it.
var StringIndexer = stock.Register("StringIndexer", pipeline.NewEstimator(learnStringIndexer, stringIndexerModel,
	oneOrManyColumns(handleInvalid("a null or an unseen label", invalidError, invalidSkip, invalidKeep), StringOrderType)...))

// StringOrderType is the order in which [StringIndexer] numbers labels.
var StringOrderType = params.New("stringOrderType", "the order in which labels are numbered", frequencyDesc,
	params.OneOf(frequencyDesc, frequencyAsc, alphabetDesc, alphabetAsc))

const (
	frequencyDesc = "frequencyDesc"
	frequencyAsc  = "frequencyAsc"
	alphabetDesc  = "alphabetDesc"
	alphabetAsc   = "alphabetAsc"

	unknownLabel = "__unknown"
)

// StringIndexerState is what a [StringIndexer] learns.
type StringIndexerState struct {
	Labels [][]string `json:"labels"` // for each input column, by index
}

func learnStringIndexer(b *pipeline.Binder) (func() *labelCounter, error) {
	p := b.Params()
	inputs, outputs, err := columnPairs(p)
	if err != nil {
		return nil, err
	}
	kinds := make([]types.Kind, len(inputs))
	for k, input := range inputs {
		if kinds[k], err = bindLabels(b, input); err != nil {
			return nil, err
		}
		b.Output(indexField(outputs[k], nil))
	}
	order, invalid := StringOrderType.Get(p), HandleInvalid.Get(p)
	if invalid == invalidSkip {
		b.MayDrop()
	}
	return func() *labelCounter {
		return &labelCounter{
			inputs: inputs, kinds: kinds, order: order, keep: invalid == invalidKeep,
			columns: make([]labelCounts, len(inputs)),
		}
	}, nil
}

// bindLabels reads a column of labels and returns its kind. Integers that fit arrive as int64,
// and floats as double.
func bindLabels(b *pipeline.Binder, name string) (types.Kind, error) {
	field := b.Field(name)
	switch kind := field.Type.Kind(); {
	case kind == types.KindNull:
		b.Input(name, types.String)
		return types.KindString, nil
	case kind.IsInteger() && kind != types.KindUint64:
		b.Input(name, types.Int64)
		return types.KindInt64, nil
	case kind == types.KindFloat:
		b.Input(name, types.Double)
		return kind, nil
	case kind.IsNumeric() || kind == types.KindString || kind == types.KindBool || kind == types.KindDate:
		b.Input(name, nil)
		return kind, nil
	}
	return 0, fmt.Errorf("%w: column %q is %s, want strings, numbers, booleans or dates; convert it first",
		pipeline.ErrType, field.Name, field.Type)
}

func indexField(name string, labels []string) types.Field {
	return types.Field{Name: name, Type: types.Double, Attribute: types.Attribute{Name: name, Level: types.Nominal, Labels: labels}}
}

func stringIndexerModel(p params.Set, state StringIndexerState) (pipeline.BindFunc, error) {
	inputs, outputs, err := fittedPairs(p, len(state.Labels))
	if err != nil {
		return nil, err
	}
	invalid := HandleInvalid.Get(p)
	indexes, fields := make([]*index.Texts, len(inputs)), make([]types.Field, len(inputs))
	numbers := make([]func() *numberLabels, len(inputs))
	for k, labels := range state.Labels {
		index, distinct := index.OfTexts(labels)
		if !distinct {
			return nil, fmt.Errorf("the labels of column %q are not distinct", inputs[k])
		}
		if invalid == invalidKeep {
			labels = append(slices.Clip(labels), unknownLabel)
		}
		indexes[k], fields[k] = index, indexField(outputs[k], labels)
		numbers[k] = sync.OnceValue(func() *numberLabels { return newNumberLabels(index) })
	}
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		indexer := &labelIndexer{keep: invalid == invalidKeep, skip: invalid == invalidSkip}
		for k, input := range inputs {
			if b.Lacks(input, fields[k]) {
				continue
			}
			kind, err := bindLabels(b, input)
			if err != nil {
				return nil, err
			}
			lookup := labelLookup{index: indexes[k]}
			if kind != types.KindString {
				if lookup.find, err = numbers[k]().finder(kind); err != nil {
					return nil, fmt.Errorf("%w: column %q: %w", pipeline.ErrType, input, err)
				}
			}
			indexer.columns = append(indexer.columns, lookup)
			b.Output(fields[k])
			if indexer.skip {
				b.MayDrop()
			}
		}
		return indexer.run, nil
	}, nil
}

type labelIndexer struct {
	columns    []labelLookup
	keep, skip bool
}

type labelLookup struct {
	index *index.Texts
	find  labelFinder // nil for strings
}

var (
	errNullLabel   = errors.New(`the label is null; fill it first, or set handleInvalid to "skip" or "keep"`)
	errUnseenLabel = errors.New(`the fit did not see this label; set handleInvalid to "skip" or "keep" to allow that`)
)

func (x *labelIndexer) run(c *pipeline.Chunk) error {
	for k := range x.columns {
		indices := colbuf.Grow[float64](colbuf.Of(c.Out[k]), c.Len)
		lookup, in, signs := &x.columns[k], colbuf.Of(c.In[k]), 0
		if len(indices) == 1 && lookup.find == nil {
			number := lookup.index.Find(in.Bytes(0))
			indices[0], signs = float64(number), number
		} else {
			signs = lookup.findAll(indices, in, pipeline.Scratch[labelScratch](c))
		}
		if signs < 0 || in.HasNulls() {
			if err := x.settleInvalid(c, k); err != nil {
				return c.Blame(k, err)
			}
		}
	}
	return nil
}

// findAll sets the index of each row that is not null, or -1. Its result is negative if any is.
func (l *labelLookup) findAll(indices []float64, in *colbuf.Column, s *labelScratch) (signs int) {
	s.numbers = slices.Grow(s.numbers[:0], len(indices))[:len(indices)]
	if l.find == nil {
		text, bounds := in.Texts()
		l.index.FindAll(s.numbers, text, bounds)
	} else {
		for row := range s.numbers {
			if !in.IsNull(row) {
				s.numbers[row] = int32(l.find(in, row, &s.text))
			}
		}
	}
	for row, number := range s.numbers[:len(indices)] {
		indices[row], signs = float64(number), signs|int(number)
	}
	return signs
}

type labelScratch struct {
	numbers []int32
	text    []byte
}

// settleInvalid keeps, drops or refuses each row whose input k is null or has no index.
func (x *labelIndexer) settleInvalid(c *pipeline.Chunk, k int) error {
	in, indices := colbuf.Of(c.In[k]), colbuf.Values[float64](colbuf.Of(c.Out[k]))
	for row, index := range indices {
		switch {
		case index >= 0 && !in.IsNull(row):
			continue
		case x.keep:
		case x.skip:
			c.Drop(row)
		case in.IsNull(row):
			return errNullLabel
		default:
			return errUnseenLabel
		}
		indices[row] = float64(x.columns[k].index.Len())
	}
	return nil
}
