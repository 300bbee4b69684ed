package store

import "reflect"

// Ref is a typed [ID]: the way for one entity to refer to another. It is
// comparable, and prints and marshals as its ID does. The zero Ref refers to nothing.
type Ref[T AnyEntity] struct{ id ID }

// RefOf returns a Ref to the entity at p, or the zero Ref if p is nil.
func RefOf[T AnyEntity](p *T) Ref[T] {
	if p == nil {
		return Ref[T]{}
	}
	e, ok := any(p).(interface{ base() *Entity })
	if !ok {
		mustBeEntity("store.RefOf", reflect.TypeFor[T]())
	}
	return Ref[T]{e.base().ID}
}

// RefTo returns a Ref with the given ID, without checking the entity's type. If the entity is not a T and embeds no T,
// [Ref.Get] returns nil.
func RefTo[T AnyEntity](id ID) Ref[T] { return Ref[T]{id} }

// ID returns the ID that r holds.
func (r Ref[T]) ID() ID { return r.id }

// Get returns the entity as [Get] does, or nil if the entity is dead. The pointer is valid until the next Flush.
func (r Ref[T]) Get(w *World) *T { return Get[T](w, r.id) }

// IsZero reports whether r is the zero Ref.
func (r Ref[T]) IsZero() bool { return r.id.IsZero() }

// String returns the text of r's ID.
func (r Ref[T]) String() string { return r.id.String() }

// MarshalText is [ID.MarshalText].
func (r Ref[T]) MarshalText() ([]byte, error) { return r.id.MarshalText() }

// UnmarshalText is [ID.UnmarshalText].
func (r *Ref[T]) UnmarshalText(text []byte) error { return r.id.UnmarshalText(text) }

// MarshalBinary is [ID.MarshalBinary].
func (r Ref[T]) MarshalBinary() ([]byte, error) { return r.id.MarshalBinary() }

// UnmarshalBinary is [ID.UnmarshalBinary].
func (r *Ref[T]) UnmarshalBinary(data []byte) error { return r.id.UnmarshalBinary(data) }
