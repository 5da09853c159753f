package sqleval

import (
	"errors"
	"fmt"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

const errIndex = invalid("the index is outside the array; get and try_element_at give null")

var errIndexZero = errors.New("positions count from 1, or back from -1, so 0 is none")

// item returns a struct's field, a map's value, or an array's element counted from 0.
func (c *compiler) item(container, index *node) *node {
	name, isName := index.constantText()
	switch k := container.kind(); {
	case k == types.KindNull:
		return container
	case k == types.KindStruct && isName:
		return c.field(container, name)
	case k == types.KindArray && isName && elementOf(container.typ).Kind() == types.KindStruct:
		return c.eachElement(container, func(element *node) *node { return c.field(element, name) })
	case k == types.KindArray && (index.kind().IsInteger() || index.kind() == types.KindNull):
		return c.element(container, c.cast(index, types.Int64), 0)
	case k == types.KindMap:
		return c.mapValue(container, index)
	}
	return c.wrongType("%s has no field or item by %s", container.typ, index.typ)
}

func (c *compiler) field(record *node, name string) *node {
	fields := record.typ.Children()
	k := colbuf.FindField(record.typ, name, 0)
	if k < 0 {
		known := make([]string, len(fields))
		for i, field := range fields {
			known[i] = field.Name
		}
		return c.fail(fmt.Errorf("%w: the struct has no field %q; %s", pipeline.ErrType, name, names.Suggest(name, known)))
	}
	return c.signed(c.strict(plain(fields[k].Type), func(s *cell) error { return s.out.AppendRows(s.in[0].Child(k), 0, s.rows) }, record))
}

// element counts from first. If that is 1, a negative index counts from the end.
func (c *compiler) element(array, index *node, first int64) *node {
	return c.rowwise(elementOf(array.typ), func(s *cell) error {
		from, to := s.span(0)
		at := s.long(1) - first
		if first == 1 && s.long(1) == 0 {
			return errIndexZero
		}
		if first == 1 && s.long(1) < 0 {
			at = int64(to-from) + s.long(1)
		}
		if at < 0 || at >= int64(to-from) {
			return errIndex
		}
		return s.putRow(s.in[0].Child(0), from+int(at))
	}, array, index)
}

// mapValue gives null for a key that the map lacks.
func (c *compiler) mapValue(table, key *node) *node {
	keyType, valueType := table.typ.Children()[0].Type, table.typ.Children()[1].Type
	order := c.orderOf(keyType)
	return c.signed(c.rowwise(plain(valueType), func(s *cell) error {
		from, to := s.span(0)
		for i := from; i < to; i++ {
			if order(s, s.in[0].Child(0), i, s.in[1], s.row) == 0 {
				return s.putRow(s.in[0].Child(1), i)
			}
		}
		return s.putNull()
	}, table, c.coerce(key, keyType)))
}

func (c *compiler) elementAt(args []*node) *node {
	if args[0].kind() == types.KindMap {
		return c.mapValue(args[0], args[1])
	}
	return c.element(c.array(args[0]), c.coerce(args[1], types.Int64), 1)
}
