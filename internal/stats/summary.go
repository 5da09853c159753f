package stats

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/wire"
)

// MaxSize is the largest vector that a [Summary] takes, since its result has a value for each slot.
const MaxSize = 1 << 24

// shape is the number and the size of the vectors seen.
type shape struct {
	rows int64
	size int
}

// Rows returns the number of vectors.
func (s *shape) Rows() int64 { return s.rows }

// Size returns their size.
func (s *shape) Size() int { return s.size }

// admit counts more vectors, if their size is the same as before and within limit.
func (s *shape) admit(rows int64, size, limit int) error {
	switch {
	case size > limit:
		return fmt.Errorf("the vector has size %d, and this stage fits at most %d; select or hash to fewer slots", size, limit)
	case s.rows > 0 && size != s.size:
		return fmt.Errorf("the column has vectors of sizes %d and %d; want one size", s.size, size)
	}
	s.rows, s.size = s.rows+rows, size
	return nil
}

func (s *shape) encode() []byte { return wire.AppendCount(wire.AppendCount(nil, s.rows), s.size) }

func (s *shape) decode(r *wire.Reader, limit int) {
	s.rows, s.size = r.Count(wire.MaxCount), int(r.Count(int64(limit)))
	r.Require(s.rows > 0 || s.size == 0)
}

// A statistic is the operations on a T, which is what is gathered of one slot.
type statistic[T any] struct {
	empty    T
	stored   func(*T) int64 // the number of values that it was given
	add      func(*T, float64)
	addDense func(slots []T, rows []float64) // whole vectors, one after another
	addZeros func(*T, int64)
	merge    func(into, from *T)
	encode   func(*T, []byte) []byte
	decode   func(*T, *wire.Reader)
}

// A Summary holds a T for each slot. Its time and memory follow the number of stored values, not
// the vectors' size: it keeps slots in a map until it has done work enough to pay for a slice.
type Summary[T any] struct {
	shape
	statistic[T]
	all     []T
	touched map[int]*T // while all is nil
	work    int
}

// expect counts n more visits to slots, and moves from the map to a slice once that pays.
func (s *Summary[T]) expect(n int) {
	s.work += n
	if s.all != nil || s.work < s.size/16 {
		return
	}
	s.all = slices.Repeat([]T{s.empty}, s.size)
	for i, slot := range s.touched {
		s.all[i] = *slot
	}
	s.touched = nil
}

func (s *Summary[T]) slot(i int) *T {
	if s.all != nil {
		return &s.all[i]
	}
	slot := s.touched[i]
	if slot == nil {
		if s.touched == nil {
			s.touched = map[int]*T{}
		}
		slot = new(s.empty)
		s.touched[i] = slot
	}
	return slot
}

// used yields the slots that have stored values, in no fixed order.
func (s *Summary[T]) used() iter.Seq2[int, *T] {
	if s.all == nil {
		return maps.All(s.touched)
	}
	return func(yield func(int, *T) bool) {
		for i := range s.all {
			if s.stored(&s.all[i]) > 0 && !yield(i, &s.all[i]) {
				return
			}
		}
	}
}

// Add takes in a column of vectors.
func (s *Summary[T]) Add(c *colbuf.Column) error {
	if values, size, ok := c.Dense(); ok {
		if err := s.admit(int64(c.Len()), size, MaxSize); err != nil {
			return err
		}
		s.expect(size)
		s.addDense(s.all, values)
		return nil
	}
	for row := range c.Len() {
		if c.IsNull(row) {
			continue
		}
		v := c.Vector(row)
		if err := s.admit(1, v.Size, MaxSize); err != nil {
			return err
		}
		s.expect(len(v.Values))
		for i, value := range v.Stored() {
			s.add(s.slot(i), value)
		}
	}
	return nil
}

// Merge takes in the rows of other. It reuses other's memory, so other must not be used again.
func (s *Summary[T]) Merge(other *Summary[T]) error {
	if other.rows == 0 {
		return nil
	}
	if err := s.admit(other.rows, other.size, MaxSize); err != nil {
		return err
	}
	s.expect(len(other.all) + len(other.touched))
	for i, slot := range other.used() {
		s.merge(s.slot(i), slot)
	}
	return nil
}

// Slots yields each slot's statistic over all rows, in order. Each is lent until the next, and the
// summary is of no use afterwards.
func (s *Summary[T]) Slots() iter.Seq2[int, *T] {
	return func(yield func(int, *T) bool) {
		zeros := s.empty
		s.addZeros(&zeros, s.rows)
		for i := range s.size {
			slot := s.touched[i]
			if s.all != nil {
				slot = &s.all[i]
			}
			if slot == nil || s.stored(slot) == 0 {
				slot = &zeros
			} else if missing := s.rows - s.stored(slot); missing > 0 {
				s.addZeros(slot, missing)
			}
			if !yield(i, slot) {
				return
			}
		}
	}
}

// MarshalBinary returns the state of the slots that have stored values.
func (s *Summary[T]) MarshalBinary() ([]byte, error) {
	var used []int
	for i := range s.used() {
		used = append(used, i)
	}
	slices.Sort(used)
	data := wire.AppendCount(s.shape.encode(), len(used))
	next := 0
	for _, i := range used {
		data, next = s.statistic.encode(s.slot(i), wire.AppendCount(data, i-next)), i+1
	}
	return data, nil
}

// UnmarshalBinary reads a state into an empty summary.
func (s *Summary[T]) UnmarshalBinary(data []byte) error {
	return wire.Decode(data, func(r *wire.Reader) {
		s.shape.decode(r, MaxSize)
		next := 0
		for range r.Len(3) {
			i := next + int(r.Count(int64(s.size-next-1)))
			if !r.Require(i < s.size) {
				return
			}
			s.expect(1)
			slot := s.slot(i)
			s.statistic.decode(slot, r)
			r.Require(s.stored(slot) > 0 && s.stored(slot) <= s.rows)
			next = i + 1
		}
	})
}
