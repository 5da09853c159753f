package feature

import (
	"fmt"
	"unicode/utf8"

	"github.com/stagecraft/stagecraft/feature/internal/javacase"
	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

// Functions that look values up, or into them.
var (
	// Lookup replaces text by the text that a table has for it.
	Lookup = stock.Register("lookup", tableLookup(types.String, TextTable))
	// LookupNumber replaces text by the double that a table has for it.
	LookupNumber = stock.Register("lookupNumber", tableLookup(types.Double, NumberTable))
	// Element gives an array's element at index or a map's value for key, or null if there is none.
	Element = stock.Register("element", eachColumn(bindElement, ElementIndex, ElementKey))
	// Length counts the code points of text, the elements of an array or the entries of a map, as an int32.
	Length = stock.Register("length", eachColumn(bindLength))
)

// Params of [Lookup], [LookupNumber] and [Element].
var (
	TextTable    = params.Required[map[string]string]("table", "the text for each key")
	NumberTable  = params.Required[map[string]float64]("table", "the number for each key")
	ElementIndex = params.Required[int]("index", "position in an array, from 0; -1 is the last").Optional()
	ElementKey   = params.Required[string]("key", "key in a map whose keys are strings").Optional()
)

func tableLookup[T any](output types.Type[T], table params.Param[map[string]T]) *unary.UnaryTransformer[types.RawBytes, T] {
	return unary.Configure(func(p params.Set) (*unary.UnaryTransformer[types.RawBytes, T], error) {
		var keys index.Texts
		var values []T
		for key, value := range table.Get(p) {
			keys.Add(colbuf.AsBytes(key))
			values = append(values, value)
		}
		invalid := invalidValue("the table has no such key")
		return unary.NewScratch(output, func(_ *struct{}, key types.RawBytes) (none T, _ error) {
			if i := keys.Find(key); i >= 0 {
				return values[i], nil
			}
			return none, invalid
		}), nil
	}, table, errorOrNull("text that is not in the table"))
}

func bindElement(b *pipeline.Binder) (pipeline.Kernel, error) {
	p := b.Params()
	index, byIndex := ElementIndex.Lookup(p)
	key, byKey := ElementKey.Lookup(p)
	in := b.Input(params.InputCol.Get(p), nil)
	children := in.Type.Children()
	switch {
	case byIndex == byKey:
		return nil, fmt.Errorf("%w: set either index, for an array, or key, for a map", params.ErrInvalid)
	case byIndex && in.Type.Kind() != types.KindArray:
		return nil, functionTypeError(in, "an array")
	case byKey && (in.Type.Kind() != types.KindMap || children[0].Type.Kind() != types.KindString):
		return nil, functionTypeError(in, "a map whose keys are strings")
	}
	values := len(children) - 1
	b.Output(types.Field{Name: params.OutputCol.Get(p), Type: children[values].Type})
	return func(c *pipeline.Chunk) error {
		in, out := colbuf.Of(c.In[0]), colbuf.Of(c.Out[0])
		for row := range c.Len {
			start, end := in.Span(row)
			at := start + index
			if index < 0 {
				at = end + index
			}
			for byKey && at < end && in.Child(0).LentText(at) != key {
				at++
			}
			if at < start || at >= end || in.IsNull(row) {
				out.AppendNull()
			} else if err := out.AppendRows(in.Child(values), at, at+1); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

func bindLength(b *pipeline.Binder) (pipeline.Kernel, error) {
	p := b.Params()
	b.Output(types.Field{Name: params.OutputCol.Get(p), Type: types.Int32})
	if kind := b.Field(params.InputCol.Get(p)).Type.Kind(); kind != types.KindArray && kind != types.KindMap {
		b.Input(params.InputCol.Get(p), types.String)
		return countCodePoints, nil
	}
	b.Input(params.InputCol.Get(p), nil)
	return kernel.EachNonNullRow(func(_ *struct{}, out, in *colbuf.Column, row int) {
		start, end := in.Span(row)
		colbuf.Grow[int32](out, 1)[0] = int32(end - start)
	}), nil
}

func countCodePoints(c *pipeline.Chunk) error {
	in := colbuf.Of(c.In[0])
	counts := colbuf.Grow[int32](colbuf.Of(c.Out[0]), c.Len)
	for row := range counts {
		if text := in.Bytes(row); javacase.IsShortASCII(text) {
			counts[row] = int32(len(text))
		} else {
			counts[row] = int32(utf8.RuneCountInString(in.LentText(row)))
		}
	}
	colbuf.Of(c.Out[0]).CopyNulls(in)
	return nil
}
