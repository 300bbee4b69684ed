package plan

import (
	"fmt"
	"time"

	"github.com/entities/entities/internal/mem"
)

// Time returns a time, to be read or set.
func (v Value) Time() *time.Time { return mem.As[time.Time](v.at) }

// A Moment is the part of a time.Time that the library stores and compares: the instant, and the offset of the zone in
// seconds. The zone's name and the monotonic clock reading are left out, since they differ between machines.
type Moment struct{ Unix, Nanos, Offset int64 }

// MomentOf returns the Moment of t.
func MomentOf(t time.Time) Moment {
	_, offset := t.Zone()
	return Moment{t.Unix(), int64(t.Nanosecond()), int64(offset)}
}

// Time returns the time that m stands for.
func (m Moment) Time() (time.Time, error) {
	if m.Nanos < 0 || m.Nanos >= 1e9 || m.Offset != int64(int32(m.Offset)) {
		const format = "a time with %d nanoseconds and a zone offset of %d seconds is out of range"
		return time.Time{}, fmt.Errorf(format, m.Nanos, m.Offset)
	}
	zone := time.UTC
	if m.Offset != 0 {
		zone = time.FixedZone("", int(m.Offset))
	}
	return time.Unix(m.Unix, m.Nanos).In(zone), nil
}
