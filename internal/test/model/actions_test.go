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
		g.attach, g.attach, g.detach, g.write, g.write, g.loop, g.loop, g.loop, g.flush, g.flush,
		g.reparent, g.reparent, g.reparent, g.clone, g.become, g.become, g.copySome, g.snapshot, g.track, g.rarely,
		g.toggle, g.toggle, g.moveChild, g.mergeLevel, g.reorder, g.sample,
	}
	recovering(actions[g.choose(len(actions))])
}

func (g *game) rarely() {
	actions := []func(){g.verify, g.toggleHooks, g.toggleHooks, g.clear, g.reset, g.markAll, g.markAll, g.unmarkAll, g.watchAndAct, g.w.Compact,
		func() { g.w.Shrink() }, func() { g.family.units(g.w).Grow(g.choose(40)) }}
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
	g.lives++
	r.life = g.lives
	g.live[id], g.issued, g.trace = r, append(g.issued, id), append(g.trace, id)
	g.held[id] = reflectq.Get[Value](g.w, id)
}

// spawning runs a call that spawns r. Its ID comes from the model's first hook, before any other can act.
func (g *game) spawning(r record, spawn func() store.ID) {
	if g.hooks == nil {
		g.added(spawn(), r)
		return
	}
	g.expected = &r
	spawn()
}

func (g *game) spawn() {
	r := g.newRecord(kind(g.choose(int(kinds))))
	g.spawning(r, func() store.ID { return g.family.spawn(g.w, r) })
}

func (g *game) spawnN() {
	r := g.newRecord(unit)
	g.depth++
	defer func() { g.depth-- }()
	g.family.spawnN(g.w, g.choose(30), r, func(id store.ID) { g.added(id, r) })
}

func (g *game) clone() {
	id := g.someID()
	r, alive := g.live[id]
	if !alive {
		g.must(g.w.Clone(id).IsZero(), "clone of the dead", id)
		return
	}
	g.adopt(&r, r.parent)
	g.spawning(r, func() store.ID { return g.w.Clone(id) })
}

// despawning runs a call that despawns the entities that doomed picks, with their descendants.
func (g *game) despawning(doomed func(store.ID) bool, despawn func()) {
	dying := map[store.ID]record{}
	for id, r := range g.live {
		for above := id; !above.IsZero(); above = g.live[above].parent {
			if doomed(above) {
				dying[id] = r
			}
		}
	}
	maps.DeleteFunc(g.live, func(id store.ID, _ record) bool { _, ok := dying[id]; return ok })
	maps.Copy(g.unmourned, dying)
	defer maps.DeleteFunc(g.unmourned, func(id store.ID, _ record) bool { _, ok := dying[id]; return ok })
	hooked := g.hooks
	despawn()
	for id := range dying {
		_, missed := g.unmourned[id]
		g.must(!missed || hooked == nil || hooked != g.hooks, "no hook for a despawn", id)
	}
}

func (g *game) despawn() {
	id := g.someID()
	was := g.alive(id)
	g.despawning(func(other store.ID) bool { return other == id }, func() { g.must(g.w.Despawn(id) == was, "result of Despawn", id) })
}

func (g *game) clear() {
	g.despawning(func(id store.ID) bool { return g.live[id].kind == unit }, g.family.units(g.w).Clear)
}

func (g *game) reset() {
	clear(g.live)
	g.w.Reset()
}

func (g *game) reparent() {
	child, parent := g.someID(), g.someID()
	legal := g.alive(child) && (parent.IsZero() || g.alive(parent) && parent != child && !g.isBelow(parent, child))
	g.must((g.w.SetParent(child, parent) == nil) == legal, "result of SetParent", child)
	if r := g.live[child]; legal && r.parent != parent {
		g.adopt(&r, parent)
		g.live[child] = r
		g.excuseOff()
	}
}

func (g *game) moveChild() {
	child, index := g.someID(), g.choose(5)-1
	parent := g.live[child].parent
	legal := !parent.IsZero() && index >= 0
	g.must((g.w.MoveChild(child, index) == nil) == legal, "result of MoveChild", child)
	if !legal {
		return
	}
	others := slices.DeleteFunc(g.children(parent), func(id store.ID) bool { return id == child })
	for _, id := range slices.Insert(others, min(index, len(others)), child) {
		r := g.live[id]
		g.adopt(&r, parent)
		g.live[id] = r
	}
}

func (g *game) toggle() {
	id, disabled := g.someID(), g.choose(2) == 0
	if disabled {
		g.w.Disable(id)
	} else {
		g.w.Enable(id)
	}
	if r, alive := g.live[id]; alive {
		r.disabled = disabled
		g.live[id] = r
		g.excuseOff()
	}
}

// excuseOff notes that running loops need not visit what is off now.
func (g *game) excuseOff() {
	for _, l := range g.loops {
		maps.DeleteFunc(l.due, func(id store.ID, _ bool) bool { return !l.withOff && g.isOff(id) })
	}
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

func (g *game) markAll() {
	var list []store.ID
	for range g.choose(12) {
		if id := g.someID(); !g.alive(id) || g.live[id].kind != rock {
			list = append(list, id)
			g.change(id, func(r *record) { r.marked = true })
		}
	}
	sidecar.Of[Mark](g.w).AttachAll(list, Mark{})
}

func (g *game) unmarkAll() {
	for id, r := range g.live {
		if r.marked {
			g.change(id, func(r *record) { r.marked = false })
		}
	}
	sidecar.Of[Mark](g.w).Clear()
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
		if r.kind == rock {
			g.w.Lookup(id).(modelled).fields().mind.(*Mind).Thoughts[0] = r.value
		}
	})
}

func (g *game) flush() {
	if g.depth == 0 {
		g.w.Flush()
		clear(g.held)
		require.Zero(g.t, g.w.Stats().Pending)
		if g.move != nil {
			g.moveOn()
		}
	}
}
