package csvio

import (
	"cmp"
	"errors"
	"fmt"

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
	notation cell.Notation
}

// A parser reads chunks into columns. It is reused, by one goroutine at a time.
type parser struct {
	block
	sources []source
	columns []*colbuf.Column
	nested  []*jsoncol.Reader // nil for a column that is not
	scratch []byte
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
		if field, err := p.parseColumn(k); err != nil && (first == nil || p.offset+int64(field.Start) < first.Offset) {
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
	case errors.Is(err, cell.ErrDecimal) || errors.Is(err, cell.ErrDateOrder):
		return fmt.Errorf("want %s, but %s %w", want, value, doubt(err))
	}
	return fmt.Errorf("got %s, want %s as JSON: %w", value, want, err)
}

// parseColumn appends column k of the block, or returns the field that it fails at.
func (p *parser) parseColumn(k int) (span, error) {
	c, s := p.columns[k], &p.sources[k]
	switch c.Type().Kind() {
	case types.KindDouble:
		return p.parseDoubles(c, s)
	case types.KindInt64:
		return p.parseInts(c, s)
	case types.KindString:
		p.parseStrings(c, s)
		return span{}, nil
	}
	for i := s.position; i < len(p.fields); i += p.width {
		var err error
		switch field := p.fields[i]; {
		case p.isNull(field) || p.nested[k] != nil && cell.Missing(p.bytes(field)):
			c.AppendNull()
		case p.nested[k] != nil:
			err = p.nested[k].ReadAll(p.value(field, &p.scratch))
		default:
			err = s.notation.Append(c, p.bytes(field))
		}
		if err != nil {
			return p.fields[i], err
		}
	}
	return span{}, nil
}

func (p *parser) parseStrings(c *colbuf.Column, s *source) {
	text, fields, width := p.text, p.fields, p.width
	for i := s.position; i < len(fields); i += width {
		switch field := fields[i]; {
		case field.Start < field.End && !p.isQuoted(field) && p.nulls == nil:
			c.AppendBytes(text[field.Start:field.End])
		case p.isNull(field):
			c.AppendNull()
		default:
			c.AppendBytes(p.value(field, &p.scratch))
		}
	}
}

// parseDoubles and parseInts are separate loops so that each calls its parser directly.
func (p *parser) parseDoubles(c *colbuf.Column, s *source) (span, error) {
	mark := cmp.Or(s.notation.Decimal, cell.NoMark)
	base, values := c.Len(), colbuf.Grow[float64](c, p.rows())
	for _, row := range shortNumbers(&p.block, values, s.position, mark) {
		field, ok := p.field(row, s.position), false
		if values[row], ok = cell.Double(p.bytes(field), mark); !ok || p.nulls != nil {
			if err := parseAny(p, field, c, base+int(row), &values[row], ok, s.notation.Double); err != nil {
				return field, err
			}
		}
	}
	return span{}, nil
}

func (p *parser) parseInts(c *colbuf.Column, s *source) (span, error) {
	base, values := c.Len(), colbuf.Grow[int64](c, p.rows())
	for _, row := range shortNumbers(&p.block, values, s.position, cell.NoMark) {
		field, ok := p.field(row, s.position), false
		if values[row], ok = cell.Int(p.bytes(field)); !ok || p.nulls != nil {
			if err := parseAny(p, field, c, base+int(row), &values[row], ok, s.notation.Int); err != nil {
				return field, err
			}
		}
	}
	return span{}, nil
}

// parseAny finishes a number that may be null, or was not plain enough to be parsed already.
func parseAny[T any](p *parser, field span, c *colbuf.Column, row int, value *T, parsed bool, parse func([]byte) (T, error)) (err error) {
	if p.isNull(field) || !parsed && cell.Missing(p.bytes(field)) {
		c.SetNull(row)
	} else if !parsed {
		*value, err = parse(p.bytes(field))
	}
	return err
}
