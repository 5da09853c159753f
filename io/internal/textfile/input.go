package textfile

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

// maxWindow is the most history that a zstd file may ask for: that of zstd --long.
const maxWindow = 128 << 20

// An Input is a text file that can be read many times, and holds no handle in between, or else a
// [live] stream.
type Input struct {
	path     string      // or what messages call a stream
	info     fs.FileInfo // nil if data holds the bytes
	data     []byte
	encoding encoding.Encoding // nil for UTF-8
	options  *Options

	live       *live
	spilled    *io.SectionReader // the decoded text of a stream that had to be surveyed
	transcoded bool              // of spilled
}

// Open returns the input at path. A pipe, which can be read only once, is read into memory.
func Open(ctx context.Context, path string, o *Options) (*Input, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	in := &Input{path: path, info: info, options: o}
	if !info.Mode().IsRegular() {
		return in, in.load(ctx, file)
	}
	return in, in.findEncoding()
}

// Load reads r into memory.
func Load(ctx context.Context, r io.Reader, o *Options) (*Input, error) {
	in := &Input{options: o}
	return in, in.load(ctx, r)
}

func (in *Input) load(ctx context.Context, r io.Reader) (err error) {
	if err := in.findEncoding(); err != nil {
		return err
	}
	in.info = nil
	in.data, err = io.ReadAll(&meter{ctx: ctx, from: r})
	return err
}

func (in *Input) findEncoding() (err error) {
	name := in.options.Encoding
	if name == "" {
		return nil
	}
	// Python's spellings, which the web's list of names lacks.
	label := strings.NewReplacer("latin-", "latin", "latin_", "latin", "-sig", "").Replace(strings.ToLower(name))
	in.encoding, err = htmlindex.Get(label)
	if err != nil {
		return fmt.Errorf("unknown encoding %q; give %s a name such as utf-8, utf-16le, latin1, windows-1251, gbk or shift_jis",
			name, in.options.Flag("encoding", "WithEncoding"))
	}
	if in.encoding == unicode.UTF8 {
		in.encoding = nil
	}
	return nil
}

// size returns the bytes of the file, or 0 if that is not known.
func (in *Input) size() int64 {
	if in.spilled != nil {
		return in.spilled.Size()
	}
	if in.info != nil {
		return in.info.Size()
	}
	return int64(len(in.data))
}

// A meter counts the bytes that it reads, and stops when its context ends.
type meter struct {
	ctx  context.Context
	from io.Reader
	done int64

	mayWait bool // from is a pipe or a terminal
	buffer  []byte
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	read := m.from.Read
	if m.mayWait {
		read = m.readOrCancel
	}
	n, err := read(p)
	m.done += int64(n)
	return n, err
}

// A stream is one reading of an input, as UTF-8 without a byte order mark.
type stream struct {
	io.Reader
	file       meter
	transcoded bool
	room       int // a buffer of this size holds all the text and sees its end
	closers    []io.Closer
}

func (s *stream) close() {
	for _, closer := range s.closers {
		_ = closer.Close() // it was only read
	}
}

