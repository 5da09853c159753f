package xgboostio

import (
	"encoding/binary"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
)

// maxNesting limits the depth of a UBJSON document. XGBoost's have about eight levels.
const maxNesting = 32

// integerSizes has the bytes of each kind of integer, by its UBJSON marker.
var integerSizes = [256]int{'i': 1, 'U': 1, 'I': 2, 'l': 4, 'L': 8}

// ubjsonToJSON rewrites UBJSON, as far as XGBoost uses it, so that one decoder serves both formats.
func ubjsonToJSON(data []byte) ([]byte, error) {
	t := transcoder{in: data}
	t.value(t.marker(), 0)
	if len(t.in) > 0 {
		t.fail(errors.New("there are bytes after its end"))
	}
	return t.out, t.err
}

// A transcoder keeps its first error, and from then on reads zeros.
type transcoder struct {
	in, out []byte
	err     error
}

func (t *transcoder) fail(err error) {
	if t.err == nil {
		t.err = err
	}
	t.in = nil
}

// take consumes n bytes. A length from the file must have come through count.
func (t *transcoder) take(n int) []byte {
	if n > len(t.in) {
		t.fail(io.ErrUnexpectedEOF)
		return make([]byte, n)
	}
	taken := t.in[:n]
	t.in = t.in[n:]
	return taken
}

func (t *transcoder) marker() byte { return t.take(1)[0] }

// accept consumes the next byte if it is marker.
func (t *transcoder) accept(marker byte) bool {
	if len(t.in) == 0 || t.in[0] != marker {
		return false
	}
	t.in = t.in[1:]
	return true
}

func (t *transcoder) integer(marker byte) int64 {
	data := t.take(integerSizes[marker])
	switch marker {
	case 'i':
		return int64(int8(data[0]))
	case 'U':
		return int64(data[0])
	case 'I':
		return int64(int16(binary.BigEndian.Uint16(data)))
	case 'l':
		return int64(int32(binary.BigEndian.Uint32(data)))
	case 'L':
		return int64(binary.BigEndian.Uint64(data))
	}
	t.fail(fmt.Errorf("%q is not a UBJSON marker that belongs here", marker))
	return 0
}

// count reads a length, which the rest of the file must have room for.
func (t *transcoder) count() int {
	n := t.integer(t.marker())
	if n < 0 || n > int64(len(t.in)) {
		t.fail(io.ErrUnexpectedEOF)
		return 0
	}
	return int(n)
}

func (t *transcoder) value(marker byte, depth int) {
	switch marker {
	case '{':
		t.object(depth + 1)
	case '[':
		t.array(depth + 1)
	case 'S':
		t.text()
	case 'd':
		t.float(float64(math.Float32frombits(binary.BigEndian.Uint32(t.take(4)))), 32)
	case 'D':
		t.float(math.Float64frombits(binary.BigEndian.Uint64(t.take(8))), 64)
	default:
		t.out = strconv.AppendInt(t.out, t.integer(marker), 10)
	}
}

func (t *transcoder) float(x float64, bits int) {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		t.out = strconv.AppendQuote(t.out, jsontext.Float(x).String())
		return
	}
	t.out = strconv.AppendFloat(t.out, x, 'g', -1, bits)
}

func (t *transcoder) text() {
	var err error
	t.out, err = jsontext.AppendQuote(t.out, t.take(t.count()))
	if err != nil {
		t.fail(errors.New("a string is not UTF-8"))
	}
}

func (t *transcoder) open(bracket byte, depth int) {
	if depth > maxNesting {
		t.fail(fmt.Errorf("it nests more than %d deep", maxNesting))
	}
	t.out = append(t.out, bracket)
}

func (t *transcoder) object(depth int) {
	t.open('{', depth)
	for i := 0; t.err == nil; i++ {
		if t.accept('}') {
			break
		}
		if i > 0 {
			t.out = append(t.out, ',')
		}
		t.text()
		t.out = append(t.out, ':')
		t.value(t.marker(), depth)
	}
	t.out = append(t.out, '}')
}

// array reads a counted array. If it states one type, its elements have no markers of their own.
func (t *transcoder) array(depth int) {
	t.open('[', depth)
	var marker byte
	isTyped := t.accept('$')
	if isTyped {
		marker = t.marker()
	}
	if t.marker() != '#' {
		t.fail(errors.New("an array has no count"))
	}
	count := t.count()
	for i := 0; i < count && t.err == nil; i++ {
		if i > 0 {
			t.out = append(t.out, ',')
		}
		if !isTyped {
			marker = t.marker()
		}
		t.value(marker, depth)
	}
	t.out = append(t.out, ']')
}
