package colbuf

import (
	"slices"
	"strconv"
	"strings"

	"github.com/stagecraft/stagecraft/types"
)

// AppendRows appends rows start to below end of from, whose type equals c's or widens to it
// (see [Widens]). It fails only for a time that c cannot hold.
func (c *Column) AppendRows(from *Column, start, end int) error {
	base := c.rows
	if from.kind == types.KindNull {
		for range end - start {
			c.AppendNull()
		}
		return nil
	}
	if err := c.appendValues(from, start, end); err != nil {
		return err
	}
	for i := range from.NullsIn(start, end) {
		c.SetNull(base + i)
	}
	return nil
}

func (c *Column) appendValues(from *Column, start, end int) error {
	switch {
	case c.kind != from.kind || c.unit != from.unit:
		return c.appendWidened(from, start, end)
	case c.width > 0:
		copy(c.grow(end-start), from.data[start*c.width:end*c.width])
	case c.holdsText():
		c.appendOffsets(from.offsets[start:end+1], len(c.data))
		c.data = append(c.data, from.data[from.offsets[start]:from.offsets[end]]...)
	case c.kind == types.KindVector:
		for i := start; i < end; i++ {
			c.AppendVector(from.Vector(i))
		}
	case c.holdsLists():
		c.appendOffsets(from.offsets[start:end+1], c.children[0].rows)
		for k, child := range c.children {
			if err := child.AppendRows(from.children[k], from.offsets[start], from.offsets[end]); err != nil {
				return err
			}
		}
	default:
		for k, field := range c.typ.Children() {
			if err := c.children[k].AppendRows(from.children[FindField(from.typ, field.Name, k)], start, end); err != nil {
				return err
			}
		}
		c.rows += end - start
	}
	return nil
}

// appendOffsets appends the rows that lie between offsets, moved to begin at base.
func (c *Column) appendOffsets(offsets []int, base int) {
	c.offsets = appendEnds(c.offsets, offsets, base)
	c.rows += len(offsets) - 1
}

// Widens reports whether a column of type from can feed a function that takes to: the types are
// equal, or any number goes to double, a number to a type that holds all its values, a date to a
// timestamp, or a column of nulls to anything. Arrays and maps widen as their elements do, and a
// struct to one with some of its fields.
func Widens(from, to types.DataType) bool {
	f, t := from.Kind(), to.Kind()
	switch {
	case f == types.KindNull:
		return true
	case f == types.KindDate && t == types.KindTimestamp:
		return true
	case t == types.KindDouble:
		return f.IsNumeric()
	case t == types.KindFloat && f.IsInteger():
		return widths[f] <= 2
	case t.IsInteger() && f.IsInteger() && f != t:
		return widths[f] < widths[t] && (f >= types.KindUint8 || t < types.KindUint8)
	case f != t || len(to.Children()) == 0:
		return from.Equal(to)
	}
	for k, child := range to.Children() {
		k = FindField(from, child.Name, k)
		if k < 0 || !Widens(from.Children()[k].Type, child.Type) {
			return false
		}
	}
	return true
}

// FindField returns the position of t's child with this name, or else of the only one that differs
// from it in case, or else -1. It tries position likely first.
func FindField(t types.DataType, name string, likely int) int {
	fields := t.Children()
	if likely < len(fields) && fields[likely].Name == name {
		return likely
	}
	if k := slices.IndexFunc(fields, func(f types.Field) bool { return f.Name == name }); k >= 0 {
		return k
	}
	alike := func(f types.Field) bool { return strings.EqualFold(f.Name, name) }
	if k := slices.IndexFunc(fields, alike); k >= 0 && !slices.ContainsFunc(fields[k+1:], alike) {
		return k
	}
	return -1
}

func (c *Column) appendWidened(from *Column, start, end int) error {
	switch c.kind {
	case types.KindInt16:
		widen(Grow[int16](c, end-start), from, start)
	case types.KindInt32:
		widen(Grow[int32](c, end-start), from, start)
	case types.KindInt64:
		widen(Grow[int64](c, end-start), from, start)
	case types.KindUint16:
		widen(Grow[uint16](c, end-start), from, start)
	case types.KindUint32:
		widen(Grow[uint32](c, end-start), from, start)
	case types.KindUint64:
		widen(Grow[uint64](c, end-start), from, start)
	case types.KindFloat:
		widen(Grow[float32](c, end-start), from, start)
	case types.KindDouble:
		widen(Grow[float64](c, end-start), from, start)
	default:
		for i := start; i < end; i++ {
			if err := c.appendTemporal(from, i); err != nil {
				return err
			}
		}
	}
	return nil
}

// appendTemporal appends row i of a column of dates, timestamps or durations, in c's unit.
func (c *Column) appendTemporal(from *Column, i int) error {
	if from.IsNull(i) {
		c.AppendNull()
		return nil
	}
	if c.kind != types.KindDuration {
		return c.AppendTime(from.Time(i))
	}
	d, err := from.Duration(i)
	if err != nil {
		return err
	}
	return c.AppendDuration(d)
}

// At returns row i of a column of numbers, converted to T as Go does. A boolean is 0 or 1, and
// a date, timestamp or duration is the count of its unit.
func At[T Number](c *Column, i int) T {
	var value [1]T
	widen(value[:], c, i)
	return value[0]
}

// Doubles fills dst with the rows of a column of numbers from start on.
func (c *Column) Doubles(dst []float64, start int) {
	if c.kind == types.KindDouble {
		copy(dst, view[float64](c.data)[start:])
	} else {
		widen(dst, c, start)
	}
}

func widen[T Number](dst []T, from *Column, start int) {
	switch from.kind {
	case types.KindInt8:
		cast(dst, view[int8](from.data)[start:])
	case types.KindInt16:
		cast(dst, view[int16](from.data)[start:])
	case types.KindInt32, types.KindDate:
		cast(dst, view[int32](from.data)[start:])
	case types.KindInt64, types.KindTimestamp, types.KindDuration:
		cast(dst, view[int64](from.data)[start:])
	case types.KindUint8, types.KindBool:
		cast(dst, from.data[start:])
	case types.KindUint16:
		cast(dst, view[uint16](from.data)[start:])
	case types.KindUint32:
		cast(dst, view[uint32](from.data)[start:])
	case types.KindUint64:
		cast(dst, view[uint64](from.data)[start:])
	case types.KindFloat:
		cast(dst, view[float32](from.data)[start:])
	case types.KindDouble:
		cast(dst, view[float64](from.data)[start:])
	default:
		from.MustBe(types.KindDecimal)
		for i := range dst {
			value, _ := strconv.ParseFloat(from.LentText(start+i), 64) // only a null's empty text fails
			dst[i] = T(value)
		}
	}
}

func cast[To, From Number](dst []To, src []From) {
	for i, value := range src[:len(dst)] {
		dst[i] = To(value)
	}
}
