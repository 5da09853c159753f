// Package sqlio reads the result of a query of package database/sql as a stream of frames.
//
// A column's type comes from the type that the database declares for it, and never from its values.
//
//	integers             int64; uint64 for an unsigned BIGINT
//	REAL, FLOAT, DOUBLE  double
//	DECIMAL(p,s)         decimal(p,s), with every digit
//	TIMESTAMPTZ          timestamp
//	TIMESTAMP, DATETIME  [types.ClockTime], a timestamp without a zone
//	DATE, BOOLEAN        date, boolean
//	text, BLOB, BYTEA    string, bytes
//
// Any other column needs [WithTypes]: a NUMERIC without a scale, say, or an expression in SQLite.
// NULL is null. A value that its column's type cannot hold is an error that names its row.
package sqlio

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/types"
)

// An Option changes how a result is read.
type Option func(*options)

type options struct{ stated *types.Schema }

// WithTypes gives the types of the columns that schema names, in place of the database's. It may
// name others too, as a model's inputs do. In a column that it makes a timestamp, a time without
// a zone is in UTC. In one that it makes a [types.ClockTime], a time reads as in its own zone.
func WithTypes(schema *types.Schema) Option { return func(o *options) { o.stated = schema } }

// ErrScanned is the error of a second scan of the source that [FromRows] returns.
var ErrScanned = errors.New("these *sql.Rows have been read, and cannot be read again; " +
	"a fit may need several scans, so use sqlio.Open, which runs the query for each")

// Open returns the source of a query's rows. It calls query now, to learn the columns, and again
// for each scan, and closes what that returns. A fit may scan several times and needs the same rows
// in the same order, so give the query an ORDER BY, and a transaction if the table may change.
func Open(ctx context.Context, query func(context.Context) (*sql.Rows, error), options ...Option) (frame.Source, error) {
	rows, err := query(ctx)
	if err != nil {
		return nil, err
	}
	first, err := describe(rows, options)
	if err := errors.Join(err, rows.Close()); err != nil {
		return nil, err
	}
	return first.source(func(ctx context.Context) (*sql.Rows, error) {
		rows, err := query(ctx)
		if err != nil {
			return nil, err
		}
		again, err := describe(rows, options)
		if err == nil && !slices.EqualFunc(again.schema.Fields(), first.schema.Fields(), types.Field.Equal) {
			err = errors.New("the query's columns have changed since it was opened")
		}
		if err != nil {
			return nil, errors.Join(err, rows.Close())
		}
		return rows, nil
	}), nil
}

// FromRows returns the source of the rows that are left in rows. It can be scanned once, which is
// enough to transform or to collect it, and that closes rows. If it is never scanned, the caller must.
func FromRows(rows *sql.Rows, options ...Option) (frame.Source, error) {
	r, err := describe(rows, options)
	if err != nil {
		return nil, errors.Join(err, rows.Close())
	}
	var scanned atomic.Bool
	return r.source(func(context.Context) (*sql.Rows, error) {
		if scanned.Swap(true) {
			return nil, ErrScanned
		}
		return rows, nil
	}), nil
}

// A result is the columns of a query.
type result struct {
	schema  *types.Schema
	readers []reader
}

func describe(rows *sql.Rows, settings []Option) (*result, error) {
	var o options
	for _, set := range settings {
		set(&o)
	}
	columns, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	fields, readers := make([]types.Field, len(columns)), make([]reader, len(columns))
	for i, column := range columns {
		t, isStated := o.typeOf(column)
		if t == nil {
			return nil, fmt.Errorf("column %q has the database type %q, which does not settle its type here; give one with sqlio.WithTypes",
				column.Name(), column.DatabaseTypeName())
		}
		fields[i], readers[i] = types.Field{Name: column.Name(), Type: t}, newReader(t, isStated)
		if readers[i] == nil {
			return nil, fmt.Errorf("column %q cannot be read from a database as %s", column.Name(), t)
		}
	}
	schema, err := types.NewSchema(fields...)
	return &result{schema, readers}, err
}

func (o options) typeOf(column *sql.ColumnType) (t types.DataType, isStated bool) {
	if o.stated != nil {
		if field, ok := o.stated.Lookup(column.Name()); ok {
			return plain(field.Type), true
		}
	}
	return declaredType(column), false
}

func (r *result) source(open func(context.Context) (*sql.Rows, error)) frame.Source {
	return frame.NewSource(r.schema, func(ctx context.Context) iter.Seq2[*frame.Frame, error] {
		return func(yield func(*frame.Frame, error) bool) {
			rows, err := open(ctx)
			if err != nil {
				yield(nil, err)
				return
			}
			defer func() { _ = rows.Close() }() // after the last row, Err has reported its error
			for before := 0; ; {
				f, isLast, err := r.readFrame(rows, before)
				if err == nil && f.Len() == 0 {
					return
				}
				if !yield(f, err) || err != nil || isLast {
					return
				}
				before += f.Len()
			}
		}
	})
}

// A frame ends when it reaches either of these.
const frameRows, frameBytes = 4096, 16 << 20

// readFrame reads the next rows, which follow a number of earlier ones.
func (r *result) readFrame(rows *sql.Rows, before int) (f *frame.Frame, isLast bool, err error) {
	builder := array.NewRecordBuilder(memory.DefaultAllocator, r.schema.Arrow())
	values, targets := make([]any, len(r.readers)), make([]any, len(r.readers))
	for i := range values {
		targets[i] = &values[i]
	}
	for row, bytes := 0, 0; row < frameRows && bytes < frameBytes; row++ {
		isLast = !rows.Next()
		if isLast {
			break
		}
		if err := rows.Scan(targets...); err != nil {
			return nil, false, err
		}
		for i, value := range values {
			if value == nil {
				builder.Field(i).AppendNull()
			} else if err := r.readers[i](builder.Field(i), value); err != nil {
				field := r.schema.Field(i)
				return nil, false, fmt.Errorf("row %d, column %q: %.80q is no %s: %w", before+row+1, field.Name, asText(value), field.Type, err)
			}
			bytes += sizeOf(value)
		}
	}
	if err := rows.Err(); err != nil {
		return nil, false, err
	}
	f, err = frame.FromArrow(r.schema.Arrow(), builder.NewRecordBatch())
	return f, isLast, err
}

func sizeOf(value any) int {
	switch value := value.(type) {
	case string:
		return len(value)
	case []byte:
		return len(value)
	}
	return 8
}
