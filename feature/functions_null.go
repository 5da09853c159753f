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
	IsNull = stock.Register("isNull", pipeline.NewTransformer(bindIsNull, oneColumn()...))
	// FillNull replaces null by a value, whose text is read as [Cast] reads it. It keeps the column's type.
	FillNull = stock.Register("fillNull", pipeline.NewTransformer(bindFillNull, oneColumn(fillText)...))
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
	field := b.Input(params.InputCol.Get(p), nil)
	text := string(fillText.Get(p))
	b.Prefer(params.InputCol.Get(p), typeOfFill(text))
	parse := textCaster(field.Type.Kind())
	if parse == nil {
		return nil, functionTypeError(field, "one of "+names.List(castTargets)+"; cast it first")
	}
	fill := colbuf.New(field.Type)
	if !parse(fill, text) {
		return nil, fmt.Errorf("%w: value is %.80q; want one that fits column %q, which is %s", params.ErrInvalid, text, field.Name, field.Type)
	}
	b.Output(types.Field{Name: params.OutputCol.Get(p), Type: field.Type})
	switch field.Type.Kind() {
	case types.KindDouble:
		return fillNumbers[float64](fill), nil
	case types.KindFloat:
		return fillNumbers[float32](fill), nil
	case types.KindInt64:
		return fillNumbers[int64](fill), nil
	case types.KindInt32:
		return fillNumbers[int32](fill), nil
	}
	return func(c *pipeline.Chunk) (err error) {
		in, out := colbuf.Of(c.In[0]), colbuf.Of(c.Out[0])
		for start := 0; start < c.Len && err == nil; start = out.Len() {
			if end := in.NextNull(start); end > start {
				err = out.AppendRows(in, start, end)
			} else {
				err = out.AppendRows(fill, 0, 1)
			}
		}
		return err
	}, nil
}

func fillNumbers[T colbuf.Number](fill *colbuf.Column) pipeline.Kernel {
	value := colbuf.Values[T](fill)[0]
	return func(c *pipeline.Chunk) error {
		filled := colbuf.Grow[T](colbuf.Of(c.Out[0]), c.Len)
		copy(filled, colbuf.Values[T](colbuf.Of(c.In[0])))
		for row := range colbuf.Of(c.In[0]).Nulls() {
			filled[row] = value
		}
		return nil
	}
}
