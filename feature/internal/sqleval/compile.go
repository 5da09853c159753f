package sqleval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stagecraft/stagecraft/feature/internal/sqlparse"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
)

// Settings are what an expression's meaning depends on, besides its text and its columns.
type Settings struct {
	Registry *registry.Registry
	Zone     *time.Location
	ANSI     bool
}

// A compiler makes the nodes of one expression. It keeps its first error, and then makes nulls.
type compiler struct {
	Settings
	place
	binder  *pipeline.Binder
	table   []string // the names that may qualify a column
	nodes   int
	inputs  []*input
	folding frame
	err     error
}

// An input is a column that the expression reads.
type input struct {
	name      string
	as        types.DataType // nil for its own type
	isUnknown bool           // it is missing, and was not seen at a fit
	position  int            // in the chunk
}

func newCompiler(b *pipeline.Binder, settings Settings, text string) *compiler {
	return &compiler{Settings: settings, binder: b, text: text, lenient: !settings.ANSI, folding: frame{rows: 1}}
}

func (c *compiler) fail(err error) *node {
	if c.err == nil && err != nil {
		c.err = c.locate(err)
	}
	return c.null(nullType)
}

func (c *compiler) wrongType(format string, args ...any) *node {
	return c.fail(fmt.Errorf("%w: %s", pipeline.ErrType, fmt.Sprintf(format, args...)))
}

// maxNodes bounds the operations in an expression, and so the memory of a worker.
const maxNodes = 50_000

func (c *compiler) compile(e *sqlparse.Expr) *node {
	if c.nodes > maxNodes {
		c.fail(fmt.Errorf("the expression has more than the limit of %d operations", maxNodes))
	}
	if c.err != nil {
		return c.null(nullType)
	}
	outer := c.at
	c.at = e.Start
	defer func() { c.at = outer }()
	switch e.Kind {
	case sqlparse.Column:
		return c.column(e.Text)
	case sqlparse.Number, sqlparse.String, sqlparse.Keyword:
		return c.literal(e)
	case sqlparse.Call:
		return c.call(e)
	case sqlparse.Operator:
		return c.operator(e)
	case sqlparse.Case:
		return c.cases(c.compileAll(e.Args))
	case sqlparse.Switch:
		return c.switchOn(c.compileAll(e.Args))
	case sqlparse.Cast:
		return c.cast(c.compile(e.Args[0]), c.parseType(e.Text))
	case sqlparse.TryCast:
		value := c.compile(e.Args[0])
		return c.trying(func() *node { return c.cast(value, c.parseType(e.Text)) })
	case sqlparse.Field:
		if c.namesTable(e.Args[0]) {
			return c.column(e.Text)
		}
		return c.item(c.compile(e.Args[0]), c.string(e.Text))
	case sqlparse.Item:
		return c.item(c.compile(e.Args[0]), c.compile(e.Args[1]))
	case sqlparse.Interval:
		return c.fail(sqlparse.Unsupported("an interval can only be added to a date or timestamp, or subtracted from one"))
	}
	return c.fail(sqlparse.Unsupported("SQL's own functions take no named arguments"))
}

func (c *compiler) compileAll(list []*sqlparse.Expr) []*node {
	nodes := make([]*node, len(list))
	for i, e := range list {
		nodes[i] = c.compile(e)
	}
	return nodes
}

// trying makes nodes that follow ANSI's rules, but give null in place of its errors.
func (c *compiler) trying(build func() *node) *node {
	wasANSI, wasLenient := c.ANSI, c.lenient
	c.ANSI, c.lenient = true, true
	defer func() { c.ANSI, c.lenient = wasANSI, wasLenient }()
	return build()
}

func (c *compiler) namesTable(e *sqlparse.Expr) bool {
	isTable := func(name string) bool { return strings.EqualFold(name, e.Text) }
	return e.Kind == sqlparse.Column && slices.ContainsFunc(c.table, isTable)
}

// signedFor has the types that Spark reads unsigned integers as.
var signedFor = map[types.Kind]types.DataType{
	types.KindUint8: types.Int16, types.KindUint16: types.Int32, types.KindUint32: types.Int64, types.KindUint64: decimalType(20, 0),
}

