package sqleval

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stagecraft/stagecraft/column"
	"github.com/stagecraft/stagecraft/feature/internal/sqlparse"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/display"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
)

// Prefix starts the key of each built-in function.
const Prefix = "sql."

// notRowwise lists functions of Spark's whose result does not come from one row alone.
var notRowwise = strings.Fields(`count sum avg mean min max median mode stddev std variance first last collect_list collect_set
	percentile percentile_approx approx_count_distinct corr row_number rank dense_rank lag lead ntile
	explode explode_outer posexplode inline stack rand randn random uuid shuffle monotonically_increasing_id
	now current_date current_timestamp`)

// resolve returns the key that a call names: SQL's function in any case, or else that very key.
func resolve(r *registry.Registry, name string) (string, error) {
	lower := strings.ToLower(name)
	if other, ok := synonyms[lower]; ok {
		lower = other
	}
	key := Prefix + lower
	if f, ok := functions[lower]; ok {
		return f.key(lower), nil
	}
	for _, key := range []string{key, name} {
		if r.Check(key) == nil {
			return key, nil
		}
	}
	if slices.Contains(notRowwise, lower) {
		return "", sqlparse.Unsupported("%s is not supported: each row's result must come from that row alone", name)
	}
	return name, nil
}

func (c *compiler) call(e *sqlparse.Expr) *node {
	key, err := resolve(c.Registry, e.Text)
	if err != nil {
		return c.fail(err)
	}
	stage, err := c.Registry.New(key)
	if err != nil {
		return c.fail(err)
	}
	name := strings.ToLower(strings.TrimPrefix(key, Prefix))
	hasParams := slices.ContainsFunc(e.Args, func(arg *sqlparse.Expr) bool { return arg.Kind == sqlparse.Named })
	if f, ok := functions[name]; ok && stock.Is(stage) && f.key(name) == key && (f.borrows == "" || !hasParams) {
		return c.apply(name, f, c.compileAll(e.Args))
	}
	var args []*node
	var labels []string
	for _, arg := range e.Args {
		if arg.Kind == sqlparse.Named {
			stage = stage.WithParams(stage.Params().With(c.setting(arg)))
			continue
		}
		args = append(args, c.compile(arg))
		labels = append(labels, display.Fit(c.text[arg.Start:arg.End], 60))
	}
	return c.callStage(stage, args, labels)
}

// setting reads a named argument, which sets a param to a constant.
func (c *compiler) setting(arg *sqlparse.Expr) params.Setting {
	value, err := constantJSON(arg.Args[0])
	c.fail(err)
	return params.FromJSON(arg.Text, value)
}

func constantJSON(e *sqlparse.Expr) ([]byte, error) {
	switch {
	case e.Kind == sqlparse.String:
		return json.Marshal(e.Text)
	case e.Kind == sqlparse.Number || e.Kind == sqlparse.Keyword:
		return []byte(strings.ToLower(e.Text)), nil
	case e.Kind == sqlparse.Call && strings.EqualFold(e.Text, "array"):
		items := make([]string, len(e.Args))
		for i, arg := range e.Args {
			item, err := constantJSON(arg)
			if err != nil {
				return nil, err
			}
			items[i] = string(item)
		}
		return []byte("[" + strings.Join(items, ",") + "]"), nil
	}
	return nil, fmt.Errorf("%w: a named argument sets a param, so it must be a number, a text, TRUE, FALSE or an array of those", params.ErrInvalid)
}

// callKey calls a registered stage on one value.
func (c *compiler) callKey(key string, arg *node, settings ...params.Setting) *node {
	stage, err := c.Registry.New(key, settings...)
	if err != nil {
		return c.fail(err)
	}
	return c.callStage(stage, []*node{arg}, []string{"its argument"})
}

