package parquet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/stagecraft/stagecraft/io/internal/flat"
	"github.com/stagecraft/stagecraft/types"
)

// maxDepth is how deep a schema may nest, where a list takes two levels. It keeps levels below 128.
const maxDepth = 120

// A node is a column or a part of one: a leaf, a struct, or a list. A map is a list of structs.
type node struct {
	typ      arrow.DataType
	children []*node
	leaves   []*node // those below it, or itself
	optional bool
	levels

	leafType
	index int // of a leaf among those of the file
	path  []string
}

// levels says how the definition and repetition levels of a leaf describe a node above it.
type levels struct {
	def  byte // from which the node is not null
	rep  byte // that starts another element of the list around it, or 0
	slot byte // the definition level from which that list has an element, and so the node a value or a null
}

func (n *node) isLeaf() bool { return n.children == nil }

func (n *node) isList() bool {
	_, ok := n.typ.(arrow.ListLikeType)
	return ok
}

// inside returns the levels of the elements of a list that has levels l.
func (l levels) inside() levels { return levels{l.def + 1, l.rep + 1, l.def + 1} }

// An element is an entry of a file's schema, with those below it.
type element struct {
	*format.SchemaElement
	children []element
	path     []string
}

func (e element) isRepeated() bool { return e.RepetitionType.V == format.Repeated }

// parseSchema returns the columns that a footer describes. The hints, which may be nil, are the
// Arrow fields that they were written from: those know zones, durations and metadata.
func parseSchema(elements []format.SchemaElement, hints []arrow.Field) ([]*node, []arrow.Field, error) {
	root, err := takeElement(&elements, nil, 0)
	if err != nil {
		return nil, nil, err
	}
	if len(elements) > 0 {
		return nil, nil, damaged("its schema has entries that belong to no column")
	}
	columns := make([]*node, len(root.children))
	fields := make([]arrow.Field, len(root.children))
	leaves := 0
	for i, e := range root.children {
		var hint arrow.Field
		if len(hints) == len(columns) && hints[i].Name == e.Name {
			hint = hints[i]
		}
		columns[i], err = newNode(e, levels{}, hint.Type)
		if err != nil {
			return nil, nil, fmt.Errorf("column %q: %w", e.Name, err)
		}
		fields[i] = arrow.Field{Name: strings.Clone(e.Name), Type: columns[i].typ, Nullable: true, Metadata: hint.Metadata}
		for _, leaf := range columns[i].leaves {
			leaf.index = leaves
			leaves++
		}
	}
	return columns, fields, nil
}

func takeElement(elements *[]format.SchemaElement, parent []string, depth int) (element, error) {
	if len(*elements) == 0 {
		return element{}, damaged("its schema is incomplete")
	}
	if depth > maxDepth {
		return element{}, fmt.Errorf("column %q nests more than %d deep", parent[0], maxDepth)
	}
	e := element{SchemaElement: &(*elements)[0]}
	*elements = (*elements)[1:]
	if depth > 0 {
		e.path = append(slices.Clip(parent), e.Name)
	}
	for range e.NumChildren.V {
		child, err := takeElement(elements, e.path, depth+1)
		if err != nil {
			return e, err
		}
		e.children = append(e.children, child)
	}
	return e, nil
}

// newNode returns the node of a field. One that is repeated, outside a list, is a list by itself.
func newNode(e element, l levels, hint arrow.DataType) (*node, error) {
	switch e.RepetitionType.V {
	case format.Required:
		return newValue(e, l, hint)
	case format.Repeated:
		item, err := newValue(e, l.inside(), childHint(hint, 0))
		return newList(item, l), err
	case format.Optional:
		l.def++
		n, err := newValue(e, l, hint)
		if err == nil {
			n.optional = true
		}
		return n, err
	}
	return nil, damaged("it has repetition %d", e.RepetitionType.V)
}

// newValue returns the node of e, whose own repetition l already counts.
func newValue(e element, l levels, hint arrow.DataType) (*node, error) {
	if len(e.children) == 0 {
		n := &node{levels: l, path: e.path}
		n.leaves = []*node{n}
		if err := n.setLeafType(e.SchemaElement, hint); err != nil {
			return nil, err
		}
		return n, nil
	}
	isList, isMap := collection(e)
	if !isList && !isMap {
		return newStruct(e, l, hint)
	}
	repeated, hint := e.children[0], childHint(hint, 0)
	var item *node
	var err error
	switch {
	case isMap && len(repeated.children) == 2:
		item, err = newStruct(repeated, l.inside(), hint)
		if err != nil {
			return nil, err
		}
		t := arrow.MapOf(item.children[0].typ, item.children[1].typ)
		n := newList(item, l)
		n.typ = t
		item.typ = t.Elem()
		return n, nil
	case len(repeated.children) != 1 || repeated.children[0].isRepeated() || repeated.Name == "array" || repeated.Name == e.Name+"_tuple":
		item, err = newValue(repeated, l.inside(), hint) // the older layout, with two levels
	default:
		item, err = newNode(repeated.children[0], l.inside(), hint)
	}
	return newList(item, l), err
}

// collection reports whether a group is annotated and laid out as a list or as a map.
func collection(e element) (isList, isMap bool) {
	if len(e.children) != 1 || !e.children[0].isRepeated() {
		return false, false
	}
	switch e.LogicalType.Value.(type) {
	case *format.ListType:
		return true, false
	case *format.MapType:
		return false, true
	}
	converted, ok := e.ConvertedType.Get()
	return ok && converted == deprecated.List, ok && (converted == deprecated.Map || converted == deprecated.MapKeyValue)
}

func newList(item *node, l levels) *node {
	if item == nil {
		return nil
	}
	t := arrow.ListOfField(arrow.Field{Name: "element", Type: item.typ, Nullable: true})
	return &node{typ: t, children: []*node{item}, leaves: item.leaves, levels: l}
}

func newStruct(e element, l levels, hint arrow.DataType) (*node, error) {
	n, fields := &node{levels: l}, make([]arrow.Field, len(e.children))
	for i, c := range e.children {
		child, err := newNode(c, l, childHint(hint, i))
		if err != nil {
			return nil, err
		}
		n.children = append(n.children, child)
		n.leaves = append(n.leaves, child.leaves...)
		fields[i] = arrow.Field{Name: strings.Clone(c.Name), Type: child.typ, Nullable: true}
	}
	n.typ = arrow.StructOf(fields...)
	if isVector(n.typ) {
		n.typ = types.VectorType.Arrow()
		for i, child := range n.children {
			child.typ = childHint(n.typ, i)
		}
	}
	return n, nil
}

func isVector(t arrow.DataType) bool {
	s, ok := t.(*arrow.StructType)
	return ok && s.NumFields() == 4 && s.Field(0).Name == "type" && types.FromArrow(t).Kind() == types.KindVector
}

// childHint returns the type of child i of a nested type, or nil if there is none.
func childHint(t arrow.DataType, i int) arrow.DataType {
	if t == nil {
		return nil
	}
	if nested, ok := flat.Storage(t).(arrow.NestedType); ok && i < nested.NumFields() {
		if s, ok := nested.(*arrow.StructType); ok {
			return s.Field(i).Type // without the copy that Fields makes
		}
		return nested.Fields()[i].Type
	}
	return nil
}
