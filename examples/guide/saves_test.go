package guide

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

func Example_saves() {
	dir, _ := os.MkdirTemp("", "guide")
	defer func() { _ = os.RemoveAll(dir) }()
	w, path := store.NewWorld(), filepath.Join(dir, "slot1.sav")
	store.Spawn(w, Boss{Rage: 3})
	// snippet: save
	w.Flush()
	if err := snapshot.SaveFile(path, w); err != nil { // JSON if the name ends in .json
		fmt.Println(err)
	}

	loaded := store.NewWorld()
	store.Of[Enemy](loaded) // make every type known
	store.Of[Boss](loaded)
	if err := snapshot.LoadFile(path, loaded); err != nil {
		fmt.Println(err) // and the world is as it was
	}
	// snippet: end
	fmt.Println(store.Of[Boss](loaded).First().Rage)
	// Output: 3
}

func Example_level() {
	w := store.NewWorld()
	store.Of[Enemy](w)
	bosses := store.Of[Boss](w)
	fmt.Println(snapshot.LoadFile("level.json", w), bosses.First().Target.Get(w).Name)
	// Output: <nil> guard
}

func Example_rollback() {
	w := store.NewWorld()
	// snippet: rollback
	var checkpoint snapshot.State // keep and reuse it
	if err := checkpoint.Capture(w); err != nil {
		panic(err)
	}
	store.Spawn(w, Enemy{})
	if err := checkpoint.Restore(w); err != nil { // the enemy was never there
		panic(err)
	}
	// snippet: end
	fmt.Println(w.Len())
	// Output: 0
}
