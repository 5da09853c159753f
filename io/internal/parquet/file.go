package parquet

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/io/internal/arrowipc"
)

// SparkSchemaKey holds, in a footer, the schema that Spark believes instead of the file's own.
// It is the only place where Spark looks for vectors and attributes.
const SparkSchemaKey = "org.apache.spark.sql.parquet.row.metadata"

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	arrowSchemaKey = "ARROW:schema"
	maxFooter      = 256 << 20
)

var errEncrypted = errors.New("encrypted Parquet is not supported; write the file again without encryption")

// A File is a Parquet file whose footer is read and checked.
type File struct {
	// Fields are the file's columns.
	Fields []arrow.Field
	// Metadata is the keys and values of its footer, and of the Arrow schema there.
	Metadata map[string]string
	// Rows is the number of rows.
	Rows int64
	// Checksum is of the footer. It tells whether a file has been replaced.
	Checksum uint32

	input       io.ReaderAt
	columns     []*node
	unsupported map[int]error // by the position of the column
	groups      []rowGroup
	julian      bool // whether early dates are in the calendar of Spark 2
}

// Open reads the footer of the file in input.
func Open(input io.ReaderAt, size int64) (_ *File, err error) {
	defer catch(&err)
	data, err := readFooter(input, size)
	if err != nil {
		return nil, err
	}
	var meta footer[rowGroup]
	if _, err := unmarshal(data, &meta); err != nil {
		return nil, damaged("its footer: %w", err)
	}
	if meta.Cipher.Valid {
		return nil, errEncrypted
	}
	f := &File{Metadata: map[string]string{}, Checksum: crc32.ChecksumIEEE(data), input: input, groups: meta.Groups}
	for _, pair := range meta.Metadata {
		f.Metadata[pair.Key] = pair.Value
	}
	f.julian = isJulian(f.Metadata, meta.CreatedBy)

	var hints []arrow.Field
	if text, ok := f.Metadata[arrowSchemaKey]; ok {
		hints, err = f.readArrowSchema(text)
		if err != nil {
			return nil, fmt.Errorf("its footer's %s: %w", arrowSchemaKey, err)
		}
	}
	f.columns, f.Fields, err = parseSchema(meta.Schema, hints)
	if err != nil {
		return nil, err
	}
	f.Rows = meta.Rows
	if f.Rows == 0 { // early versions of parquet-rs did not count them
		for _, group := range f.groups {
			f.Rows += group.Rows
		}
	}
	end := size - int64(len(data))
	if err := f.checkGroups(f.Rows, end); err != nil {
		return nil, err
	}
	if omitsDictionaryHeader.MatchString(meta.CreatedBy) {
		f.lengthenChunks(end)
	}
	return f, nil
}

// omitsDictionaryHeader matches parquet-mr before 1.2.9, which left the header of a dictionary page
// out of the size of its chunk.
var omitsDictionaryHeader = regexp.MustCompile(`^parquet-mr($| version 1\.([01]\.|2\.[0-8]\b))`)

// lengthenChunks gives each chunk room for one more page header, but none past byte end.
func (f *File) lengthenChunks(end int64) {
	const headerSize = 100
	for _, group := range f.groups {
		for i := range group.Columns {
			c := &group.Columns[i].Chunk
			c.PackedSize = min(c.PackedSize+headerSize, end-c.start())
		}
	}
}

// isJulian reports whether a file is from Spark 2, or from a later Spark that was told to imitate it.
func isJulian(metadata map[string]string, createdBy string) bool {
	has := func(key string) bool { _, ok := metadata[key]; return ok }
	version := metadata["org.apache.spark.version"] // which older versions leave out
	return strings.HasPrefix(createdBy, "parquet-mr") && has(SparkSchemaKey) && (version == "" || strings.HasPrefix(version, "2.") ||
		has("org.apache.spark.legacyDateTime") || has("org.apache.spark.legacyINT96"))
}

