package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/stagecraft/stagecraft/io/internal/flat"
)

// pageBytes is about what a page that is written holds.
const pageBytes = 256 << 10

var errValueLimit = errors.New("one value has more than 1 GiB, which is the limit of a Parquet page")

// An encoder turns columns into column chunks. Its buffers are reused.
type encoder struct {
	column     flat.Column
	categories *flat.Column // the dictionary, if column holds indices into one
	shredding
	scratch
	page, runs, packed []byte
}

// appendChunk appends the pages of a leaf of e.column, whose node is n. The offsets count from the start of out.
func (e *encoder) appendChunk(out []byte, n, leaf *node) (_ []byte, c chunk, err error) {
	defer e.release()
	if err := e.shred(n, &e.column, leaf); err != nil {
		return nil, c, err
	}
	if e.from != nil {
		e.data, err = store(&e.scratch, e.from.Type, e.data)
		if err != nil {
			return nil, c, err
		}
	}
	c = chunk{
		Type: leaf.physical, Encodings: []format.Encoding{format.Plain, format.RLE}, Path: leaf.path,
		Codec: format.Snappy, Levels: int64(len(e.defs)), DictionaryOffset: -1,
	}
	header := dataHeader{Encoding: format.Plain, DefEncoding: format.RLE, RepEncoding: format.RLE}
	distinct, indices := e.findDictionary()
	if indices != nil {
		header.Encoding = format.RLEDictionary
		c.Encodings = append(c.Encodings, format.RLEDictionary)
		c.DictionaryOffset = int64(len(out))
		e.page = leaf.appendPlain(e.page[:0], distinct, 0, distinct.len)
		if len(e.page) > maxPageBytes {
			return nil, c, errValueLimit
		}
		out = e.appendPage(out, &c, pageHeader{
			Type:       format.DictionaryPage,
			Dictionary: thrift.New(format.DictionaryPageHeader{NumValues: int32(distinct.len), Encoding: format.Plain}),
		})
	}
	c.DataOffset = int64(len(out))
	for start, first := 0, 0; start < len(e.defs); {
		end, last := e.pageEnd(start, first)
		e.page = e.page[:0]
		if leaf.rep > 0 {
			e.appendLevels(e.reps[start:end], leaf.rep)
		}
		e.appendLevels(e.defs[start:end], leaf.def)
		if indices == nil {
			e.page = leaf.appendPlain(e.page, e.values, first, last)
		} else {
			width := bits.Len(uint(max(distinct.len-1, 1)))
			e.runs, _ = (&rle.Encoding{BitWidth: width}).EncodeInt32(e.runs, indices[first:last]) // fails only for a bad width
			e.page = append(append(e.page, byte(width)), e.runs...)
		}
		if len(e.page) > maxPageBytes || end-start > maxPageLevels {
			return nil, c, errValueLimit
		}
		header.Levels = int32(end - start)
		out = e.appendPage(out, &c, pageHeader{Type: format.DataPage, V1: thrift.New(header)})
		start, first = end, last
	}
	return out, c, nil
}

// readSize returns at least the size that [span.size] will give the leaf that was last encoded.
func (e *encoder) readSize() int {
	size := len(e.defs) * max(flat.Width(e.leaf.typ), 4)
	if e.leaf.width == 0 {
		size += len(e.data) + maxShortText*e.len
	}
	return size
}

// pageEnd takes the level and the value at which a page starts, and returns those at which it ends.
// A page holds about pageBytes, and never ends inside a row.
func (e *encoder) pageEnd(level, value int) (int, int) {
	n := pageBytes / max(e.leaf.width, 4)
	if e.leaf.width == 0 && e.categories == nil {
		n, _ = slices.BinarySearch(e.offsets[value:min(value+n, e.len)+1], e.offsets[value]+min(pageBytes, math.MaxInt32-e.offsets[value]))
		if value+n > e.len { // the rest of the values fit, however many nulls are among them
			n = max(n, pageBytes/4)
		}
	}
	end := min(level+max(n, 1), len(e.defs))
	if e.leaf.rep > 0 {
		if more := bytes.IndexByte(e.reps[end:], 0); more >= 0 {
			end += more
		} else {
			end = len(e.reps)
		}
	}
	return end, value + countLevels(e.defs[level:end], e.leaf.def, e.leaf.def)
}

func (e *encoder) appendLevels(levels []byte, highest byte) {
	e.runs, _ = (&rle.Encoding{BitWidth: levelWidth(highest)}).EncodeLevels(e.runs, levels) // fails only for a bad width
	e.page = append(binary.LittleEndian.AppendUint32(e.page, uint32(len(e.runs))), e.runs...)
}

// appendPage compresses e.page and appends it with its header and checksum.
func (e *encoder) appendPage(out []byte, c *chunk, header pageHeader) []byte {
	e.packed = s2.EncodeSnappy(e.packed[:cap(e.packed)], e.page)
	header.Size, header.PackedSize = int32(len(e.page)), int32(len(e.packed))
	header.CRC.Set(int32(crc32.ChecksumIEEE(e.packed)))
	head := marshal(&header)
	c.Size += int64(len(head) + len(e.page))
	c.PackedSize += int64(len(head) + len(e.packed))
	return flat.Append(flat.Append(out, head...), e.packed...)
}

// appendPlain appends values start to below end in the PLAIN encoding.
func (leaf *node) appendPlain(page []byte, v values, start, end int) []byte {
	switch leaf.physical {
	case format.Boolean:
		return append(page, packLevels(v.data[start:end], 1)...)
	case format.ByteArray:
		for i := start; i < end; i++ {
			value := v.at(i, 0)
			page = append(binary.LittleEndian.AppendUint32(page, uint32(len(value))), value...)
		}
		return page
	}
	return append(page, v.data[start*leaf.width:end*leaf.width]...)
}
