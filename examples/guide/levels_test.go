package guide

import (
	"bytes"
	"embed"
	"fmt"
	"image/color"
	"io/fs"
	"testing/fstest"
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
var assets embed.FS

func newGameWorld() *store.World {
	w := store.NewWorld()
	store.Of[Enemy](w)
	store.Of[Torch](w)
	return w
}

func Example_prefab() {
	w := newGameWorld()
	// snippet: prefab
	prefab := store.NewWorld(store.Like(w)) // knows the same types
	if err := snapshot.LoadFS(assets, "assets/goblin.json", prefab); err != nil {
		panic(err)
	}
	goblin := store.Of[Enemy](prefab).First().ID

	copies := store.Copy(w, prefab, goblin) // with its torch
	store.Get[Enemy](w, copies.Of(goblin)).Position.X = 12
	// snippet: end
	fmt.Println(w.Len(), store.Of[Torch](w).First().Colour)
	// Output: 2 {255 128 0 255}
}

func Example_addLevel() {
	w := newGameWorld()
	// snippet: merge
	level, labels := store.NewWorld(store.Like(w)), map[string]store.ID{}
	err := snapshot.LoadFS(assets, "assets/camp.jsonc", level, snapshot.Labels(labels), snapshot.Default(Enemy{Velocity: Velocity{X: 1}}))
	if err != nil {
		panic(err)
	}
	added := store.Merge(w, level)
	torch := store.Get[Torch](w, added.Of(labels["guard/torch"]))
	// snippet: end
	fmt.Println(w.Len(), torch.Fuel, store.Of[Enemy](w).First().Velocity)
	// Output: 4 10m0s {1 0}
}

// snippet: reload
// reload replaces what a level added before. After an error the game goes on with the old one.
func reload(w *store.World, fsys fs.FS, name string, before store.Copies) (store.Copies, error) {
	level := store.NewWorld(store.Like(w))
	if err := snapshot.LoadFS(fsys, name, level); err != nil {
		return before, err
	}
	for _, id := range before.All() {
		w.Despawn(id)
	}
	return store.Merge(w, level), nil
}

// snippet: end

func Example_reload() {
	w := newGameWorld()
	added, _ := reload(w, assets, "assets/camp.jsonc", store.Copies{})
	added, err := reload(w, fstest.MapFS{"camp": {Data: []byte(`{"entities": {"Enemy": [{"Target": "nobody"}]}}`)}}, "camp", added)
	fmt.Println(w.Len(), err != nil)
	_, err = reload(w, assets, "assets/goblin.json", added)
	fmt.Println(w.Len(), err)
	// Output:
	// 4 true
	// 2 <nil>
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
