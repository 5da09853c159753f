package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

var errSize = errors.New("it has another size than its header says")

// decompress unpacks a page, which must come to exactly size bytes.
func decompress(s *scratch, codec format.CompressionCodec, packed []byte, size int) ([]byte, error) {
	unpack, ok := codecs[codec]
	switch {
	case codec == format.Uncompressed && len(packed) == size, size == 0:
		return packed[:size], nil
	case codec == format.Uncompressed:
		return nil, damaged("a page: %w", errSize)
	case !ok:
		return nil, fmt.Errorf("compression %s is not supported; write the file again with snappy or zstd", codec)
	}
	data := borrow[byte](s, size)
	n, err := unpack(packed, data[:size:size])
	if err == nil && n != size {
		err = errSize
	}
	if err != nil {
		return nil, damaged("a page does not decompress: %w", err)
	}
	return data, nil
}

// codecs unpack into a buffer without ever growing it, and return the bytes that they made.
// The wrappers of parquet-go allocate whatever the packed data asks for.
var codecs = map[format.CompressionCodec]func(packed, data []byte) (int, error){
	format.Snappy: func(packed, data []byte) (int, error) {
		n, err := s2.DecodedLen(packed)
		if err == nil && n == len(data) {
			_, err = s2.Decode(data, packed)
		}
		return n, err
	},
	format.Zstd: func(packed, data []byte) (int, error) {
		data, err := zstdDecoder().DecodeAll(packed, data[:0])
		return len(data), err
	},
	format.Gzip: func(packed, data []byte) (int, error) {
		r, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			return 0, err
		}
		return drain(r, data)
	},
	format.Brotli: func(packed, data []byte) (int, error) { return drain(brotli.NewReader(bytes.NewReader(packed)), data) },
	format.Lz4Raw: lz4.UncompressBlock,
	format.Lz4: func(packed, data []byte) (int, error) {
		if unpackHadoop(packed, data) {
			return len(data), nil
		}
		return lz4.UncompressBlock(packed, data) // what writers other than Spark mean by this codec
	},
}

var zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true)) // valid options
	return decoder
})

// drain fills data from r, and reads on to the end, where the decompressor verifies its checksum.
func drain(r io.Reader, data []byte) (int, error) {
	n, err := io.ReadFull(r, data)
	if err != nil {
		return n, err
	}
	more, err := io.Copy(io.Discard, io.LimitReader(r, 1))
	return n + int(more), err
}

// unpackHadoop reports whether packed is Hadoop's framing of LZ4 and fills data. A frame has its
// unpacked size, and then blocks, each after its packed size.
func unpackHadoop(packed, data []byte) bool {
	next := func(limit int) (int, bool) {
		if len(packed) < 4 {
			return 0, false
		}
		n := int(binary.BigEndian.Uint32(packed))
		packed = packed[4:]
		return n, n <= limit
	}
	for len(packed) > 0 {
		size, ok := next(len(data))
		if !ok {
			return false
		}
		for size > 0 {
			length, ok := next(len(packed) - 4)
			if !ok {
				return false
			}
			n, err := lz4.UncompressBlock(packed[:length], data[:size])
			if err != nil || n == 0 {
				return false
			}
			packed = packed[length:]
			data = data[n:]
			size -= n
		}
	}
	return len(data) == 0
}