// open starts a reading from the first byte.
func (in *Input) open(ctx context.Context) (*stream, error) {
	if in.live != nil {
		if err := in.spill(ctx); err != nil {
			return nil, err
		}
	}
	s := &stream{file: meter{ctx: ctx, from: bytes.NewReader(in.data)}, room: int(min(in.size(), MaxRecord)) + 1}
	if in.spilled != nil {
		s.file.from = io.NewSectionReader(in.spilled, 0, in.size())
		s.Reader = &s.file
		s.transcoded = in.transcoded
		return s, nil
	}
	err := in.openFile(s)
	if err == nil {
		err = s.decode(in.encoding)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (in *Input) openFile(s *stream) error {
	if in.info == nil {
		return nil
	}
	file, err := os.Open(in.path)
	if err != nil {
		return errors.Unwrap(err) // Explain adds the path
	}
	s.file.from = file
	s.closers = append(s.closers, file)
	now, err := file.Stat()
	if err == nil && (now.Size() != in.info.Size() || !now.ModTime().Equal(in.info.ModTime())) {
		return errors.New("the file has changed since it was opened")
	}
	return err
}

// decode decompresses the file and turns it into UTF-8, as its first bytes and the named encoding ask.
func (s *stream) decode(named encoding.Encoding) error {
	raw := bufio.NewReader(&s.file)
	text := raw
	start, err := peek(text)
	switch {
	case strings.HasPrefix(start, "\x1f\x8b"):
		var inflated *gzip.Reader
		inflated, err = gzip.NewReader(text)
		if err == nil {
			text = bufio.NewReader(inflated)
			start, err = peek(text)
		}
	case start == "\x28\xb5\x2f\xfd" || start == "\x50\x2a\x4d\x18": // a frame, or the index that pzstd puts first
		var inflated *zstd.Decoder
		inflated, err = zstd.NewReader(text, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err == nil {
			s.closers = append(s.closers, inflated.IOReadCloser())
			text = bufio.NewReader(inflated)
			start, err = peek(text)
		}
	}
	switch {
	case err != nil:
		return readFailure(err)
	case strings.HasPrefix(start, "\uFEFF"):
		named = nil
		_, _ = text.Discard(len("\uFEFF")) // buffered by peek
	case strings.HasPrefix(start, "\xff\xfe") || strings.HasPrefix(start, "\xfe\xff"):
		named = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
	}
	s.Reader = text
	if named != nil {
		s.transcoded = true
		s.Reader = named.NewDecoder().Reader(text)
	}
	if s.Reader != raw || s.file.mayWait {
		s.room = math.MaxInt
	}
	return nil
}

// peek returns the first four bytes, or all if there are fewer.
func peek(r *bufio.Reader) (string, error) {
	start, err := r.Peek(4)
	if err == io.EOF {
		err = nil
	}
	return string(start), err
}

// fill reads until text is full to its capacity or the stream ends. On a live stream it also
// stops when a row may have arrived.
func (s *stream) fill(text []byte) (_ []byte, ended bool, _ error) {
	for len(text) < cap(text) {
		had := len(text)
		n, err := s.Read(text[had:cap(text)])
		text = text[:had+n]
		if errors.Is(err, io.EOF) {
			return text, true, nil
		}
		if err != nil {
			return nil, false, readFailure(err)
		}
		if s.file.mayWait && n > 0 && mayEndRow(text, had) {
			break
		}
	}
	return text, false, nil
}

func readFailure(err error) error {
	_, system := errors.AsType[*fs.PathError](err)
	switch {
	case system || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded):
		return err
	case errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fmt.Errorf("its zstd window is above the limit of %d MiB; decompress it first", maxWindow>>20)
	}
	return fmt.Errorf("the compressed data is cut short or damaged: %w", err)
}

// Head returns the first size bytes of the text or, of a live input, at least a line more than the
// last call did. Unlike other chunks it may end anywhere, and has not passed [Input.Check].
func (in *Input) Head(ctx context.Context, size int) (Chunk, error) {
	head, err := in.head(ctx, size)
	if err == nil && bytes.Count(head.Text[:min(len(head.Text), 4)], []byte{0}) >= 2 {
		err = Faultf(0, "it has NUL bytes, so it is not text in UTF-8; if it is UTF-16, give %s utf-16le or utf-16be",
			in.options.Flag("encoding", "WithEncoding"))
	}
	return head, err
}

func (in *Input) head(ctx context.Context, size int) (Chunk, error) {
	if l := in.live; l != nil {
		err := l.readHead(size)
		return Chunk{Text: l.head, Last: l.ended, transcoded: l.transcoded}, err
	}
	s, err := in.open(ctx)
	if err != nil {
		return Chunk{}, err
	}
	defer s.close()
	text, whole, err := s.fill(make([]byte, 0, min(size, s.room)))
	return Chunk{Text: text, Last: whole, transcoded: s.transcoded}, err
}
