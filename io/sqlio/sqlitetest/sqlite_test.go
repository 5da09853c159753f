package sqlitetest

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/jsonio"
	"github.com/stagecraft/stagecraft/io/sqlio"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// database runs a script on a new database, and fails the test if that leaves a connection in use.
func database(t *testing.T, script string) *sql.DB {
	db := check.Must(sql.Open("sqlite", filepath.Join(t.TempDir(), "test.db")))
	check.Must(db.Exec(script))
	t.Cleanup(func() {
		check.Equal(t, db.Stats().InUse, 0)
		check.OK(t, db.Close())
	})
	return db
}

func open(db *sql.DB, query string, options ...sqlio.Option) (frame.Source, error) {
	return sqlio.Open(context.Background(), func(ctx context.Context) (*sql.Rows, error) { return db.QueryContext(ctx, query) }, options...)
}

func lines(source frame.Source, err error) (string, error) {
	var text bytes.Buffer
	if err == nil {
		err = jsonio.Encode(context.Background(), &text, source)
	}
	return strings.TrimSpace(text.String()), err
}

func TestValuesKeepTheirMeaningWhicheverRowIsFirst(t *testing.T) {
	db := database(t, `CREATE TABLE t (id BIGINT, x REAL, price DECIMAL(12, 2), code VARCHAR(9), ok BOOLEAN, day DATE, clock DATETIME, at TIMESTAMPTZ, raw BLOB);
		INSERT INTO t (id) VALUES (NULL);
		INSERT INTO t VALUES (9223372036854775807, 2, -0.1, '007', 1, '1969-07-20', '2024-03-31 02:30:00.5', '2024-03-31T02:30:00+02:00', x'ff00')`)
	const full = `{"id":9223372036854775807,"x":2.0,"price":-0.10,"code":"007","ok":true,"day":"1969-07-20",` +
		`"clock":"2024-03-31T02:30:00.5","at":"2024-03-31T00:30:00Z","raw":"/wA="}`
	const empty = `{"id":null,"x":null,"price":null,"code":null,"ok":null,"day":null,"clock":null,"at":null,"raw":null}`
	schema := check.Must(open(db, "SELECT * FROM t")).Schema()
	check.Equal(t, schema.Field(2).Type.String(), "decimal(12,2)")
	check.Equal(t, []bool{types.IsClockTime(schema.Field(6).Type), types.IsClockTime(schema.Field(7).Type)}, []bool{true, false})
	for rest, want := range map[string]string{"ORDER BY id": empty + "\n" + full, "ORDER BY id DESC": full + "\n" + empty, "WHERE 0": ""} {
		source := check.Must(open(db, "SELECT * FROM t "+rest))
		check.Equal(t, source.Schema().String(), schema.String())
		check.Equal(t, check.Must(lines(source, nil)), want)
	}
}

func stating(t types.DataType) sqlio.Option {
	return sqlio.WithTypes(check.Must(types.NewSchema(types.Field{Name: "v", Type: t})))
}

func TestADoubtfulValueIsAnErrorUntilItsTypeIsStated(t *testing.T) {
	for _, c := range []struct {
		declared, value, complaint string
		stated                     types.DataType
		want                       string
	}{
		{"INTEGER", "2.5", `row 2, column "v": "2.5" is no int64`, types.Double, "2.5"},
		{"INTEGER", "'n/a'", `"n/a" is no int64`, types.String, `"n/a"`},
		{"DECIMAL(5,2)", "1.005", "too many digits", types.Double, "1.005"},
		{"DECIMAL(5,2)", "1000", "too many digits", types.Int16, "1000"},
		{"NUMERIC", "1", `database type "NUMERIC"`, types.Uint8, "1"},
		{"", "3e6", `database type ""`, types.Int32, "3000000"},
		{"", "'12345678901234567890123456789012345678.91'", "sqlio.WithTypes", check.Must(types.Parse("decimal(40,2)")), "12345678901234567890123456789012345678.91"},
		{"DATE", "'2024-02-29 10:00:00'", "time of day", types.ClockTime, `"2024-02-29T10:00:00"`},
		{"DATETIME", "'2024-02-29 10:00:00+02:00'", "has an offset", types.Timestamp, `"2024-02-29T08:00:00Z"`},
		{"DATETIME", "'2024-02-29 10:00:00+02:00'", "has an offset", types.ClockTime, `"2024-02-29T10:00:00"`},
		{"TIMESTAMPTZ", "'2024-02-29 10:00:00'", "has no zone", types.Timestamp, `"2024-02-29T10:00:00Z"`},
		{"TEXT", "x'ff'", "not UTF-8", types.Bytes, `"/w=="`},
	} {
		db := database(t, "CREATE TABLE t (v "+c.declared+"); INSERT INTO t VALUES (NULL), ("+c.value+")")
		check.Error(t, check.Err(lines(open(db, "SELECT v FROM t"))), c.complaint)
		check.Equal(t, check.Must(lines(open(db, "SELECT v FROM t", stating(c.stated)))), `{"v":null}`+"\n"+`{"v":`+c.want+"}")
	}
	db := database(t, "")
	check.Error(t, check.Err(lines(open(db, "SELECT 9007199254740993 v", stating(types.Double)))), "would be rounded")
	check.Error(t, check.Err(open(db, "SELECT 1 v", stating(types.VectorType))), "cannot be read from a database as vector")
}

const counted = `CREATE TABLE t (n INTEGER);
	WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 8192) INSERT INTO t SELECT n FROM c`

func TestAFitOfTwoPassesRunsTheQueryAgain(t *testing.T) {
	db := database(t, counted)
	db.SetMaxOpenConns(1)
	p := pipeline.New(
		feature.Imputer.WithInputCol("n").WithOutputCol("filled"),
		feature.VectorAssembler.WithInputCols("filled").WithOutputCol("v"),
		feature.MaxAbsScaler.WithInputCol("v").WithOutputCol("scaled"))
	model := check.Must(p.Fit(t.Context(), check.Must(open(db, "SELECT n FROM t ORDER BY n"))))

	once := check.Must(sqlio.FromRows(check.Must(db.Query("SELECT n FROM t WHERE n = ?", 2048))))
	out := check.Must(frame.Collect(t.Context(), check.Must(model.Stream(once))))
	check.Equal(t, check.Must(frame.Values[types.Vector](out, "scaled")), []types.Vector{types.Dense(0.25)})

	_, err := p.Fit(t.Context(), check.Must(sqlio.FromRows(check.Must(db.Query("SELECT n FROM t")))))
	check.Equal(t, errors.Is(err, sqlio.ErrScanned), true)
}

func TestAScanStreamsAndNoticesWhatGoesWrong(t *testing.T) {
	db := database(t, counted)
	source := check.Must(open(db, "SELECT * FROM t"))
	check.Equal(t, check.Must(frame.Collect(t.Context(), source)).Len(), 8192)
	for f, err := range source.Scan(t.Context()) {
		check.OK(t, err)
		check.Equal(t, f.Len(), 4096)
		break
	}
	overflows := "SELECT abs(-9223372036854775807 - (n = 5000)) v FROM t"
	check.Error(t, check.Err(lines(open(db, overflows, stating(types.Int64)))), "integer overflow")
	check.Must(db.Exec("ALTER TABLE t RENAME n TO m"))
	check.Error(t, check.Err(frame.Collect(t.Context(), source)), "columns have changed")
}
