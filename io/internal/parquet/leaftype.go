package parquet

import (
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/io/internal/flat"
)

// A leafType is how a leaf's values are stored.
type leafType struct {
	physical format.Type
	width    int // of a stored value; 0 for byte arrays, and 1 for booleans, which are unpacked
	// convert fills dst with stored values in the form of the leaf's Arrow type. It is nil where the two agree.
	convert func(dst []byte, stored values) error
}

var (
	physicalWidths = map[format.Type]int{format.Boolean: 1, format.Int32: 4, format.Int64: 8, format.Int96: 12, format.Float: 4, format.Double: 8}
	physicalTypes  = map[format.Type]arrow.DataType{
		format.Boolean: arrow.FixedWidthTypes.Boolean, format.Int32: arrow.PrimitiveTypes.Int32, format.Int64: arrow.PrimitiveTypes.Int64,
		format.Float: arrow.PrimitiveTypes.Float32, format.Double: arrow.PrimitiveTypes.Float64, format.ByteArray: arrow.BinaryTypes.Binary,
		format.Int96: arrow.FixedWidthTypes.Timestamp_us,
	}
	integerTypes = map[format.IntType]arrow.DataType{
		{BitWidth: 8, IsSigned: true}: arrow.PrimitiveTypes.Int8, {BitWidth: 8}: arrow.PrimitiveTypes.Uint8,
		{BitWidth: 16, IsSigned: true}: arrow.PrimitiveTypes.Int16, {BitWidth: 16}: arrow.PrimitiveTypes.Uint16,
		{BitWidth: 32, IsSigned: true}: arrow.PrimitiveTypes.Int32, {BitWidth: 32}: arrow.PrimitiveTypes.Uint32,
		{BitWidth: 64, IsSigned: true}: arrow.PrimitiveTypes.Int64, {BitWidth: 64}: arrow.PrimitiveTypes.Uint64,
	}
	narrowings = map[arrow.Type]func([]byte, values) error{
		arrow.INT8: narrow[int8], arrow.INT16: narrow[int16], arrow.UINT8: narrow[uint8], arrow.UINT16: narrow[uint16],
	}

	millis = format.TimeUnit{Value: &format.MilliSeconds{}}
	micros = format.TimeUnit{Value: &format.MicroSeconds{}}
	nanos  = format.TimeUnit{Value: &format.NanoSeconds{}}
	units  = map[time.Duration]arrow.TimeUnit{time.Millisecond: arrow.Millisecond, time.Microsecond: arrow.Microsecond, time.Nanosecond: arrow.Nanosecond}

	// annotations gives the meaning of the older annotations, which Spark 2 writes alone.
	annotations = map[deprecated.ConvertedType]format.LogicalTypeValue{
		deprecated.UTF8: &format.StringType{}, deprecated.Enum: &format.EnumType{}, deprecated.Json: &format.JsonType{},
		deprecated.Bson:            &format.BsonType{},
		deprecated.Date:            &format.DateType{},
		deprecated.TimeMillis:      &format.TimeType{IsAdjustedToUTC: true, Unit: millis},
		deprecated.TimeMicros:      &format.TimeType{IsAdjustedToUTC: true, Unit: micros},
		deprecated.TimestampMillis: &format.TimestampType{IsAdjustedToUTC: true, Unit: millis},
		deprecated.TimestampMicros: &format.TimestampType{IsAdjustedToUTC: true, Unit: micros},
		deprecated.Int8:            &format.IntType{BitWidth: 8, IsSigned: true}, deprecated.Uint8: &format.IntType{BitWidth: 8},
		deprecated.Int16: &format.IntType{BitWidth: 16, IsSigned: true}, deprecated.Uint16: &format.IntType{BitWidth: 16},
		deprecated.Uint32: &format.IntType{BitWidth: 32}, deprecated.Uint64: &format.IntType{BitWidth: 64},
	}
)

// setLeafType gives a leaf the type that e describes. An unknown annotation leaves the stored type.
func (n *node) setLeafType(e *format.SchemaElement, hint arrow.DataType) error {
	const maxWidth = 1 << 20
	n.physical = e.Type.V
	n.width = physicalWidths[n.physical]
	n.typ = physicalTypes[n.physical]
	if n.physical == format.FixedLenByteArray && e.TypeLength.V > 0 && e.TypeLength.V <= maxWidth {
		n.width = int(e.TypeLength.V)
		n.typ = &arrow.FixedSizeBinaryType{ByteWidth: n.width}
	}
	if !e.Type.Valid || n.typ == nil {
		return errors.New("it has neither fields nor a type that can be read")
	}
	annotation := annotationOf(e)
	if !n.annotate(annotation, hint) {
		return damaged("%s is stored as %s", annotation, n.physical)
	}
	return nil
}

