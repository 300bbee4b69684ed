package shape

import (
	"bytes"
	"encoding"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"slices"

	"github.com/entities/entities/internal/mem"
)

type (
	binaryMarshaler interface {
		encoding.BinaryMarshaler
		encoding.BinaryUnmarshaler
	}
	jsonUnmarshaler interface{ UnmarshalJSON([]byte) error }
	textMarshaler   interface {
		encoding.TextMarshaler
		encoding.TextUnmarshaler
	}
)

// standardPackages have types that marshal themselves. Package schema knows which of those lose something on the way.
var standardPackages = []string{"crypto/sha3", "crypto/x509", "math/big", "math/rand/v2", "net", "net/netip", "net/url", "regexp"}

// A methodError is the error of a type's own method. It does not pass for the errors
// by which a caller tells the end of a stream, or that there is no save yet.
type methodError struct{ error }

func (e methodError) As(target any) bool { return errors.As(e.error, target) }

func (e methodError) Is(target error) bool {
	return target != io.EOF && target != fs.ErrNotExist && errors.Is(e.error, target)
}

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
		return nil, fmt.Errorf("marshalling a %v: %w", s.Type, methodError{err})
	}
	return data, nil
}

// Unmarshal replaces the value at p with what its text or binary form says.
func (s *Shape) Unmarshal(text bool, p mem.Addr, data []byte) (err error) {
	if len(s.Columns) > 0 { // the method may do anything to their pointers
		stored := p
		p = s.Standalone(nil)
		defer s.Assign(stored, p)
	} else {
		mem.Value(s.Type, p).SetZero()
	}
	v := reflect.NewAt(s.Type, p)
	if text {
		err = v.Interface().(textMarshaler).UnmarshalText(bytes.Clone(data))
	} else {
		err = v.Interface().(binaryMarshaler).UnmarshalBinary(bytes.Clone(data))
	}
	if err != nil {
		return fmt.Errorf("unmarshalling a %v: %w", s.Type, methodError{err})
	}
	return nil
}

// ReadByMethod gives data to the UnmarshalText or UnmarshalJSON of a copy of the value at p, and keeps the result unless that fails.
func (s *Shape) ReadByMethod(text bool, p mem.Addr, data []byte) error {
	if s.Kind != reflect.Struct || text { // only the fields of a struct can be lacking
		return s.readInto(p, s.Standalone(nil), text, data)
	}
	scratch, err := s.Fresh(p)
	if err != nil {
		return err
	}
	return s.readInto(p, scratch, text, data)
}

func (s *Shape) readInto(p, scratch mem.Addr, text bool, data []byte) (err error) {
	if v := reflect.NewAt(s.Type, scratch).Interface(); text {
		err = v.(encoding.TextUnmarshaler).UnmarshalText(bytes.Clone(data))
	} else {
		err = v.(jsonUnmarshaler).UnmarshalJSON(bytes.Clone(data))
	}
	if err != nil {
		return fmt.Errorf("unmarshalling a %v: %w", s.Type, methodError{err})
	}
	s.Assign(p, scratch)
	return nil
}

// remake replaces the value at p with what it marshals to. Fields outside the scope stay as they are.
func (s *Shape) remake(scope Scope, p mem.Addr) error {
	data, err := s.Marshal(!s.HasBinary, p)
	if err == nil {
		s.KeepingOutside(scope, p, func() { err = s.Unmarshal(!s.HasBinary, p, data) })
	}
	return err
}

// KeepingOutside calls replace, and then gives the value at p back those of its fields that are outside a scope.
func (s *Shape) KeepingOutside(scope Scope, p mem.Addr, replace func()) {
	if !slices.ContainsFunc(s.Own, func(f Field) bool { return !f.In(scope) }) {
		replace()
		return
	}
	before := s.Standalone(p)
	replace()
	for _, f := range s.Own {
		if !f.In(scope) && f.Storage == Column {
			f.ValueIn(p).Set(f.ValueIn(before))
		} else if !f.In(scope) {
			f.Declared(p).Set(f.Declared(before))
		}
	}
}
