package main

import (
	"bytes"
	"embed"
	"errors"
	"fmt"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

//go:embed rooms
var builtIn embed.FS

// enter saves the room that the player is in, and puts another in its place. After an error nothing has changed.
func (g *game) enter(name fragment.Name, arrival Cell) error {
	if err := g.putAway(); err != nil {
		return err
	}
	last := g.room()
	if err := g.bringIn(name); err != nil {
		return err
	}
	if last != nil {
		g.w.Despawn(last.ID) // and so all that is in it
	}
	g.player().Figure.At = arrival
	g.dungeon().Title = "the " + string(name)
	g.say("You enter the %s.", name)
	return nil
}

func (g *game) putAway() error {
	room := g.room()
	if room == nil {
		return nil
	}
	var file bytes.Buffer
	out := store.NewWorld()
	store.Copy(out, g.w, room.ID)
	if err := snapshot.Save(&file, out); err != nil {
		return err
	}
	g.dungeon().Away[string(room.Name)] = file.Bytes()
	return nil
}

// bringIn adds a room as the player left it, or else as its file has it. Only the latter follows changes to the files.
func (g *game) bringIn(name fragment.Name) error {
	if left := g.dungeon().Away[string(name)]; left != nil {
		saved := store.NewWorld(store.Like(g.w))
		err := snapshot.Load(bytes.NewReader(left), saved, saveOptions...) // which may be from an older release, too
		if err == nil && store.Of[Room](saved).Len() != 1 {
			err = fmt.Errorf("the save of the room %q has no such room", name)
		}
		if err == nil {
			store.Merge(g.w, saved)
		}
		return err
	}
	added, err := g.assets.Spawn("rooms/" + string(name) + ".jsonc")
	if room := store.Get[Room](g.w, added.Root()); err == nil && (room == nil || room.Name != name) {
		for id := range added.All() {
			g.w.Despawn(id)
		}
		return fmt.Errorf("the file of the room %q must have one Room with that Name, and all else below that", name)
	}
	return err
}

// reload gives the game what has changed in the files. If the room is gone from those, the game cannot go on.
func (g *game) reload() (mistake, fatal error) {
	mistake = g.assets.Reload()
	g.endTurn()
	if g.room() == nil {
		return nil, errors.New("the room has been taken out of its file")
	}
	return mistake, nil
}