// annotate applies an annotation, and reports whether it suits the stored type.
func (n *node) annotate(annotation format.LogicalTypeValue, hint arrow.DataType) bool {
	if duration, ok := hint.(*arrow.DurationType); ok && n.physical == format.Int64 && annotation == nil {
		n.typ = duration
	}
	if n.physical == format.Int96 {
		n.convert = n.fromInt96
		if original, ok := hint.(*arrow.TimestampType); ok {
			n.typ = &arrow.TimestampType{Unit: max(original.Unit, arrow.Microsecond), TimeZone: original.TimeZone}
		}
		return true
	}
	switch a := annotation.(type) {
	case *format.NullType:
		n.typ = arrow.Null
		n.convert = func([]byte, values) error { return nil }
	case *format.StringType, *format.EnumType, *format.JsonType:
		n.typ = arrow.BinaryTypes.String
		return n.physical == format.ByteArray
	case *format.UUIDType:
		return n.width == 16
	case *format.DateType:
		n.typ = arrow.FixedWidthTypes.Date32
		return n.physical == format.Int32
	case *format.Float16Type:
		n.typ = arrow.FixedWidthTypes.Float16
		return n.width == 2
	case *format.IntType:
		n.typ = integerTypes[*a]
		if n.typ == nil {
			return false
		}
		n.convert = narrowings[n.typ.ID()]
		if a.BitWidth == 64 {
			return n.physical == format.Int64
		}
		return n.physical == format.Int32
	case *format.TimeType:
		unit := units[a.Unit.Value.Duration()]
		if unit == arrow.Millisecond {
			n.typ = &arrow.Time32Type{Unit: unit}
			return n.physical == format.Int32
		}
		n.typ = &arrow.Time64Type{Unit: unit}
		return n.physical == format.Int64
	case *format.TimestampType:
		t := &arrow.TimestampType{Unit: units[a.Unit.Value.Duration()]}
		if original, ok := hint.(*arrow.TimestampType); a.IsAdjustedToUTC && ok && original.TimeZone != "" {
			t.TimeZone = original.TimeZone
		} else if a.IsAdjustedToUTC {
			t.TimeZone = "UTC"
		}
		n.typ = t
		return n.physical == format.Int64
	case *format.DecimalType:
		n.typ = &arrow.Decimal128Type{Precision: a.Precision, Scale: a.Scale}
		if a.Precision > 38 || hint != nil && hint.ID() == arrow.DECIMAL256 {
			n.typ = &arrow.Decimal256Type{Precision: a.Precision, Scale: a.Scale}
		}
		n.convert = n.fromDecimal
		return a.Precision > 0 && a.Precision <= 76 && a.Scale >= 0 && a.Scale <= a.Precision &&
			n.physical != format.Boolean && n.physical != format.Float && n.physical != format.Double
	}
	return true
}

func narrow[T int8 | int16 | uint8 | uint16](dst []byte, stored values) error {
	out := colbuf.Cast[T](dst)
	for i, value := range colbuf.Cast[int32](stored.data) {
		out[i] = T(value)
		if int32(out[i]) != value {
			return damaged("%d does not fit %T", value, out[i])
		}
	}
	return nil
}

// fromInt96 turns a Julian day and the nanoseconds within it into the leaf's unit since 1970. That is
// microseconds unless the file asks for nanoseconds, which would overflow after the year 2262.
func (n *node) fromInt96(dst []byte, stored values) error {
	const epochDay, microsPerDay = 2440588, 86400e6
	inNanos := n.typ.(*arrow.TimestampType).Unit == arrow.Nanosecond
	out := colbuf.Cast[int64](dst)
	for i := range out {
		value := stored.data[12*i:]
		day := int64(int32(binary.LittleEndian.Uint32(value[8:])))
		nanos := int64(binary.LittleEndian.Uint64(value))
		micros := (day-epochDay)*microsPerDay + nanos/1000
		out[i] = micros
		switch {
		case inNanos && micros*1000/1000 != micros:
			return damaged("a timestamp is outside the range of nanoseconds")
		case inNanos:
			out[i] = micros*1000 + nanos%1000
		case nanos%1000 != 0:
			return errors.New("an INT96 timestamp would lose its nanoseconds; leave the column out, or write the file again with INT64 timestamps")
		}
	}
	return nil
}

// fromDecimal widens integers, or big-endian bytes, to Arrow's little-endian decimals.
func (n *node) fromDecimal(dst []byte, stored values) error {
	width, littleEndian := flat.Width(n.typ), n.physical == format.Int32 || n.physical == format.Int64
	for i := range stored.len {
		digits, out := stored.at(i, n.width), dst[i*width:][:width]
		if len(digits) == 0 {
			return damaged("a decimal has no digits")
		}
		digit := func(k int) byte { // counting from the lowest
			if littleEndian {
				return digits[k]
			}
			return digits[len(digits)-1-k]
		}
		sign := byte(int8(digit(min(len(digits), width)-1)) >> 7)
		for k := range max(width, len(digits)) {
			switch {
			case k >= len(digits):
				out[k] = sign
			case k < width:
				out[k] = digit(k)
			case digit(k) != sign:
				return damaged("a value is too large for %s", n.typ)
			}
		}
	}
	return nil
}

// checkGregorian refuses the days that Spark 2 counted by the Julian calendar, which would be read as other days.
func checkGregorian(t arrow.DataType, data []byte) error {
	const firstDay = -141427 // 1582-10-15
	var early bool
	switch t := t.(type) {
	case *arrow.Date32Type:
		early = len(data) > 0 && slices.Min(colbuf.Cast[int32](data)) < firstDay
	case *arrow.TimestampType:
		early = len(data) > 0 && t.Unit != arrow.Nanosecond && t.TimeZone != "" &&
			slices.Min(colbuf.Cast[int64](data)) < firstDay*int64(24*time.Hour/t.Unit.Multiplier())
	}
	if early {
		return errors.New("it has a date before 1582-10-15 in the calendar of Spark 2; write the file again with Spark 3 or later")
	}
	return nil
}
