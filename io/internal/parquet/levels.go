package parquet

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// levelWidth returns the bits that a level up to highest is packed in.
func levelWidth(highest byte) int { return bits.Len8(highest) }

// countLevels returns how many levels are from low to high.
func countLevels(levels []byte, low, high byte) (n int) {
	for level := int(high); level >= int(low) && n < len(levels); level-- {
		n += bytes.Count(levels, []byte{byte(level)})
	}
	return n
}

// packLevels returns the bitmap of the levels that are at least low.
func packLevels(levels []byte, low byte) []byte {
	const ones, gather = 0x0101010101010101, 0x0102040810204080
	bitmap, whole := make([]byte, (len(levels)+7)/8), len(levels)/8
	// The loop takes eight levels at once. Adding 128-low to each sets its top bit if it is at least low,
	// and never carries, as levels are below 128. The multiplication then gathers those bits in one byte.
	for i := range bitmap[:whole] {
		tops := (binary.LittleEndian.Uint64(levels[8*i:]) + ones*uint64(128-low)) >> 7 & ones
		bitmap[i] = byte(tops * gather >> 56)
	}
	for i, level := range levels[8*whole:] {
		if level >= low {
			bitmap[whole] |= 1 << i
		}
	}
	return bitmap
}

// fill sets every level. After the first few it doubles them by copying, which is faster than a loop.
func fill(levels []byte, level byte) {
	const short = 16
	for i := range levels[:min(short, len(levels))] {
		levels[i] = level
	}
	for done := short; done < len(levels); done *= 2 {
		copy(levels[done:], levels[:done])
	}
}
