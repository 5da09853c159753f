package feature

import (
	"strconv"
	"strings"
	"time"

	"github.com/stagecraft/stagecraft/feature/internal/kernel"
	"github.com/stagecraft/stagecraft/feature/internal/unicode15"
	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// Cast converts a column to another type.
//
//   - A number is truncated to an integer, which must be in range. It is true unless it is zero.
//   - A boolean is 1 or 0.
//   - A timestamp's date is that in UTC, and a date's timestamp is its midnight there.
//   - Text is written as Spark writes it (1.0E7), but a timestamp by RFC 3339.
//   - Text is read without the white space around it. A number is decimal, and an integer must be
//     whole. A boolean is true, t, yes, y or 1, or their opposites, in any case. A date or timestamp
//     is as in "2006-01-02", "2006-01-02 15:04:05" or RFC 3339, and in UTC unless it has an offset.
var Cast = stock.Register("cast", eachColumn(bindCast, CastTo, errorOrNull("a value that the type cannot hold")))

// CastTo is the param of [Cast].
var CastTo = params.Required[string]("to", "type of the result", params.OneOf(castTargets...))

var castTargets = []string{"boolean", "int8", "int16", "int32", "int64", "float", "double", "string", "date", "timestamp"}

// A castFunc appends a value to out if that can hold it, and reports whether it could.
type castFunc[T any] func(out *colbuf.Column, value T) bool

func bindCast(b *pipeline.Binder) (pipeline.Kernel, error) {
	p := b.Params()
	name := params.InputCol.Get(p)
	to, err := types.Parse(CastTo.Get(p))
	if err != nil {
		return nil, err
	}
	invalid := unlessTolerated(p, "want a value that converts to %s", to)
	if to.Kind() == types.KindString {
		b.PreferLabels(name)
	} else if invalid == nil { // so that stray text is an invalid value, also after a fit without any
		b.Prefer(name, types.String)
	}
	as, convert := caster(valueType(b), to, invalid)
	if convert == nil {
		b.Output(types.Field{Name: params.OutputCol.Get(p), Type: to}) // so that later stages do not want it of the input
		return nil, functionTypeError(b.Field(name), "a type that converts to "+to.String())
	}
	return skipNewNulls(b, bindValues(b, as, to, convert)), nil
}

// caster returns the kernel that converts one type to another, or nil, and the type that it reads.
func caster(in, to types.DataType, invalid error) (as types.DataType, convert valueKernel) {
	from := in.Kind()
	isTime := from == types.KindDate || from == types.KindTimestamp
	switch {
	case colbuf.Widens(in, to):
		return to, func(_ *pipeline.Chunk, out, in *colbuf.Column) error { return out.AppendRows(in, 0, in.Len()) }
	case from == types.KindString:
		return in, castKernel((*colbuf.Column).LentText, textCaster(to.Kind()), invalid)
	case to.Kind() == types.KindString && (from.IsNumeric() || from == types.KindBool || isTime):
		return in, castToText
	case isTime && to.Kind() == types.KindDate:
		return in, castKernel((*colbuf.Column).Time, castTime, invalid)
	case from == types.KindBool:
		return in, castKernel(boolAsInteger, numberCaster[int64](to.Kind()), invalid)
	case from == types.KindUint64:
		return in, castKernel(castSource[uint64], numberCaster[uint64](to.Kind()), invalid)
	case from.IsInteger():
		return types.Int64, castKernel(castSource[int64], numberCaster[int64](to.Kind()), invalid)
	case from == types.KindDecimal && to.Kind().IsInteger():
		return in, castKernel(decimalWholePart, textCaster(to.Kind()), invalid)
	case from.IsNumeric():
		return types.Double, castKernel(castSource[float64], numberCaster[float64](to.Kind()), invalid)
	}
	return in, nil
}

func castToText(c *pipeline.Chunk, out, in *colbuf.Column) error {
	text := pipeline.Scratch[[]byte](c)
	for row := range in.Len() {
		if in.IsNull(row) {
			out.AppendNull()
			continue
		}
		*text = cell.AppendJava((*text)[:0], in, row)
		out.AppendBytes(*text)
	}
	return nil
}

// castKernel returns the kernel that reads each row and writes it converted. A value that write
// refuses fails with invalid, or becomes null if that is nil. The kernel is nil if write is nil.
func castKernel[T any](read func(*colbuf.Column, int) T, write castFunc[T], invalid error) valueKernel {
	if write == nil {
		return nil
	}
	return func(_ *pipeline.Chunk, out, in *colbuf.Column) error {
		for row := range in.Len() {
			if in.IsNull(row) {
				out.AppendNull()
				continue
			}
			if write(out, read(in, row)) {
				continue
			}
			if invalid != nil {
				return invalid
			}
			out.AppendNull()
		}
		return nil
	}
}

func castSource[T colbuf.Number](c *colbuf.Column, row int) T { return colbuf.Values[T](c)[row] }

func boolAsInteger(c *colbuf.Column, row int) int64 {
	return int64(kernel.OneIf(c.Bools()[row]))
}

func decimalWholePart(c *colbuf.Column, row int) string {
	whole, _, _ := strings.Cut(c.LentText(row), ".")
	return whole
}

func castTime(out *colbuf.Column, t time.Time) bool { return out.AppendTime(t) == nil }

// numberCaster returns nil for a kind that numbers do not convert to.
func numberCaster[T int64 | uint64 | float64](to types.Kind) castFunc[T] {
	switch to {
	case types.KindBool:
		return func(out *colbuf.Column, x T) bool { out.AppendBool(x != 0); return true }
	case types.KindInt8:
		return castToInteger[int8, T]
	case types.KindInt16:
		return castToInteger[int16, T]
	case types.KindInt32:
		return castToInteger[int32, T]
	case types.KindInt64:
		return castToInteger[int64, T]
	case types.KindFloat:
		return func(out *colbuf.Column, x T) bool { colbuf.Grow[float32](out, 1)[0] = float32(x); return true }
	case types.KindDouble:
		return func(out *colbuf.Column, x T) bool { colbuf.Grow[float64](out, 1)[0] = float64(x); return true }
	}
	return nil
}

func castToInteger[To int8 | int16 | int32 | int64, From int64 | uint64 | float64](out *colbuf.Column, x From) bool {
	// Converting a double that is out of range gives an arbitrary result, so its range is tested. A
	// uint64 is out of range if it turns negative. Only for a double is 1/2 above zero.
	isDouble, whole := From(1)/2 > 0, int64(x)
	if isDouble && !(-0x1p63 <= float64(x) && float64(x) < 0x1p63) || x > 0 && whole < 0 || int64(To(whole)) != whole {
		return false
	}
	colbuf.Grow[To](out, 1)[0] = To(whole)
	return true
}

// textCaster returns nil for a kind that text does not convert to.
func textCaster(to types.Kind) castFunc[string] {
	switch to {
	case types.KindString:
		return func(out *colbuf.Column, text string) bool { out.AppendText(text); return true }
	case types.KindBool:
		return castTextToBool
	case types.KindDate, types.KindTimestamp:
		return castTextToTime
	case types.KindInt8, types.KindInt16, types.KindInt32, types.KindInt64:
		write := numberCaster[int64](to)
		return func(out *colbuf.Column, text string) bool {
			whole, fraction, _ := strings.Cut(unicode15.TrimSpace(text), ".")
			n, err := strconv.ParseInt(whole, 10, 64)
			if err != nil || strings.Trim(fraction, "0") != "" {
				return false
			}
			return write(out, n)
		}
	case types.KindFloat, types.KindDouble:
		write, bits := numberCaster[float64](to), 64
		if to == types.KindFloat {
			bits = 32
		}
		return func(out *colbuf.Column, text string) bool {
			x, err := strconv.ParseFloat(unicode15.TrimSpace(text), bits)
			if err != nil || strings.ContainsAny(text, "_xX") {
				return false
			}
			return write(out, x)
		}
	}
	return nil
}

func castTextToBool(out *colbuf.Column, text string) bool {
	text = unicode15.TrimSpace(text)
	for i, word := range [...]string{"false", "true", "f", "t", "no", "yes", "n", "y", "0", "1"} {
		if strings.EqualFold(text, word) {
			out.AppendBool(i%2 == 1)
			return true
		}
	}
	return false
}

func castTextToTime(out *colbuf.Column, text string) bool {
	text, layout := unicode15.TrimSpace(text), time.DateOnly
	if clock := len(time.DateOnly); len(text) > clock {
		switch hasOffset := strings.ContainsAny(text[clock:], "Z+-"); {
		case text[clock] == 'T' && hasOffset:
			layout = time.RFC3339
		case text[clock] == 'T':
			layout = "2006-01-02T15:04:05"
		case hasOffset:
			layout = time.DateTime + "Z07:00"
		default:
			layout = time.DateTime
		}
	}
	t, err := time.Parse(layout, text)
	if err != nil {
		return false
	}
	return castTime(out, t)
}
