package feature

import (
	"github.com/stagecraft/stagecraft/feature/internal/sqleval"
	"github.com/stagecraft/stagecraft/feature/internal/sqlparse"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/registry"
)

// Expr computes a column from an expression in Spark SQL, such as "fare / (km + 0.1)". It may call
// any registered function by its key. The page on expressions has the language.
var Expr = stock.Register("expr", newSQLStage(bindExpr, parseExpr, Expression, params.OutputCol))

// Params of the stages that run SQL.
var (
	Expression = params.Required[string]("expr", "an expression in Spark SQL", params.NotEmpty())
	ANSI       = params.New("ansi", "follow Spark 4, where overflow, division by zero and a bad cast are errors, and not Spark 3", true)
)

func bindExpr(b *pipeline.Binder, settings sqleval.Settings) (pipeline.Kernel, error) {
	return sqleval.BindExpr(b, settings, Expression.Get(b.Params()), params.OutputCol.Get(b.Params()))
}

func parseExpr(p params.Set) (string, []*sqlparse.Expr, error) {
	e, err := sqlparse.ParseExpr(Expression.Get(p))
	return Expression.Get(p), []*sqlparse.Expr{e}, err
}

// An SQLStage runs SQL. It looks its calls up in the registry that it came from.
type SQLStage struct {
	pipeline.Base[*SQLStage]
	sqlDefinition
}

type sqlDefinition struct {
	bind     func(*pipeline.Binder, sqleval.Settings) (pipeline.Kernel, error)
	parse    func(params.Set) (text string, expressions []*sqlparse.Expr, err error)
	registry *registry.Registry
}

func newSQLStage(bind func(*pipeline.Binder, sqleval.Settings) (pipeline.Kernel, error),
	parse func(params.Set) (string, []*sqlparse.Expr, error), own ...params.Decl,
) *SQLStage {
	return sqlDefinition{bind, parse, registry.Default}.with(params.NewSet(append(own, ANSI, TimeZone)...))
}

func (d sqlDefinition) with(set params.Set) *SQLStage {
	return &SQLStage{pipeline.NewBase(set, d.with), d}
}

// Bind implements [pipeline.Transformer].
func (s *SQLStage) Bind(b *pipeline.Binder) (pipeline.Kernel, error) {
	zone, err := loadTimeZone(b.Params())
	if err != nil {
		return nil, err
	}
	return s.bind(b, sqleval.Settings{Registry: s.registry, Zone: zone, ANSI: ANSI.Get(b.Params())})
}

// WithRegistry implements [registry.Caller].
func (s *SQLStage) WithRegistry(r *registry.Registry) pipeline.Stage {
	return sqlDefinition{s.bind, s.parse, r}.with(s.Params())
}

// Calls implements [registry.Caller]. Its error wraps errors.ErrUnsupported for SQL that is valid,
// but cannot run here.
func (s *SQLStage) Calls() ([]string, error) {
	text, expressions, err := s.parse(s.Params())
	if err != nil {
		return nil, err
	}
	return sqleval.Calls(s.registry, text, expressions)
}
