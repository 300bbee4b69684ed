package fields

import (
	. "game/types"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

func byHand(w *store.World, id store.ID, template *Player) {
	p, m := store.Get[Player](w, id), store.Of[Missile](w).First()
	p.Mount = &Mount{Speed: 2}   // want `p.Mount is a sidecar, and its pool does not learn of this; use sidecar.Attach or sidecar.Detach\[types.Mount\]`
	p.Mount = nil                // want `p.Mount is a sidecar`
	p.Mount = template.Mount     // want `p.Mount is a sidecar`
	m.Position = &Position{X: 1} // want `m.Position is a column, whose pointer only the store may set`
	*p = Player{}                // want `this overwrites a stored entity`

	*p = Player{Entity: p.Entity}
	p.Mount = sidecar.Attach(w, id, Mount{})
	*p.Mount, *m.Position, p.Position = Mount{}, Position{}, Position{}
	template.Mount = &Mount{}
	copied := *p
	copied.Mount = nil
	store.Of[Player](w).SpawnN(2, func(_ int, p *Player) { p.Mount = &Mount{} })
}

func compared(a, b *Missile, pos *Position) bool {
	return a.Position == b.Position || // want `== compares the addresses of columns`
		a.Position == nil || a.Position == pos || *a.Position == *b.Position
}

type (
	Burning struct{}
	Tree    struct {
		store.Entity
		Burning *Burning // want `Burning is attached as a sidecar, but the field Burning is a plain pointer`
		Mount   *Mount   `json:"mount"` // want `types.Mount is attached as a sidecar`
	}
	Stable struct {
		store.Entity
		Mount *Mount
	}

	Account struct {
		store.Entity
		ID    int   // want `this ID hides that of store.Entity`
		Flags uint8 // want `this Flags hides`
		Owner struct{ ID int }
	}
	row struct { // which only wraps one
		Player
		ID   string
		next *Player
	}
)

func ignite(w *store.World, id store.ID, tree *Tree) {
	sidecar.Attach(w, id, Burning{})
	sidecar.Attach(w, tree.ID, Mount{})
}

func gauges() []fragment.Gauge[int] {
	return []fragment.Gauge[int]{
		{Value: 10}, // want `this Gauge has no Max, so the first Add or Sub empties it; give it one, or write fragment.Full\(10\)`
		{Value: 1, Max: 2}, {Max: 2}, {Value: 0}, {},
	}
}

func maxComesLater() fragment.Gauge[int] {
	g := fragment.Gauge[int]{Value: 10}
	g.Max = 20
	return g
}

type (
	Element int // want `Element is saved by its number, since saves do not use MarshalJSON`
	Mood    int
	Unsaved int

	Spell struct {
		store.Entity
		Parts map[string][]struct{ Element Element }
		Mood  Mood
		Cache Unsaved `entity:"nosave"`
	}
)

func (Element) MarshalJSON() ([]byte, error) { return nil, nil }
func (Mood) MarshalJSON() ([]byte, error)    { return nil, nil }
func (Mood) MarshalText() ([]byte, error)    { return nil, nil }
func (Unsaved) MarshalJSON() ([]byte, error) { return nil, nil }
