package parquet

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go/encoding/thrift"

	"github.com/stagecraft/stagecraft/io/internal/arrowipc"
	"github.com/stagecraft/stagecraft/io/internal/flat"
)

// encodeFooter returns the end of the file: meta, the table's metadata, and its schema for Arrow and
// for Spark. It fails if the reader would refuse that.
func (w *Writer) encodeFooter(meta *footer[encoded], sparkSchema flat.Text) (flat.Text, error) {
	schema, err := arrowipc.EncodeSchema(w.Fields, w.table)
	if err != nil {
		return flat.Text{}, err
	}
	pairs := []flat.Text{keyValue(arrowSchemaKey, inBase64(schema.Message())), keyValue(SparkSchemaKey, sparkSchema)}
	for _, key := range arrow.MetadataFrom(w.table.Metadata).Keys() {
		if value := w.table.Metadata[key]; utf8.ValidString(key) && utf8.ValidString(value) { // bytes stay in Arrow's schema alone
			pairs = append(pairs, keyValue(key, flat.Literal(value)))
		}
	}
	// The last two fields of the footer are added by hand, as the Thrift encoder would copy all their text.
	const metadataID, createdByID = 5, 6
	start := marshal(meta)
	text := flat.Concat(
		flat.Literal(start[:len(start)-1]), // without the byte that ends a struct
		inThrift(func(t thrift.Writer) {
			_ = t.WriteField(thrift.Field{ID: metadataID, Type: thrift.LIST})
			_ = t.WriteList(thrift.List{Size: int32(len(pairs)), Type: thrift.STRUCT})
		}),
		flat.Concat(pairs...),
		stringField(createdByID, flat.Literal("stagecraft")),
		endOfStruct)
	if text.Len > maxFooter {
		return flat.Text{}, fmt.Errorf("the file's footer would pass the limit of %d bytes; write fewer rows, columns or labels to each file", maxFooter)
	}
	return flat.Concat(text, flat.Literal(binary.LittleEndian.AppendUint32(nil, uint32(text.Len))), flat.Literal(magic)), nil
}

var endOfStruct = flat.Literal([]byte{byte(thrift.STOP)})

func keyValue(key string, value flat.Text) flat.Text {
	return flat.Concat(stringField(1, flat.Literal(key)), stringField(2, value), endOfStruct)
}

func stringField(id int16, value flat.Text) flat.Text {
	header := inThrift(func(t thrift.Writer) {
		_ = t.WriteField(thrift.Field{ID: id, Type: thrift.BINARY})
		_ = t.WriteLength(value.Len) // fails only far past the limit of a footer
	})
	return flat.Concat(header, value)
}

// inThrift returns the few bytes that write makes.
func inThrift(write func(thrift.Writer)) flat.Text {
	var data bytes.Buffer
	write(protocol.NewWriter(&data))
	return flat.Literal(data.Bytes())
}

func inBase64(text flat.Text) flat.Text {
	return flat.Text{Len: base64.StdEncoding.EncodedLen(text.Len), Write: func(w io.Writer) {
		encoder := base64.NewEncoder(base64.StdEncoding, w)
		text.Write(encoder)
		_ = encoder.Close()
	}}
}
