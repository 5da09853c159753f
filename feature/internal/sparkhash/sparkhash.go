// Package sparkhash hashes terms as Spark does: by 32-bit MurmurHash3, with seed 42.
package sparkhash

import (
	"encoding/binary"
	"math"
	"math/bits"
)

const seed = 42

// Null is the hash of a null term.
const Null int32 = seed

func scramble(block uint32) uint32 { return bits.RotateLeft32(block*0xCC9E2D51, 15) * 0x1B873593 }

func mix(h, block uint32) uint32 { return bits.RotateLeft32(h^scramble(block), 13)*5 + 0xE6546B64 }

func finish(h uint32, size int) int32 {
	h ^= uint32(size)
	h = (h ^ h>>16) * 0x85EBCA6B
	h = (h ^ h>>13) * 0xC2B2AE35
	return int32(h ^ h>>16)
}

// blocks mixes the whole blocks of text, and returns the bytes that are left.
func blocks(text []byte) (h uint32, tail []byte) {
	h = seed
	for ; len(text) >= 4; text = text[4:] {
		h = mix(h, binary.LittleEndian.Uint32(text))
	}
	return h, text
}

// Texts sets dst to the hashes of texts, of which number i is text[bounds[i]:bounds[i+1]].
func Texts(dst []int32, text []byte, bounds []int) {
	start := bounds[0]
	for i, end := range bounds[1:][:len(dst)] {
		if n := end - start; n < 12 && start+12 <= cap(text) {
			// Words vary in length, so the processor would mispredict the end of a loop. This mixes both
			// blocks that a short word can have, and keeps the results that its length calls for.
			padded := (*[12]byte)(text[start : start+12])
			h := uint32(seed)
			last := binary.LittleEndian.Uint32(padded[:])
			if mixed, next := mix(h, last), binary.LittleEndian.Uint32(padded[4:]); n >= 4 {
				h, last = mixed, next
			}
			if mixed, next := mix(h, last), binary.LittleEndian.Uint32(padded[8:]); n >= 8 {
				h, last = mixed, next
			}
			dst[i] = finish(h^scramble(last&(1<<(n&3*8)-1)), n)
		} else {
			dst[i] = Text(text[start:end])
		}
		start = end
	}
}

// Text hashes text.
func Text(text []byte) int32 {
	h, tail := blocks(text)
	var last uint32
	for i, b := range tail {
		last |= uint32(b) << (8 * i)
	}
	return finish(h^scramble(last), len(text))
}

// TextSpark2 hashes text as Spark 2's HashingTF did: each byte after the last whole block is
// mixed as a signed block of its own.
func TextSpark2(text []byte) int32 {
	h, tail := blocks(text)
	for _, b := range tail {
		h = mix(h, uint32(int8(b)))
	}
	return finish(h, len(text))
}

// Int32 hashes an integer of up to 32 bits.
func Int32(n int32) int32 { return finish(mix(seed, uint32(n)), 4) }

// Int64 hashes a long.
func Int64(n int64) int32 { return finish(mix(mix(seed, uint32(n)), uint32(n>>32)), 8) }

// Float32 hashes the bits of a float. Every NaN has the same hash.
func Float32(x float32) int32 {
	if x != x {
		return Int32(0x7FC00000)
	}
	return Int32(int32(math.Float32bits(x)))
}

// Float64 hashes the bits of a double. Every NaN has the same hash.
func Float64(x float64) int32 {
	if math.IsNaN(x) {
		return Int64(0x7FF8 << 48)
	}
	return Int64(int64(math.Float64bits(x)))
}

// Slot returns hash modulo size, from 0.
func Slot(hash, size int32) int32 {
	if size&(size-1) == 0 {
		return hash & (size - 1)
	}
	rest := hash % size
	return rest + size&(rest>>31)
}
