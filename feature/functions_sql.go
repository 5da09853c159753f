package feature

import (
	"fmt"

	"github.com/stagecraft/stagecraft/feature/internal/sqleval"
	"github.com/stagecraft/stagecraft/feature/internal/sqlparse"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
)

// Arguments is the param of a function of SQL's that is used as a stage, under a key such as "sql.substring".
var Arguments = params.New("args", `the arguments after the input columns, in SQL, such as "1, 3"`, "")

func init() {
	for _, name := range sqleval.Names() {
		stock.Register(sqleval.Prefix+name, sqlFunction(name))
	}
}

func sqlFunction(name string) *SQLStage {
	return newSQLStage(func(b *pipeline.Binder, settings sqleval.Settings) (pipeline.Kernel, error) {
		p := b.Params()
		columns, several := params.InputCols.Lookup(p)
		if column, single := params.InputCol.Lookup(p); single && several {
			return nil, fmt.Errorf("%w: both inputCol and inputCols are set; set one", params.ErrInvalid)
		} else if single {
			columns = []string{column}
		}
		return sqleval.BindFunction(b, settings, name, columns, Arguments.Get(p), params.OutputCol.Get(p))
	}, parseArguments, params.InputCol.Optional(), params.InputCols.Optional(), params.OutputCol, Arguments)
}

func parseArguments(p params.Set) (string, []*sqlparse.Expr, error) {
	list, err := sqlparse.ParseList(Arguments.Get(p))
	return Arguments.Get(p), list, err
}
