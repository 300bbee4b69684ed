package schema

import (
	"time"
)

// A Moment is what is stored of a time.Time: the instant and the offset of its
// zone, but neither the zone's name nor a monotonic reading, which differ between machines.
type Moment struct{ Unix, Nanos, Offset int64 }

// MomentOf returns the stored form of t.
func MomentOf(t time.Time) Moment {
	_, offset := t.Zone()
	return Moment{t.Unix(), int64(t.Nanosecond()), int64(offset)}
}

// Time returns the time that m stands for, or raises a fault.
func (m Moment) Time() time.Time {
	if m.Nanos < 0 || m.Nanos >= 1e9 || m.Offset != int64(int32(m.Offset)) {
		Raise("a time with %d nanoseconds and a zone offset of %d seconds is out of range", m.Nanos, m.Offset)
	}
	if m.Offset == 0 {
		return time.Unix(m.Unix, m.Nanos).UTC()
	}
	return time.Unix(m.Unix, m.Nanos).In(time.FixedZone("", int(m.Offset)))
}
