package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/io/internal/flat"
)

// values is a leaf's values without their nulls. Booleans take a byte each.
type values struct {
	len     int
	data    []byte
	offsets []int32 // for byte arrays
}

func (v values) at(i, width int) []byte {
	if width == 0 {
		return v.data[v.offsets[i]:v.offsets[i+1]]
	}
	return v.data[i*width:][:width]
}

var errCount = errors.New("a page has another number of values than its header says")

// decodeValues returns the n values in data, in the form of the leaf's Arrow type. It may overwrite data.
func (leaf *node) decodeValues(s *scratch, encoding format.Encoding, data []byte, n int) (v values, err error) {
	switch {
	case n == 0:
		return values{offsets: []int32{0}}, nil
	case n*max(leaf.width, flat.Width(leaf.typ)) > maxPageBytes:
		return v, errPageLimit
	case leaf.physical == format.Boolean:
		v.data, err = decodeBooleans(s, encoding, data, n)
	case leaf.physical == format.ByteArray:
		v.data, v.offsets, err = decodeByteArrays(s, encoding, data, n)
	default:
		v.data, err = leaf.decodeFixed(s, encoding, data, n)
	}
	v.len = n
	if err == nil && (leaf.width > 0 && len(v.data) != n*leaf.width || leaf.width == 0 && len(v.offsets) != n+1) {
		err = errCount
	}
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		return v, fmt.Errorf("encoding %s of %s is not supported; write the file again with its writer's default", encoding, leaf.physical)
	case err != nil:
		return v, damaged("%w", err)
	case leaf.convert != nil:
		converted := values{len: n, data: borrow[byte](s, n*flat.Width(leaf.typ))}
		return converted, leaf.convert(converted.data, v)
	case leaf.typ.ID() == arrow.STRING:
		return v, flat.CheckText(v.data, v.offsets, nil)
	}
	return v, nil
}

// trim returns the first n bytes of data, if only padding follows them, as fastparquet adds.
func trim(data []byte, n int) ([]byte, error) {
	if n > len(data) || bytes.Count(data[n:], []byte{0}) != len(data)-n {
		return nil, errCount
	}
	return data[:n], nil
}

func decodeBooleans(s *scratch, encoding format.Encoding, data []byte, n int) (_ []byte, err error) {
	switch encoding {
	case format.RLE:
		data, _, err = cutPrefixed(data)
		if err != nil {
			return nil, err
		}
		return decodeLevels(s, data, 1, n)
	case format.Plain:
		data, err = trim(data, (n+7)/8)
		if err != nil {
			return nil, err
		}
		unpacked := borrow[byte](s, n)
		for i := range unpacked {
			unpacked[i] = data[i>>3] >> (i & 7) & 1
		}
		return unpacked, nil
	}
	return nil, errors.ErrUnsupported
}

func (leaf *node) decodeFixed(s *scratch, encoding format.Encoding, data []byte, n int) ([]byte, error) {
	if encoding == format.Plain {
		return trim(data, n*leaf.width)
	}
	if encoding != format.ByteStreamSplit && !countsDeltas(data, n) {
		return nil, errCount
	}
	switch {
	case encoding == format.ByteStreamSplit:
		return new(bytestreamsplit.Encoding).DecodeFixedLenByteArray(borrow[byte](s, n*leaf.width), data, leaf.width)
	case encoding == format.DeltaBinaryPacked && leaf.physical == format.Int32:
		// DuckDB takes the differences in 64 bits. The low halves are the same either way.
		decoded, err := new(delta.BinaryPackedEncoding).DecodeInt64(borrow[int64](s, n), data)
		return convert(s, colbuf.Cast[byte](decoded), func(x int64) int32 { return int32(x) }), err
	case encoding == format.DeltaBinaryPacked && leaf.physical == format.Int64:
		decoded, err := new(delta.BinaryPackedEncoding).DecodeInt64(borrow[int64](s, n), data)
		return colbuf.Cast[byte](decoded), err
	case encoding == format.DeltaByteArray && leaf.physical == format.FixedLenByteArray:
		out, _, err := decodeByteArrays(s, encoding, data, n)
		return out, err
	}
	return nil, errors.ErrUnsupported
}

func decodeByteArrays(s *scratch, encoding format.Encoding, data []byte, n int) ([]byte, []int32, error) {
	switch encoding {
	case format.Plain:
		if n > len(data)/4 {
			return nil, nil, errCount
		}
		offsets := borrow[int32](s, n+1)
		offsets[0] = 0
		rest, end := data, 0
		// Each value follows its length. The loop moves the values together in place, over those lengths.
		for i := range n {
			value, after, err := cutPrefixed(rest)
			if err != nil {
				return nil, nil, err
			}
			end += copy(data[end:], value)
			rest = after
			offsets[i+1] = int32(end)
		}
		_, err := trim(rest, 0)
		return data[:end], offsets, err
	case format.DeltaLengthByteArray:
		if !countsDeltas(data, n) {
			return nil, nil, errCount
		}
		out, offsets, err := new(delta.LengthByteArrayEncoding).DecodeByteArray(borrow[byte](s, len(data)), data, borrow[uint32](s, n+1))
		return out, colbuf.Cast[int32](offsets), err
	case format.DeltaByteArray:
		if !countsDeltas(data, n) || !countsDeltas(skipDeltas(data), n) {
			return nil, nil, errCount
		}
		var decoder delta.ByteArrayEncoding
		size := decoder.EstimateDecodeByteArraySize(data)
		if size > maxPageBytes {
			return nil, nil, errPageLimit
		}
		out, offsets, err := decoder.DecodeByteArray(borrow[byte](s, size), data, borrow[uint32](s, n+1))
		return out, colbuf.Cast[int32](offsets), err
	}
	return nil, nil, errors.ErrUnsupported
}

