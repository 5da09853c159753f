package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/io/internal/flat"
	tt "github.com/stagecraft/stagecraft/io/internal/tabletest"
)

// A draft is a file of one row group and one uncompressed column of int32, "x", for a test to spoil.
type draft struct {
	footer[rowGroup]
	chunk   *chunk
	headers []pageHeader
	bodies  [][]byte
}

func newDraft(repetition format.FieldRepetitionType, rows int64) *draft {
	columns := []columnChunk{{Chunk: chunk{Type: format.Int32, Encodings: []format.Encoding{format.Plain}, Path: []string{"x"}, DataOffset: 4}}}
	return &draft{chunk: &columns[0].Chunk,
		Rows: rows, Groups: []rowGroup{{Columns: columns, Rows: rows}},
		Schema: []format.SchemaElement{
			{Name: "schema", NumChildren: thrift.New(int32(1))},
			{Name: "x", Type: thrift.New(format.Int32), RepetitionType: thrift.New(repetition)},
		}}
}

// page adds a page. The repetition levels are nil for a required column.
func (d *draft) page(reps []byte, values ...int32) *draft {
	var e encoder
	if reps != nil {
		e.appendLevels(reps, 1)
		e.appendLevels(bytes.Repeat([]byte{1}, len(reps)), 1)
	}
	body := slices.Concat(e.page, colbuf.Cast[byte](values))
	header := dataHeader{Levels: int32(len(values)), DefEncoding: format.RLE, RepEncoding: format.RLE}
	d.headers = append(d.headers, pageHeader{Size: int32(len(body)), PackedSize: int32(len(body)), V1: thrift.New(header)})
	d.bodies = append(d.bodies, body)
	d.chunk.Levels += int64(len(values))
	return d
}

func (d *draft) bytes() []byte {
	var pages []byte
	for i, body := range d.bodies {
		pages = append(append(pages, marshal(&d.headers[i])...), body...)
	}
	d.chunk.Size += int64(len(pages))
	d.chunk.PackedSize = int64(len(pages))
	return withFooter(pages, marshal(&d.footer))
}

func withFooter(pages, footer []byte) []byte {
	return slices.Concat([]byte(magic), pages, footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(magic))
}

func readColumn(t *testing.T, data []byte) (values []string, err error) {
	f, err := Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	for piece, err := range f.Pieces(t.Context(), []int{0}) {
		var batch frame.Batch
		if err == nil {
			batch, err = piece.Load()
		}
		if err != nil {
			return nil, err
		}
		values = append(values, tt.Values(tt.FromArray(t, batch.Columns[0]))["x"]...)
	}
	return values, nil
}

// The column is also the oldest form of list: a repeated field with no annotation.
func TestARowMaySpanPages(t *testing.T) {
	d := newDraft(format.Repeated, 3).page([]byte{0, 0, 1}, 1, 2, 3).page([]byte{1}, 4).page([]byte{1, 0}, 5, 6).page([]byte{1}, 7)
	if diff := cmp.Diff([]string{"[1]", "[2 3 4 5]", "[6 7]"}, tt.Must(readColumn(t, d.bytes()))(t)); diff != "" {
		t.Error(diff)
	}
}

func TestInconsistentFilesAreRefused(t *testing.T) {
	setRows := func(d *draft, rows int64) { d.Rows, d.Groups[0].Rows = rows, rows }
	for _, test := range []struct {
		reason string
		list   bool
		spoil  func(*draft)
		want   string
	}{
		{"the file claims more rows than its groups", false, func(d *draft) { d.Rows++ }, "do not add up"},
		{"a group claims more rows than its column", false, func(d *draft) { setRows(d, 3) }, "2 values in a row group of 3"},
		{"a page is missing", false, func(d *draft) { setRows(d, 3); d.chunk.Levels++ }, "fewer than the 3 values"},
		{"a page has more than its column", false, func(d *draft) { setRows(d, 1); d.chunk.Levels-- }, "more than the 1 values"},
		{"a page has more than its header", false, func(d *draft) { setRows(d, 1); d.chunk.Levels--; d.headers[0].V1.V.Levels-- }, "another number"},
		{"lists make fewer rows", true, func(d *draft) { setRows(d, 3) }, "fewer than the 3 rows"},
		{"lists make more rows", true, func(d *draft) { setRows(d, 1) }, "more than the 1 rows"},
		{"a list starts in mid-row", true, func(d *draft) { d.bodies, d.headers, d.chunk.Levels = nil, nil, 0; d.page([]byte{1, 0, 0}, 1, 2, 3) }, "before its first row"},
		{"a checksum of zero is still one", false, func(d *draft) { d.headers[0].CRC.Set(0) }, "checksum"},
		{"a page claims more than its column", false, func(d *draft) { d.headers[0].Size = 1 << 29 }, "larger than its column"},
		{"a page is past the limit", false, func(d *draft) { d.headers[0].Size, d.chunk.Size = 1<<30+1, 1<<31 }, "smaller pages"},
		{"a column is past the end", false, func(d *draft) { d.chunk.DataOffset = 1 << 40 }, "outside the file"},
		{"a dictionary is missing", false, func(d *draft) { d.headers[0].V1.V.Encoding = format.RLEDictionary }, "needs a dictionary"},
		{"a value is wider than its type", false, func(d *draft) { d.Schema[1].LogicalType.Value = &format.IntType{BitWidth: 8} }, "300 does not fit uint8"},
		{"an annotation does not suit", false, func(d *draft) { d.Schema[1].LogicalType.Value = &format.StringType{} }, "STRING is stored as INT32"},
		{"a codec is unknown", false, func(d *draft) { d.chunk.Codec = format.LZO }, "LZO is not supported"},
		{"the columns are encrypted", false, func(d *draft) { d.Cipher.Valid = true }, "encrypted"},
		{"the schema is too deep", false, func(d *draft) { d.Schema = slices.Repeat(d.Schema[:1], 200) }, "nests more than 120"},
	} {
		t.Run(test.reason, func(t *testing.T) {
			d := newDraft(format.Required, 2).page(nil, 1, 300)
			if test.list {
				d = newDraft(format.Repeated, 2).page([]byte{0, 1, 0}, 1, 2, 3)
			}
			test.spoil(d)
			_, err := readColumn(t, d.bytes())
			tt.WantError(t, err, test.want)
		})
	}
}

