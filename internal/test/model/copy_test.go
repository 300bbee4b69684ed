package model

import (
	"maps"
	"slices"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

// quietly runs a change without the model's hooks, which expect one spawn or despawn at a time. Hooks
// of its own count what comes and goes. The change may itself be made from inside one of the model's hooks.
func (g *game) quietly(wantAdded, wantRemoved int, change func()) {
	added, removed := 0, 0
	defer reflectq.OnAdd(g.w, func(store.ID, *Value) { added++ })()
	defer reflectq.OnRemove(g.w, func(store.ID, *Value) { removed++ })()
	g.quiet = true
	change()
	g.quiet = false
	g.must(added == wantAdded && removed == wantRemoved, "hooks of a Become or a Copy", store.ID{})
}

func (g *game) become() {
	id, r := g.someID(), g.newRecord(kind(g.choose(int(kinds))))
	old, alive := g.live[id]
	if !alive {
		g.must(g.family.become(g.w, id, r).IsZero(), "the dead became something", id)
		return
	}
	r.parent, r.joined, r.life, r.disabled = old.parent, old.joined, old.life, old.disabled
	g.quietly(1, 1, func() { g.must(g.family.become(g.w, id, r) == id, "result of Become", id) })
	g.live[id], g.held[id] = r, reflectq.Get[Value](g.w, id)
	for _, l := range g.loops {
		delete(l.allowed, id)
	}
}

// copySome copies some subtrees, directly or by way of another world.
func (g *game) copySome() {
	roots, detour := []store.ID{g.someID(), g.someID(), g.someID()}, g.choose(2) == 0
	originals := slices.DeleteFunc(slices.Collect(maps.Keys(g.live)), func(id store.ID) bool {
		return !slices.ContainsFunc(roots, func(root store.ID) bool { return id == root || g.isBelow(id, root) })
	})
	if len(g.live) > 150 {
		return
	}
	var copyOf func(store.ID) store.ID
	g.quietly(len(originals), 0, func() {
		if !detour {
			copyOf = store.Copy(g.w, g.w, roots...).Of
			return
		}
		other := store.NewWorld()
		out := store.Copy(other, g.w, roots...)
		back := store.Merge(g.w, other)
		copyOf = func(id store.ID) store.ID { return back.Of(out.Of(id)) }
	})
	// Copies join their parents in the order of the originals, but for the roots, which join in their own.
	order := func(id store.ID) int {
		if slices.Contains(originals, g.live[id].parent) {
			return g.live[id].joined
		}
		return slices.Index(roots, id) - len(roots)
	}
	slices.SortFunc(originals, func(a, b store.ID) int { return order(a) - order(b) })
	for _, id := range originals {
		r := g.live[id]
		parent := copyOf(r.parent)
		if parent.IsZero() && !detour {
			parent = r.parent
		}
		g.adopt(&r, parent)
		g.added(copyOf(id), r)
	}
}
