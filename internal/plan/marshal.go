package plan

import (
	"bytes"
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"slices"
)

// Methods says which of the methods that the library calls a type has.
type Methods struct {
	HasBinary, HasText bool // has the methods both to marshal and to unmarshal that form
	Standard           bool // HasBinary or HasText, and is a standard library type that package standard knows
	ReadsJSON          bool // has UnmarshalJSON, with or without MarshalJSON
	// ReadsText and ReadsJSONString say that the type has UnmarshalText and UnmarshalJSON. Unlike above, the method may
	// be promoted from an embedded field, or override such a method. That is safe because it is used only to read a
	// JSON string, which cannot hold other fields of the struct for the method to drop.
	ReadsText, ReadsJSONString bool
	Validates                  bool // has Validate() error, which may be promoted too
	HasString                  bool // it is a fmt.Stringer
}

// A Marshalling is a form in which a type marshals itself.
type Marshalling uint8

// The marshallings.
const (
	AsBinary Marshalling = iota
	AsText
	AsJSON // only for unmarshalling
)

// Marshalling returns preferred if the type has the methods for that form, and otherwise the form that it has.
func (m Methods) Marshalling(preferred Marshalling) Marshalling {
	if m.HasText && (preferred == AsText || !m.HasBinary) {
		return AsText
	}
	return AsBinary
}

type (
	binaryMarshaler interface {
		encoding.BinaryMarshaler
		encoding.BinaryUnmarshaler
	}
	textMarshaler interface {
		encoding.TextMarshaler
		encoding.TextUnmarshaler
	}
	validator       interface{ Validate() error }
	jsonUnmarshaler interface{ UnmarshalJSON([]byte) error }
)

func methodsOf(t reflect.Type) Methods {
	m := Methods{
		HasBinary:       declares[binaryMarshaler](t),
		HasText:         declares[textMarshaler](t),
		ReadsText:       offers[encoding.TextUnmarshaler](t),
		ReadsJSONString: offers[jsonUnmarshaler](t),
		Validates:       offers[validator](t),
		ReadsJSON:       declares[jsonUnmarshaler](t),
		HasString:       declares[fmt.Stringer](t),
	}
	m.Standard = (m.HasBinary || m.HasText) && slices.Contains(standardPackages, t.PkgPath())
	return m
}

// declares reports whether *t has the methods of I as its own. It is false if an embedded field has the methods,
// because they may then be promoted, and a promoted method would drop the struct's other fields.
func declares[I any](t reflect.Type) bool {
	methods := reflect.TypeFor[I]()
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			if f.Anonymous && (f.Type.Implements(methods) || reflect.PointerTo(f.Type).Implements(methods)) {
				return false
			}
		}
	}
	return reflect.PointerTo(t).Implements(methods)
}

// offers reports whether *t has the methods of I, as its own or promoted. It is false if an embedded pointer or
// interface has the methods, because that field may be nil.
func offers[I any](t reflect.Type) bool {
	methods := reflect.TypeFor[I]()
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			hasThem := f.Type.Implements(methods) || reflect.PointerTo(f.Type).Implements(methods)
			if f.Anonymous && hasThem && !offers[I](f.Type) {
				return false
			}
		}
	}
	return reflect.PointerTo(t).Implements(methods)
}

// Validate calls the value's own Validate method, if it has one, and returns its error with the type's name added.
func (v Value) Validate() error {
	if !v.Type.Validates {
		return nil
	}
	if err := v.Pointer().(validator).Validate(); err != nil {
		return fmt.Errorf("the %s is not valid: %w", cmp.Or(BareName(v.Type.Go), "value"), methodError{err})
	}
	return nil
}

// Pointer returns a pointer to the value, as an interface. The pointer has all of the type's methods.
func (v Value) Pointer() any { return reflect.NewAt(v.Type.Go, v.at).Interface() }

// Marshal calls the value's own MarshalText or MarshalBinary. To store a value, use standard.Marshal instead, which is
// exact for the standard library's types.
func (v Value) Marshal(as Marshalling) (data []byte, err error) {
	if as == AsText {
		data, err = v.Pointer().(textMarshaler).MarshalText()
	} else {
		data, err = v.Pointer().(binaryMarshaler).MarshalBinary()
	}
	if err != nil {
		return nil, fmt.Errorf("marshalling a %v: %w", v.Type.Go, methodError{err})
	}
	return data, nil
}

// Unmarshal zeroes v, and then calls its own unmarshalling method with data. To read a stored value, use
// standard.Unmarshal instead.
func (v Value) Unmarshal(as Marshalling, data []byte) error {
	v.SetZero()
	return v.UnmarshalOver(as, data)
}

// UnmarshalOver is like Unmarshal, but does not zero v first.
func (v Value) UnmarshalOver(as Marshalling, data []byte) (err error) {
	if len(v.Type.Columns) > 0 { // work on a copy, since the method may change the column pointers
		stored := v
		v = v.Standalone()
		defer stored.Assign(v)
	}
	data = bytes.Clone(data) // in case the method keeps the slice
	switch as {
	case AsBinary:
		err = v.Pointer().(encoding.BinaryUnmarshaler).UnmarshalBinary(data)
	case AsText:
		err = v.Pointer().(encoding.TextUnmarshaler).UnmarshalText(data)
	case AsJSON:
		err = v.Pointer().(jsonUnmarshaler).UnmarshalJSON(data)
	}
	if err != nil {
		return fmt.Errorf("unmarshalling a %v: %w", v.Type.Go, methodError{err})
	}
	return nil
}

// UnmarshalKeeping is like Unmarshal, but the members of v that are outside the scope keep their values.
func (v Value) UnmarshalKeeping(scope Scope, as Marshalling, data []byte) error {
	if len(v.Type.Stored(scope)) == len(v.Type.Members) {
		return v.Unmarshal(as, data)
	}
	before := v.Standalone()
	err := v.Unmarshal(as, data)
	for i := range v.Type.Members {
		switch f := &v.Type.Members[i]; {
		case f.In(scope):
		case f.Storage == Column:
			v.Field(f).Assign(before.Field(f))
		default:
			v.Declared(f).Assign(before.Declared(f))
		}
	}
	return err
}

// A methodError wraps an error from a type's own method. With errors.Is it matches whatever the wrapped error matches,
// except io.EOF and fs.ErrNotExist. Callers take those two to mean the end of a stream, and that there is no save yet.
type methodError struct{ error }

func (e methodError) As(target any) bool { return errors.As(e.error, target) }

func (e methodError) Is(target error) bool {
	return target != io.EOF && target != fs.ErrNotExist && errors.Is(e.error, target)
}