// column returns the node of a column. One that is missing, and whose type is unknown, is taken for
// a null, which suits any use: the engine reports it if the stage has to run.
func (c *compiler) column(name string) *node {
	t := c.binder.TypeOf(name)
	if t == nil {
		return c.read(&input{name: name, isUnknown: true}, nullType)
	}
	return c.signed(c.read(&input{name: name}, plain(t)))
}

// plain returns t in the storage that stages write, if it has one.
func plain(t types.DataType) types.DataType {
	if plain := types.Plain(t); plain.Err() == nil {
		return plain
	}
	return t
}

// signed returns n without unsigned integers, which SQL lacks.
func (c *compiler) signed(n *node) *node { return c.cast(n, signedType(n.typ)) }

func signedType(t types.DataType) types.DataType {
	if t.Kind() == types.KindArray {
		return types.ArrayOf(signedType(elementOf(t)))
	}
	return cmp.Or(signedFor[t.Kind()], t)
}

func (c *compiler) read(in *input, t types.DataType) *node {
	c.inputs = append(c.inputs, in)
	return &node{typ: t, input: in, eval: func(f *frame) (*colbuf.Column, error) { return f.inputs[in.position], nil }}
}

// declare gives the binder each column that the tree reads, once for each type. If the expression is
// at fault, it gives those met so far, so that a reader of text still learns what is wanted.
func (c *compiler) declare(root *node) {
	isRead, isVisited := map[*input]bool{}, map[*node]bool{}
	var visit func(n *node)
	visit = func(n *node) {
		if isVisited[n] {
			return
		}
		isVisited[n] = true
		isRead[n.input] = true
		for _, arg := range n.args {
			visit(arg)
		}
	}
	visit(root)
	positions := map[string]int{}
	for _, in := range c.inputs {
		if !isRead[in] && !in.isUnknown && c.err == nil {
			continue
		}
		key := fmt.Sprint(in.as, " ", in.name)
		position, isDeclared := positions[key]
		if !isDeclared {
			position = len(positions)
			positions[key] = position
			c.binder.Input(in.name, in.as)
		}
		in.position = position
	}
}

// finish declares the inputs of a tree, and returns its result's field and what computes it.
func (c *compiler) finish(root *node) (pipeline.Kernel, types.Field, error) {
	c.declare(root)
	field := types.Field{Type: root.typ}
	if root.input != nil && root.input.as == nil && !root.input.isUnknown {
		field = c.binder.Field(root.input.name) // an alias keeps labels and slot names
	}
	compute := c.kernel(root)
	return func(chunk *pipeline.Chunk) error {
		return compute(pipeline.Scratch[frame](chunk), colbuf.Of(chunk.Out[0]), chunk)
	}, field, c.err
}

// kernel returns what computes a tree into an empty column. A large tree takes few rows at a time,
// so that its buffers stay small.
func (c *compiler) kernel(root *node) func(f *frame, out *colbuf.Column, chunk *pipeline.Chunk) error {
	const valuesAtOnce = 1 << 20
	mostRows := max(valuesAtOnce/(c.nodes+1), 1)
	return func(f *frame, out *colbuf.Column, chunk *pipeline.Chunk) error {
		if chunk.Len > mostRows {
			return f.runInPieces(root, out, colbuf.All(chunk.In), chunk.Len, mostRows)
		}
		result, err := f.run(root, colbuf.All(chunk.In), chunk.Len)
		if err != nil {
			return err
		}
		if root.ownsResult && chunk.Len > 1 {
			*out, *result = *result, *out
			return nil
		}
		return out.AppendRows(result, 0, chunk.Len)
	}
}

func (f *frame) run(root *node, inputs []*colbuf.Column, rows int) (*colbuf.Column, error) {
	f.rows, f.inputs, f.guards = rows, inputs, f.guards[:0]
	return root.eval(f)
}

func (f *frame) runInPieces(root *node, out *colbuf.Column, inputs []*colbuf.Column, rows, size int) error {
	for len(f.pieces) < len(inputs) {
		f.pieces = append(f.pieces, colbuf.New(inputs[len(f.pieces)].Type()))
	}
	for start := 0; start < rows; start += size {
		end := min(start+size, rows)
		for k, piece := range f.pieces {
			piece.Reset()
			if err := piece.AppendRows(inputs[k], start, end); err != nil {
				return err
			}
		}
		result, err := f.run(root, f.pieces, end-start)
		if err != nil {
			return err
		}
		if err := out.AppendRows(result, 0, end-start); err != nil {
			return err
		}
	}
	return nil
}
