package parquet

import (
	"bytes"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/io/internal/flat"
)

// values returns the buffers of a leaf's array, with its values at the set bits of valid.
func (a *assembly) values(s *stripe, valid []byte, length int) []*memory.Buffer {
	width := flat.Width(s.leaf.typ)
	if width == 0 {
		text, offsets := a.gatherText(s, length)
		spreadOffsets(offsets, s.values, valid)
		return []*memory.Buffer{memory.NewBufferBytes(colbuf.Cast[byte](offsets)), memory.NewBufferBytes(text)}
	}
	parts := make([][]byte, len(s.spans))
	for i, span := range s.spans {
		if first, last := span.start.value, span.end.value; span.dictionary == nil {
			parts[i] = span.data[first*width : last*width]
		} else {
			parts[i] = borrow[byte](&a.scratch, (last-first)*width)
			gather(parts[i], span.dictionary.data, span.indices[first:last], width)
		}
	}
	data := spread(parts, valid, length, width)
	if s.leaf.typ.ID() == arrow.BOOL {
		data = packLevels(data, 1)
	}
	return []*memory.Buffer{memory.NewBufferBytes(data)}
}

// spread joins values of the given width, with zeros at the clear bits of valid.
func spread(parts [][]byte, valid []byte, length, width int) []byte {
	if valid == nil {
		return bytes.Join(parts, nil) // which does not clear its memory first
	}
	data := make([]byte, length*width)
	for start := 0; start < length; {
		set, end := flat.Run(valid, start, length)
		for run := data[start*width : end*width]; set && len(run) > 0; {
			n := copy(run, parts[0])
			run = run[n:]
			parts[0] = parts[0][n:]
			if len(parts[0]) == 0 {
				parts = parts[1:]
			}
		}
		start = end
	}
	return data
}

// gather fills dst with the dictionary's values at indices.
func gather(dst, dictionary []byte, indices []int32, width int) {
	switch width {
	case 1:
		gatherAs(dst, dictionary, indices)
	case 4:
		gatherAs(colbuf.Cast[uint32](dst), colbuf.Cast[uint32](dictionary), indices)
	case 8:
		gatherAs(colbuf.Cast[uint64](dst), colbuf.Cast[uint64](dictionary), indices)
	default:
		for i, k := range indices {
			copy(dst[i*width:][:width], dictionary[int(k)*width:])
		}
	}
}

func gatherAs[T byte | uint32 | uint64](dst, dictionary []T, indices []int32) {
	dst = dst[:len(indices)]
	for i, k := range indices {
		dst[i] = dictionary[k]
	}
}

// gatherText joins the stripe's byte arrays. The offsets have room for length values, nulls included.
// Those of the values that are present fill the end of it, for [spreadOffsets] to move into place.
func (a *assembly) gatherText(s *stripe, length int) (text []byte, offsets []int32) {
	offsets = make([]int32, length+1)
	ends := offsets[1+length-s.values:]
	parts := make([][]byte, len(s.spans))
	var size int32
	for i, span := range s.spans {
		first, last := span.start.value, span.end.value
		if span.dictionary != nil {
			parts[i] = span.dictionary.spell(borrow[byte](&a.scratch, span.textSize()), span.indices[first:last], ends, size)
		} else {
			parts[i] = span.data[span.offsets[first]:span.offsets[last]]
			shift := size - span.offsets[first]
			for k, end := range span.offsets[first+1 : last+1] {
				ends[k] = end + shift
			}
		}
		ends = ends[last-first:]
		size += int32(len(parts[i]))
	}
	return bytes.Join(parts, nil), offsets
}

// spell copies the dictionary's byte arrays at indices into text, and sets ends to base plus where
// each one ends. Text must come from [borrow], because short words overrun into its padding.
func (d *dictionary) spell(text []byte, indices, ends []int32, base int32) []byte {
	at := 0
	ends = ends[:len(indices)]
	if words := d.words; words != nil {
		// Each word is copied as 16 bytes, with no call, and the next word overwrites the excess.
		text = text[:cap(text)]
		for i, k := range indices {
			word := words[k]
			*(*shortText)(text[at:]) = word
			at += int(words[k][maxShortText])
			ends[i] = base + int32(at)
		}
		return text[:at]
	}
	for i, k := range indices {
		at += copy(text[at:], d.at(int(k), 0))
		ends[i] = base + int32(at)
	}
	return text[:at]
}

// spreadOffsets moves the last n offsets to the set bits of valid, and makes the other values empty.
func spreadOffsets(offsets []int32, n int, valid []byte) {
	ends := offsets[1:]
	dense := ends[len(ends)-n:]
	for start := 0; valid != nil && start < len(ends); {
		set, end := flat.Run(valid, start, len(ends))
		if set {
			dense = dense[copy(ends[start:end], dense):]
		} else {
			for i := start; i < end; i++ {
				ends[i] = offsets[start]
			}
		}
		start = end
	}
}
