package parquet

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/parquet-go/parquet-go/format"

	"github.com/stagecraft/stagecraft/io/internal/flat"
)

// A cursor walks the pages of one leaf in one row group.
type cursor struct {
	file       *File
	leaf       *node
	chunk      *chunk
	offset     int64                       // of the next header
	unread     int64                       // the levels from there on
	dictionary func() (*dictionary, error) // which gives nil if there is none

	pages []*page  // decoded, and not yet used up
	at    position // in the first of them
	rows  int      // that start from there on
}

// A position counts the levels, values and starts of rows in a page that come before it.
type position struct{ level, value, row int }

// A span is consecutive levels of a page.
type span struct {
	*page
	start, end position
}

func newCursor(f *File, leaf *node, group *rowGroup) *cursor {
	c := &group.Columns[leaf.index].Chunk
	missing := func() (*dictionary, error) { return nil, nil }
	return &cursor{file: f, leaf: leaf, chunk: c, offset: c.start(), unread: c.Levels, dictionary: missing}
}

func (c *cursor) fail(err error) error { return fmt.Errorf("column %q: %w", c.leaf.path[0], err) }

// next returns the next data page, which is yet to be decoded. There must be unread levels.
func (c *cursor) next() (*page, error) {
	for {
		first := c.offset == c.chunk.start()
		p, err := c.readHeader()
		if err != nil {
			return nil, err
		}
		switch header := &p.header; {
		case header.Type == format.DictionaryPage && header.Dictionary.Valid && first:
			c.dictionary = sync.OnceValues(p.decodeDictionary)
			continue
		case header.Type == format.DataPage && header.V1.Valid:
			p.levels = int(header.V1.V.Levels)
		case header.Type == format.DataPageV2 && header.V2.Valid:
			p.levels = int(header.V2.V.NumValues)
		default:
			return nil, damaged("the page at byte %d is not a data page", p.offset)
		}
		c.unread -= int64(p.levels)
		if p.levels < 0 || c.unread < 0 {
			return nil, damaged("its pages hold more than the %d values that the footer says", c.chunk.Levels)
		}
		if p.levels > maxPageLevels {
			return nil, errPageLimit
		}
		if p.levels > 0 {
			p.users.Store(1)
			return p, nil
		}
	}
}

func (c *cursor) readHeader() (_ *page, err error) {
	defer catch(&err)
	const usualHeader, maxHeader, usualPage = 256, 16 << 20, 16 << 20
	left := c.chunk.start() + c.chunk.PackedSize - c.offset
	if left == 0 {
		return nil, damaged("its pages hold fewer than the %d values that the footer says", c.chunk.Levels)
	}
	for size := int64(usualHeader); ; size *= 16 { // statistics can make a header long
		data, p := make([]byte, min(size, left)), &page{from: c}
		if err := readAt(c.file.input, data, c.offset); err != nil {
			return nil, err
		}
		n, err := unmarshal(data, &p.header)
		switch header := &p.header; {
		case (errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)) && size < min(left, maxHeader):
			continue
		case err != nil:
			return nil, damaged("the page header at byte %d: %w", c.offset, err)
		case header.PackedSize < 0 || int64(header.PackedSize) > left-int64(n),
			header.Size < 0 || int64(header.Size) > max(c.chunk.Size, usualPage):
			return nil, damaged("the page at byte %d is larger than its column", c.offset)
		case header.Size > maxPageBytes:
			return nil, errPageLimit
		}
		p.offset = c.offset + int64(n)
		c.offset = p.offset + int64(p.header.PackedSize)
		return p, nil
	}
}

// add queues a decoded page.
func (c *cursor) add(p *page) {
	c.pages = append(c.pages, p)
	c.rows += p.rows()
}

// ready returns the number of whole rows in the queue. A list's last row may go on in the next page.
func (c *cursor) ready() int {
	if c.leaf.rep > 0 && c.unread > 0 {
		return max(c.rows-1, 0)
	}
	return c.rows
}

func (c *cursor) queuedLevels() (n int) {
	for _, p := range c.pages {
		n += p.levels
	}
	return n - c.at.level
}

// peek returns the spans of the next rows, which must be ready.
func (c *cursor) peek(rows int) (spans []span) {
	start := c.at
	for _, p := range c.pages {
		end := position{level: p.levels, row: min(start.row+rows, p.rows())}
		if end.row < p.rows() {
			end.level = end.row
			if p.reps != nil {
				end.level = int(p.starts[end.row])
			}
		}
		if end.level > start.level {
			end.value = start.value + p.count(start.level, end.level)
			spans = append(spans, span{p, start, end})
		}
		if end.level < p.levels {
			break
		}
		rows -= end.row - start.row
		start = position{}
	}
	return spans
}

// advance moves past the spans that peek returned. Their user must call done on each.
func (c *cursor) advance(spans []span) {
	for _, s := range spans {
		c.rows -= s.end.row - s.start.row
		if s.end.level < s.levels {
			s.users.Add(1)
			c.at = s.end
		} else { // the page is used up, so the cursor's reference to it passes to the span
			c.pages[0] = nil
			c.pages = c.pages[1:]
			c.at = position{}
		}
	}
}

// size returns a close upper bound of the bytes that the span will fill in an array.
func (s span) size() int {
	leaf := s.from.leaf
	size := (s.end.level - s.start.level) * max(flat.Width(leaf.typ), 4)
	if leaf.width == 0 && leaf.convert == nil {
		size += s.textSize()
	}
	return size + s.gapBytes()
}

// textSize returns an upper bound of the bytes of text in a span of byte arrays.
func (s span) textSize() (size int) {
	switch d := s.dictionary; {
	case d == nil:
		return int(s.offsets[s.end.value] - s.offsets[s.start.value])
	case d.words != nil:
		return (s.end.value - s.start.value) * maxShortText
	}
	for _, k := range s.indices[s.start.value:s.end.value] {
		size += len(s.dictionary.at(int(k), 0))
	}
	return size
}
