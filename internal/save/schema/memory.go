package schema

import (
	"fmt"
	"reflect"
	"time"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/shape"
)

// Int returns the signed integer of type t at p.
func (t *Type) Int(p mem.Addr) int64 {
	unused := 64 - 8*t.Go.Size
	return int64(t.Uint(p)) << unused >> unused
}

// Uint returns the unsigned integer of type t at p.
func (t *Type) Uint(p mem.Addr) uint64 {
	switch t.Go.Size {
	case 1:
		return uint64(*mem.As[uint8](p))
	case 2:
		return uint64(*mem.As[uint16](p))
	case 4:
		return uint64(*mem.As[uint32](p))
	default:
		return *mem.As[uint64](p)
	}
}

// SetInt stores n in the signed integer of type t at p, or raises a fault.
func (t *Type) SetInt(p mem.Addr, n int64) {
	if unused := 64 - 8*t.Go.Size; n<<unused>>unused != n {
		t.RefuseNumber(n)
	}
	t.put(p, uint64(n))
}

// SetUint stores n in the unsigned integer of type t at p, or raises a fault.
func (t *Type) SetUint(p mem.Addr, n uint64) {
	if n>>(8*t.Go.Size) != 0 {
		t.RefuseNumber(n)
	}
	t.put(p, n)
}

// RefuseNumber raises the fault for a number that t cannot hold.
func (t *Type) RefuseNumber(n any) {
	Raise("the number %.40s does not fit the type %v; change the number, or widen the field", fmt.Sprint(n), t.Go.Type)
}

func (t *Type) put(p mem.Addr, n uint64) {
	switch t.Go.Size {
	case 1:
		*mem.As[uint8](p) = uint8(n)
	case 2:
		*mem.As[uint16](p) = uint16(n)
	case 4:
		*mem.As[uint32](p) = uint32(n)
	default:
		*mem.As[uint64](p) = n
	}
}

// Deeper returns the depth inside the slice, map, pointer or interface t, or raises a fault.
func (t *Type) Deeper(depth int) int {
	if depth >= shape.MaxDepth {
		Raise("a %v %w", t.Go.Type, shape.ErrTooDeep)
	}
	return depth + 1
}

// NewSidecar points the sidecar or pointer at p at a new value, a copy of any that it had, and returns that.
func (t *Type) NewSidecar(p mem.Addr) mem.Addr {
	field := mem.As[mem.Addr](p)
	*field = mem.Copy(t.Elem.Go.Type, *field)
	return *field
}

// A MapFiller adds entries to a map.
type MapFiller struct{ m, key, value reflect.Value }

// NewMap puts an empty map of type t at p.
func (t *Type) NewMap(p mem.Addr) MapFiller {
	m := mem.Value(t.Go.Type, p)
	m.Set(reflect.MakeMap(t.Go.Type))
	return MapFiller{m, reflect.New(t.Key.Go.Type), reflect.New(t.Elem.Go.Type)}
}

// Put adds the entry that read makes of a zero key and value, or raises a fault if the key is there already.
func (f MapFiller) Put(read func(key, value mem.Addr)) {
	f.key.Elem().SetZero()
	f.value.Elem().SetZero()
	read(f.key.UnsafePointer(), f.value.UnsafePointer())
	before := f.m.Len()
	if f.m.SetMapIndex(f.key.Elem(), f.value.Elem()); f.m.Len() == before {
		Raise("duplicate key %.40q in a map; keep one of the two", fmt.Sprint(f.key.Elem()))
	}
}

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

// At returns the field in the struct at p, or for a column its value.
func (f *Field) At(p mem.Addr) mem.Addr {
	if f.Column {
		return *mem.Field[mem.Addr](p, f.Offset)
	}
	return mem.Add(p, f.Offset)
}
