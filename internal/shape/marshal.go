package shape

import (
	"bytes"
	"encoding"
	"fmt"
	"reflect"

	"github.com/entities/entities/internal/mem"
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

// marshals reports whether t has the methods of I. Those that it may have from
// an embedded field do not count: they would drop the other fields.
func marshals[I any](t reflect.Type) bool {
	has := func(t reflect.Type) bool {
		return t.Implements(reflect.TypeFor[I]()) || reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
	}
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			if f.Anonymous && has(f.Type) {
				return false
			}
		}
	}
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

// Marshal returns the text or binary form of the value at p.
func (s *Shape) Marshal(text bool, p mem.Addr) (data []byte, err error) {
	if v := reflect.NewAt(s.Type, p).Interface(); text {
		data, err = v.(textMarshaler).MarshalText()
	} else {
		data, err = v.(binaryMarshaler).MarshalBinary()
	}
	if err != nil {
		return nil, fmt.Errorf("marshalling a %v: %w", s.Type, err)
	}
	return data, nil
}

// Unmarshal replaces the value at p with what its text or binary form says.
func (s *Shape) Unmarshal(text bool, p mem.Addr, data []byte) (err error) {
	v := reflect.NewAt(s.Type, p)
	v.Elem().SetZero()
	if text {
		err = v.Interface().(textMarshaler).UnmarshalText(bytes.Clone(data))
	} else {
		err = v.Interface().(binaryMarshaler).UnmarshalBinary(bytes.Clone(data))
	}
	if err != nil {
		return fmt.Errorf("unmarshalling a %v: %w", s.Type, err)
	}
	return nil
}

// remake replaces the value at p with what it marshals to. Fields outside the scope stay as they are.
func (s *Shape) remake(scope Scope, p mem.Addr) error {
	data, err := s.Marshal(!s.HasBinary, p)
	if err != nil {
		return err
	}
	before := mem.Copy(s.Type, p)
	err = s.Unmarshal(!s.HasBinary, p, data)
	for _, f := range s.Own {
		if !f.In(scope) {
			f.Declared(p).Set(f.Declared(before))
		}
	}
	return err
}
