package feature_test

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/parquetio"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

var sqlCases = flag.String("sql", "testdata/sql", "a folder that testdata/sql/generate.py wrote")

// An sqlCase is what Spark made of an expression. Values are cast to text, and listed by row.
type sqlCase struct {
	Expr, Zone, Type string
	ANSI             bool
	Refused, Fails   bool
	Values           map[int]*string
	Failing          []int
}

func readSQLCases(t testing.TB) (cases []sqlCase) {
	file := check.Must(os.Open(*sqlCases + "/cases.jsonl.gz"))
	defer file.Close()
	for d := json.NewDecoder(check.Must(gzip.NewReader(file))); d.More(); {
		var c sqlCase
		check.OK(t, d.Decode(&c))
		cases = append(cases, c)
	}
	return cases
}

// readSQLTable returns the table ten times over in one batch, since a long chunk takes other paths.
func readSQLTable(t testing.TB) *frame.Frame {
	table := check.Must(parquetio.Read(t.Context(), *sqlCases+"/table.parquet"))
	long := frame.Batch{Len: 10 * table.Len()}
	for _, values := range table.Batches()[0].Columns {
		long.Columns = append(long.Columns, check.Must(array.Concatenate(slices.Repeat([]arrow.Array{values}, 10), memory.DefaultAllocator)))
	}
	return check.Must(frame.FromBatches(table.Schema(), long))
}

// run returns the type of the expression, and its values as text.
func (c sqlCase) run(t *testing.T, table *frame.Frame) (string, []*string, error) {
	stage := feature.SQLTransformer.With(feature.ANSI.To(c.ANSI), feature.TimeZone.To(c.Zone),
		feature.Statement.To(fmt.Sprintf("SELECT %s AS result, CAST(result AS STRING) AS text FROM __THIS__", c.Expr)))
	out, err := stage.Transform(t.Context(), table)
	if err != nil {
		return "", nil, err
	}
	return sparkName(out.Schema().Field(0).Type), check.Must(frame.Values[*string](out, "text")), nil
}

func sparkName(t types.DataType) string {
	if types.IsClockTime(t) {
		return "timestamp_ntz"
	}
	return strings.NewReplacer("int8", "tinyint", "int16", "smallint", "int32", "int", "int64", "bigint", "null", "void").Replace(t.String())
}

// agrees allows doubles to differ in their last bits, as Java's and Go's logarithms and powers do.
func (c sqlCase) agrees(kind string, got, want *string) bool {
	if got == nil || want == nil || *got == *want || kind != "double" && kind != "float" {
		return got == want || got != nil && want != nil && *got == *want
	}
	bits := map[string]int{"float": 32, "double": 64}[kind]
	x, y := check.Must(strconv.ParseFloat(*got, bits)), check.Must(strconv.ParseFloat(*want, bits))
	return x != 0 && math.Abs(x-y) <= 1e-14*math.Abs(x) && !math.IsInf(x, 0)
}

func (c sqlCase) compare(t *testing.T, table *frame.Frame) error {
	kind, values, err := c.run(t, table)
	switch {
	case c.Fails && err == nil:
		return errors.New("it succeeds, but fails in Spark")
	case !c.Fails && err != nil:
		return err
	case !c.Fails && kind != c.Type:
		return fmt.Errorf("its type is %s, want %s", kind, c.Type)
	}
	for _, row := range c.Failing {
		if _, _, err := c.run(t, table.Slice(row, row+1)); !errors.As(err, new(*pipeline.StageError)) {
			return fmt.Errorf("row %d gives the error %v, but fails in Spark", row, err) //nolint:errorlint // It may be nil.
		}
	}
	for row, want := range c.Values {
		kind, alone, err := c.run(t, table.Slice(row, row+1))
		if err != nil {
			return fmt.Errorf("row %d alone: %w", row, err)
		}
		if !c.agrees(kind, alone[0], want) || values != nil && !c.agrees(kind, values[len(values)/10*9+row], want) {
			return fmt.Errorf("row %d gives %s, want %s", row, check.Must(json.Marshal(alone[0])), check.Must(json.Marshal(want)))
		}
	}
	return nil
}

// differsOnPurpose reports whether a difference is one that docs/expressions.md lists.
func (c sqlCase) differsOnPurpose(difference error) bool {
	has := func(part string) bool { return strings.Contains(c.Expr, part) }
	says := func(part string) bool { return strings.Contains(difference.Error(), part) }
	return !c.ANSI && says("only loosely") || // it is Spark 3 that refuses this, and the cases are from Spark 4
		has("from_unixtime(") && (says("9007199254740993") || says("row 5 ")) || // Spark wraps around
		has("regexp_replace") && says("😀") || // Java finds an empty match between the halves of a character
		has(`LIKE 'a\\a'`) || // a bad pattern is refused at bind, even for rows that are null
		c.Expr == "(',' || log2(1e-2))" // the last digit of a logarithm, in text
}

func TestExpressionsAgreeWithSpark(t *testing.T) {
	table, compared := readSQLTable(t), 0
	for _, c := range readSQLCases(t) {
		if c.Refused { // we may take more than Spark does
			continue
		}
		compared++
		if err := c.compare(t, table); err != nil && !c.differsOnPurpose(err) {
			t.Errorf("%s (ansi %v, %s): %v", c.Expr, c.ANSI, c.Zone, err)
		}
	}
	if compared < 100 {
		t.Errorf("only %d expressions were compared", compared)
	}
}
