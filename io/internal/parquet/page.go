package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/parquet-go/parquet-go/format"
)

// The most that one page may hold. Writers aim at 1 MiB.
const (
	maxPageBytes  = 1 << 30
	maxPageLevels = 1 << 28
)

const plainDictionary = format.PlainDictionary //nolint:staticcheck // deprecated, but Spark writes it

var errPageLimit = fmt.Errorf("a page claims more than %d bytes or %d values; write the file again with smaller pages", maxPageBytes, maxPageLevels)

// A page is a page of a column chunk. Only its header is known until it is decoded.
type page struct {
	from   *cursor
	header pageHeader
	offset int64 // of its body
	levels int

	defs, reps []byte
	starts     []int32 // of rows among the levels, if there are reps
	values             // or, if there is a dictionary, indices
	indices    []int32
	dictionary *dictionary
	categories *dictionary // the chunk's dictionary, in a column of categories, even if this page has plain values

	scratch
	users atomic.Int32
}

type dictionary struct {
	values
	words []shortText // its byte arrays again, if all are short
	array *array.Data // the same again, for a column of categories
}

// A shortText is text and, in the last byte, its length. Copying one needs no call.
type shortText [maxShortText + 1]byte

const maxShortText = 15

// done drops one reference to the page. The last one returns the page's memory to the pool.
func (p *page) done() {
	if p.users.Add(-1) == 0 {
		p.release()
	}
}

// rows returns the number of rows that start in the page.
func (p *page) rows() int {
	if p.from.leaf.rep > 0 {
		return len(p.starts)
	}
	return p.levels
}

// body returns the page as it is stored, after checking any checksum.
func (p *page) body(s *scratch) ([]byte, error) {
	data := borrow[byte](s, int(p.header.PackedSize))
	if err := readAt(p.from.file.input, data, p.offset); err != nil {
		return nil, err
	}
	if want, ok := p.header.CRC.Get(); ok && crc32.ChecksumIEEE(data) != uint32(want) {
		return nil, damaged("the page at byte %d does not match its checksum", p.offset)
	}
	return data, nil
}

// unpack returns the whole body, decompressed.
func (p *page) unpack(s *scratch) ([]byte, error) {
	codec, holder := p.from.chunk.Codec, s
	if codec != format.Uncompressed && p.header.Size > 0 {
		holder = new(scratch)
		defer holder.release()
	}
	data, err := p.body(holder)
	if err != nil {
		return nil, err
	}
	return decompress(s, codec, data, int(p.header.Size))
}

func (p *page) decodeDictionary() (_ *dictionary, err error) {
	defer catch(&err)
	header := p.header.Dictionary.V
	if header.NumValues < 0 || header.Encoding != format.Plain && header.Encoding != plainDictionary {
		return nil, damaged("a dictionary claims %d values in encoding %s", header.NumValues, header.Encoding)
	}
	data, err := p.unpack(nil)
	if err != nil {
		return nil, err
	}
	d := new(dictionary)
	d.values, err = p.decodeValues(nil, format.Plain, data, int(header.NumValues))
	if err != nil {
		return nil, err
	}
	if leaf := p.from.leaf; leaf.categories != nil {
		d.array = d.textArray(leaf.typ)
	}
	for i := 1; i < len(d.offsets); i++ {
		text := d.at(i-1, 0)
		if len(text) > maxShortText {
			d.words = nil
			break
		}
		word := shortText{maxShortText: byte(len(text))}
		copy(word[:], text)
		d.words = append(d.words, word)
	}
	return d, nil
}

func (p *page) decodeValues(s *scratch, encoding format.Encoding, data []byte, n int) (values, error) {
	v, err := p.from.leaf.decodeValues(s, encoding, data, n)
	if err == nil && p.from.file.julian {
		err = checkGregorian(p.from.leaf.typ, v.data)
	}
	return v, err
}

