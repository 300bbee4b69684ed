package reflectq_test

import (
	"fmt"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

func ExampleWatch() {
	w := store.NewWorld()
	moved := reflectq.Watch[fragment.Position](w)
	report := func() {
		for c := range moved.Changes() {
			fmt.Println(c.ID, c.Old, c.New)
		}
	}
	orc := store.Spawn(w, store.Actor{})
	report()
	orc.Get(w).Position.X = 5
	report()
	report() // nothing has changed
	w.Despawn(orc.ID())
	report()
	// Output:
	// 0v1 <nil> &{0 0}
	// 0v1 &{0 0} &{5 0}
	// 0v1 &{5 0} <nil>
}

func ExampleGroupBy() {
	w := store.NewWorld()
	byName := reflectq.GroupBy(w, func(n *fragment.Name) fragment.Name { return *n })
	for _, name := range []fragment.Name{"orc", "elf", "orc"} {
		store.Spawn(w, store.Actor{Name: name})
	}
	byName.Update()
	fmt.Println(byName.Len(), byName.Get("elf"))
	for name, group := range byName.All() {
		fmt.Println(name, group)
	}
	// Output:
	// 2 [1v1]
	// orc [0v1 2v1]
	// elf [1v1]
}

func ExampleAmong() {
	w := store.NewWorld()
	ann, bob, cy := store.Spawn(w, store.Actor{Name: "ann"}), store.Spawn(w, store.Actor{Name: "bob"}), store.Spawn(w, store.Actor{Name: "cy"})
	w.Despawn(bob.ID())
	for name := range reflectq.Each[fragment.Name](w, reflectq.Among([]store.ID{cy.ID(), bob.ID(), ann.ID()})) {
		fmt.Println(name)
	}
	// Output:
	// cy
	// ann
}

func ExampleParentsFirst() {
	w := store.NewWorld()
	hand, arm := store.Spawn(w, store.Actor{Name: "hand"}), store.Spawn(w, store.Actor{Name: "arm"})
	if err := w.SetParent(hand.ID(), arm.ID()); err != nil {
		panic(err)
	}
	for name := range reflectq.Each[fragment.Name](w, reflectq.ParentsFirst()) {
		fmt.Println(name)
	}
	// Output:
	// arm
	// hand
}

func ExampleEachChunk() {
	type Spark struct {
		store.Entity
		Position *fragment.Position `entity:"column"`
	}
	w := store.NewWorld()
	store.Of[Spark](w).SpawnN(3, func(i int, s *Spark) { s.Position.X = float64(i) })
	for c := range reflectq.EachChunk[struct {
		IDs       []store.ID
		Positions []fragment.Position
	}](w) {
		fmt.Println(c.IDs, c.Positions)
	}
	// Output: [0v1 1v1 2v1] [{0 0} {1 0} {2 0}]
}
