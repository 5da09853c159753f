package textfile

import (
	"bytes"
	"context"
	"io"
	"iter"
	"sync"
	"unicode/utf8"

	"github.com/stagecraft/stagecraft/internal/parallel"
)

// The limits of both formats, which hold after decompression.
const (
	MaxRecord  = 8 << 20 // bytes in a row, and so in a field or a line
	MaxColumns = 100_000 // counting the fields of structs
)

// A Chunk is whole records of valid UTF-8.
type Chunk struct {
	Text   []byte
	Offset int64 // of Text in the file's text
	Last   bool

	done       int64 // bytes of the file read so far
	line       int   // that Text starts in; counted only for a live input
	transcoded bool
}

// Slice returns the part of c from start to below end.
func (c Chunk) Slice(start, end int) Chunk {
	c.Last = c.Last && end == len(c.Text)
	c.Text = c.Text[start:end]
	c.Offset += int64(start)
	return c
}

// A Cutter says how to cut a text into chunks.
type Cutter struct {
	Skip    int64 // the bytes before the first record
	Columns int   // how many there are, if that is known: wide rows get larger chunks
	Final   bool  // no pass follows this one, so a live input need not be kept
	// Cut returns the end of the last whole record in text, which starts with one, or else 0.
	Cut func(text []byte) int
}

func (c Cutter) chunkSize() int { return min(max(c.Columns*4<<10, 512<<10), 4<<20) }

// TooLong is the fault of a record that passes [MaxRecord].
func TooLong(offset int64) error {
	return Faultf(offset, "the row that starts here is longer than the limit of %d MiB; is a quote or a bracket left open?", MaxRecord>>20)
}

// Map yields work(chunk) for each chunk of the input, in order, and ends after an error. The work
// runs on all cores. A chunk's text lasts until its result has been yielded.
func Map[R any](ctx context.Context, in *Input, cutter Cutter, work func(Chunk) (R, error)) iter.Seq2[R, error] {
	type outcome struct {
		chunk  Chunk
		result R
	}
	checkAndWork := func(_ context.Context, chunk Chunk) (outcome, error) {
		if err := in.Check(chunk); err != nil {
			return outcome{}, chunk.Locate(err)
		}
		result, err := work(chunk)
		return outcome{chunk, result}, chunk.Locate(err)
	}
	return func(yield func(R, error) bool) {
		c := &chunker{Cutter: cutter, input: in}
		for o, err := range parallel.Map(ctx, 0, c.chunks, checkAndWork) {
			if err != nil {
				yield(o.result, err)
				return
			}
			if in.options.Progress != nil {
				in.options.Progress(o.chunk.done, in.size())
			}
			if !yield(o.result, nil) {
				return
			}
			if cap(o.chunk.Text) == cutter.chunkSize() {
				c.buffers.Put(&o.chunk.Text)
			}
		}
	}
}

// A chunker cuts one reading of an input into chunks.
type chunker struct {
	Cutter
	input   *Input
	buffers sync.Pool // of chunks that have been used
}

func (c *chunker) chunks(ctx context.Context) iter.Seq2[Chunk, error] {
	return func(yield func(Chunk, error) bool) {
		if err := c.cut(ctx, func(chunk Chunk) bool { return yield(chunk, nil) }); err != nil {
			yield(Chunk{}, err)
		}
	}
}

// start returns the stream, and a first chunk that holds what has been read of it after c.Skip.
func (c *chunker) start(ctx context.Context) (*stream, Chunk, error) {
	if l := c.input.live; l != nil && c.Final {
		s, text, err := l.resume(ctx, c.Skip)
		return s, Chunk{Text: c.buffer(text), line: 1 + LineEnds(l.head[:c.Skip])}, err
	}
	s, err := c.input.open(ctx)
	if err != nil {
		return nil, Chunk{}, err
	}
	if _, err := io.CopyN(io.Discard, s, c.Skip); err != nil {
		s.close()
		return nil, Chunk{}, readFailure(err)
	}
	return s, Chunk{Text: make([]byte, 0, min(c.chunkSize(), s.room))}, nil
}

// buffer returns a buffer that starts with rest and has room for as much again.
func (c *chunker) buffer(rest []byte) []byte {
	size := c.chunkSize()
	if 2*len(rest) > size {
		const lookahead = 4 // enough to see that a record of the largest size has ended
		size = 2 * len(rest)
		if size >= MaxRecord {
			size = MaxRecord + lookahead
		}
	} else if used, ok := c.buffers.Get().(*[]byte); ok {
		return append((*used)[:0], rest...)
	}
	return append(make([]byte, 0, size), rest...)
}

func (c *chunker) cut(ctx context.Context, yield func(Chunk) bool) error {
	s, pending, err := c.start(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	pending.Offset = c.Skip
	pending.transcoded = s.transcoded
	for {
		// The whole records go out first, since the next read of a live input may wait for their answer.
		end := c.Cut(pending.Text)
		switch {
		case end > 0:
			whole := pending.Slice(0, end)
			whole.done = s.file.done
			pending.Text = c.buffer(pending.Text[end:])
			pending.Offset += int64(end)
			if pending.line > 0 {
				pending.line += LineEnds(whole.Text)
			}
			if !yield(whole) {
				return nil
			}
		case len(pending.Text) > MaxRecord:
			return pending.Locate(TooLong(pending.Offset))
		case len(pending.Text) == cap(pending.Text):
			pending.Text = c.buffer(pending.Text)
		}
		pending.Text, pending.Last, err = s.fill(pending.Text)
		if err != nil {
			return err
		}
		if pending.Last {
			pending.done = c.input.size()
			yield(pending)
			return nil
		}
	}
}

// Check returns a fault at the first bytes of c that are not valid in the file's encoding.
func (in *Input) Check(c Chunk) error {
	flag := in.options.Flag("encoding", "WithEncoding")
	if c.transcoded {
		// A decoder reports bytes that it cannot read only by putting this character in their place.
		if at := bytes.Index(c.Text, []byte("\uFFFD")); at >= 0 {
			return Faultf(c.Offset+int64(at), "the text is not valid in its encoding, or has U+FFFD, the mark of earlier damage; check %s", flag)
		}
		return nil
	}
	if utf8.Valid(c.Text) {
		return nil
	}
	for at := 0; ; {
		r, size := utf8.DecodeRune(c.Text[at:])
		if r == utf8.RuneError && size == 1 {
			return Faultf(c.Offset+int64(at), "byte 0x%02X is not valid UTF-8; name the file's encoding, such as latin1 or gbk, with %s", c.Text[at], flag)
		}
		at += size
	}
}