func readFooter(input io.ReaderAt, size int64) ([]byte, error) {
	var head [len(magic)]byte
	var tail [4 + len(magic)]byte
	if size >= int64(len(head)) {
		if err := readAt(input, head[:], 0); err != nil {
			return nil, err
		}
	}
	if size >= int64(len(head)+len(tail)) {
		if err := readAt(input, tail[:], size-int64(len(tail))); err != nil {
			return nil, err
		}
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	switch {
	case size == 0:
		return nil, errors.New("the file is empty; even a Parquet file with no rows has a footer")
	case string(tail[4:]) == encryptedMagic:
		return nil, errEncrypted
	case string(head[:]) != magic:
		return nil, fmt.Errorf("not a Parquet file: it does not start with %q", magic)
	case string(tail[4:]) != magic:
		return nil, errors.New("the Parquet file is cut short, or is still being written: it has no footer")
	case length > min(size-int64(len(head)+len(tail)), maxFooter):
		return nil, damaged("its footer claims %d bytes, more than the file or the limit of %d", length, maxFooter)
	}
	data := make([]byte, length)
	return data, readAt(input, data, size-int64(len(tail))-length)
}

func readAt(input io.ReaderAt, data []byte, offset int64) error {
	n, err := input.ReadAt(data, offset)
	switch {
	case n == len(data):
		return nil
	case errors.Is(err, io.EOF):
		return fmt.Errorf("the file is cut short: %w", io.ErrUnexpectedEOF)
	}
	return err
}

// readArrowSchema returns the fields that the file was written from, and adds their table's metadata to f's.
func (f *File) readArrowSchema(text string) ([]arrow.Field, error) {
	reader, err := arrowipc.NewStream(base64.NewDecoder(base64.StdEncoding, strings.NewReader(text)))
	if err != nil {
		return nil, err
	}
	f.unsupported = reader.Unsupported
	for key, value := range reader.Schema.Metadata().ToMap() {
		if _, ok := f.Metadata[key]; !ok && key != SparkSchemaKey {
			f.Metadata[key] = value
		}
	}
	return reader.Schema.Fields(), nil
}

// checkGroups checks that the row groups match the schema, add up to rows, and lie before byte end.
func (f *File) checkGroups(rows, end int64) error {
	var leaves []*node
	for _, column := range f.columns {
		leaves = append(leaves, column.leaves...)
	}
	left := rows
	for _, group := range f.groups {
		left -= group.Rows
		if group.Rows < 0 || left < 0 {
			break
		}
		if len(group.Columns) != len(leaves) {
			return damaged("a row group has %d columns, but the schema has %d", len(group.Columns), len(leaves))
		}
		for i, leaf := range leaves {
			switch c := &group.Columns[i].Chunk; {
			case group.Columns[i].File != "":
				return errors.New("the file only describes other files; name their directory")
			case c.Type != leaf.physical || !slices.Equal(c.Path, leaf.path):
				return damaged("a row group and the schema disagree about column %q", leaf.path[0])
			case c.Levels < group.Rows || leaf.rep == 0 && c.Levels != group.Rows:
				return damaged("column %q has %d values in a row group of %d rows", leaf.path[0], c.Levels, group.Rows)
			case c.Levels > 0 && (c.start() < int64(len(magic)) || c.PackedSize < 0 || c.PackedSize > end-c.start()):
				return damaged("column %q lies outside the file", leaf.path[0])
			}
		}
	}
	if left != 0 || slices.ContainsFunc(f.groups, func(g rowGroup) bool { return g.Rows < 0 }) {
		return damaged("its row groups do not add up to the %d rows that it claims", rows)
	}
	return nil
}

// start returns where the chunk's first page is.
func (c *chunk) start() int64 {
	if c.DictionaryOffset > 0 && (c.DictionaryOffset < c.DataOffset || c.DataOffset == 0) {
		return c.DictionaryOffset
	}
	return c.DataOffset
}
