package world

import (
	"fmt"
	"reflect"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/shape"
)

// A Term is one thing that a query asks of an entity.
type Term struct {
	Form     Form
	Fragment reflect.Type // or the interface
	Optional bool
}

// A Form is the way in which a term is yielded.
type Form uint8

// The forms.
const (
	ByPointer Form = iota
	ByValue
	AsInterface
	OwnID
)

// ParseTerm returns the term that t stands for.
func ParseTerm(t reflect.Type) (Term, error) {
	switch {
	case shape.Of(t).Role == shape.StoreID:
		return Term{Form: OwnID, Fragment: t}, nil
	case t.Kind() == reflect.Interface:
		return Term{Form: AsInterface, Fragment: t}, nil
	case t.Kind() != reflect.Pointer:
		return Term{Form: ByValue, Fragment: t}, RefuseView(t)
	case t.Elem().Kind() == reflect.Pointer:
		return Term{}, fmt.Errorf("a pointer is not a fragment, so %v matches nothing; ask for %v, or wrap a shared pointer in a struct", t, t.Elem())
	}
	return Term{Form: ByPointer, Fragment: t.Elem()}, RefuseView(t.Elem())
}

// An Origin is the kind of memory that a term is found in.
type Origin uint8

// The origins.
const (
	Nowhere Origin = iota
	InRow
	InPool
	InOwners
)

// Locate finds the term in t. The error means that t has it more than once.
func (m Term) Locate(t *Table) (Place, error) {
	switch m.Form {
	case OwnID:
		return Place{Origin: InOwners}, nil
	case AsInterface:
		pointer := reflect.Zero(reflect.PointerTo(t.Type()))
		if !pointer.Type().Implements(m.Fragment) {
			return Place{}, nil
		}
		boxed := reflect.New(m.Fragment)
		boxed.Elem().Set(pointer)
		// An interface is two words: one that depends only on the type, and the pointer.
		return Place{Origin: InRow, Itab: *mem.As[mem.Addr](boxed.UnsafePointer())}, nil
	}
	return t.Find(m.Fragment)
}

// At returns where the entity in a row has the fragment with the given place, or nil.
func (t *Table) At(p *Place, row int) mem.Addr {
	switch p.Origin {
	case InRow:
		return mem.Add(t.list.At(row), p.Offset)
	case InPool:
		return p.Pool.set.Find(t.list.Owners()[row])
	}
	return nil
}

// RefuseView returns an error for a struct that can only be meant as a view: no fragment may have the tag optional.
func RefuseView(t reflect.Type) error {
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			if f.Tag.Get(shape.TagKey) == "optional" {
				return fmt.Errorf("%v is a view, since its field %s is tagged optional, and no entity has it as a fragment; pass it to reflectq.EachView", t, f.Name)
			}
		}
	}
	return nil
}

// Find is Locate for a fragment. The base and its ID are always found, whatever the tags and other fields are.
func (t *Table) Find(fragment reflect.Type) (Place, error) {
	if role := shape.Of(fragment).Role; role == shape.StoreEntity || role == shape.StoreID {
		return Place{Offset: t.base, Origin: InRow}, nil // the ID is the base's first field
	}
	field, found, err := t.layout.Find(fragment)
	switch {
	case !found:
		return Place{}, nil
	case field.Tags.Sidecar:
		return t.Sidecar(field.Offset), nil
	}
	return Place{Offset: field.Offset, Origin: InRow}, err
}
