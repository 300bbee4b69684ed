package sidecar_test

import (
	"fmt"

	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

type (
	Selected struct{}
	Soldier  struct {
		store.Entity
		Selected *Selected `entity:"sidecar"`
	}
)

func ExamplePool_AttachAll() {
	w := store.NewWorld()
	a, b := store.Spawn(w, Soldier{}), store.Spawn(w, Soldier{})
	selected := sidecar.Of[Selected](w)
	selected.AttachAll([]store.ID{a.ID(), b.ID()}, Selected{})
	fmt.Println(selected.Len(), a.Get(w).Selected != nil)
	// Output: 2 true
}

func ExamplePool_Clear() {
	w := store.NewWorld()
	soldier := store.Spawn(w, Soldier{Selected: &Selected{}})
	sidecar.Of[Selected](w).Clear()
	fmt.Println(soldier.Get(w).Selected == nil)
	// Output: true
}

func ExamplePool_Group() {
	w := store.NewWorld()
	store.Spawn(w, Soldier{})
	store.Spawn(w, Soldier{Selected: &Selected{}})
	sidecar.Of[Selected](w).Group()
	for soldier := range store.EachEntity[Soldier](w) {
		fmt.Println(soldier.ID, soldier.Selected != nil)
	}
	// Output:
	// 1v1 true
	// 0v1 false
}
