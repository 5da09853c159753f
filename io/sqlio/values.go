package sqlio

import (
	"database/sql"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"

	"github.com/stagecraft/stagecraft/types"
)

// A reader appends a driver's value, which is not nil, to a column.
type reader func(to array.Builder, value any) error

var errMisfit = errors.New("give the column another type with sqlio.WithTypes")

// newReader returns the reader for a type, or nil if there is none.
func newReader(t types.DataType, isStated bool) reader {
	switch t.Kind() {
	case types.KindDecimal:
		return decimalReader(t.Arrow().(arrow.DecimalType))
	case types.KindTimestamp:
		return appending(func(value any) (arrow.Timestamp, error) { return toTimestamp(value, types.IsClockTime(t), isStated) })
	}
	return readers[t.Kind()]
}

var readers = map[types.Kind]reader{
	types.KindInt8: appending(convert[int8]), types.KindUint8: appending(convert[uint8]),
	types.KindInt16: appending(convert[int16]), types.KindUint16: appending(convert[uint16]),
	types.KindInt32: appending(convert[int32]), types.KindUint32: appending(convert[uint32]),
	types.KindInt64: appending(convert[int64]), types.KindUint64: appending(convert[uint64]),
	types.KindFloat: appending(convert[float32]), types.KindDouble: appending(toDouble),
	types.KindBool: appending(convert[bool]), types.KindDate: appending(toDate),
	types.KindString: appending(toString), types.KindBytes: appending(convert[[]byte]),
}

func appending[T any](read func(any) (T, error)) reader {
	return func(to array.Builder, value any) error {
		converted, err := read(value)
		if err == nil {
			to.(interface{ Append(T) }).Append(converted)
		}
		return err
	}
}

// convert follows the rules of [sql.Rows.Scan], which refuse a fraction or an overflow in an integer.
func convert[T any](value any) (T, error) {
	if same, ok := value.(T); ok {
		return same, nil
	}
	if _, ok := value.(float64); ok {
		value = asText(value) // Scan would spell a million with an exponent, and then refuse it
	}
	var converted sql.Null[T]
	if converted.Scan(value) != nil {
		return converted.V, errMisfit
	}
	return converted.V, nil
}

func asText(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case []byte:
		return string(value)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case time.Time:
		return value.Format(time.RFC3339Nano)
	}
	return fmt.Sprint(value)
}

func toString(value any) (string, error) {
	text := asText(value)
	if !utf8.ValidString(text) {
		return "", fmt.Errorf("it is not UTF-8; %w", errMisfit)
	}
	return text, nil
}

func toDouble(value any) (float64, error) {
	switch value := value.(type) {
	case float32:
		return float64(value), nil
	case int64:
		if x := float64(value); x >= math.MaxInt64 || int64(x) != value {
			return 0, fmt.Errorf("it would be rounded; %w", errMisfit)
		}
	}
	return convert[float64](value)
}

var plainDecimal = regexp.MustCompile(`^([-+]?)(\d*)\.?(\d*)$`)

// decimalReader refuses a number with more digits than t has, which Arrow's own parser would round.
func decimalReader(t arrow.DecimalType) reader {
	precision, scale := int(t.GetPrecision()), int(t.GetScale())
	return func(to array.Builder, value any) error {
		parts := plainDecimal.FindStringSubmatch(asText(value))
		if parts == nil || parts[2]+parts[3] == "" {
			return errMisfit
		}
		whole, fraction := strings.TrimLeft(parts[2], "0"), strings.TrimRight(parts[3], "0")
		if len(fraction) > scale || len(whole) > max(precision-scale, 0) {
			return fmt.Errorf("it has too many digits; %w", errMisfit)
		}
		units, _ := new(big.Int).SetString(parts[1]+"0"+whole+fraction+strings.Repeat("0", scale-len(fraction)), 10) // they are digits
		if narrow, ok := to.(*array.Decimal128Builder); ok {
			narrow.Append(decimal128.FromBigInt(units))
		} else {
			to.(*array.Decimal256Builder).Append(decimal256.FromBigInt(units))
		}
		return nil
	}
}

// timeLayouts are those in which drivers give a time as text, with a space in place of any T.
var timeLayouts = []string{
	time.DateOnly, time.DateTime, "2006-01-02 15:04",
	time.DateTime + "Z07:00", time.DateTime + "Z07", time.DateTime + " Z07:00", time.DateTime + " -0700 MST",
}

// toTime also reports whether the value has a zone, which a driver's time.Time always has.
func toTime(value any) (t time.Time, hasZone bool, err error) {
	if t, ok := value.(time.Time); ok {
		return t, true, nil
	}
	text := asText(value)
	if day := len(time.DateOnly); len(text) > day && text[day] == 'T' {
		text = text[:day] + " " + text[day+1:]
	}
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, strings.Contains(layout, "07"), nil
		}
	}
	return t, false, errMisfit
}

// clockOf returns the time in UTC that reads as t does in its own zone.
func clockOf(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

func toDate(value any) (arrow.Date32, error) {
	t, _, err := toTime(value)
	day := clockOf(t)
	if err == nil && !day.Truncate(24*time.Hour).Equal(day) {
		err = fmt.Errorf("it has a time of day; %w", errMisfit)
	}
	return arrow.Date32FromTime(day), err
}

// toTimestamp refuses a time that disagrees with its column about having a zone, unless the user
// has stated which counts.
func toTimestamp(value any, isClock, isStated bool) (arrow.Timestamp, error) {
	t, hasZone, err := toTime(value)
	_, offset := t.Zone()
	switch {
	case err != nil:
		return 0, err
	case isClock && offset != 0 && !isStated:
		return 0, errors.New("it has an offset; with sqlio.WithTypes, choose types.Timestamp for its instant or types.ClockTime for its clock reading")
	case isClock:
		t = clockOf(t)
	case !hasZone && !isStated:
		return 0, errors.New("it has no zone; with sqlio.WithTypes, choose types.Timestamp for UTC or types.ClockTime for none")
	}
	return arrow.Timestamp(t.UnixMicro()), nil
}
