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
	metadata arrow.Metadata
	levels

	leafType
	index      int // of a leaf among those of the file
	path       []string
	categories *arrow.DictionaryType // what a leaf is read as, if it is a column of categories
	gaps       []gap                 // one for each fixed-size list above a leaf, from the inside out
}

// field returns the Arrow field that n is read as.
func (n *node) field(name string) arrow.Field {
	f := arrow.Field{Name: strings.Clone(name), Type: n.typ, Nullable: true, Metadata: n.metadata}
	if n.categories != nil {
		f.Type = n.categories
	}
	return f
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
// Arrow fields that they were written from: those know zones, durations, categories, sizes and metadata.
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
			hint, _ = flat.Field(hints[i], isText) // a hint that cannot be written is of no use, and no harm
		}
		columns[i], err = newColumn(e, hint)
		if err != nil {
			return nil, nil, fmt.Errorf("column %q: %w", e.Name, err)
		}
		fields[i] = columns[i].field(e.Name)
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

// newColumn returns the node of a field at the top of the schema, where alone categories are restored.
func newColumn(e element, hint arrow.Field) (*node, error) {
	n, err := newNode(e, levels{}, hint)
	if err != nil {
		return nil, err
	}
	if t, ok := hint.Type.(*arrow.DictionaryType); ok && arrow.TypeEqual(t.ValueType, n.typ) {
		n.categories = t
	}
	return n, nil
}

// newNode returns the node of a field. One that is repeated, outside a list, is a list by itself.
func newNode(e element, l levels, hint arrow.Field) (*node, error) {
	switch e.RepetitionType.V {
	case format.Required:
		return newValue(e, l, hint)
	case format.Repeated:
		item, err := newValue(e, l.inside(), childHint(hint.Type, 0))
		if err != nil {
			return nil, err
		}
		return newList(item, l), nil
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
func newValue(e element, l levels, hint arrow.Field) (n *node, err error) {
	switch isList, isMap := collection(e); {
	case len(e.children) == 0:
		n = &node{levels: l, path: e.path}
		n.leaves = []*node{n}
		err = n.setLeafType(e.SchemaElement, hint.Type)
	case isMap && len(e.children[0].children) == 2:
		n, err = newMap(e, l, hint.Type)
	case isList || isMap:
		n, err = newAnnotatedList(e, l, hint.Type)
	default:
		n, err = newStruct(e, l, hint.Type)
	}
	if err != nil {
		return nil, err
	}
	n.metadata = metadataOf(e.SchemaElement, hint.Metadata)
	return n, nil
}

func newMap(e element, l levels, hint arrow.DataType) (*node, error) {
	entry, err := newStruct(e.children[0], l.inside(), childHint(hint, 0).Type)
	if err != nil {
		return nil, err
	}
	t := flat.MapOf(entry.children[0].field("key"), entry.children[1].field("value"))
	n := newList(entry, l)
	n.typ = t
	entry.typ = t.Elem()
	return n, nil
}

func newAnnotatedList(e element, l levels, hint arrow.DataType) (_ *node, err error) {
	var item *node
	repeated := e.children[0]
	if len(repeated.children) != 1 || repeated.children[0].isRepeated() || repeated.Name == "array" || repeated.Name == e.Name+"_tuple" {
		item, err = newValue(repeated, l.inside(), childHint(hint, 0)) // the older layout, with two levels
	} else {
		item, err = newNode(repeated.children[0], l.inside(), childHint(hint, 0))
	}
	if err != nil {
		return nil, err
	}
	n := newList(item, l)
	if fixed, ok := hint.(*arrow.FixedSizeListType); ok && fixed.Len() > 0 {
		n.fixSize(fixed.Len())
	}
	return n, nil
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
	t := arrow.ListOfField(item.field("element"))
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
		fields[i] = child.field(c.Name)
	}
	n.typ = arrow.StructOf(fields...)
	if isVector(n.typ) {
		n.typ = types.VectorType.Arrow()
		for i, child := range n.children {
			child.typ = childHint(n.typ, i).Type
		}
	}
	return n, nil
}

func isVector(t arrow.DataType) bool {
	s, ok := t.(*arrow.StructType)
	return ok && s.NumFields() == 4 && s.Field(0).Name == "type" && types.FromArrow(t).Kind() == types.KindVector
}

// childHint returns child i of a nested type, or the zero field if there is none.
func childHint(t arrow.DataType, i int) arrow.Field {
	nested, ok := t.(arrow.NestedType)
	if !ok || i >= nested.NumFields() {
		return arrow.Field{}
	}
	if s, ok := nested.(*arrow.StructType); ok {
		return s.Field(i) // without the copy that Fields makes
	}
	return nested.Fields()[i]
}
