package model

import (
	"maps"
	"slices"
	"strconv"

	"github.com/stretchr/testify/require"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

// act does one thing, to both the world and the model.
func (g *game) act() {
	actions := []func(){
		g.spawn, g.spawn, g.spawn, g.spawn, g.spawnN, g.despawn, g.despawn, g.despawn,
		g.attach, g.attach, g.detach, g.write, g.write, g.loop, g.loop, g.loop, g.flush, g.flush, g.rarely,
	}
	actions[g.choose(len(actions))]()
}

func (g *game) rarely() {
	actions := []func(){g.verify, g.verify, g.clear, g.reset, g.w.Shrink, func() { store.Of[Unit](g.w).Grow(g.choose(40)) }}
	actions[g.choose(len(actions))]()
}

// nest runs a few actions from inside a loop or a callback.
func (g *game) nest() {
	if g.depth >= 3 {
		return
	}
	g.depth++
	defer func() { g.depth-- }()
	for range max(0, g.choose(8)-5) {
		g.act()
	}
}

func (g *game) newRecord(k kind) record {
	r := record{kind: k, value: Value(len(g.issued)), flags: store.Flags(g.choose(4))}
	if k != rock {
		r.gear, r.marked = []string{"", "axe", "bow"}[g.choose(3)], g.choose(12) == 1
	}
	return r
}

func (g *game) added(id store.ID, r record) {
	g.must(!slices.Contains(g.issued, id), "issued twice", id)
	g.live[id], g.issued, g.trace = r, append(g.issued, id), append(g.trace, id)
	g.held[id] = reflectq.Get[Value](g.w, id)
}

func (g *game) spawn() {
	r := g.newRecord(kind(g.choose(int(kinds))))
	if r.kind == unit {
		g.added(store.Spawn(g.w, r.unit()).ID(), r)
	} else {
		g.added(g.w.SpawnAny(r.entity()), r)
	}
}

func (g *game) spawnN() {
	r := g.newRecord(unit)
	store.Of[Unit](g.w).SpawnN(g.choose(30), func(_ int, u *Unit) {
		g.added(u.ID, r)
		*u = r.unit()
	})
}

func (g *game) despawn() {
	id := g.someID()
	was := g.alive(id)
	delete(g.live, id)
	g.must(g.w.Despawn(id) == was, "result of Despawn", id)
}

func (g *game) clear() {
	maps.DeleteFunc(g.live, func(_ store.ID, r record) bool { return r.kind == unit })
	store.Of[Unit](g.w).Clear()
}

func (g *game) reset() {
	clear(g.live)
	g.w.Reset()
}

// change edits the record of a live entity, which running loops then need not visit.
func (g *game) change(id store.ID, edit func(*record)) {
	if r, alive := g.live[id]; alive {
		edit(&r)
		g.live[id] = r
		for _, l := range g.loops {
			delete(l.due, id)
		}
	}
}

func (g *game) attach() {
	id := g.someID()
	fits := g.alive(id) && g.live[id].kind != rock
	g.must(sidecar.CanAttach[Gear](g.w, id) == fits, "result of CanAttach", id)
	switch label := strconv.Itoa(len(g.script)); {
	case !fits:
	case g.choose(4) == 0:
		g.change(id, func(r *record) { r.marked = true })
		sidecar.Attach(g.w, id, Mark{})
	default:
		g.change(id, func(r *record) { r.gear = label })
		sidecar.Attach(g.w, id, Gear{label})
	}
}

func (g *game) detach() {
	id := g.someID()
	if r := g.live[id]; r.marked {
		g.change(id, func(r *record) { r.marked = false })
		g.must(sidecar.Detach[Mark](g.w, id), "result of Detach", id)
	} else {
		g.change(id, func(r *record) { r.gear = "" })
		g.must(sidecar.Detach[Gear](g.w, id) == (r.gear != ""), "result of Detach", id)
	}
}

func (g *game) write() {
	id := g.someID()
	g.change(id, func(r *record) {
		r.value, r.flags = r.value+1000, store.Flags(g.choose(4))
		if g.held[id] == nil {
			g.held[id] = reflectq.Get[Value](g.w, id)
		}
		*g.held[id], store.Get[store.Entity](g.w, id).Flags = r.value, r.flags
	})
}

func (g *game) flush() {
	if g.depth == 0 {
		g.w.Flush()
		clear(g.held)
		require.Zero(g.t, g.w.Stats().Pending)
	}
}
