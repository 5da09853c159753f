package textfile

import (
	"context"
	"iter"
	"slices"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// A Source is an open text file.
type Source struct {
	Input  *Input
	Fields *types.Schema
	Frames FrameReader
	File   any // the format's own state, for [CopyOf]
}

// Schema implements [frame.Source].
func (s *Source) Schema() *types.Schema { return s.Fields }

// Scan implements [frame.Source].
func (s *Source) Scan(ctx context.Context, columns ...string) iter.Seq2[*frame.Frame, error] {
	return func(yield func(*frame.Frame, error) bool) {
		wanted := columns
		if len(columns) == 0 {
			wanted = s.Fields.Names()
		}
		schema, positions, err := s.Fields.Select(wanted...)
		if err != nil {
			yield(nil, s.Input.Explain(ctx, err))
			return
		}
		if slices.IsSorted(positions) && len(positions) == s.Fields.Len() {
			schema = s.Fields
		}
		for f, err := range s.Frames(ctx, schema, positions) {
			if err != nil {
				yield(nil, s.Input.Explain(ctx, err))
				return
			}
			if f.Len() == 0 {
				continue
			}
			if !yield(f, nil) {
				return
			}
		}
	}
}

// Frame returns the frame of columns, whose memory it may take over. It keeps the number of rows where there are no columns.
func Frame(schema *types.Schema, rows int, columns []*colbuf.Column) (*frame.Frame, error) {
	if len(columns) == 0 {
		return frame.FromBatches(schema, frame.Batch{Len: rows})
	}
	batches, err := colbuf.Batches[frame.Batch](schema, columns...)
	if err != nil {
		return nil, err
	}
	return frame.FromBatches(schema, batches...)
}
