package main

import (
	"bytes"
	"embed"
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
	next, err := g.read(name)
	if err != nil {
		return err
	}
	store.Of[Room](g.w).Clear() // and so all that is in it
	store.Merge(g.w, next)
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

// read returns a room as the player left it, or else as its file has it.
func (g *game) read(name fragment.Name) (room *store.World, err error) {
	room = store.NewWorld(store.Like(g.w))
	if left := g.dungeon().Away[string(name)]; left != nil {
		err = snapshot.Load(bytes.NewReader(left), room, saveOptions...) // which may be from an older release, too
	} else {
		err = snapshot.LoadFS(g.rooms, "rooms/"+string(name)+".jsonc", room, behaviours)
	}
	if rooms := store.Of[Room](room); err == nil && (rooms.Len() != 1 || rooms.First().Name != name) {
		err = fmt.Errorf("the file of the room %q must have one Room, with that Name", name)
	}
	return room, err
}
