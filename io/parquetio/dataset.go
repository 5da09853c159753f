package parquetio

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/parallel"
	"github.com/stagecraft/stagecraft/io/internal/colscan"
	"github.com/stagecraft/stagecraft/io/internal/flat"
	"github.com/stagecraft/stagecraft/io/internal/parquet"
	"github.com/stagecraft/stagecraft/types"
)

// A dataset is one table in one or more files.
type dataset struct {
	fsys       fs.FS
	progress   func(done, total int64)
	parts      []*part
	size       int64
	keys       []string // of the partition folders, from the outside in
	partitions map[string]*partition
	schema     *types.Schema
}

// A part is one of the files.
type part struct {
	name     string
	info     fs.FileInfo
	folders  []string // its value for each key
	checksum uint32   // of its footer
	index    *colscan.RangeIndex
}

// open finds the files and settles the schema: every column that any of them has, and then the partitions.
func (d *dataset) open(ctx context.Context, name string) error {
	if err := d.find(name, nil, nil, 0); err != nil {
		return err
	}
	if len(d.parts) == 0 {
		return fmt.Errorf("%s holds no Parquet file", name)
	}
	columns, i := union{positions: map[string]int{}}, 0
	for schema, err := range parallel.Map(ctx, 0, colscan.Each(d.parts), d.readSchema) {
		if err != nil {
			return err
		}
		if err := columns.add(schema, d.parts[i].name); err != nil {
			return err
		}
		i++
	}
	d.partitions = map[string]*partition{}
	for k, key := range d.keys {
		texts := make([]string, len(d.parts))
		for i, p := range d.parts {
			texts[i] = p.folders[k]
		}
		d.partitions[key] = newPartition(texts)
		if _, stored := columns.positions[key]; !stored { // Polars keeps the column in the files too
			columns.fields = append(columns.fields, types.Field{Name: key, Type: d.partitions[key].typ})
		}
	}
	var err error
	d.schema, err = columns.first.Derive(columns.fields...)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (d *dataset) readSchema(_ context.Context, p *part) (schema *types.Schema, err error) {
	err = d.read(p, func(file *parquet.File) (err error) {
		p.checksum = file.Checksum
		stored, err := schemaOf(file)
		if err != nil {
			return err
		}
		schema, p.index, err = colscan.TakeRangeIndex(stored, func(index *colscan.RangeIndex) bool {
			// Among several files, a range with no name only says where the table was cut.
			return index.Len() == file.Rows && (index.Name != nil || len(d.parts) == 1)
		})
		return err
	})
	return schema, err
}

// read calls use while a file is open, and adds its name to an error.
func (d *dataset) read(p *part, use func(*parquet.File) error) error {
	handle, err := d.fsys.Open(p.name)
	if err != nil {
		return err
	}
	defer handle.Close()
	if info, err := handle.Stat(); err != nil {
		return err
	} else if info.Size() != p.info.Size() || !info.ModTime().Equal(p.info.ModTime()) {
		return colscan.Changed(p.name)
	}
	input, ok := handle.(io.ReaderAt)
	if !ok {
		var data []byte
		data, err = io.ReadAll(handle)
		input = bytes.NewReader(data)
	}
	var file *parquet.File
	if err == nil {
		file, err = parquet.Open(input, p.info.Size())
	}
	if err == nil && d.schema != nil && file.Checksum != p.checksum {
		return colscan.Changed(p.name)
	}
	if err == nil {
		err = use(file)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", p.name, err)
	}
	return nil
}

func (d *dataset) Schema() *types.Schema { return d.schema }

func (d *dataset) Scan(ctx context.Context, columns ...string) iter.Seq2[*frame.Frame, error] {
	return func(yield func(*frame.Frame, error) bool) {
		if err := colscan.Run(ctx, d.schema, columns, d.pieces, d.size, d.progress, yield); err != nil {
			yield(nil, err)
		}
	}
}

func (d *dataset) pieces(ctx context.Context, positions []int) iter.Seq2[colscan.Piece, error] {
	return func(yield func(colscan.Piece, error) bool) {
		var before int64
		for i, p := range d.parts {
			more := true
			err := d.read(p, func(file *parquet.File) error {
				stored, sources := d.locate(file, p.index, positions)
				for piece, err := range p.index.Extend(file.Pieces)(ctx, stored) {
					if err != nil {
						return err
					}
					load := func() (frame.Batch, error) {
						batch, err := piece.Load()
						if err == nil {
							batch, err = d.complete(batch, i, positions, sources)
						}
						if err != nil {
							return batch, fmt.Errorf("%s: %w", p.name, err)
						}
						return batch, nil
					}
					more = yield(colscan.Piece{Load: load, Done: before + piece.Done}, nil)
					if !more {
						break
					}
				}
				return nil
			})
			if err != nil {
				yield(colscan.Piece{}, err)
				return
			}
			if !more {
				return
			}
			before += p.info.Size()
		}
	}
}

// locate finds the wanted columns in one file. Stored lists the file's own positions of those that it
// has. Sources gives, for each wanted column, its place in stored, or -1 if the file lacks it.
func (d *dataset) locate(file *parquet.File, index *colscan.RangeIndex, positions []int) (stored, sources []int) {
	inFile := map[string]int{}
	for k, field := range file.Fields {
		if field.Type.ID() != arrow.NULL {
			inFile[field.Name] = k
		}
	}
	if index != nil {
		inFile[index.Column] = index.Position
	}
	sources = slices.Repeat([]int{-1}, len(positions))
	for i, position := range positions {
		if k, ok := inFile[d.schema.Field(position).Name]; ok {
			sources[i] = len(stored)
			stored = append(stored, k)
		}
	}
	return stored, sources
}

// complete adds to a batch of part i the columns that its file lacks: from its folders, or else as nulls.
func (d *dataset) complete(batch frame.Batch, i int, positions, sources []int) (frame.Batch, error) {
	arrays := make([]arrow.Array, len(positions))
	for k, source := range sources {
		field := d.schema.Field(positions[k])
		switch partition := d.partitions[field.Name]; {
		case source >= 0 && arrow.TypeEqual(batch.Columns[source].DataType(), field.Type.Arrow()):
			arrays[k] = batch.Columns[source]
		case source >= 0: // the union has loosened its type
			var loose flat.Column
			if err := loose.Join(field.Type.Arrow(), []frame.Batch{batch}, source); err != nil {
				return batch, err
			}
			arrays[k] = array.MakeFromData(loose.Arrow())
		case partition != nil && field.Type.Kind() != types.KindNull:
			repeated, err := frame.New(partition.repeat(i, batch.Len))
			if err != nil {
				return batch, err
			}
			arrays[k] = repeated.Batches()[0].Columns[0]
		default:
			arrays[k] = array.MakeArrayOfNull(memory.NewGoAllocator(), field.Type.Arrow(), batch.Len)
		}
	}
	return frame.Batch{Len: batch.Len, Columns: arrays}, nil
}
