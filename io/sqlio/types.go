package sqlio

import (
	"database/sql"
	"fmt"
	"regexp"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/stagecraft/stagecraft/types"
)

// byName has the types that SQLite, PostgreSQL, MySQL, SQL Server and DuckDB name.
var byName = func() map[string]types.DataType {
	all := map[string]types.DataType{}
	for list, t := range map[string]types.DataType{
		"INT,INTEGER,TINYINT,SMALLINT,MEDIUMINT,BIGINT,INT2,INT4,INT8,UTINYINT,USMALLINT,UINTEGER": types.Int64,
		"UNSIGNED TINYINT,UNSIGNED SMALLINT,UNSIGNED MEDIUMINT,UNSIGNED INT":                       types.Int64,

		"UNSIGNED BIGINT,UBIGINT":                          types.Uint64,
		"REAL,FLOAT,FLOAT4,FLOAT8,DOUBLE,DOUBLE PRECISION": types.Double,
		"BOOL,BOOLEAN":                                     types.Bool,
		"DATE":                                             types.Date,

		"TIMESTAMP,TIMESTAMP WITHOUT TIME ZONE,DATETIME,DATETIME2,SMALLDATETIME": types.ClockTime,
		"TIMESTAMPTZ,TIMESTAMP WITH TIME ZONE,DATETIMEOFFSET":                    types.Timestamp,
		"TEXT,TINYTEXT,MEDIUMTEXT,LONGTEXT,NTEXT,CLOB,ENUM,JSON,JSONB":           types.String,
		"CHAR,CHARACTER,NCHAR,BPCHAR,VARCHAR,NVARCHAR,CHARACTER VARYING":         types.String,
		"BLOB,TINYBLOB,MEDIUMBLOB,LONGBLOB,BYTEA,BINARY,VARBINARY":               types.Bytes,
	} {
		for name := range strings.SplitSeq(list, ",") {
			all[name] = t
		}
	}
	return all
}()

var sizes = regexp.MustCompile(`\s*\(([^)]*)\)`)

// declaredType returns the type for a column's declared one, or nil. It does not ask for the column's
// ScanType, which SQLite's drivers take from the first row.
func declaredType(column *sql.ColumnType) types.DataType {
	declared := strings.ToUpper(column.DatabaseTypeName())
	name := sizes.ReplaceAllString(declared, "")
	if name != "DECIMAL" && name != "NUMERIC" {
		return byName[name]
	}
	var digits string
	if match := sizes.FindStringSubmatch(declared); match != nil {
		digits = strings.ReplaceAll(match[1], " ", "")
	} else if precision, scale, ok := column.DecimalSize(); ok {
		digits = fmt.Sprintf("%d,%d", precision, scale)
	}
	if !strings.Contains(digits, ",") {
		digits += ",0"
	}
	t, err := types.Parse("decimal(" + digits + ")")
	if err != nil || t.Err() != nil {
		return nil
	}
	return plain(t)
}

// plain returns t in the storage that a reader writes. For a decimal that is the one that Spark reads, if it fits.
func plain(t types.DataType) types.DataType {
	d, isDecimal := t.Arrow().(arrow.DecimalType)
	switch {
	case isDecimal && d.GetPrecision() <= decimal128.MaxPrecision:
		return types.FromArrow(&arrow.Decimal128Type{Precision: d.GetPrecision(), Scale: d.GetScale()})
	case isDecimal:
		return t
	}
	return types.Plain(t)
}
