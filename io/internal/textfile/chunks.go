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
	transcoded bool
}

// Slice returns the part of c from start to below end.
func (c Chunk) Slice(start, end int) Chunk {
	c.Text, c.Offset, c.Last = c.Text[start:end], c.Offset+int64(start), c.Last && end == len(c.Text)
	return c
}

// A Cutter says how to cut a text into chunks.
type Cutter struct {
	Skip    int64 // the bytes before the first record
	Columns int   // how many there are, if that is known: wide rows get larger chunks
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
	return func(yield func(R, error) bool) {
		var buffers sync.Pool
		for o, err := range parallel.Map(ctx, 0,
			func(ctx context.Context) iter.Seq2[Chunk, error] {
				return func(yield func(Chunk, error) bool) {
					if err := in.cut(ctx, cutter, &buffers, func(c Chunk) bool { return yield(c, nil) }); err != nil {
						yield(Chunk{}, err)
					}
				}
			},
			func(_ context.Context, chunk Chunk) (o outcome, err error) {
				if o.chunk, err = chunk, in.Check(chunk); err == nil {
					o.result, err = work(chunk)
				}
				return o, err
			}) {
			if err == nil && in.options.Progress != nil {
				in.options.Progress(o.chunk.done, in.size())
			}
			if !yield(o.result, err) || err != nil {
				return
			}
			if cap(o.chunk.Text) == cutter.chunkSize() {
				buffers.Put(&o.chunk.Text)
			}
		}
	}
}

func (in *Input) cut(ctx context.Context, cutter Cutter, buffers *sync.Pool, yield func(Chunk) bool) error {
	s, err := in.open(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	if _, err := io.CopyN(io.Discard, s, cutter.Skip); err != nil {
		return readFailure(err)
	}
	// following returns a buffer that starts with rest and has room for as much again.
	following := func(rest []byte) []byte {
		size := cutter.chunkSize()
		if 2*len(rest) > size {
			const lookahead = 4 // enough to see that a record of the largest size has ended
			size = 2 * len(rest)
			if size >= MaxRecord {
				size = MaxRecord + lookahead
			}
		} else if used, ok := buffers.Get().(*[]byte); ok {
			return append((*used)[:0], rest...)
		} else if rest == nil {
			size = min(size, s.room)
		}
		return append(make([]byte, 0, size), rest...)
	}
	for text, offset := following(nil), cutter.Skip; ; {
		var ended bool
		if text, ended, err = s.fill(text); err != nil {
			return err
		}
		if ended {
			yield(Chunk{text, offset, true, in.size(), s.transcoded})
			return nil
		}
		end := cutter.Cut(text)
		if end == 0 && len(text) > MaxRecord {
			return TooLong(offset)
		}
		next := following(text[end:])
		if end > 0 && !yield(Chunk{text[:end], offset, false, s.file.done, s.transcoded}) {
			return nil
		}
		text, offset = next, offset+int64(end)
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
