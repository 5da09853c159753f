package arrowio

import (
	"context"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/parallel"
	"github.com/stagecraft/stagecraft/io/internal/arrowipc"
	"github.com/stagecraft/stagecraft/io/internal/atomicfile"
	"github.com/stagecraft/stagecraft/io/internal/flat"
)

// The most that a record batch holds. A wide table gets more bytes, so that its columns are not tiny.
const (
	batchRows      = 1 << 16
	batchBytes     = 4 << 20
	bytesPerColumn = 8 << 10
)

// Write replaces the file at path with the rows of source, in one step: an error leaves the old
// file whole. It writes an IPC stream if path ends in ".arrows", and otherwise an IPC file.
func Write(ctx context.Context, path string, source frame.Source) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		return encode(ctx, w, source, !strings.EqualFold(filepath.Ext(path), ".arrows"))
	})
}

// Encode writes the rows of source to w as an IPC stream. After an error the stream has no end
// marker, so that its reader can tell.
func Encode(ctx context.Context, w io.Writer, source frame.Source) error {
	return encode(ctx, w, source, false)
}

func encode(ctx context.Context, w io.Writer, source frame.Source, asFile bool) error {
	table, err := flat.NewTable(source, func(arrow.DataType) bool { return true })
	if err != nil {
		return err
	}
	table.OneDictionary = asFile
	writer, err := arrowipc.NewWriter(w, table, asFile)
	if err != nil {
		return err
	}
	groups := func(ctx context.Context) iter.Seq2[flat.Group, error] {
		return table.Groups(ctx, batchRows, max(batchBytes, bytesPerColumn*len(table.Fields)))
	}
	j := joiner{fields: table.Fields}
	j.spare.New = func() any { return &joined{columns: make([]flat.Column, len(table.Fields))} }
	sent := make([]*flat.Column, len(table.Fields)) // the dictionaries that a stream's reader holds, by id
	for batch, err := range parallel.Map(ctx, flat.Workers(), groups, j.join) {
		if err != nil {
			return err
		}
		for id, values := range batch.dictionaries {
			if !asFile && values != sent[id] {
				writer.WriteDictionary(id, values)
				sent[id] = values
			}
		}
		if err := writer.WriteBatch(batch.rows, batch.columns); err != nil {
			return err
		}
		j.spare.Put(batch)
	}
	if asFile {
		for id, values := range table.Dictionaries() {
			writer.WriteDictionary(id, values)
		}
	}
	return writer.Close()
}

// A joiner makes one record batch of each group of rows.
type joiner struct {
	fields []arrow.Field
	spare  sync.Pool
}

type joined struct {
	rows         int
	columns      []flat.Column
	dictionaries []*flat.Column // one for each column of categories
}

func (j *joiner) join(_ context.Context, group flat.Group) (*joined, error) {
	out := j.spare.Get().(*joined)
	*out = joined{rows: group.Len, columns: out.columns}
	for k, field := range j.fields {
		if coding := group.Codings[k]; coding != nil {
			out.columns[k].JoinIndices(coding, group.Batches, k)
			out.dictionaries = append(out.dictionaries, coding.Values)
		} else if err := out.columns[k].Join(field.Type, group.Batches, k); err != nil {
			return nil, fmt.Errorf("column %q: %w", field.Name, err)
		}
	}
	return out, nil
}
