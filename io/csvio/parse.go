package csvio

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/jsoncol"
	"github.com/stagecraft/stagecraft/io/internal/textfile"
	"github.com/stagecraft/stagecraft/types"
)

// A source says where a column's values come from.
type source struct {
	field    types.Field
	position int // in a row
	cells    *cell.Reader
	// mayContradict is set if no survey has shown that all the cells are in one notation.
	mayContradict bool
	// copier is set for an extra column, which holds the text of some fields rather than values.
	copier *copier
}

// A parser reads chunks into columns. It is reused, by one goroutine at a time.
type parser struct {
	block
	sources   []source
	columns   []*colbuf.Column
	nested    []*jsoncol.Reader // nil for a column that is not
	witnesses []cell.Witnesses  // of the chunk
	scratch   []byte
}

func newParser(sources []source) *parser {
	p := &parser{sources: sources, nested: make([]*jsoncol.Reader, len(sources))}
	for k, s := range sources {
		p.columns = append(p.columns, colbuf.New(s.field.Type))
		switch s.field.Type.Kind() {
		case types.KindVector, types.KindArray, types.KindMap, types.KindStruct:
			p.nested[k] = jsoncol.NewReader(p.columns[k])
		}
	}
	return p
}

// parseBlock appends the rows of the block. Of several cells that do not fit, the first is reported.
func (p *parser) parseBlock() error {
	var first *textfile.Fault
	for k, s := range p.sources {
		field, err := p.parseColumn(k)
		if err != nil && (first == nil || p.offset+int64(field.Start) < first.Offset) {
			first = &textfile.Fault{Offset: p.offset + int64(field.Start), Column: s.field.Name, Err: p.misfit(field, s.field.Type, err)}
		}
	}
	if first != nil {
		return first
	}
	return nil
}

func (p *parser) misfit(field span, want types.DataType, err error) error {
	value := cell.Quote(p.value(field, &p.scratch))
	switch {
	case errors.Is(err, cell.ErrMisfit):
		return fmt.Errorf("got %s, want %s; correct it, or if it stands for a missing value, give it to %s", value, want, nullFlag)
	case errors.Is(err, cell.ErrZone):
		return fmt.Errorf("at %s, %w; write them alike, or to take those without one as UTC, give the type with %s", value, err, typeFlag)
	case errors.Is(err, cell.ErrDecimal) || errors.Is(err, cell.ErrDateOrder):
		return fmt.Errorf("want %s, but %s %w", want, value, wordDoubt(err))
	}
	return fmt.Errorf("got %s, want %s as JSON: %w", value, want, err)
}

// parseColumn appends column k of the block, or returns the field that it fails at.
func (p *parser) parseColumn(k int) (span, error) {
	c, s := p.columns[k], &p.sources[k]
	kind := c.Type().Kind()
	switch {
	case s.copier != nil:
		s.copier.appendRows(c, p)
		return span{}, nil
	case kind == types.KindDouble:
		return p.parseDoubles(k)
	case kind == types.KindInt64:
		return p.parseInts(k)
	case kind == types.KindString:
		p.parseStrings(c, s)
		return span{}, nil
	}
	for i := s.position; i < len(p.fields); i += p.width {
		var err error
		switch field := p.fields[i]; {
		case p.isNull(field, s.cells) || p.nested[k] != nil && cell.Missing(p.bytes(field)):
			c.AppendNull()
		case p.nested[k] != nil:
			err = p.nested[k].ReadAll(p.value(field, &p.scratch))
		default:
			p.witness(k, field)
			err = s.cells.Notation.Append(c, p.bytes(field))
		}
		if err != nil {
			return p.fields[i], err
		}
	}
	return span{}, nil
}

// witness notes which notation a cell of column k is in.
func (p *parser) witness(k int, field span) {
	s, offset := &p.sources[k], p.offset+int64(field.Start)
	switch {
	case !s.mayContradict:
	case s.field.Type.Kind().IsNumeric():
		p.witnesses[k].Number(s.cells.Notation, p.bytes(field), offset)
	default:
		p.witnesses[k].Time(s.cells.Notation, p.bytes(field), offset)
	}
}

// witnessMark looks for a first cell of column k that has the column's own decimal mark, as the
// fast parsers do not tell.
func (p *parser) witnessMark(k int) {
	s := &p.sources[k]
	mark := s.cells.Decimal
	if !s.mayContradict || mark == 0 || p.witnesses[k].HasMark(mark) {
		return
	}
	for i := s.position; i < len(p.fields); i += p.width {
		if field := p.fields[i]; slices.Contains(p.bytes(field), mark) && !p.isNull(field, s.cells) {
			p.witness(k, field)
			if p.witnesses[k].HasMark(mark) {
				return
			}
		}
	}
}

func (p *parser) parseStrings(c *colbuf.Column, s *source) {
	text, fields, width, hasMarkers := p.text, p.fields, p.width, s.cells.HasMarkers()
	for i := s.position; i < len(fields); i += width {
		switch field := fields[i]; {
		case field.Start < field.End && !p.isQuoted(field) && !hasMarkers:
			c.AppendBytes(text[field.Start:field.End])
		case p.isNull(field, s.cells):
			c.AppendNull()
		default:
			c.AppendBytes(p.value(field, &p.scratch))
		}
	}
}

// parseDoubles and parseInts are separate loops so that each calls its parsers directly. Each tries
// three of them, from the fastest to the one that takes any spelling.
func (p *parser) parseDoubles(k int) (span, error) {
	c, s := p.columns[k], &p.sources[k]
	p.witnessMark(k)
	mark, base := s.cells.FastMark(), c.Len()
	values := colbuf.Grow[float64](c, p.rows())
	for _, row := range shortNumbers(&p.block, values, s.position, mark, s.cells) {
		field := p.field(row, s.position)
		value, isPlain := cell.Double(p.bytes(field), mark)
		if !isPlain || s.cells.HasMarkers() {
			var err error
			value, err = parseAny(p, k, field, base+int(row), value, isPlain, cell.Notation.Double)
			if err != nil {
				return field, err
			}
		}
		values[row] = value
	}
	return span{}, nil
}

func (p *parser) parseInts(k int) (span, error) {
	c, s := p.columns[k], &p.sources[k]
	base := c.Len()
	values := colbuf.Grow[int64](c, p.rows())
	for _, row := range shortNumbers(&p.block, values, s.position, cell.NoMark, s.cells) {
		field := p.field(row, s.position)
		value, isPlain := cell.Int(p.bytes(field))
		if !isPlain || s.cells.HasMarkers() {
			var err error
			value, err = parseAny(p, k, field, base+int(row), value, isPlain, cell.Notation.Int)
			if err != nil {
				return field, err
			}
		}
		values[row] = value
	}
	return span{}, nil
}

// parseAny finishes a number of column k that may be null, or was not plain enough to have its value already.
func parseAny[T any](p *parser, k int, field span, row int, value T, isPlain bool, parse func(cell.Notation, []byte) (T, error)) (T, error) {
	cells := p.sources[k].cells
	if p.isNull(field, cells) || !isPlain && cell.Missing(p.bytes(field)) {
		p.columns[k].SetNull(row)
		return value, nil
	}
	if isPlain {
		return value, nil
	}
	p.witness(k, field)
	return parse(cells.Notation, p.bytes(field))
}
