package pipeline

import (
	"fmt"
	"strings"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/types"
)

// This file lets a stage name its input as in Spark: `a.b` in backticks is a column, and a.b is a
// field of a struct. A column that has the very name comes first.

// A path is a column, and then the fields that lead down from it.
type path []string

// parsePath splits a name at the dots outside backticks. Inside them, two backticks stand for one.
// It returns nil if the name is malformed.
func parsePath(name string) (p path) {
	for {
		part, rest, ok := cutPart(name)
		if !ok {
			return nil
		}
		p = append(p, part)
		if rest == "" {
			return p
		}
		name, ok = strings.CutPrefix(rest, ".")
		if !ok {
			return nil
		}
	}
}

// cutPart returns the first part of a path, without its backticks, and what follows it.
func cutPart(name string) (part, rest string, ok bool) {
	if !strings.HasPrefix(name, "`") {
		end := strings.IndexAny(name+".", ".`")
		return name[:end], name[end:], end > 0
	}
	for end := 1; end < len(name); end++ {
		if strings.HasPrefix(name[end:], "``") {
			end++
		} else if name[end] == '`' {
			return strings.ReplaceAll(name[1:end], "``", "`"), name[end+1:], end > 1
		}
	}
	return "", "", false
}

// pathOf returns the path that name stands for, or nil if it is to be taken as it is.
func (g *graph) pathOf(name string) path {
	if !strings.ContainsAny(name, ".`") {
		return nil
	}
	p := parsePath(name)
	if _, wasFitted := g.asFitted(name); wasFitted || p == nil {
		return nil
	}
	then, wasFitted := g.asFitted(p[0])
	if matches := g.scope.Matches(name); len(matches) > 0 {
		// An input that the fit did not read must not displace the one that it did.
		isInput := g.visible[matches[0]] < g.input.Len()
		if !isInput || !wasFitted || !p.leadsThrough(then) {
			return nil
		}
		return p
	}
	if t := g.typeOf(p[0]); len(p) > 1 && (t == nil || t.Kind() != types.KindStruct) {
		return nil
	}
	return p
}

// columnOf returns the column that name is, or is a field of.
func (g *graph) columnOf(name string) string {
	if p := g.pathOf(name); p != nil {
		return p[0]
	}
	return name
}

// request returns what a stage asks of the input by wanting name as a type.
func (g *graph) request(name string, as types.DataType) types.Field {
	if len(g.pathOf(name)) > 1 {
		as = nil
	}
	return types.Field{Name: g.columnOf(name), Type: as}
}

// follow returns the field that p ends at, and the position of each field on the way down from column.
func (p path) follow(column types.Field) (field types.Field, positions []int, err error) {
	field = column
	for _, name := range p[1:] {
		if field.Type.Kind() != types.KindStruct {
			return field, nil, fmt.Errorf("%w %q in %q, which is %s and not a struct", types.ErrNoColumn, name, field.Name, field.Type)
		}
		var index names.Index
		children := field.Type.Children()
		for _, child := range children {
			index.Add(child.Name)
		}
		position, err := index.Resolve(name, types.ErrNoColumn)
		if err != nil {
			return field, nil, fmt.Errorf("struct %q: %w", field.Name, err)
		}
		field = children[position]
		positions = append(positions, position)
	}
	return field, positions, nil
}

func (p path) leadsThrough(column types.Field) bool {
	_, _, err := p.follow(column)
	return err == nil
}

// resolvePath is [graph.resolve] for a name that stands for p. The slot has that name, as it does in
// Spark's names of assembled slots.
func (g *graph) resolvePath(name string, p path, likely types.DataType, reader *step) int {
	id := g.resolveColumn(p[0], likely, reader)
	field, positions, err := p.follow(g.slots[id].field)
	if err != nil {
		return g.addMissing(types.Field{Name: name, Type: likely}, reader.fail(err))
	}
	field.Name = name
	field.Type = types.Plain(field.Type)
	id = g.derive(id, field.Type, reader, func(dst, src *colbuf.Column, start, end int) error {
		return appendField(dst, src, positions, start, end)
	})
	g.slots[id].field = field
	return id
}

// appendField appends rows of the field of src that positions lead to. It is null where a struct on the way is.
func appendField(dst, src *colbuf.Column, positions []int, start, end int) error {
	if len(positions) == 0 {
		return dst.AppendRows(src, start, end)
	}
	for start < end {
		null := min(src.NextNull(start), end)
		if err := appendField(dst, src.Child(positions[0]), positions[1:], start, null); err != nil {
			return err
		}
		if null < end {
			dst.AppendNull()
		}
		start = null + 1
	}
	return nil
}
