package world

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
)

// A Term is one thing that a query asks of an entity.
type Term struct {
	Form     Form
	Fragment reflect.Type // for the form AsInterface, the interface type
	Optional bool
}

// IsCopy reports whether the term is yielded by value.
func (m Term) IsCopy() bool { return m.Form == ByValue || m.Form == OwnID }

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
	case plan.Of(t).Role == plan.StoreID:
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

// ParseChunk returns the terms of a struct of slices.
func ParseChunk(t reflect.Type) (terms []Term, err error) {
	if t.Kind() != reflect.Struct || t.NumField() == 0 {
		return nil, errors.New("a chunk is a struct with one slice per term, as in struct{ P []Position }")
	}
	for f := range t.Fields() {
		if f.Type.Kind() != reflect.Slice {
			return nil, fmt.Errorf("the field %s is no slice; declare it as a slice of the fragment, or use reflectq.EachView", f.Name)
		}
		element, tag := f.Type.Elem(), f.Tag.Get(plan.TagKey)
		term := Term{Fragment: element, Optional: tag == "optional"}
		switch {
		case element.Kind() == reflect.Pointer, element.Kind() == reflect.Interface:
			return nil, fmt.Errorf("the field %s is a slice of %v, which is no fragment; a chunk holds the values themselves, as in []Position", f.Name, element)
		case tag != "" && !term.Optional:
			return nil, fmt.Errorf("the field %s has the tag %q; a chunk knows only `entity:\"optional\"`", f.Name, tag)
		case plan.Of(element).Role == plan.StoreID:
			term.Form = OwnID
		}
		terms = append(terms, term)
	}
	return terms, nil
}

// Adjacent reports whether the term's values at the given place lie side by side, so that each run of rows can be
// handed out as a slice. It is also true if the term is found nowhere.
func (m Term) Adjacent(p Place) bool {
	return p.Origin == Nowhere || p.Origin != InPool && (p.Stride == m.Fragment.Size() || m.Fragment.Size() == 0)
}

// An Origin is the kind of memory that a term is found in.
type Origin uint8

// The origins.
const (
	Nowhere Origin = iota
	InRow          // in the struct or in a column
	InPool
	InOwners
)

// Locate returns the place of the term in t. Its Origin is Nowhere if t lacks the term. An error means that t has the
// term more than once.
func (m Term) Locate(t *Table) (Place, error) {
	switch m.Form {
	case OwnID:
		return Place{Origin: InOwners, Stride: 8}, nil
	case AsInterface:
		pointer := reflect.Zero(reflect.PointerTo(t.Type()))
		if !pointer.Type().Implements(m.Fragment) {
			return Place{}, nil
		}
		boxed := reflect.New(m.Fragment)
		boxed.Elem().Set(pointer)
		// An interface is two words: one that depends only on the type, and the pointer.
		return Place{Origin: InRow, Stride: t.list.Size(), Itab: *mem.As[mem.Addr](boxed.UnsafePointer())}, nil
	}
	return t.Find(m.Fragment)
}

// At returns the address of the fragment at place p for the entity in a row, or nil if the entity has none.
func (t *Table) At(p *Place, row int) mem.Addr {
	switch p.Origin {
	case InRow:
		return mem.Add(t.list.Cell(p.Lane, row), p.Offset)
	case InPool:
		return p.Pool.set.Find(t.list.Owners()[row])
	case InOwners:
		return mem.Of(&t.list.Owners()[row])
	}
	return nil
}

// RefuseView returns an error if t is a struct with a field tagged optional. Such a struct can only be meant as a view,
// for reflectq.EachView, since no fragment may have that tag.
func RefuseView(t reflect.Type) error {
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			if f.Tag.Get(plan.TagKey) == "optional" {
				return fmt.Errorf("%v is a view, since its field %s is tagged optional, and no entity has it as a fragment; pass it to reflectq.EachView", t, f.Name)
			}
		}
	}
	return nil
}

// Find is Locate for a fragment type. It always finds store.Entity and store.ID, as the entity's own, whatever the tags
// and the other fields are.
func (t *Table) Find(fragment reflect.Type) (Place, error) {
	if role := plan.Of(fragment).Role; role == plan.StoreEntity || role == plan.StoreID {
		return t.PlaceOf(&plan.Field{Offset: t.base}), nil // the ID is the base's first field
	}
	field, found, err := t.layout.Find(fragment)
	if !found {
		return Place{}, nil
	}
	all := t.Plan().All
	isField := func(f plan.Field) bool { return f.Path == field.Path && f.Declared.Go == field.Type }
	if i := slices.IndexFunc(all, isField); i >= 0 {
		return t.PlaceOf(&all[i]), nil
	}
	return t.PlaceOf(new(plan.Field)), err // the whole entity
}

// MustBeFragment panics unless typ can be the F of a function that hands out a *F.
func MustBeFragment(op string, typ reflect.Type) {
	if err := RefuseView(typ); err != nil {
		Panicf("%s[%v]: %w", op, typ, err)
	}
	switch typ.Kind() {
	case reflect.Pointer:
		Panicf("%s[%v]: the type argument is the fragment, not a pointer to it; use %v", op, typ, typ.Elem())
	case reflect.Interface:
		Panicf("%s[%v]: the type argument is the fragment, not an interface; use reflectq.As or reflectq.Each for that", op, typ)
	}
}
