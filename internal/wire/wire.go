// Package wire reads and writes the parts of an accumulator's binary state.
package wire

import (
	"encoding/binary"
	"errors"
	"math"
)

// MaxCount is the most rows that a state may claim. Sums of many such counts still fit an int64.
const MaxCount = 1 << 50

// ErrDamaged is the error of a state that was not written by an equal accumulator.
var ErrDamaged = errors.New("its fit state is damaged, or is from another stage")

// AppendCount appends a number that is not negative.
func AppendCount[T int | int64](dst []byte, n T) []byte { return binary.AppendUvarint(dst, uint64(n)) }

// AppendFloats appends the bits of each value.
func AppendFloats(dst []byte, values ...float64) []byte {
	for _, value := range values {
		dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(value))
	}
	return dst
}

// A Reader takes a state apart. After its first failure it gives zeros.
type Reader struct {
	rest   []byte
	failed bool
}

// Decode returns [ErrDamaged] unless read takes exactly the whole of data.
func Decode(data []byte, read func(*Reader)) error {
	r := &Reader{rest: data}
	read(r)
	if r.failed || len(r.rest) > 0 {
		return ErrDamaged
	}
	return nil
}

// Require fails the reader unless ok, and reports whether it is still sound.
func (r *Reader) Require(ok bool) bool {
	if !ok {
		r.rest, r.failed = nil, true
	}
	return !r.failed
}

// Count reads a number from 0 to most.
func (r *Reader) Count(most int64) int64 {
	n, size := binary.Uvarint(r.rest)
	if !r.Require(size > 0 && most >= 0 && n <= uint64(most)) {
		return 0
	}
	r.rest = r.rest[size:]
	return int64(n)
}

// Len reads the length of a list whose items take at least itemBytes each. It is safe to allocate.
func (r *Reader) Len(itemBytes int) int { return int(r.Count(int64(len(r.rest) / itemBytes))) }

// Float reads one value.
func (r *Reader) Float() float64 {
	if !r.Require(len(r.rest) >= 8) {
		return 0
	}
	bits := binary.LittleEndian.Uint64(r.rest)
	r.rest = r.rest[8:]
	return math.Float64frombits(bits)
}

// Floats reads n values, or gives nil if there are fewer.
func (r *Reader) Floats(n int) []float64 {
	if !r.Require(n <= len(r.rest)/8) {
		return nil
	}
	values := make([]float64, n)
	for i := range values {
		values[i] = r.Float()
	}
	return values
}
