package sqleval

import (
	"slices"
	"strings"

	"github.com/stagecraft/stagecraft/feature/internal/sqlparse"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
)

// BindExpr binds a stage whose one output is the value of an expression. It replaces a column of
// that name only if it reads it.
func BindExpr(b *pipeline.Binder, settings Settings, text, output string) (pipeline.Kernel, error) {
	e, err := sqlparse.ParseExpr(text)
	if err != nil {
		return nil, err
	}
	c := newCompiler(b, settings, text)
	return c.bindOutput(c.compile(e), output)
}

// BindFunction binds a built-in function as a stage. Its arguments are columns, and then the
// expressions in the list more.
func BindFunction(b *pipeline.Binder, settings Settings, name string, columns []string, more, output string) (pipeline.Kernel, error) {
	c := newCompiler(b, settings, more)
	var args []*node
	for _, column := range columns {
		args = append(args, c.column(column))
	}
	list, err := sqlparse.ParseList(more)
	if err != nil {
		return nil, err
	}
	args = append(args, c.compileAll(list)...)
	c.text = "" // the call itself has no place in it
	return c.bindOutput(c.apply(name, functions[name], args), output)
}

func (c *compiler) bindOutput(root *node, output string) (pipeline.Kernel, error) {
	kernel, field, err := c.finish(root)
	field.Name = output
	c.binder.Output(field)
	return kernel, err
}

// BindSelect binds a stage that runs a statement. Its condition and each of its expressions are
// parts, so one that nobody selects is not computed.
func BindSelect(b *pipeline.Binder, settings Settings, text string) error {
	statement, err := sqlparse.ParseSelect(text)
	if err != nil {
		return err
	}
	compilerFor := func(part *pipeline.Binder) *compiler {
		c := newCompiler(part, settings, text)
		c.table = statement.Table
		return c
	}
	if statement.Where != nil {
		filter := pipeline.NewTransformer(func(part *pipeline.Binder) (pipeline.Kernel, error) {
			return compilerFor(part).bindFilter(statement.Where)
		})
		if err := b.Part(filter.WithParams(b.Params()).(pipeline.Transformer)); err != nil {
			return err
		}
	}
	var columns []pipeline.Projection
	for _, item := range statement.Items {
		if item.Expr == nil {
			columns = append(columns, star(b, item.Except)...)
			continue
		}
		column := pipeline.Projection{Name: item.Alias}
		if item.Alias == "" {
			column.Name = item.Expr.DefaultName(text)
		}
		isColumn := item.Expr.Kind == sqlparse.Column || item.Expr.Kind == sqlparse.Field && compilerFor(b).namesTable(item.Expr.Args[0])
		if !isColumn || column.Name != item.Expr.Text {
			column.Bind = func(part *pipeline.Binder) (pipeline.Kernel, types.Field, error) {
				c := compilerFor(part)
				return c.finish(c.compile(item.Expr))
			}
		}
		columns = append(columns, column)
	}
	return b.Project(columns)
}

// star returns all columns but the given ones. One of those may be missing, as a label is in serving.
func star(b *pipeline.Binder, except []string) (columns []pipeline.Projection) {
	for _, name := range b.Columns() {
		if !slices.ContainsFunc(except, func(other string) bool { return strings.EqualFold(name, other) }) {
			columns = append(columns, pipeline.Projection{Name: name})
		}
	}
	return columns
}

func (c *compiler) bindFilter(where *sqlparse.Expr) (pipeline.Kernel, error) {
	c.at = where.Start
	condition := c.condition(c.compile(where))
	c.declare(condition)
	c.binder.MayDrop()
	compute := c.kernel(condition)
	type scratch struct {
		frame
		keeps *colbuf.Column
	}
	return func(chunk *pipeline.Chunk) error {
		s := pipeline.Scratch[scratch](chunk)
		if s.keeps == nil {
			s.keeps = colbuf.New(types.Bool)
		}
		s.keeps.Reset()
		if err := compute(&s.frame, s.keeps, chunk); err != nil {
			return err
		}
		for row, isKept := range s.keeps.Bools() {
			if !isKept || s.keeps.IsNull(row) {
				chunk.Drop(row)
			}
		}
		return nil
	}, c.err
}

// Calls returns the keys that the expressions call, and an error for a call that can never be made.
func Calls(r *registry.Registry, text string, expressions []*sqlparse.Expr) (keys []string, err error) {
	for _, root := range expressions {
		for e := range root.All() {
			if e.Kind != sqlparse.Call {
				continue
			}
			key, refusal := resolve(r, e.Text)
			if refusal != nil {
				return keys, &sqlparse.Error{Text: text, At: e.Start, Err: refusal}
			}
			keys = append(keys, key)
		}
	}
	return keys, nil
}
