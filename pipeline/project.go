package pipeline

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/types"
)

// Columns returns the names of the columns that a result would have at this point, in order.
func (b *Binder) Columns() []string {
	var columns []string
	for position, name := range b.graph.scope.Names() {
		if !b.graph.slots[b.graph.visible[position]].hidden {
			columns = append(columns, name)
		}
	}
	return columns
}

// A Projection is one of the columns that [Binder.Project] leaves.
type Projection struct {
	Name string
	// Bind declares inputs, and returns the kernel that computes the column and the column's field.
	// If it is nil, the column of that name passes through.
	Bind func(*Binder) (Kernel, types.Field, error)
}

// Project makes the stage leave just the given columns, in that order, as a SELECT does. Each that is
// computed is a part of the stage. It sees the columns as they were before the call, and those
// earlier in the list whose names are new.
func (b *Binder) Project(columns []Projection) error {
	g := b.graph
	scope := names.NewIndex(len(columns))
	var visible []int
	for _, column := range columns {
		id, err := b.project(column)
		if err != nil {
			return err
		}
		if id < 0 {
			continue
		}
		name := g.slots[id].field.Name
		for _, taken := range scope.Matches(name) {
			if column.Bind != nil || scope.Names()[taken] == name {
				return fmt.Errorf("two of its columns are named %q; rename one, or leave it out", name)
			}
		}
		scope.Add(name)
		visible = append(visible, id)
	}
	for position, name := range g.scope.Names() {
		if id := g.visible[position]; (g.slots[id].hidden || names.IsCarried(name)) && len(scope.Matches(name)) == 0 {
			scope.Add(name)
			visible = append(visible, id)
		}
	}
	g.scope, g.visible = scope, visible
	b.step.projects = true
	return nil
}

// project returns the slot of one column of a projection, or -1 if it has none.
func (b *Binder) project(column Projection) (id int, err error) {
	g := b.graph
	if column.Bind == nil {
		if !b.Has(column.Name) && g.input.Len() == 0 {
			return -1, nil // the stages are only being asked what they want, so later ones must miss it too
		}
		if !b.Has(column.Name) {
			b.Lacks(column.Name, types.Field{Name: column.Name, Type: types.FromArrow(arrow.Null)})
		}
		return g.find(column.Name)
	}
	err = b.bindPart(b.step.stage, func(part *Binder) (Kernel, error) {
		kernel, field, err := column.Bind(part)
		if err != nil {
			return nil, err
		}
		field.Name = column.Name
		id, err = g.addResult(part.step, field)
		return kernel, err
	})
	if _, wasFitted := g.asFitted(column.Name); err == nil && !wasFitted && !b.Has(column.Name) {
		g.scope.Add(column.Name)
		g.visible = append(g.visible, id)
	}
	return id, err
}