// callStage returns the node that runs a stage's own kernel. Its input columns are named by labels,
// so that its messages speak of the arguments as they were written.
func (c *compiler) callStage(stage pipeline.Stage, args []*node, labels []string) *node {
	key := stage.Params().Kind()
	if _, isTransformer := stage.(pipeline.Transformer); !isTransformer {
		return c.fail(fmt.Errorf("%s is an estimator or a pipeline, so it must be a stage of its own", key))
	}
	if c.err != nil || len(args) == 0 {
		return c.fail(fmt.Errorf("%s needs an argument", key))
	}
	labels = distinct(append(labels, "its result"))
	inputs, output := labels[:len(args)], labels[len(args)]
	callee, taken := wire(stage, schemaOf(args, inputs), output)
	args = slices.Clone(args)
	for k, arg := range args { // a column is asked for as the function takes it, just as its stage would
		if at := slices.IndexFunc(taken, func(f types.Field) bool { return f.Name == inputs[k] }); at >= 0 && arg.input != nil {
			args[k] = c.read(&input{name: arg.input.name, as: taken[at].Type, isUnknown: arg.input.isUnknown}, taken[at].Type)
		}
	}
	run, result, err := c.binder.Call(callee, schemaOf(args, inputs), output)
	if err != nil {
		return c.fail(fmt.Errorf("%s: %w", key, err))
	}
	return c.signed(c.eager(result.Type, func(s *cell) error {
		if err := stateOf[caller](s).call(s, run); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
		return nil
	}, args...))
}

// distinct returns the names with marks added, so that no two are alike in any case.
func distinct(labels []string) []string {
	isTaken := map[string]bool{}
	for i := range labels {
		if labels[i] == "" || isTaken[strings.ToLower(labels[i])] {
			labels[i] += fmt.Sprintf(" (%d)", i+1)
		}
		isTaken[strings.ToLower(labels[i])] = true
	}
	return labels
}

func schemaOf(args []*node, labels []string) *types.Schema {
	fields := make([]types.Field, len(args))
	for k, arg := range args {
		fields[k] = types.Field{Name: labels[k], Type: arg.typ}
	}
	schema, _ := types.NewSchema(fields...) // the names are distinct
	return schema
}

// wire returns the stage with its columns set, and those that it reads as it takes them. One
// argument is its inputCol or, if that does not bind, the one of its inputCols.
func wire(stage pipeline.Stage, inputs *types.Schema, output string) (callee pipeline.Transformer, taken []types.Field) {
	settings := []params.Setting{params.InputCols.To(inputs.Names())}
	if inputs.Len() == 1 {
		settings = slices.Insert(settings, 0, params.InputCol.To(inputs.Names()[0]))
	}
	for _, setting := range settings {
		candidate := stage.WithParams(stage.Params().With(setting, params.OutputCol.To(output))).(pipeline.Transformer)
		wiring, err := pipeline.NewModel(candidate).Wiring(inputs)
		if err == nil {
			return candidate, wiring[0].Inputs
		}
		if callee == nil || errors.Is(callee.Params().Err(), params.ErrInvalid) && candidate.Params().Err() == nil {
			callee = candidate
		}
	}
	return callee, nil
}

// A caller runs a stage's kernel on the live rows alone.
type caller struct {
	chunk   pipeline.Chunk
	live    []int
	columns []*colbuf.Column // the live rows of each argument, and then of the result
}

func (r *caller) call(s *cell, run pipeline.Kernel) error {
	if r.columns == nil {
		for _, in := range s.in {
			r.columns = append(r.columns, colbuf.New(in.Type()))
		}
		r.columns = append(r.columns, colbuf.New(s.out.Type()))
		r.chunk.Out = colbuf.Public[column.Column](r.columns[len(s.in):])
	}
	result := r.columns[len(s.in)]
	r.live = r.live[:0]
	for row := 0; len(s.guards) > 0 && row < s.rows; row++ {
		if s.isLive(row) {
			r.live = append(r.live, row)
		}
	}
	if len(s.guards) == 0 || len(r.live) == s.rows {
		r.chunk.Len, r.chunk.In = s.rows, colbuf.Public[column.Column](s.in)
		err := run(&r.chunk)
		*s.out, *result = *result, *s.out
		return err
	}
	if err := r.callOnLive(s, run); err != nil {
		return err
	}
	done := 0
	for start, end := range colbuf.Runs(r.live) {
		s.padWithNulls(start)
		if err := s.out.AppendRows(result, done, done+end-start); err != nil {
			return err
		}
		done += end - start
	}
	s.padWithNulls(s.rows)
	return nil
}

func (r *caller) callOnLive(s *cell, run pipeline.Kernel) error {
	if len(r.live) == 0 {
		return nil
	}
	for k, in := range s.in {
		r.columns[k].Reset()
		for start, end := range colbuf.Runs(r.live) {
			if err := r.columns[k].AppendRows(in, start, end); err != nil {
				return err
			}
		}
	}
	r.chunk.Len, r.chunk.In = len(r.live), colbuf.Public[column.Column](r.columns[:len(s.in)])
	return run(&r.chunk)
}

func (s *cell) padWithNulls(rows int) {
	for s.out.Len() < rows {
		s.out.AppendNull()
	}
}
