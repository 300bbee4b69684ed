package snapshot_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

type Crate struct {
	store.Entity
	Position Position
	Gold     int `entity:"was=Coins"`
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func ExampleSaveJSON() {
	w := store.NewWorld()
	store.Spawn(w, Crate{Position: Position{X: 1.5}, Gold: 3})
	must(snapshot.SaveJSON(os.Stdout, w))
	// Output:
	// {
	//   "version": 4,
	//   "entities": {
	//     "Crate": [
	//       {
	//         "ID": "0v1",
	//         "Flags": 0,
	//         "Position": {"X": 1.5, "Y": 0},
	//         "Gold": 3
	//       }
	//     ]
	//   },
	//   "slots": {
	//     "count": 1
	//   }
	// }
}

func ExampleLoad() {
	w := store.NewWorld()
	crates := store.Of[Crate](w) // makes the type known
	must(snapshot.Load(strings.NewReader(`{"entities": {"Crate": [{"Coins": 5}]}}`), w))
	fmt.Println(crates.First().Gold)
	// Output: 5
}

func ExampleState() {
	w := store.NewWorld()
	crate := store.Spawn(w, Crate{Gold: 3})
	var checkpoint snapshot.State
	must(checkpoint.Capture(w))
	w.Despawn(crate.ID())
	must(checkpoint.Restore(w))
	fmt.Println(crate.Get(w).Gold)
	// Output: 3
}

func ExampleDiff() {
	server, replica := store.NewWorld(), store.NewWorld()
	store.Of[Crate](replica)
	crate := store.Spawn(server, Crate{})
	sent, next := new(snapshot.State), new(snapshot.State) // the first diff, from an empty State, is full
	var connection bytes.Buffer
	for range 2 {
		crate.Get(server).Gold += 10
		must(next.Capture(server))
		must(snapshot.Diff(&connection, sent, next))
		sent, next = next, sent

		must(snapshot.Apply(&connection, replica))
		fmt.Println(crate.Get(replica).Gold)
	}
	// Output:
	// 10
	// 20
}

func ExampleCompare() {
	type Knight struct {
		store.Entity
		Bags []string
	}
	a, b := store.NewWorld(), store.NewWorld()
	store.Spawn(a, Knight{Bags: []string{"oats", "rope"}})
	store.Spawn(b, Knight{Bags: []string{"oats", "map"}})
	for d := range snapshot.Compare(a, b) {
		fmt.Println(d)
	}
	// Output: 0v1 Knight.Bags[1]: "rope" against "map"
}

func ExampleCheckReplay() {
	type Die struct {
		store.Entity
		Face int
	}
	w := store.NewWorld()
	die := store.Spawn(w, Die{})
	rolls := 0 // a bug: this is not in the world, so it is not rolled back
	err := snapshot.CheckReplay(w, func() {
		rolls++
		die.Get(w).Face = rolls
	})
	_, differences, _ := strings.Cut(err.Error(), "\n\t")
	fmt.Println(differences)
	// Output: 0v1 Die.Face: 1 against 2
}

func ExampleState_Hash() {
	w := store.NewWorld()
	store.Spawn(w, store.Actor{Name: "ann"})
	then, _ := snapshot.Hash(w)
	var state snapshot.State
	if err := state.Capture(w); err != nil {
		panic(err)
	}
	w.Reset()
	captured, _ := state.Hash()
	fmt.Println(captured == then)
	// Output: true
}
