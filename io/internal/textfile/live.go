package textfile

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"slices"
)

// A live input is a stream that is parsed as it arrives. Only its start is kept, so it can be
// scanned once. If it has to be surveyed first, it becomes a temporary file.
type live struct {
	*stream
	head    []byte
	ended   bool // head is the whole text
	scanned bool
}

var errScanned = errors.New("a stream can be scanned only once")

// OpenStream returns the input of r, which messages call name.
func OpenStream(ctx context.Context, name string, r io.Reader, o *Options) (*Input, error) {
	in := &Input{path: name, options: o}
	if err := in.findEncoding(); err != nil {
		return nil, err
	}
	s := &stream{file: meter{ctx: ctx, from: r, mayWait: true}}
	if err := s.decode(in.encoding); err != nil {
		return nil, in.Explain(ctx, err)
	}
	in.live = &live{stream: s}
	return in, nil
}

// IsLive reports whether the input is a stream, of which only the head has been read.
func (in *Input) IsLive() bool { return in.live != nil }

// readHead adds at least a line to the head, if there is one and size allows it.
func (l *live) readHead(size int) (err error) {
	if l.ended || len(l.head) >= size {
		return nil
	}
	l.head = slices.Grow(l.head, size-len(l.head))
	l.head, l.ended, err = l.fill(l.head[:len(l.head):size])
	return err
}

// resume returns the stream for the one scan, and the text after skip that was read already.
func (l *live) resume(ctx context.Context, skip int64) (*stream, []byte, error) {
	if l.scanned {
		return nil, nil, errScanned
	}
	l.scanned = true
	l.file.ctx = ctx
	if l.ended {
		l.Reader = bytes.NewReader(nil) // a terminal would wait for more after its end
	}
	return l.stream, l.head[skip:], nil
}

// spill copies a live input's text to a temporary file, which can be read many times.
func (in *Input) spill(ctx context.Context) error {
	s, head, err := in.live.resume(ctx, 0)
	if err != nil {
		return err
	}
	defer s.close()
	temp, err := os.CreateTemp("", "stagecraft-input-")
	if err != nil {
		return err
	}
	if os.Remove(temp.Name()) != nil { // Windows removes no file that is open
		runtime.AddCleanup(in, func(temp *os.File) {
			_ = temp.Close()
			_ = os.Remove(temp.Name())
		}, temp)
	}
	size, err := io.Copy(temp, io.MultiReader(bytes.NewReader(head), s))
	if err != nil {
		return readFailure(err)
	}
	in.spilled = io.NewSectionReader(temp, 0, size)
	in.transcoded = s.transcoded
	in.live = nil
	return nil
}

// readOrCancel reads from a source that may wait for ever. A read cannot be interrupted, so it
// runs on a goroutine and a buffer of its own, which are left behind if the context ends.
func (m *meter) readOrCancel(p []byte) (int, error) {
	type result struct {
		n   int
		err error
	}
	const most = 1 << 20
	size := min(len(p), most)
	m.buffer = slices.Grow(m.buffer[:0], size)[:size]
	done := make(chan result, 1)
	go func(buffer []byte) {
		n, err := m.from.Read(buffer)
		done <- result{n, err}
	}(m.buffer)
	select {
	case r := <-done:
		return copy(p, m.buffer[:r.n]), r.err
	case <-m.ctx.Done():
		return 0, m.ctx.Err()
	}
}

// mayEndRow reports whether a live text, whose bytes from fresh have just arrived, is worth
// searching for whole rows. Searching a very long row after every read would take quadratic time.
func mayEndRow(text []byte, fresh int) bool {
	const long = 1 << 20
	if len(text) > long {
		return text[len(text)-1] == '\n'
	}
	return bytes.ContainsAny(text[fresh:], "\r\n")
}
