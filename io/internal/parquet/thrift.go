// Package parquet turns Parquet files into Arrow arrays and back.
//
// parquet-go supplies the format's types, Thrift and the value encodings. Pages and nesting are
// handled here, so that values go straight between pages and Arrow buffers, on all cores, and so
// that every size that a file claims is checked before it is allocated.
package parquet

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// These structs are the parts of parquet.thrift that are used. Those of package format would keep
// the statistics of every column chunk, and cannot tell a checksum of zero from none.

type footer[G any] struct {
	Version   int32                              `thrift:"1,required"`
	Schema    thrift.Slice[format.SchemaElement] `thrift:"2,required"`
	Rows      int64                              `thrift:"3,required"`
	Groups    thrift.Slice[G]                    `thrift:"4,required"`
	Metadata  thrift.Slice[format.KeyValue]      `thrift:"5,optional"`
	CreatedBy string                             `thrift:"6,optional"`
	Cipher    thrift.Null[struct{}]              `thrift:"8,optional"`
}

type rowGroup struct {
	Columns thrift.Slice[columnChunk] `thrift:"1,required"`
	Bytes   int64                     `thrift:"2,required"`
	Rows    int64                     `thrift:"3,required"`
}

type columnChunk struct {
	File   string `thrift:"1,optional"`
	Offset int64  `thrift:"2,writezero"`
	Chunk  chunk  `thrift:"3,required"`
}

type chunk struct {
	Type             format.Type                   `thrift:"1,required"`
	Encodings        thrift.Slice[format.Encoding] `thrift:"2,required"`
	Path             thrift.Slice[string]          `thrift:"3,required"`
	Codec            format.CompressionCodec       `thrift:"4,required"`
	Levels           int64                         `thrift:"5,required"`
	Size             int64                         `thrift:"6,required"`
	PackedSize       int64                         `thrift:"7,required"`
	DataOffset       int64                         `thrift:"9,required"`
	DictionaryOffset int64                         `thrift:"11,optional"`
}

type pageHeader struct {
	Type       format.PageType                          `thrift:"1,required"`
	Size       int32                                    `thrift:"2,required"`
	PackedSize int32                                    `thrift:"3,required"`
	CRC        thrift.Null[int32]                       `thrift:"4,optional"`
	V1         thrift.Null[dataHeader]                  `thrift:"5,optional"`
	Dictionary thrift.Null[format.DictionaryPageHeader] `thrift:"7,optional"`
	V2         thrift.Null[format.DataPageHeaderV2]     `thrift:"8,optional"`
}

type dataHeader struct {
	Levels      int32           `thrift:"1,required"`
	Encoding    format.Encoding `thrift:"2,required"`
	DefEncoding format.Encoding `thrift:"3,required"`
	RepEncoding format.Encoding `thrift:"4,required"`
}

// encoded is a struct that is already in Thrift's form. A writer keeps its row groups so, to
// spend little memory on a long file.
type encoded []byte

func (encoded) Type() thrift.Type                                   { return thrift.STRUCT }
func (encoded) NullFunc() thrift.NullFunc                           { return reflect.Value.IsNil }
func (encoded) DecodeFunc(thrift.DecodeFuncCache) thrift.DecodeFunc { return nil }

func (encoded) EncodeFunc(thrift.EncodeFuncCache) thrift.EncodeFunc {
	return func(w thrift.Writer, v reflect.Value, _ thrift.Flags) error {
		_, err := w.Writer().Write(v.Bytes())
		return err
	}
}

var protocol thrift.CompactProtocol

func marshal(v any) []byte {
	data, _ := thrift.Marshal(&protocol, v) // cannot fail for these types
	return data
}

// unmarshal decodes the start of data into v, which may then point into it, and returns the bytes used.
func unmarshal(data []byte, v any) (int, error) {
	r := &shallowReader{BytesReader: protocol.NewReaderFromBytes(data), open: []int32{1}}
	err := thrift.NewDecoder(r).Decode(v)
	return r.BytesRead(), err
}

// A shallowReader refuses nesting that Parquet does not have. The decoder skips unknown fields by
// recursion, so a long run of them would overflow its stack, which cannot be recovered from.
type shallowReader struct {
	thrift.BytesReader
	open []int32 // for each level of nesting, the structs that have yet to end
}

var errNesting = errors.New("its structures nest as Parquet's never do")

func (r *shallowReader) enter(structs int32) error {
	const maxNesting = 32
	r.open = append(r.open, structs)
	if len(r.open) > maxNesting {
		return errNesting
	}
	return nil
}

func (r *shallowReader) ReadField() (thrift.Field, error) {
	field, err := r.BytesReader.ReadField()
	switch last := len(r.open) - 1; {
	case err != nil:
	case field.Type == thrift.STRUCT:
		err = r.enter(1)
	case field.Type == thrift.MAP || field.Type == thrift.SET || last < 0:
		err = errNesting
	case field.Type == thrift.STOP:
		r.open[last]--
		if r.open[last] == 0 {
			r.open = r.open[:last]
		}
	}
	return field, err
}

func (r *shallowReader) ReadList() (thrift.List, error) {
	list, err := r.BytesReader.ReadList()
	switch {
	case err != nil || list.Size == 0:
	case list.Type == thrift.STRUCT:
		err = r.enter(list.Size)
	case list.Type == thrift.LIST || list.Type == thrift.MAP || list.Type == thrift.SET:
		err = errNesting
	}
	return list, err
}

// Discard is how the decoder skips bytes.
func (r *shallowReader) Discard(n int) (int, error) {
	return r.BytesReader.(interface{ Discard(int) (int, error) }).Discard(n)
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("the file is damaged: "+format, args...)
}

// catch reports a panic, from a decoder or from arrow-go's checks, as damage.
func catch(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged("%v", cause)
	}
}
