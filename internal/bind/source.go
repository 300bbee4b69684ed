// Package bind reads stored values into Go types that may have changed since:
// fields are matched by name, and numbers by value. It raises a fault for what does not fit.
package bind

import (
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/shape"
)

// A Source yields values in the data model of JSON.
type Source interface {
	// Read returns the next value. For a list or an object, its Members must be called before anything else is read.
	Read() Value
}

// A Value is a scalar, or the start of a list or an object. The zero Value is null.
type Value struct {
	Kind Kind
	Text string // of a scalar
	// Members calls visit for each member, with its name if this is an object. Visit must Read one value.
	Members func(visit func(name string))
}

// A Kind is one of the kinds of JSON, or Key.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Object
	Key // the name of an object's member, which may stand for a number
)

func (k Kind) String() string {
	return [...]string{"null", "true or false", "a number", "a string", "a list", "an object", "a key"}[k]
}

// BinaryKey is the one member of the object that holds the result of MarshalBinary.
const BinaryKey = "base64"

// NilText stands for a nil slice or map in a sidecar that is attached, where null would mean that it is not.
const NilText = "nil"

// MomentKeys are the members of the object that holds a time that RFC 3339 cannot.
var MomentKeys = []string{"unix", "nanos", "offset"}

// Want raises a fault unless v has the given kind. A Key passes for a number or a string.
func (v Value) Want(kind Kind) Value {
	if v.Kind == kind || v.Kind == Key && (kind == Number || kind == String) {
		return v
	}
	if v.Kind == String || v.Kind == Key {
		fault.Raise("expected %v, but found %v: %.40q", kind, v.Kind, v.Text)
	}
	fault.Raise("expected %v, but found %v", kind, v.Kind)
	return v
}

// ID returns v as an ID.
func (v Value) ID() ids.ID {
	if v.Kind != Number { // which Parse has a better message for
		v.Want(String)
	}
	id, err := ids.Parse(v.Text)
	fault.Check(err)
	return id
}

// MaxNesting bounds the lists and objects of a value that is read without a type to go by.
const MaxNesting = 10 * shape.MaxDepth

// Skip reads a value and drops it.
func Skip(src Source) { skip(src, 0) }

func skip(src Source, depth int) {
	if depth > MaxNesting {
		fault.Raise("the data is nested more than %d deep", MaxNesting)
	}
	if v := src.Read(); v.Members != nil {
		v.Members(func(string) { skip(src, depth+1) })
	}
}
