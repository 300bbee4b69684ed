package main

import (
	"fmt"
	"slices"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

// check reports how a client differs from what it may see of a server that has stopped.
func check(s *server, c *client) error {
	own := s.players[c.seat].Get(s.w)
	sight := slices.DeleteFunc(appendSight(nil, s.grid, own), func(id store.ID) bool { return store.Get[Lair](s.w, id) != nil })
	if len(sight) != c.w.Len() {
		return fmt.Errorf("it has %d entities, and may see %d", c.w.Len(), len(sight))
	}
	for _, id := range sight {
		local := c.replica.Local(id)
		at, want := reflectq.Get[Position](c.w, local), reflectq.Get[Position](s.w, id)
		if at == nil || distance(*at, *want) > 0.01 {
			return fmt.Errorf("it has %v at %v, and not at %v", id, at, *want)
		}
		if motion := reflectq.Get[Motion](c.w, local); motion != nil && motion.Drawn != *at {
			return fmt.Errorf("it draws %v at %v, and not at %v", id, motion.Drawn, *at)
		}
		switch got := c.w.Lookup(local).(type) {
		case *Player:
			if mine := id == own.ID; mine && !slices.Equal(got.Inventory, own.Inventory) || !mine && got.Inventory != nil {
				return fmt.Errorf("it has the inventory %q for %v", got.Inventory, id)
			}
		case *Enemy:
			if got.Loot != "" || got.Target.ID() != c.replica.Local(store.Get[Enemy](s.w, id).Target.ID()) {
				return fmt.Errorf("it has the loot %q and the target %v for %v", got.Loot, got.Target, id)
			}
		}
	}
	return nil
}
