package model

import (
	"cmp"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

type kind int

const (
	boss kind = iota
	rock
	unit
	kinds
)

// A record is what the model knows of a live entity.
type record struct {
	kind     kind
	value    Value
	flags    store.Flags
	gear     string // empty for none
	marked   bool
	disabled bool
	parent   store.ID
	joined   int // when it got that parent
	life     int // tells apart the entities that have had one ID
}

// state is the model of a world.
type state struct {
	live   map[store.ID]record
	issued []store.ID // in this history, after the zero ID
	clock  int
}

func newState() state { return state{live: map[store.ID]record{}, issued: []store.ID{{}}} }

func (s *state) alive(id store.ID) bool {
	_, ok := s.live[id]
	return ok
}

func (s *state) children(id store.ID) (children []store.ID) {
	for child, r := range s.live {
		if r.parent == id && !id.IsZero() {
			children = append(children, child)
		}
	}
	slices.SortFunc(children, func(a, b store.ID) int { return s.live[a].joined - s.live[b].joined })
	return children
}

func (s *state) isBelow(id, ancestor store.ID) bool {
	for id = s.live[id].parent; !id.IsZero(); id = s.live[id].parent {
		if id == ancestor {
			return true
		}
	}
	return false
}

func (s *state) isOff(id store.ID) bool {
	return s.alive(id) && (s.live[id].disabled || s.isOff(s.live[id].parent))
}

func (s *state) isOn(id store.ID) bool { return s.alive(id) && !s.isOff(id) }

func (s *state) adopt(r *record, parent store.ID) {
	s.clock++
	r.parent, r.joined = parent, s.clock
}

// contents returns the part of a record that the entity's own fields show.
func (r record) contents() record {
	r.parent, r.joined, r.life, r.disabled = store.ID{}, 0, 0, false
	return r
}

func (r record) unit() Unit {
	u := Unit{Entity: store.Entity{Flags: r.flags}, Value: r.value}
	if r.gear != "" {
		u.Gear = &Gear{r.gear}
	}
	if r.marked {
		u.Mark = &Mark{}
	}
	return u
}

// read returns what the world says of an entity, through its own fields.
func read(w *store.World, id store.ID) record {
	f := w.Lookup(id).(modelled).fields()
	if f.kind == rock && f.mind.(*Mind).Thoughts[0] != f.value {
		return record{value: -1}
	}
	return record{kind: f.kind, value: f.value, flags: f.base.Flags, gear: cmp.Or(f.gear, new(Gear)).Label, marked: f.mark != nil}
}

// verify compares the whole world with the model.
func (g *game) verify() {
	require.NoError(g.t, g.w.Check())
	require.Equal(g.t, len(g.live), g.w.Len())
	for _, id := range g.issued {
		want, alive := g.live[id]
		g.must(g.w.Alive(id) == alive, "alive", id)
		g.must(g.w.Enabled(id) == g.isOn(id), "enabled", id)
		g.must(!alive || g.w.Parent(id) == want.parent, "parent", id)
		g.must(slices.Equal(slices.Collect(g.w.Children(id)), g.children(id)), "children", id)
		g.must(!alive || read(g.w, id) == want.contents(), "contents", id)
		g.must((reflectq.Get[Gear](g.w, id) != nil) == (want.gear != ""), "gear by lookup", id)
		g.must(!alive || g.held[id] == nil || g.held[id] == reflectq.Get[Value](g.w, id), "moved without a Flush", id)
	}
}
