package schema

import (
	"bytes"
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/shape"
)

type (
	binaryMarshaler interface {
		encoding.BinaryMarshaler
		encoding.BinaryUnmarshaler
	}
	textMarshaler interface {
		encoding.TextMarshaler
		encoding.TextUnmarshaler
	}
)

// Marshalling returns the kind of a type that is not stored by its structure, or 0.
func Marshalling(s *shape.Shape, mode Mode) Kind {
	switch {
	case s.Role.IsID():
		return ID
	case s.Kind == reflect.Struct && s.Type.ConvertibleTo(reflect.TypeFor[time.Time]()):
		return Time
	case Marshals(s, Text) && (mode == Readable || !Marshals(s, Binary)):
		return Text
	case Marshals(s, Binary):
		return Binary
	default:
		return 0
	}
}

// Marshals reports whether a type has both methods of Binary or of Text. Those
// that it may have from an embedded field do not count: they would drop the other fields.
func Marshals(s *shape.Shape, kind Kind) bool {
	methods := reflect.TypeFor[binaryMarshaler]()
	if kind == Text {
		methods = reflect.TypeFor[textMarshaler]()
	}
	return reflect.PointerTo(s.Type).Implements(methods) && !slices.ContainsFunc(s.Fields, func(f shape.Field) bool {
		return f.Embedded && (f.Shape.Type.Implements(methods) || reflect.PointerTo(f.Shape.Type).Implements(methods))
	})
}

// Marshal returns the Binary or Text form of the s at p.
func Marshal(s *shape.Shape, kind Kind, p mem.Addr) (data []byte, err error) {
	if v := reflect.NewAt(s.Type, p).Interface(); kind == Text {
		data, err = v.(textMarshaler).MarshalText()
	} else {
		data, err = v.(binaryMarshaler).MarshalBinary()
	}
	if err != nil {
		return nil, fmt.Errorf("marshalling a %v: %w", s.Type, err)
	}
	return data, nil
}

// Unmarshal replaces the s at p with what its Binary or Text form says.
func Unmarshal(s *shape.Shape, kind Kind, p mem.Addr, data []byte) (err error) {
	v := reflect.NewAt(s.Type, p)
	v.Elem().SetZero()
	if data = bytes.Clone(data); kind == Text {
		err = v.Interface().(textMarshaler).UnmarshalText(data)
	} else {
		err = v.Interface().(binaryMarshaler).UnmarshalBinary(data)
	}
	if err != nil {
		return fmt.Errorf("unmarshalling a %v: %w", s.Type, err)
	}
	return nil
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
		fault.Raise("a time with %d nanoseconds and a zone offset of %d seconds is out of range", m.Nanos, m.Offset)
	}
	if m.Offset == 0 {
		return time.Unix(m.Unix, m.Nanos).UTC()
	}
	return time.Unix(m.Unix, m.Nanos).In(time.FixedZone("", int(m.Offset)))
}
