package colbuf

import (
	"fmt"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stagecraft/stagecraft/types"
)

const secondsPerDay = 24 * 60 * 60

// Time returns row i of a date or timestamp column, in UTC.
func (c *Column) Time(i int) time.Time {
	if c.kind == types.KindDate {
		return time.Unix(int64(view[int32](c.data)[i])*secondsPerDay, 0).UTC()
	}
	c.MustBe(types.KindTimestamp)
	return view[arrow.Timestamp](c.data)[i].ToTime(c.unit)
}

// HasOffsets reports whether [Column.AppendTime] was ever given an instant that was not in UTC.
func (c *Column) HasOffsets() bool { return c.hasOffsets }

// AppendTime appends a row to a date or timestamp column, or fails if the column cannot hold it.
// A date or a clock time is the one that t has in its own location.
func (c *Column) AppendTime(t time.Time) error {
	if t.Location() != time.UTC {
		_, offset := t.Zone()
		if c.kind == types.KindDate || types.IsClockTime(c.typ) {
			t = t.Add(time.Duration(offset) * time.Second).UTC()
		} else if offset != 0 {
			c.hasOffsets = true
		}
	}
	if c.kind == types.KindDate {
		seconds := t.Unix()
		days := seconds / secondsPerDay
		if seconds < days*secondsPerDay {
			days--
		}
		if days != int64(int32(days)) {
			return fmt.Errorf("%v is out of the range of a date", t)
		}
		view[int32](c.grow(1))[0] = int32(days)
		return nil
	}
	c.MustBe(types.KindTimestamp)
	tick := int64(c.unit.Multiplier())
	stamp := arrow.Timestamp(t.Unix()*(int64(time.Second)/tick) + int64(t.Nanosecond())/tick)
	if stamp.ToTime(c.unit).Unix() != t.Unix() {
		return fmt.Errorf("%v is out of the range of a timestamp", t)
	}
	view[arrow.Timestamp](c.grow(1))[0] = stamp
	return nil
}

// Duration returns row i of a duration column, or fails if it is too long for Go.
func (c *Column) Duration(i int) (time.Duration, error) {
	c.MustBe(types.KindDuration)
	ticks, tick := time.Duration(view[int64](c.data)[i]), c.unit.Multiplier()
	if ticks*tick/tick != ticks {
		return 0, fmt.Errorf("%d%s is out of the range of a duration, 292 years", ticks, c.unit)
	}
	return ticks * tick, nil
}

// AppendDuration appends a row to a duration column, or fails if the column's unit is too coarse.
func (c *Column) AppendDuration(d time.Duration) error {
	c.MustBe(types.KindDuration)
	tick := c.unit.Multiplier()
	if d%tick != 0 {
		return fmt.Errorf("%v is not a whole number of %s", d, c.unit)
	}
	view[int64](c.grow(1))[0] = int64(d / tick)
	return nil
}
