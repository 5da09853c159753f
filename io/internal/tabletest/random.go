// Package tabletest holds what the tests of the columnar formats share: random tables in every
// storage, a view of their values that ignores storage, and the checks that every format passes.
package tabletest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/types"
)

// A leaf is a type without children, and the text of its value number n, which is from -100 to 100.
type leaf struct {
	typ  arrow.DataType
	text func(n int) string
}

func scaled(factor int) func(int) string {
	return func(n int) string { return strconv.Itoa(n * factor) }
}

func unsigned(highest uint64) func(int) string {
	return func(n int) string { return strconv.FormatUint(highest/200*uint64(n+100), 10) }
}

func word(n int) string     { return strings.Repeat("é", max(n/8, 0)) + strings.Repeat("x", n&3) }
func base64(n int) string   { return fmt.Sprintf("%04d", n+100) }
func fraction(n int) string { return fmt.Sprint(float64(n) / 4) }
func day(n int) string      { return fmt.Sprintf("%d-03-01", 1970+n) }
func instant(n int) string  { return day(n) + "T01:02:03Z" }

var leaves = []leaf{
	{arrow.FixedWidthTypes.Boolean, func(n int) string { return strconv.FormatBool(n > 0) }},
	{arrow.PrimitiveTypes.Int8, scaled(1)},
	{arrow.PrimitiveTypes.Int16, scaled(300)},
	{arrow.PrimitiveTypes.Int32, scaled(math.MaxInt32 / 100)},
	{arrow.PrimitiveTypes.Int64, scaled(math.MaxInt64 / 100)},
	{arrow.PrimitiveTypes.Uint8, unsigned(math.MaxUint8)},
	{arrow.PrimitiveTypes.Uint16, unsigned(math.MaxUint16)},
	{arrow.PrimitiveTypes.Uint32, unsigned(math.MaxUint32)},
	{arrow.PrimitiveTypes.Uint64, unsigned(math.MaxUint64)},
	{arrow.FixedWidthTypes.Float16, fraction},
	{arrow.PrimitiveTypes.Float32, fraction},
	{arrow.PrimitiveTypes.Float64, func(n int) string { return []string{"NaN", "-0", "0", "-Inf", fraction(n)}[min(n&7, 4)] }},
	{arrow.BinaryTypes.String, word},
	{arrow.BinaryTypes.LargeString, word},
	{arrow.BinaryTypes.StringView, word},
	{&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}, word},
	{&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Uint32, ValueType: arrow.PrimitiveTypes.Int64}, scaled(7)},
	{arrow.BinaryTypes.Binary, base64},
	{&arrow.FixedSizeBinaryType{ByteWidth: 3}, base64},
	{arrow.FixedWidthTypes.Date32, day},
	{arrow.FixedWidthTypes.Date64, day},
	{arrow.FixedWidthTypes.Timestamp_s, instant},
	{arrow.FixedWidthTypes.Timestamp_ns, instant},
	{&arrow.TimestampType{Unit: arrow.Millisecond}, day},
	{arrow.FixedWidthTypes.Time32s, func(n int) string { return fmt.Sprintf("01:02:%02d", n&31) }},
	{arrow.FixedWidthTypes.Time64ns, func(n int) string { return fmt.Sprintf("01:02:03.000000%03d", n+100) }},
	{arrow.FixedWidthTypes.Duration_ms, func(n int) string { return strconv.Itoa(n) + "ms" }},
	{&arrow.Decimal64Type{Precision: 12, Scale: 2}, fraction},
	{&arrow.Decimal128Type{Precision: 38, Scale: 20}, fraction},
	{&arrow.Decimal256Type{Precision: 60, Scale: 2}, fraction},
	{arrow.Null, scaled(0)},
}

func randomType(r *rand.Rand, depth int) arrow.DataType {
	child := func() arrow.DataType { return randomType(r, depth-1) }
	if depth > 0 {
		switch r.IntN(10) {
		case 0:
			return arrow.ListOf(child())
		case 1:
			return arrow.LargeListOf(child())
		case 2:
			return arrow.FixedSizeListOf(2, child())
		case 3:
			return arrow.MapOf(arrow.BinaryTypes.String, child())
		case 4, 5:
			return arrow.StructOf(arrow.Field{Name: "a", Type: child(), Nullable: true}, arrow.Field{Name: "b", Type: child()})
		}
	}
	return leaves[r.IntN(len(leaves))].typ
}

// add appends a random value, or with the given chance a null, even where the field says that it has none.
func add(tb testing.TB, r *rand.Rand, b array.Builder, nulls float64) {
	if r.Float64() < nulls {
		b.AppendNull()
		return
	}
	switch b := b.(type) {
	case *array.MapBuilder:
		b.Append(true)
		for i := range r.IntN(3) {
			b.KeyBuilder().(*array.StringBuilder).Append(strconv.Itoa(i))
			add(tb, r, b.ItemBuilder(), nulls)
		}
	case *array.FixedSizeListBuilder:
		b.Append(true)
		add(tb, r, b.ValueBuilder(), nulls)
		add(tb, r, b.ValueBuilder(), nulls)
	case array.ListLikeBuilder:
		b.Append(true)
		for range r.IntN(4) {
			add(tb, r, b.ValueBuilder(), nulls)
		}
	case *array.StructBuilder:
		b.Append(true)
		for i := range b.NumField() {
			add(tb, r, b.FieldBuilder(i), nulls)
		}
	case *array.NullBuilder:
		b.AppendNull()
	default:
		i := slices.IndexFunc(leaves, func(l leaf) bool { return arrow.TypeEqual(l.typ, b.Type()) })
		if err := b.AppendValueFromString(leaves[i].text(r.IntN(201) - 100)); err != nil {
			tb.Fatalf("%s: %v", b.Type(), err)
		}
	}
}

// Random returns a table of random types that nest. Its batches are slices, each with dictionaries of its own.
func Random(tb testing.TB, seed uint64, columns, rows int) *frame.Frame {
	tb.Helper()
	r := rand.New(rand.NewPCG(seed, 0))
	fields, nulls := make([]types.Field, columns), make([]float64, columns)
	for k := range fields {
		fields[k] = types.Field{Name: "c" + strconv.Itoa(k), Type: types.FromArrow(randomType(r, 3))}
		nulls[k] = []float64{0, 0.02, 0.3, 0.98}[r.IntN(4)]
	}
	var batches []frame.Batch
	for left := rows; left > 0; {
		n, skip := 1+r.IntN(left), r.IntN(10)
		batch := frame.Batch{Len: skip + n}
		for k, field := range fields {
			b := array.NewBuilder(memory.NewGoAllocator(), field.Type.Arrow())
			for range batch.Len {
				add(tb, r, b, nulls[k])
			}
			batch.Columns = append(batch.Columns, b.NewArray())
		}
		batches = append(batches, batch.Slice(skip, skip+n))
		left -= n
	}
	return Must(frame.FromBatches(Must(types.NewSchema(fields...))(tb), batches...))(tb)
}
