package feature

import (
	"github.com/stagecraft/stagecraft/feature/internal/sqleval"
	"github.com/stagecraft/stagecraft/feature/internal/sqlparse"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
)

// SQLTransformer runs a statement such as "SELECT *, a + b AS sum FROM __THIS__ WHERE a > 0", whose
// expressions are those of [Expr]. Only the selected columns are left. Joins, groups, windows and
// subqueries are refused.
var SQLTransformer = stock.Register("SQLTransformer", newSQLStage(bindStatement, parseStatement, Statement))

// Statement is the param of [SQLTransformer].
var Statement = params.Required[string]("statement", "a SELECT from __THIS__, perhaps with WHERE", params.NotEmpty())

func bindStatement(b *pipeline.Binder, settings sqleval.Settings) (pipeline.Kernel, error) {
	return nil, sqleval.BindSelect(b, settings, Statement.Get(b.Params()))
}

func parseStatement(p params.Set) (string, []*sqlparse.Expr, error) {
	statement, err := sqlparse.ParseSelect(Statement.Get(p))
	return Statement.Get(p), statement.Expressions(), err
}