func TestATinyFileCannotAskForAllMemory(t *testing.T) {
	const columns = 10
	d := newDraft(format.Required, maxPageLevels).page(nil, 1)
	d.headers[0].V1.V.Levels, d.chunk.Levels = maxPageLevels, maxPageLevels
	d.bytes() // which completes the chunk
	d.Schema[0].NumChildren.Set(columns)
	d.Schema = append(d.Schema[:1:1], slices.Repeat(d.Schema[1:], columns)...)
	d.Groups[0].Columns = slices.Repeat(d.Groups[0].Columns, columns)
	data := d.bytes()
	var last error
	for _, last = range tt.Must(Open(bytes.NewReader(data), int64(len(data))))(t).Pieces(t.Context(), make([]int, columns)) {
	}
	tt.WantError(t, last, "more than 8 GiB")
}

func TestAFooterCannotOverflowTheStack(t *testing.T) {
	for _, level := range []string{"\xfc", "\xf9\x1c", "\x19"} { // unknown structs, lists of those, and lists of lists
		_, err := readColumn(t, withFooter(nil, bytes.Repeat([]byte(level), 8<<20)))
		tt.WantError(t, err, "nest")
	}
}

func TestRunsAreCountedBeforeTheyAreDecoded(t *testing.T) {
	_, err := decodeLevels(nil, append(binary.AppendUvarint(nil, 1<<29), 1), 1, 10) // a run of 2^28 levels, for 10
	tt.WantError(t, err, "another number of values")
	_, err = decodeLevels(nil, []byte{2, 3}, 2, 1) // level 3, where 2 is the highest
	tt.WantError(t, err, "levels that its column cannot have")
	// A group of eight 4-bit indices, cut after the second.
	if diff := cmp.Diff([]int32{1, 2}, tt.Must(decodeIndices(nil, []byte{4, 3, 0x21}, 3, 2))(t)); diff != "" {
		t.Error(diff)
	}
}

func TestAnIndexJustPastItsDictionaryIsRefused(t *testing.T) {
	_, err := decodeIndices(nil, []byte{4, 3, 0x21}, 2, 2) // the indices 1 and 2
	tt.WantError(t, err, "index 2 is outside a dictionary of 2")
}

// Spark 2 moved instants into the Julian calendar, but had no times without a zone.
func TestOnlyEarlyInstantsAreJulian(t *testing.T) {
	first := time.Date(1582, 10, 15, 0, 0, 0, 0, time.UTC).UnixMicro()
	tt.WantError(t, checkGregorian(arrow.FixedWidthTypes.Timestamp_us, colbuf.Cast[byte]([]int64{first, first - 1})), "1582-10-15")
	if err := errors.Join(
		checkGregorian(arrow.FixedWidthTypes.Timestamp_us, colbuf.Cast[byte]([]int64{first})),
		checkGregorian(&arrow.TimestampType{Unit: arrow.Microsecond}, colbuf.Cast[byte]([]int64{first - 1})),
	); err != nil {
		t.Error(err)
	}
}

