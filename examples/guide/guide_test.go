package guide

import (
	"cmp"
	"fmt"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

// snippet: types
type (
	Position = fragment.Position
	Velocity = fragment.Velocity
	Health   struct{ fragment.Gauge[int] }
	Mount    struct{ Speed float64 }
	Stunned  struct{ Frames int }
)

type Enemy struct {
	store.Actor // Entity, Name and Position
	Velocity    Velocity
	Health      Health
	Target      store.Ref[Enemy]
	Mount       *Mount   `entity:"sidecar"`
	Stunned     *Stunned `entity:"sidecar"`
}

type Boss struct {
	Enemy
	Rage int
}

const Hidden store.Flags = 1 << 0 // the bits mean what you say

// snippet: end

func Example_entities() {
	// snippet: entities
	w := store.NewWorld()
	orc := store.Spawn(w, Enemy{Health: Health{fragment.Full(10)}}) // a Ref[Enemy]

	orc.Get(w).Health.Sub(10)
	for e := range store.EachEntity[Enemy](w) { // exactly Enemy, not Boss
		if e.Health.Empty() {
			w.Despawn(e.ID)
		}
	}
	fmt.Println(orc.Get(w) == nil) // true, without waiting for the Flush
	w.Flush()
	// snippet: end

	// Output: true
}

func Example_queries() {
	w := store.NewWorld()
	store.Spawn(w, Boss{Enemy: Enemy{Velocity: Velocity{X: 1}, Mount: &Mount{Speed: 3}}})
	// snippet: queries
	for pos, vel := range reflectq.EachWith[*Position, Velocity](w, reflectq.NoFlags(Hidden)) {
		pos.X += vel.X
	}

	type rider struct { // any number of terms
		*Position
		*Velocity
		Mount *Mount `entity:"optional"`
	}
	for r := range reflectq.EachView[*rider](w) { // r is good for this turn only
		if r.Mount != nil {
			r.Position.X += r.Velocity.X * r.Mount.Speed
		}
	}
	// snippet: end
	fmt.Println(store.Of[Boss](w).First().Position)
	// Output: {4 0}
}

// snippet: columns
type Missile struct {
	store.Entity
	Position *Position `entity:"column"` // always there; the values lie in one []Position
	Velocity *Velocity `entity:"column"`
	Trail    [32]Position
}

// snippet: end

func Example_columns() {
	w := store.NewWorld()
	// snippet: chunks
	missile := store.Spawn(w, Missile{}).Get(w) // a nil column starts as zero
	missile.Velocity.X = 3

	type movers struct {
		Positions  []Position
		Velocities []Velocity
	}
	for c := range reflectq.EachChunk[movers](w) { // slices of one length
		for i, vel := range c.Velocities {
			c.Positions[i].X += vel.X
		}
	}
	// snippet: end
	fmt.Println(missile.Position.X)
	// Output: 3
}

func Example_sidecars() {
	w := store.NewWorld()
	// snippet: sidecars
	knight := store.Spawn(w, Enemy{})
	sidecar.Attach(w, knight.ID(), Mount{Speed: 2})
	fmt.Println(knight.Get(w).Mount.Speed) // an ordinary pointer
	sidecar.Detach[Mount](w, knight.ID())
	// snippet: end

	// Output: 2
}

func Example_stunned() {
	w := store.NewWorld()
	victim := store.Spawn(w, Enemy{Velocity: Velocity{X: 1}}).ID()
	// snippet: stun
	sidecar.Attach(w, victim, Stunned{Frames: 2}) // attaching again restarts the timer
	// snippet: end
	for range 3 {
		// snippet: stunned
		reflectq.AddScaled[Position, Velocity](w, 1, reflectq.Without[Stunned]())
		for id, stun := range sidecar.Of[Stunned](w).All() { // visits only the stunned
			if stun.Frames--; stun.Frames == 0 {
				sidecar.Detach[Stunned](w, id)
			}
		}
		// snippet: end
	}
	fmt.Println(reflectq.Get[Position](w, victim).X)
	// Output: 1
}

func Example_treeAndHooks() {
	w := store.NewWorld()
	// snippet: tree
	reflectq.OnRemove(w, func(id store.ID, name *fragment.Name) {
		fmt.Println(*name, "is gone")
	})
	ship := store.Spawn(w, store.Actor{Name: "ship"}).ID()
	gunner := store.Spawn(w, Enemy{Actor: store.Actor{Name: "gunner"}}).ID()
	if err := w.SetParent(gunner, ship); err != nil { // a dead ID, or a cycle
		panic(err)
	}
	w.Despawn(ship) // gunner is gone, ship is gone
	// snippet: end

	// Output:
	// gunner is gone
	// ship is gone
}

func Example_parallel() {
	w := store.NewWorld()
	store.Of[Enemy](w).SpawnN(100, func(i int, e *Enemy) { e.Health.Gauge = fragment.Full(i) })
	// snippet: parallel
	reflectq.Parallel(w, 8, func(part *reflectq.Part) {
		for id, health := range reflectq.EachWith[store.ID, *Health](w, reflectq.In(part)) {
			if health.Sub(9); health.Empty() {
				part.Defer(func() { w.Despawn(id) })
			}
		}
	})
	// snippet: end
	fmt.Println(w.Len())
	// Output: 90
}

// snippet: ebitengine
type Game struct{ world *store.World }

// Update is what Ebitengine calls on each tick.
func (g *Game) Update() error {
	reflectq.AddScaled[Position, Velocity](g.world, 1.0/60)
	// ... the other systems, in your order ...
	g.world.Flush() // last: no loop is running, and Draw gets packed slices
	return nil
}

// snippet: end

func ExampleGame() {
	g := Game{store.NewWorld()}
	for _, y := range []float64{2, 1} {
		store.Spawn(g.world, store.Actor{Position: Position{Y: y}})
	}
	fmt.Println(g.Update())
	// snippet: draw
	byDepth := reflectq.OrderBy(func(a, b *Position) int { return cmp.Compare(a.Y, b.Y) })
	for actor := range reflectq.Each[*store.Actor](g.world, byDepth) {
		fmt.Println("draw at", actor.Position)
	}
	// snippet: end

	// Output:
	// <nil>
	// draw at {0 1}
	// draw at {0 2}
}

func Example_bulk() {
	w := store.NewWorld()
	// snippet: bulk
	enemies := store.Of[Enemy](w)
	enemies.SpawnN(100, func(i int, e *Enemy) { e.Position.X = float64(i) }) // e starts as zero, but for its ID
	w.Flush()
	for chunk := range enemies.Chunks() { // a []Enemy
		fmt.Println(len(chunk), chunk[99].Position.X)
	}
	// snippet: end
	// Output: 100 99
}