// sections is a data page's three parts, decompressed.
type sections struct {
	reps, defs, data []byte
	encoding         format.Encoding
}

func (p *page) splitV1() (parts sections, err error) {
	header, leaf := p.header.V1.V, p.from.leaf
	if leaf.rep > 0 && header.RepEncoding != format.RLE || leaf.def > 0 && header.DefEncoding != format.RLE {
		return parts, errors.New("levels that are not run-length encoded are not supported; write the file again with a newer writer")
	}
	parts.encoding = header.Encoding
	parts.data, err = p.unpack(&p.scratch)
	if err != nil {
		return parts, err
	}
	if leaf.rep > 0 {
		parts.reps, parts.data, err = cutPrefixed(parts.data)
	}
	if leaf.def > 0 && err == nil {
		parts.defs, parts.data, err = cutPrefixed(parts.data)
	}
	if err != nil {
		return parts, damaged("%w", err)
	}
	return parts, nil
}

func (p *page) splitV2() (parts sections, err error) {
	header, codec := p.header.V2.V, p.from.chunk.Codec
	reps, defs := int(header.RepetitionLevelsByteLength), int(header.DefinitionLevelsByteLength)
	if reps < 0 || defs < 0 || reps+defs > int(min(p.header.Size, p.header.PackedSize)) {
		return parts, damaged("a page's levels are larger than the page")
	}
	data, err := p.body(&p.scratch)
	if err != nil {
		return parts, err
	}
	if compressed, ok := header.IsCompressed.Get(); ok && !compressed {
		codec = format.Uncompressed
	}
	parts = sections{reps: data[:reps], defs: data[reps:][:defs], encoding: header.Encoding}
	parts.data, err = decompress(&p.scratch, codec, data[reps+defs:], int(p.header.Size)-reps-defs)
	return parts, err
}

// decode reads a data page. Pages may be decoded concurrently.
func (p *page) decode() (err error) {
	defer catch(&err)
	split := p.splitV1
	if p.header.Type == format.DataPageV2 {
		split = p.splitV2
	}
	parts, err := split()
	if err != nil {
		return err
	}
	if err := p.decodeLevels(parts); err != nil {
		return damaged("%w", err)
	}
	if p.from.leaf.categories != nil {
		p.categories, err = p.from.dictionary()
		if err != nil {
			return err
		}
	}
	n := p.count(0, p.levels)
	if parts.encoding != plainDictionary && parts.encoding != format.RLEDictionary {
		p.values, err = p.decodeValues(&p.scratch, parts.encoding, parts.data, n)
		return err
	}
	p.dictionary, err = p.from.dictionary()
	if err != nil {
		return err
	}
	if p.dictionary == nil {
		return damaged("a page needs a dictionary, but there is none")
	}
	p.indices, err = decodeIndices(&p.scratch, parts.data, p.dictionary.len, n)
	if err != nil {
		return damaged("%w", err)
	}
	return nil
}

func (p *page) decodeLevels(parts sections) (err error) {
	leaf := p.from.leaf
	if leaf.def > 0 {
		p.defs, err = decodeLevels(&p.scratch, parts.defs, leaf.def, p.levels)
		if err != nil {
			return err
		}
	}
	if leaf.rep == 0 {
		return nil
	}
	p.reps, err = decodeLevels(&p.scratch, parts.reps, leaf.rep, p.levels)
	if err != nil {
		return err
	}
	p.starts = borrow[int32](&p.scratch, countLevels(p.reps, 0, 0))
	at := -1
	for i := range p.starts {
		at++
		if p.reps[at] != 0 { // a row starts at each repetition level of 0
			at += bytes.IndexByte(p.reps[at:], 0)
		}
		p.starts[i] = int32(at)
	}
	return nil
}

// count returns the number of values among levels start to below end.
func (p *page) count(start, end int) int {
	if def := p.from.leaf.def; def > 0 {
		return countLevels(p.defs[start:end], def, def)
	}
	return end - start
}
