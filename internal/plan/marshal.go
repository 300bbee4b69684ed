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

// Methods says which ways a type has to marshal itself.
type Methods struct {
	HasBinary, HasText bool // it marshals and unmarshals itself in that form
	Standard           bool // it does, and is one of the standard library's types that package standard knows
	ReadsJSON          bool // it has UnmarshalJSON, with or without the counterpart
	// These may be from an embedded field, or override one that is. They are used only for a JSON string,
	// so no other field of the struct can be lost to them.
	ReadsText, ReadsJSONString bool
	Validates                  bool // it has Validate() error, likewise
	HasString                  bool // it is a fmt.Stringer
}

// A Marshalling is a form in which a type marshals itself.
type Marshalling uint8

// The marshallings.
const (
	AsBinary Marshalling = iota
	AsText
	AsJSON // which is only ever read
)

// Marshalling returns the preferred one if the type has it, and otherwise the one that it has.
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

// declares reports whether t has the methods of I. Those that it may have from an embedded field do not count: they
// would drop the other fields.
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

// offers reports whether t has the methods of I, other than through an embedded pointer or interface, which may be nil.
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

// Validate returns what the value's own method says, or nil if it has none.
func (v Value) Validate() error {
	if !v.Type.Validates {
		return nil
	}
	if err := v.Pointer().(validator).Validate(); err != nil {
		return fmt.Errorf("the %s is not valid: %w", cmp.Or(BareName(v.Type.Go), "value"), methodError{err})
	}
	return nil
}

// Pointer returns a pointer to the value, which has all of its methods.
func (v Value) Pointer() any { return reflect.NewAt(v.Type.Go, v.at).Interface() }

// Marshal calls the value's own method. To store a value, use package standard.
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

// Unmarshal zeroes a value, and gives data to its own method. To read a stored value, use package standard.
func (v Value) Unmarshal(as Marshalling, data []byte) error {
	v.SetZero()
	return v.UnmarshalOver(as, data)
}

// UnmarshalOver gives data to the value's own method, which finds the value as it is.
func (v Value) UnmarshalOver(as Marshalling, data []byte) (err error) {
	if len(v.Type.Columns) > 0 { // the method may do anything to their pointers
		stored := v
		v = v.Standalone()
		defer stored.Assign(v)
	}
	data = bytes.Clone(data) // a careless method keeps it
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

// UnmarshalKeeping is Unmarshal, but leaves those of the value's fields that are outside a scope as they are.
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

// A methodError is the error of a type's own method. It does not pass for the errors by which a caller tells the end
// of a stream, or that there is no save yet.
type methodError struct{ error }

func (e methodError) As(target any) bool { return errors.As(e.error, target) }

func (e methodError) Is(target error) bool {
	return target != io.EOF && target != fs.ErrNotExist && errors.Is(e.error, target)
}
