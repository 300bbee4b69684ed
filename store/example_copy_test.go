package store_test

import (
	"fmt"

	"github.com/entities/entities/store"
)

func ExampleCopy() {
	type Gunner struct {
		store.Entity
		Ship store.ID
	}
	prefab := store.NewWorld()
	ship := store.Spawn(prefab, store.Actor{Name: "ship"}).ID()
	gunner := store.Spawn(prefab, Gunner{Ship: ship}).ID()
	if err := prefab.SetParent(gunner, ship); err != nil {
		panic(err)
	}

	w := store.NewWorld()
	for range 2 {
		copies := store.Copy(w, prefab, ship)
		fmt.Println(copies.Len(), copies.Of(ship), store.Get[Gunner](w, copies.Of(gunner)).Ship)
	}
	// Output:
	// 2 0v1 0v1
	// 2 2v1 2v1
}

func ExampleMerge() {
	w, level := store.NewWorld(), store.NewWorld()
	store.Spawn(w, store.Actor{Name: "hero"})
	store.Spawn(level, store.Actor{Name: "orc"})
	for original, copied := range store.Merge(w, level).All() {
		fmt.Println(original, "is now", copied, store.Get[store.Actor](w, copied).Name)
	}
	// Output: 0v1 is now 1v1 orc
}

func ExampleLike() {
	w := store.NewWorld()
	store.Spawn(w, store.Actor{})
	level := store.NewWorld(store.Like(w)) // a file can be loaded into it, with no call of Of
	fmt.Println(level.Len(), level.Stats().Types[0].Type)
	// Output: 0 store.Actor
}

func ExampleBecome() {
	type (
		Orc    struct{ store.Actor }
		Corpse struct{ store.Actor }
	)
	w := store.NewWorld()
	orc := store.Spawn(w, Orc{store.Actor{Name: "Grak"}})
	corpse := store.Become(w, orc.ID(), Corpse{orc.Get(w).Actor})
	fmt.Println(corpse.ID() == orc.ID(), orc.Get(w) == nil, corpse.Get(w).Name)
	// Output: true true Grak
}

func ExampleWorld_Compact() {
	w := store.NewWorld()
	actors := store.Of[store.Actor](w)
	actors.SpawnN(1000, nil)
	actors.Clear()
	w.Compact() // a save now has the free slots as one range
	fmt.Println(actors.Spawn(store.Actor{}), actors.Spawn(store.Actor{}))
	// Output: 0v2 1v2
}
