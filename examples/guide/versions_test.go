package guide

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// snippet: first
type unitV1 struct { // in the first release this was called Unit, and had no tag
	store.Entity `entity:"name=Unit"`
	HP           int
	Fleeing      bool
}

// snippet: end

// snippet: second
type unitV2 struct { // still version 1 to the library
	store.Entity `entity:"name=Unit"`
	Health       Health `entity:"was=HP"`
	Speed        float64
	Fleeing      bool
}

var secondRelease = []snapshot.Option{
	snapshot.Migrate(func(hp int) Health { return Health{fragment.Gauge[int]{Value: hp, Max: 10}} }),
	snapshot.Default(unitV2{Speed: 1.5}),
}

// snippet: end

// snippet: third
type (
	Behaviour interface{ Act(*Unit) }
	Wander    struct{}
	Flee      struct{ From store.ID }

	Unit struct {
		store.Entity `entity:"v=2"`
		Health       Health
		Speed        float64
		Brain        Behaviour `entity:"own"`
	}
)

var thirdRelease = append(secondRelease,
	snapshot.Types(Wander{}, &Flee{}),
	snapshot.Migrate(func(old unitV2) Unit {
		u := Unit{Health: old.Health, Speed: old.Speed, Brain: Wander{}}
		if old.Fleeing {
			u.Brain = &Flee{}
		}
		return u
	}),
)

// snippet: end

func (Wander) Act(u *Unit) { u.Speed = 1 }
func (*Flee) Act(u *Unit)  { u.Speed = 3 }

// Each release loads the saves of all before it, and its own.
func Example_threeReleases() {
	first, second, third := store.NewWorld(), store.NewWorld(), store.NewWorld()
	store.Spawn(first, unitV1{HP: 4, Fleeing: true})
	store.Of[unitV2](second)
	units := store.Of[Unit](third)
	carry := func(from, to *store.World, options []snapshot.Option) {
		var file bytes.Buffer
		if err := snapshot.Save(&file, from); err != nil {
			panic(err)
		}
		if err := snapshot.Load(&file, to, options...); err != nil {
			panic(err)
		}
	}
	carry(first, second, secondRelease)
	for _, from := range []*store.World{first, second, third} {
		carry(from, third, thirdRelease)
		u := units.First()
		fmt.Printf("%v %v %T\n", u.Health.Value, u.Speed, u.Brain)
	}
	// Output:
	// 4 1.5 *guide.Flee
	// 4 1.5 *guide.Flee
	// 4 1.5 *guide.Flee
}

// snippet: fragment

type (
	fuseV1 struct { // in frames
		_    struct{} `entity:"name=Fuse"`
		Left float64
	}
	Fuse struct { // in seconds
		_    struct{} `entity:"v=2"`
		Left float64
	}
)

var toSeconds = snapshot.Migrate(func(old fuseV1) Fuse { return Fuse{Left: old.Left / 60} })

// snippet: end

func Example_fragmentVersion() {
	type Bomb struct {
		store.Entity
		Fuse Fuse
	}
	w := store.NewWorld()
	bombs := store.Of[Bomb](w)
	check(snapshot.Load(strings.NewReader(`{"versions": {"Fuse": 1}, "entities": {"Bomb": [{"Fuse": {"Left": 90}}]}}`), w, toSeconds))
	fmt.Println(bombs.First().Fuse.Left)
	// Output: 1.5
}
