package feature

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"time"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/jsonx"
	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Functions of nulls. NaN is not null; see Imputer.
var (
	// IsNull tells whether a value of any type is null.
	IsNull = stock.Register("isNull", eachColumn(bindIsNull))
	// FillNull replaces null by a value, whose text is read as [Cast] reads it. It keeps the column's type.
	// In arrays it replaces null elements.
	FillNull = stock.Register("fillNull", eachColumn(bindFillNull, fillText))
)

// FillValue sets the param of [FillNull] to a string, number, boolean or time.
var FillValue = params.Required[any]("value", "what replaces null: text, a number or a boolean")

var fillText = params.Required[scalarText]("value", FillValue.Info().Doc)

// A scalarText is a JSON string, or the text of a number or boolean, so that no digit is lost.
type scalarText string

func (s *scalarText) UnmarshalJSON(data []byte) error {
	var value any
	if err := jsonx.Unmarshal(data, &value); err != nil {
		return err
	}
	switch value := value.(type) {
	case string:
		*s = scalarText(value)
	case time.Time:
		*s = scalarText(value.Format(time.RFC3339Nano))
	default:
		plain := jsonx.Untyped(data)
		if kind := plain.Kind(); kind == jsontext.KindBeginArray || kind == jsontext.KindBeginObject {
			return errors.New("want text, a number or a boolean")
		}
		*s = scalarText(bytes.Trim(plain, `"`))
	}
	return nil
}

func bindIsNull(b *pipeline.Binder) (pipeline.Kernel, error) {
	b.Input(params.InputCol.Get(b.Params()), nil)
	b.Output(types.Field{Name: params.OutputCol.Get(b.Params()), Type: types.Bool})
	bools, err := colbuf.NewCodec[bool](types.Bool)
	return func(c *pipeline.Chunk) error {
		isNull, _ := bools.Grow(colbuf.Of(c.Out[0]), c.Len)
		clear(isNull)
		for row := range colbuf.Of(c.In[0]).Nulls() {
			isNull[row] = true
		}
		return nil
	}, err
}

// typeOfFill returns the type that a fill value suggests for a column that leaves it open.
func typeOfFill(text string) types.DataType {
	var e cell.Evidence
	e.Observe([]byte(text), 0, "")
	if t, err := e.Type(cell.Notation{Decimal: '.'}); err == nil && e.IsPlain() {
		return t
	}
	return types.String
}

func bindFillNull(b *pipeline.Binder) (pipeline.Kernel, error) {
	p := b.Params()
	name := params.InputCol.Get(p)
	field := b.Input(name, nil)
	text := string(fillText.Get(p))
	b.Prefer(name, typeOfFill(text))
	t := valueType(b)
	parse := textCaster(t.Kind())
	if parse == nil {
		return nil, functionTypeError(field, "one of "+names.List(castTargets)+"; cast it first")
	}
	fill := colbuf.New(t)
	if !parse(fill, text) {
		return nil, fmt.Errorf("%w: value is %.80q; want one that fits column %q, which is %s", params.ErrInvalid, text, field.Name, field.Type)
	}
	b.Output(types.Field{Name: params.OutputCol.Get(p), Type: field.Type})
	return valuesKernel(field.Type, filler(fill)), nil
}

// filler returns the kernel that replaces each null by the one row of fill.
func filler(fill *colbuf.Column) valueKernel {
	switch fill.Type().Kind() {
	case types.KindDouble:
		return fillNumbers[float64](fill)
	case types.KindFloat:
		return fillNumbers[float32](fill)
	case types.KindInt64:
		return fillNumbers[int64](fill)
	case types.KindInt32:
		return fillNumbers[int32](fill)
	}
	return func(_ *pipeline.Chunk, out, in *colbuf.Column) (err error) {
		for start := 0; start < in.Len() && err == nil; start = out.Len() {
			if end := in.NextNull(start); end > start {
				err = out.AppendRows(in, start, end)
			} else {
				err = out.AppendRows(fill, 0, 1)
			}
		}
		return err
	}
}

func fillNumbers[T colbuf.Number](fill *colbuf.Column) valueKernel {
	value := colbuf.Values[T](fill)[0]
	return func(_ *pipeline.Chunk, out, in *colbuf.Column) error {
		filled := colbuf.Grow[T](out, in.Len())
		copy(filled, colbuf.Values[T](in))
		for row := range in.Nulls() {
			filled[row] = value
		}
		return nil
	}
}
