package main

import (
	"slices"

	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

// The player's bag is its children. They are disabled, so no system sees them, and the screen does not draw them.

func (g *game) bag() []store.ID { return slices.Collect(g.w.Children(g.player().ID)) }

// take uses an item up, unless it heals. That goes into the bag.
func (g *game) take(p *Player, item *Item) {
	g.say("You take the %s.", item.Name)
	p.Gold += item.Gold
	if item.Wins {
		p.Flags.Set(won)
	}
	if item.Heals == 0 {
		g.w.Despawn(item.ID)
		return
	}
	_ = g.w.SetParent(item.ID, p.ID) // which cannot fail
	g.w.Disable(item.ID)
}

// use uses the first item in the bag.
func (g *game) use() {
	bag, p := g.bag(), g.player()
	if len(bag) == 0 || g.isOver() {
		return
	}
	if item := store.Get[Item](g.w, bag[0]); item != nil {
		g.dungeon().News = ""
		g.say("You use the %s.", item.Name)
		p.Health.Add(item.Heals)
		sidecar.Detach[Poison](g.w, p.ID)
	}
	g.w.Despawn(bag[0])
}

// turnBag moves the first item to the end.
func (g *game) turnBag() {
	if bag := g.bag(); len(bag) > 0 {
		_ = g.w.MoveChild(bag[0], len(bag)) // which cannot fail
	}
}
