package main

import (
	"errors"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// monsterV1 is a Monster as the first release saved it, before they had brains.
type monsterV1 struct {
	Thing  `entity:"name=Monster"`
	HP     int
	Damage int
	Asleep bool
}

var saveOptions = []snapshot.Option{
	behaviours,
	snapshot.Migrate(func(hp int) Health { return Health{fragment.Gauge[int]{Value: hp, Max: 20}} }), // the player's
	snapshot.Migrate(func(old monsterV1) Monster {
		m := Monster{Thing: old.Thing, Health: Health{fragment.Full(old.HP)}, Damage: old.Damage, Brain: Wander{}}
		if old.Asleep {
			m.Brain = Sleep{}
		}
		return m
	}),
}

func (g *game) save(path string) error { return snapshot.SaveFile(path, g.w) }

// load goes on with a saved game. After an error this one goes on.
func (g *game) load(path string) error {
	saved := store.NewWorld(store.Like(g.w))
	if err := snapshot.LoadFile(path, saved, saveOptions...); err != nil {
		return err
	}
	d := store.Of[Dungeon](saved).First()
	if d == nil || d.Away == nil || store.Of[Player](saved).Len() != 1 || store.Of[Room](saved).Len() != 1 {
		return errors.New("the file is no save of this game")
	}
	var state snapshot.State // which keeps the IDs and the order, as Merge would not
	if err := errors.Join(state.Capture(saved), state.Restore(g.w)); err != nil {
		return err
	}
	g.grid.Update()
	return nil
}
