package store_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"

	"github.com/entities/entities/store"
)

func ExampleStore_Sort() {
	w := store.NewWorld()
	actors := store.Of[store.Actor](w)
	actors.Spawn(store.Actor{Name: "zed"})
	actors.Spawn(store.Actor{Name: "ann"})

	actors.Sort(func(a, b *store.Actor) int { return cmp.Compare(a.Name, b.Name) })
	fmt.Println(actors.First().Name)
	// Output: ann
}

func ExampleStore_Random() {
	w, r := store.NewWorld(), rand.New(rand.NewPCG(1, 2))
	actors := store.Of[store.Actor](w)
	actors.SpawnN(100, func(i int, a *store.Actor) { a.Position.X = float64(i) })

	fmt.Println(actors.Random(r).Position.X, actors.Random(r).Position.X)
	// Output: 76 61
}