// cutPrefixed cuts data after a value that follows its 32-bit length.
func cutPrefixed(data []byte) (value, rest []byte, err error) {
	if len(data) < 4 {
		return nil, nil, errCount
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	if end > len(data) {
		return nil, nil, errCount
	}
	return data[4:end], data[end:], nil
}

// cutVarint cuts data after an unsigned varint. The rest is nil if there is none.
func cutVarint(data []byte) (value uint64, rest []byte) {
	value, size := binary.Uvarint(data)
	if size <= 0 {
		return 0, nil
	}
	return value, data[size:]
}

// deltaHeader returns the header of DELTA_BINARY_PACKED data, and the blocks after it.
func deltaHeader(data []byte) (blockSize, miniblocks, count uint64, blocks []byte) {
	blockSize, data = cutVarint(data)
	miniblocks, data = cutVarint(data)
	count, data = cutVarint(data)
	_, data = cutVarint(data)
	return blockSize, miniblocks, count, data
}

// countsDeltas reports whether data claims n values. Its decoder allocates what it claims.
func countsDeltas(data []byte, n int) bool {
	_, _, count, _ := deltaHeader(data)
	return count == uint64(n)
}

// skipDeltas returns what follows DELTA_BINARY_PACKED data, or nil if that is malformed.
func skipDeltas(data []byte) []byte {
	blockSize, miniblocks, count, data := deltaHeader(data)
	if miniblocks == 0 || blockSize < miniblocks || blockSize > maxPageLevels {
		return nil
	}
	for left, each := int(count)-1, int(blockSize/miniblocks); left > 0; {
		_, data = cutVarint(data) // the block's least difference
		if len(data) < int(miniblocks) {
			return nil
		}
		widths := data[:miniblocks]
		data = data[miniblocks:]
		for _, width := range widths {
			if left <= 0 {
				break
			}
			data = data[min(len(data), each*int(width)/8):]
			left -= each
		}
	}
	return data
}

// wholeRuns returns the runs of the RLE hybrid encoding that hold n values of the given width, or
// fails if they hold far more: the decoder allocates what they claim. It completes a last run that
// its writer cut after the last value.
func wholeRuns(data []byte, width, n int) ([]byte, error) {
	const maxSurplus = 1 << 16
	rest := data
	for n > 0 {
		var header uint64
		if len(rest) > 0 && rest[0] < 0x80 { // the usual header of one byte
			header, rest = uint64(rest[0]), rest[1:]
		} else {
			header, rest = cutVarint(rest)
			if rest == nil || header > 2*maxPageLevels+maxSurplus {
				return nil, errCount
			}
		}
		count, size := int(header>>1), (width+7)/8
		if header&1 != 0 {
			count, size = 8*count, count*width
		}
		switch {
		case count > n+maxSurplus:
			return nil, errCount
		case size <= len(rest):
			n -= count
			rest = rest[size:]
		case header&1 != 0 && count >= n && 8*len(rest) >= n*width:
			return slices.Concat(data, make([]byte, size-len(rest))), nil
		default:
			return nil, errCount
		}
	}
	return data[:len(data)-len(rest)], nil
}

// decodeLevels returns n levels, none above highest.
func decodeLevels(s *scratch, data []byte, highest byte, n int) ([]byte, error) {
	width := levelWidth(highest)
	data, err := wholeRuns(data, width, n)
	if err != nil {
		return nil, err
	}
	levels, err := (&rle.Encoding{BitWidth: width}).DecodeLevels(borrow[byte](s, n), data)
	if err != nil {
		return nil, err
	}
	if countLevels(levels[:n], 0, highest) != n {
		return nil, errors.New("a page has levels that its column cannot have")
	}
	return levels[:n], nil
}

// decodeIndices returns n indices into a dictionary of the given size.
func decodeIndices(s *scratch, data []byte, size, n int) ([]int32, error) {
	if n == 0 {
		return nil, nil
	}
	if len(data) == 0 || data[0] > 32 {
		return nil, errCount
	}
	runs, err := wholeRuns(data[1:], int(data[0]), n)
	if err != nil {
		return nil, err
	}
	indices, err := (&rle.Encoding{BitWidth: int(data[0])}).DecodeInt32(borrow[int32](s, n), runs)
	if err != nil {
		return nil, err
	}
	for _, index := range indices[:n] {
		if uint32(index) >= uint32(size) {
			return nil, fmt.Errorf("index %d is outside a dictionary of %d values", index, size)
		}
	}
	return indices[:n], nil
}
