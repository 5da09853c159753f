package sparkio_test

import (
	"errors"
	"testing"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/sparkio"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

func loadStatement(version, statement string, options ...sparkio.Option) (*pipeline.Model, error) {
	return sparkio.LoadFS(bare("feature.SQLTransformer", version, `"statement":"`+statement+`"`).fs(), ".", options...)
}

func TestASavedStatementNeedsNoMapping(t *testing.T) {
	model := check.Must(sparkio.LoadFS(archive(), "custom/model", sparkio.WithStage("Cap", "test.cap")))
	sameColumns(t, check.Must(model.Transform(t.Context(), readTable(archive(), "rows"))), readTable(archive(), "custom/expected"))
}

func TestTheVersionOfSparkDecidesANSIMode(t *testing.T) {
	const statement = "SELECT 6 / x AS y FROM __THIS__"
	rows := check.Must(frame.New(frame.Col("x", []int32{4, 0})))
	out := check.Must(check.Must(loadStatement("3.5.5", statement)).Transform(t.Context(), rows))
	check.Equal(t, check.Must(frame.Values[*float64](out, "y")), []*float64{new(1.5), nil})
	check.Error(t, check.Err(check.Must(loadStatement("4.1.2", statement)).Transform(t.Context(), rows)), "row 2", "division by zero")
}

func TestAStatementThatCannotRunSaysWhy(t *testing.T) {
	check.Error(t, check.Err(loadStatement("4.1.2", "SELECT x FROM __THIS__ GROUP BY x")), "GROUP BY is not supported", "--map")

	const statement = "SELECT half(x) AS y FROM __THIS__"
	missing, _ := errors.AsType[*registry.MissingError](check.Err(loadStatement("4.1.2", statement)))
	check.Equal(t, missing.Keys, []string{"half"})

	r := registry.Default.Clone()
	registry.RegisterIn(r, "half", unary.New(types.Double, func(x float64) float64 { return x / 2 }))
	model := check.Must(loadStatement("4.1.2", statement, sparkio.WithRegistry(r)))
	out := check.Must(model.Transform(t.Context(), check.Must(frame.New(frame.Col("x", []int32{3})))))
	check.Equal(t, check.Must(frame.Values[float64](out, "y")), []float64{1.5})
}
