package store

import (
	"reflect"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/world"
)

// Entity is the base that every entity type embeds, directly or through other embedded structs. Spawning sets the ID.
// Never write to the ID, and never overwrite a whole spawned entity, as in *p = Player{}.
type Entity struct {
	ID    ID
	Flags Flags
	alive bool
}

// Alive reports whether the entity has been spawned and not despawned. Call it through a pointer into the world: on a
// copy of the struct, it reports whether the entity was alive when the copy was made.
func (e *Entity) Alive() bool { return e.alive }

func (Entity) embedsEntity()    {}
func (e *Entity) base() *Entity { return e }

// AnyEntity is satisfied by every struct that embeds [Entity], anywhere and at any depth.
type AnyEntity interface{ embedsEntity() }

// Actor is a ready-made base for entities that have a name and a place.
type Actor struct {
	Entity
	Name     fragment.Name
	Position fragment.Position
}

// Flags holds 32 bits, all of them the game's to define. Queries can filter on them.
type Flags uint32

// Has reports whether all the bits of mask are set.
func (f Flags) Has(mask Flags) bool { return f&mask == mask }

// Set sets the bits of mask.
func (f *Flags) Set(mask Flags) { *f |= mask }

// Unset clears the bits of mask.
func (f *Flags) Unset(mask Flags) { *f &^= mask }

// mustBeEntity panics for a type that satisfies AnyEntity but cannot be stored, such as a pointer.
func mustBeEntity(op string, typ reflect.Type) {
	if _, err := fragment.OfType(typ); err != nil {
		world.Panicf("%s[%v]: %w", op, typ, err)
	}
}
