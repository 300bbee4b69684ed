package reflectq

import (
	"reflect"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// Get returns the fragment F of an entity of any type, or nil if the entity is dead or has no F. The pointer is valid
// until the next Flush. Get panics if F is a pointer or an interface, or if the entity has F more than once.
func Get[F any](w *store.World, id store.ID) *F {
	return (*F)((*world.World)(w).Fragment(mem.KeyOf[F](), ids.ID(id)))
}

// As returns a pointer to the entity as the interface I. The result is false if
// the entity is dead or its pointer does not implement I. As panics if I is not an interface.
func As[I any](w *store.World, id store.ID) (I, bool) {
	if typ := reflect.TypeFor[I](); typ.Kind() != reflect.Interface {
		world.Panicf("reflectq.As[%v]: the type argument is not an interface; use reflectq.Get for a fragment", typ)
	}
	entity, ok := w.Lookup(id).(I)
	return entity, ok
}

// An Index finds the fragment F in entities of any type. It stays valid for as
// long as its world, so a hot path can keep it.
type Index[F any] world.Index

// Of returns the index of F. It panics if F is a pointer or an interface.
func Of[F any](w *store.World) *Index[F] {
	return (*Index[F])((*world.World)(w).Index("reflectq.Of", mem.KeyOf[F]()))
}

// Get is like the function [Get], but saves looking up the index. It takes constant time and does not allocate.
func (x *Index[F]) Get(id store.ID) *F { return (*F)((*world.Index)(x).Get(ids.ID(id))) }
