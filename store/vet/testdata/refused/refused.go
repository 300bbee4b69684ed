package refused

import (
	. "game/types"

	"github.com/entities/entities/store"
)

type (
	Misspelt struct {
		store.Entity
		Mount *Mount `entity:"sidcar"` // want `Mount: unknown tag word "sidcar"; write sidecar`
	}
	Unknown struct {
		store.Entity
		Inner struct {
			N int `entity:"optional"` // want `unknown tag word "optional"; use sidecar, column`
		}
	}
	Malformed struct {
		store.Entity
		Mount *Mount `entity:sidecar` // want `the tag is malformed`
	}
	NoNumber struct {
		store.Entity `entity:"v=two"` // want `needs a value`
	}
	Misplaced struct {
		store.Entity
		N int `entity:"cap=5"` // want `describe a whole type`
	}
	Stepped struct {
		store.Entity
		N int `entity:"step=0.5"` // want `step= rounds floats`
	}
	Hidden struct {
		store.Entity `entity:"private"` // want `leave it out of Peer.See`
	}
	NoPointer struct {
		store.Entity
		Mount Mount `entity:"sidecar"` // want `declare it as \*types.Mount`
	}
	Both struct {
		store.Entity
		Mount *Mount `entity:"sidecar,column"` // want `not both`
	}
	OwnSidecar struct {
		store.Entity
		Mount *Mount `entity:"sidecar,own"` // want `own already`
	}
	OwnValue struct {
		store.Entity
		Mounts []Mount `entity:"own"` // want `own is for a pointer`
	}
	Boxed struct {
		store.Entity
		Any *any `entity:"column"` // want `wrap it in a struct`
	}
	Nested struct {
		store.Entity
		Gear struct {
			Mount *Mount `entity:"sidecar"` // want `only in the entity and the structs that it embeds`
		}
	}
	Twice struct {
		Player
		Spare *Mount `entity:"sidecar"` // want `Mount is already a sidecar of type types.Mount`
	}
	EmbeddedID struct {
		store.Entity
		store.Ref[Player] // want `give the field a name`
	}
	Dangling struct {
		store.Entity
		Squads map[string][]*Player // want `Squads points at an entity, and would dangle after a Flush; keep a store.Ref\[types.Player\]`
	}
	PointerBase struct {
		*store.Entity // want `embedded as a pointer`
	}
)

func spawn(w *store.World) { store.Spawn(w, PointerBase{}) }

// Refused has each of those.
var Refused = []any{
	Misspelt{}, Unknown{}, Malformed{}, NoNumber{}, Misplaced{}, Stepped{}, Hidden{}, NoPointer{}, Both{}, OwnSidecar{}, OwnValue{}, Boxed{}, Nested{}, Twice{},
	EmbeddedID{}, Dangling{}, PointerBase{},
}

type (
	Gear struct {
		Mount *Mount `entity:"sidecar,private,was=Horse"`
	}
	Brain struct {
		_    struct{} `entity:"name=Mind"`
		Next *Brain   `entity:"own"`
	}
	Accepted[T any] struct {
		store.Actor `entity:"cap=8,v=2,name=Fine,nosync"`
		Gear
		*Velocity `entity:"column,step=0.5"`
		Template  *Player             `entity:"extern,nosave"`
		Outside   struct{ P *Player } `entity:"extern"`
		Brains    map[int][]*Brain    `entity:"own,noquery"`
		Value     *T                  `entity:"column"`
		Shared    *struct{ P *Player }
	}
	// An ORM's struct may have a tag of the same key.
	Row struct {
		Name string `entity:"primary"`
	}
)