func TestOldWritersMistakesAreForgiven(t *testing.T) {
	uncounted := newDraft(format.Required, 2).page(nil, 1, 2)
	uncounted.Rows = 0
	if diff := cmp.Diff([]string{"1", "2"}, tt.Must(readColumn(t, uncounted.bytes()))(t)); diff != "" {
		t.Error(diff)
	}
	for writer, forgiven := range map[string]bool{"parquet-mr": true, "parquet-mr version 1.2.8": true, "parquet-mr version 1.12.0": false} {
		d := newDraft(format.Required, 2).page(nil, 1, 2)
		d.CreatedBy = writer
		pages := d.bytes()[len(magic):][:d.chunk.PackedSize]
		d.chunk.PackedSize -= 4
		got, err := readColumn(t, withFooter(pages, marshal(&d.footer)))
		if !forgiven {
			tt.WantError(t, err, "larger than its column")
		} else if diff := cmp.Diff([]string{"1", "2"}, tt.Must(got, err)(t)); diff != "" {
			t.Errorf("%s: %s", writer, diff)
		}
	}
}

// Each element passes through the Arrow field that it is read as.
func TestAnnotationsAreWrittenAsTheyWereRead(t *testing.T) {
	bytesOf := func(annotation format.LogicalTypeValue) format.SchemaElement {
		return format.SchemaElement{Type: thrift.New(format.ByteArray), LogicalType: format.LogicalType{Value: annotation}, FieldID: 3}
	}
	fixed := func(length int32) format.SchemaElement {
		return format.SchemaElement{Type: thrift.New(format.FixedLenByteArray), TypeLength: thrift.New(length)}
	}
	uuid, interval := fixed(16), fixed(12)
	uuid.LogicalType.Value = &format.UUIDType{}
	interval.ConvertedType.Set(deprecated.Interval)
	clock := format.SchemaElement{Type: thrift.New(format.Int64)}
	clock.LogicalType.Value = &format.TimeType{IsAdjustedToUTC: true, Unit: micros}
	for _, e := range []format.SchemaElement{
		uuid, interval, clock, bytesOf(&format.EnumType{}), bytesOf(&format.JsonType{}), bytesOf(&format.BsonType{}),
		bytesOf(&format.GeometryType{CRS: "EPSG:3857"}),
	} {
		field := tt.Must(newColumn(element{SchemaElement: &e}, arrow.Field{}))(t).field("x")
		got := tt.Must(describe(field, format.Optional, false))(t)[0]
		if got.LogicalType.String() != e.LogicalType.String() || got.FieldID != e.FieldID || e.ConvertedType.Valid && got.ConvertedType != e.ConvertedType {
			t.Errorf("got %+v, want %+v", got, e)
		}
		field.Type = arrow.PrimitiveTypes.Float64 // as another program may leave the metadata after a cast
		if got := tt.Must(describe(field, format.Optional, false))(t)[0]; annotationOf(&got) != nil || got.ConvertedType.Valid {
			t.Errorf("a double got the annotation of %+v", e)
		}
	}
}

// The reader counts four bytes for each of these small values.
func TestARowThatCouldNotBeReadBackIsRefused(t *testing.T) {
	w := tt.Must(NewWriter(tt.Must(frame.New(frame.Col("a", [][]int8{{1, 2}}), frame.Col("b", [][]int8{{3}})))(t)))(t)
	w.maxRow = 11
	tt.WantError(t, w.Write(t.Context(), io.Discard, flat.Literal("")), "one row has more than")
}

func TestInt96NeverLosesDigits(t *testing.T) {
	stored := values{len: 1, data: binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(nil, 1001), 2440589)}
	got := make([]int64, 1)
	read := func(hint arrow.DataType) error {
		var n node
		return errors.Join(n.setLeafType(&format.SchemaElement{Type: thrift.New(format.Int96)}, hint), n.convert(colbuf.Cast[byte](got), stored))
	}
	tt.WantError(t, read(nil), "would lose its nanoseconds")
	if err := read(arrow.FixedWidthTypes.Timestamp_ns); err != nil || got[0] != 86400e9+1001 {
		t.Errorf("got %d and error %v, want a day and 1001 ns", got[0], err)
	}
}

type meter struct {
	io.ReaderAt
	bytes atomic.Int64
}

func (m *meter) ReadAt(data []byte, offset int64) (int, error) {
	m.bytes.Add(int64(len(data)))
	return m.ReaderAt.ReadAt(data, offset)
}

func TestAHugeRowGroupIsReadAFewPagesAtATime(t *testing.T) {
	const pages, rowsPerPage = 100, 100_000
	d := newDraft(format.Required, pages*rowsPerPage)
	for range pages {
		d.page(nil, make([]int32, rowsPerPage)...)
	}
	data := d.bytes()
	m, rows := &meter{ReaderAt: bytes.NewReader(data)}, 0
	for piece, err := range tt.Must(Open(m, int64(len(data))))(t).Pieces(t.Context(), []int{0}) {
		rows += tt.Must(tt.Must(piece, err)(t).Load())(t).Len
		if ahead := m.bytes.Load() - int64(rows*arrow.Int32SizeBytes); ahead > 8<<20 {
			t.Fatalf("after %d rows the reader is %d bytes ahead", rows, ahead)
		}
	}
	if rows != pages*rowsPerPage {
		t.Errorf("got %d rows, want %d", rows, pages*rowsPerPage)
	}
}
