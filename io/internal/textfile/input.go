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

// An Input is a text file that can be read many times. It holds no handle in between.
type Input struct {
	path     string      // empty for a stream
	info     fs.FileInfo // nil if data holds the bytes
	data     []byte
	encoding encoding.Encoding // nil for UTF-8
	options  Options
}

// Open returns the input at path. A pipe, which can be read only once, is read into memory.
func Open(ctx context.Context, path string, o Options) (*Input, error) {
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
func Load(ctx context.Context, r io.Reader, o Options) (*Input, error) {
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
	if in.encoding, err = htmlindex.Get(label); err != nil {
		return fmt.Errorf("unknown encoding %q; give %s a name such as utf-8, utf-16le, latin1, windows-1251, gbk or shift_jis",
			name, in.options.Flag("encoding", "WithEncoding"))
	}
	if in.encoding == unicode.UTF8 {
		in.encoding = nil
	}
	return nil
}

func (in *Input) size() int64 {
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
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.from.Read(p)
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

func (in *Input) open(ctx context.Context) (*stream, error) {
	s := &stream{file: meter{ctx: ctx, from: bytes.NewReader(in.data)}, room: int(min(in.size(), MaxRecord)) + 1}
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
	s.file.from, s.closers = file, append(s.closers, file)
	now, err := file.Stat()
	if err == nil && (now.Size() != in.info.Size() || !now.ModTime().Equal(in.info.ModTime())) {
		return errors.New("the file has changed since it was opened")
	}
	return err
}

func (s *stream) decode(named encoding.Encoding) error {
	raw := bufio.NewReader(&s.file)
	text := raw
	start, err := peek(text)
	switch {
	case strings.HasPrefix(start, "\x1f\x8b"):
		var inflated *gzip.Reader
		if inflated, err = gzip.NewReader(text); err == nil {
			text = bufio.NewReader(inflated)
			start, err = peek(text)
		}
	case start == "\x28\xb5\x2f\xfd" || start == "\x50\x2a\x4d\x18": // a frame, or the index that pzstd puts first
		var inflated *zstd.Decoder
		if inflated, err = zstd.NewReader(text, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow)); err == nil {
			text, s.closers = bufio.NewReader(inflated), append(s.closers, inflated.IOReadCloser())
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
	if s.Reader, s.transcoded = text, named != nil; s.transcoded {
		s.Reader = named.NewDecoder().Reader(text)
	}
	if s.Reader != raw {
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

// fill reads until text is full to its capacity, or the stream ends.
func (s *stream) fill(text []byte) (_ []byte, ended bool, _ error) {
	for len(text) < cap(text) {
		n, err := s.Read(text[len(text):cap(text)])
		if text = text[:len(text)+n]; errors.Is(err, io.EOF) {
			return text, true, nil
		} else if err != nil {
			return nil, false, readFailure(err)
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

// Head returns the first size bytes of the text. Unlike other chunks it may end anywhere, and has
// not passed [Input.Check].
func (in *Input) Head(ctx context.Context, size int) (Chunk, error) {
	s, err := in.open(ctx)
	if err != nil {
		return Chunk{}, err
	}
	defer s.close()
	text, whole, err := s.fill(make([]byte, 0, min(size, s.room)))
	if err != nil {
		return Chunk{}, err
	}
	if bytes.Count(text[:min(len(text), 4)], []byte{0}) >= 2 {
		return Chunk{}, Faultf(0, "it has NUL bytes, so it is not text in UTF-8; if it is UTF-16, give %s utf-16le or utf-16be",
			in.options.Flag("encoding", "WithEncoding"))
	}
	return Chunk{Text: text, Last: whole, transcoded: s.transcoded}, nil
}
