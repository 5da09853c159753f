package worker

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"iter"
	"net"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/types"
)

// errNoMessage is the end of a worker's input, between two messages.
var errNoMessage = errors.New("the input ends where a message should start")

func (w *worker) receive() ([]byte, error) {
	var size int64
	var message bytes.Buffer // grows with what arrives, whatever the size claims
	err := binary.Read(w.in, binary.LittleEndian, &size)
	switch {
	case errors.Is(err, io.EOF):
		return nil, errNoMessage
	case err == nil && size < 0:
		err = errors.New("its length is negative")
	case err == nil:
		_, err = io.CopyN(&message, w.in, size)
	}
	if err != nil {
		return nil, fmt.Errorf("a message is cut short or damaged: %w", err)
	}
	return message.Bytes(), nil
}

func (w *worker) reply(message []byte) error {
	parts := net.Buffers{binary.LittleEndian.AppendUint64(nil, uint64(len(message))), message}
	_, err := parts.WriteTo(w.out)
	return err
}

// replyColumns replies with a list of names, which is not null even if it is nil.
func (w *worker) replyColumns(names []string) error {
	list, err := json.Marshal(names)
	if err != nil {
		return err
	}
	return w.reply(list)
}

func (w *worker) replySchema(schema *types.Schema) error {
	var stream bytes.Buffer
	if err := ipc.NewWriter(&stream, ipc.WithSchema(schema.Arrow())).Close(); err != nil {
		return err
	}
	return w.reply(stream.Bytes())
}

func receiveStage[S any](w *worker, read func(io.Reader, ...modelio.Option) (*S, error)) (*S, error) {
	file, err := w.receive()
	if err != nil {
		return nil, err
	}
	return read(bytes.NewReader(file))
}

// receiveJob returns what most steps start with: a model or a pipeline, and the table's schema.
func receiveJob[S any](w *worker, read func(io.Reader, ...modelio.Option) (*S, error)) (*S, *types.Schema, error) {
	stage, err := receiveStage(w, read)
	if err != nil {
		return nil, nil, err
	}
	message, err := w.receive()
	if err != nil {
		return nil, nil, err
	}
	reader, err := ipc.NewReader(bytes.NewReader(message))
	if err != nil {
		return nil, nil, err
	}
	schema, err := types.SchemaFromArrow(reader.Schema())
	return stage, schema, err
}

// A partition is a stream with some of a table's columns, which is read once. Its frames are the
// stream's batches, and none is read before it is asked for, as the sender may be awaiting a reply.
type partition struct {
	reader *ipc.Reader
	table  *types.Schema // with the columns that are sent stored as the stream has them
}

func (w *worker) receivePartition(table *types.Schema) (*partition, error) {
	reader, err := ipc.NewReader(w.in, ipc.WithBodySizeLimit(0)) // no limit: Spark's settings bound a batch
	if err != nil {
		return nil, err
	}
	fields := table.Fields()
	for _, sent := range reader.Schema().Fields() {
		i, err := table.Index(sent.Name)
		if err != nil {
			return nil, err
		}
		stored := types.FromArrow(sent.Type)
		if !stored.Equal(fields[i].Type) {
			return nil, fmt.Errorf("column %q is %s, but arrived as %s; cast it first", sent.Name, fields[i].Type, stored)
		}
		fields[i].Type = stored
	}
	table, err = types.NewSchema(fields...)
	return &partition{reader, table}, err
}

func (p *partition) Schema() *types.Schema { return p.table }

func (p *partition) Scan(context.Context, ...string) iter.Seq2[*frame.Frame, error] {
	return func(yield func(*frame.Frame, error) bool) {
		for p.reader.Next() {
			f, err := frame.FromArrow(p.reader.Schema(), p.reader.RecordBatch())
			if !yield(f, err) || err != nil {
				return
			}
		}
		if err := p.reader.Err(); err != nil {
			yield(nil, err)
		}
	}
}

// bareSchema returns the names and storage of a schema's columns, without their attributes.
func bareSchema(schema *types.Schema) *arrow.Schema {
	fields := make([]arrow.Field, schema.Len())
	for i, field := range schema.Fields() {
		fields[i] = arrow.Field{Name: field.Name, Type: field.Type.Arrow(), Nullable: true}
	}
	return arrow.NewSchema(fields, nil)
}
