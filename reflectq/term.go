package reflectq

import (
	"fmt"
	"reflect"

	"github.com/entities/entities/internal/core"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/store"
)

// A term is one thing that a query asks of an entity.
type term struct {
	form     form
	fragment reflect.Type // or the interface
	optional bool
}

type form uint8

const (
	byPointer form = iota
	byValue
	asInterface
	ownID
)

func parseTerm(t reflect.Type) (term, error) {
	switch {
	case t == reflect.TypeFor[store.ID]():
		return term{form: ownID, fragment: t}, nil
	case t.Kind() == reflect.Interface:
		return term{form: asInterface, fragment: t}, nil
	case t.Kind() != reflect.Pointer:
		return term{form: byValue, fragment: t}, nil
	case t.Elem().Kind() == reflect.Pointer:
		return term{}, fmt.Errorf("a pointer is not a fragment, so %v matches nothing; ask for %v, or wrap a shared pointer in a struct", t, t.Elem())
	}
	return term{form: byPointer, fragment: t.Elem()}, nil
}

// mustBeFragment panics unless typ can be the F of a function that hands out a *F.
func mustBeFragment(op string, typ reflect.Type) {
	switch typ.Kind() {
	case reflect.Pointer:
		core.Panicf("%s[%v]: the type argument is the fragment, not a pointer to it; use %v", op, typ, typ.Elem())
	case reflect.Interface:
		core.Panicf("%s[%v]: the type argument is the fragment, not an interface; use reflectq.As or reflectq.Each for that", op, typ)
	}
}

// A source says where one entity type has a term.
type source struct {
	core.Place
	origin origin
	itab   mem.Addr // of an interface term: the first word of its value
}

type origin uint8

const (
	nowhere origin = iota
	inRow
	inPool
	inOwners
)

// locate finds the term in t. The error means that t has it more than once.
func (m term) locate(t *core.Table) (source, error) {
	switch m.form {
	case ownID:
		return source{origin: inOwners}, nil
	case asInterface:
		pointer := reflect.Zero(reflect.PointerTo(t.Type))
		if !pointer.Type().Implements(m.fragment) {
			return source{}, nil
		}
		boxed := reflect.New(m.fragment)
		boxed.Elem().Set(pointer)
		// An interface is two words: one that depends only on the type, and the pointer.
		return source{origin: inRow, itab: *mem.As[mem.Addr](boxed.UnsafePointer())}, nil
	}
	switch place, found, err := t.Find(m.fragment); {
	case !found:
		return source{}, nil
	case place.Pool != nil:
		return source{Place: place, origin: inPool}, nil
	default:
		return source{Place: place, origin: inRow}, err
	}
}
