package spatial_test

import (
	"fmt"
	"math"

	"github.com/entities/entities/reflectq/spatial"
	"github.com/entities/entities/store"
)

type Body struct{ X, Y, Radius float64 }

type Creature struct {
	store.Entity
	Name string
	Body Body
}

func (b *Body) Bounds() spatial.Box {
	return spatial.Box{MinX: b.X - b.Radius, MinY: b.Y - b.Radius, MaxX: b.X + b.Radius, MaxY: b.Y + b.Radius}
}

// meadow returns an index of three creatures, and a function that names them.
func meadow() (*spatial.Index, func(*spatial.Item) string) {
	w := store.NewWorld()
	store.Spawn(w, Creature{Name: "wolf", Body: Body{0, 0, 1}})
	store.Spawn(w, Creature{Name: "hare", Body: Body{2, 0, 1}})
	store.Spawn(w, Creature{Name: "deer", Body: Body{9, 0, 1}})
	return spatial.New(w, (*Body).Bounds), func(item *spatial.Item) string { return store.Get[Creature](w, item.ID).Name }
}

func ExampleNew() {
	w := store.NewWorld()
	wolf := store.Spawn(w, Creature{Name: "wolf"})
	index := spatial.New(w, (*Body).Bounds)

	wolf.Get(w).Body.X = 50
	fmt.Println(index.Len(), index.Nearest(50, 0, 5, nil) != nil)
	index.Update()
	fmt.Println(index.Len(), index.Nearest(50, 0, 5, nil) != nil)
	// Output:
	// 1 false
	// 1 true
}

func ExampleIndex_InBox() {
	index, name := meadow()
	for item := range index.InBox(spatial.Point(8, 1)) { // as for a click
		fmt.Println(name(item))
	}
	// Output: deer
}

func ExampleIndex_Within() {
	index, name := meadow()
	for item := range index.Within(-2, 0, 3) {
		fmt.Println(name(item))
	}
	// Output:
	// wolf
	// hare
}

func ExampleIndex_Nearest() {
	index, name := meadow()
	prey := index.Nearest(0, 0, math.Inf(1), func(item *spatial.Item) bool { return name(item) != "wolf" })
	fmt.Println(name(prey))
	// Output: hare
}

func ExampleIndex_Along() {
	index, name := meadow()
	for item, along := range index.Along(20, 0, 0, 0) {
		fmt.Println(name(item), along)
	}
	// Output:
	// deer 0.5
	// hare 0.85
	// wolf 0.95
}

func ExampleIndex_Pairs() {
	index, name := meadow()
	for a, b := range index.Pairs() {
		fmt.Println(name(a), name(b))
	}
	// Output: wolf hare
}
