package guide

import (
	"bytes"
	"embed"
	"fmt"
	"image/color"
	"log"
	"time"

	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

type Torch struct {
	store.Entity
	Fuel   time.Duration
	Colour color.RGBA
}

//go:embed assets
var files embed.FS

func newGameWorld() *store.World {
	w := store.NewWorld()
	store.Of[Enemy](w)
	store.Of[Torch](w)
	return w
}

func Example_assets() {
	w := newGameWorld()
	// snippet: assets
	assets := snapshot.NewAssets(w, files)
	goblin, err := assets.Spawn("assets/goblin.json") // with its torch
	if err != nil {
		panic(err)
	}
	store.Get[Enemy](w, goblin.Root()).Position.X = 12
	// snippet: end
	fmt.Println(w.Len(), store.Get[Torch](w, goblin.ID("torch")).Colour)

	// snippet: level
	camp, err := assets.Spawn("assets/camp.jsonc")
	if err != nil {
		panic(err)
	}
	torch := store.Get[Torch](w, camp.ID("guard/torch"))
	// snippet: end
	fmt.Println(w.Len(), torch.Fuel)

	// snippet: reload
	if err := assets.Reload(); err != nil { // between systems, about once a second
		log.Print(err) // nothing has changed, and the game goes on
	}
	// snippet: end
	// Output:
	// 2 {255 128 0 255}
	// 6 10m0s
}

func Example_chunk() {
	w := newGameWorld()
	chunk := store.Spawn(w, store.Actor{Name: "forest"}).ID()
	if err := w.SetParent(enemyAt(w, "wolf", 0).ID(), chunk); err != nil {
		panic(err)
	}
	var file bytes.Buffer
	// snippet: chunk
	out := store.NewWorld()
	store.Copy(out, w, chunk) // the entity that all of the chunk is below
	if err := snapshot.Save(&file, out); err != nil {
		panic(err)
	}
	w.Despawn(chunk)

	back := store.NewWorld(store.Like(w)) // later, when the player returns
	if err := snapshot.Load(&file, back); err != nil {
		panic(err)
	}
	store.Merge(w, back)
	// snippet: end
	fmt.Println(store.Get[store.Actor](w, w.Parent(store.Of[Enemy](w).First().ID)).Name)
	// Output: forest
}

func Example_become() {
	w := newGameWorld()
	orc := enemyAt(w, "orc", 0).ID()
	// snippet: become
	type Corpse struct{ store.Actor }
	store.Become(w, orc, Corpse{store.Get[Enemy](w, orc).Actor}) // the same ID, parent and children
	// snippet: end
	fmt.Println(store.Get[Corpse](w, orc).Name, store.Of[Enemy](w).Len())
	// Output: orc 0
}
