package model

import (
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

type hooks struct{ remove []func() }

// toggleHooks adds or removes the model's hooks, also from inside one of them.
func (g *game) toggleHooks() {
	if g.hooks != nil {
		for _, remove := range g.hooks.remove {
			remove()
		}
		g.hooks = nil
		return
	}
	g.hooks = &hooks{[]func(){
		reflectq.OnAdd(g.w, unlessQuiet(g, g.onSpawn)),
		reflectq.OnRemove(g.w, unlessQuiet(g, g.onDespawn)),
		reflectq.OnAdd(g.w, unlessQuiet(g, func(id store.ID, gear *Gear) {
			g.must(g.alive(id) && g.live[id].gear == gear.Label, "OnAdd for gear that is gone", id)
			g.misbehave()
		})),
		reflectq.OnRemove(g.w, unlessQuiet(g, func(id store.ID, gear *Gear) {
			g.must(gear.Label != "", "OnRemove without the old gear", id)
			g.misbehave()
		})),
	}}
}

func unlessQuiet[F any](g *game, hook func(store.ID, *F)) func(store.ID, *F) {
	return func(id store.ID, f *F) {
		if !g.quiet {
			hook(id, f)
		}
	}
}

func (g *game) onSpawn(id store.ID, _ *store.Entity) {
	if r := g.expected; r != nil { // SpawnN's init has told the model already
		g.expected = nil
		g.added(id, *r)
	}
	g.must(g.alive(id) && g.w.Parent(id) == g.live[id].parent, "OnAdd for an unfinished entity", id)
	g.misbehave()
}

func (g *game) onDespawn(id store.ID, value *Value) {
	r, due := g.unmourned[id]
	delete(g.unmourned, id)
	g.must(due && !g.w.Alive(id), "OnRemove twice, or for the living", id)
	gear := sidecar.Of[Gear](g.w).Get(id)
	g.must(*value == r.value && g.w.Parent(id) == r.parent && (gear != nil) == (r.gear != ""), "not whole in OnRemove", id)
	g.trace = append(g.trace, id)
	g.misbehave()
}

func (g *game) misbehave() {
	g.nest()
	if g.choose(25) == 1 {
		panic(errLeftEarly)
	}
}
