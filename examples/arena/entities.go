package main

import (
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/store"
)

// The fragments.
type (
	Position = fragment.Position
	Velocity = fragment.Velocity

	Health struct{ fragment.Gauge[int32] }

	// A Gun fires homing missiles at its target.
	Gun struct {
		Target store.ID
		Reload int32 // frames until it can fire
	}

	Inventory struct{ Missiles, Medkits, Ore int32 }

	// A Mount carries a player faster until it tires.
	Mount struct {
		Speed   float64
		Stamina int32
	}

	// Burning is a status effect: a point of damage each frame.
	Burning struct{ Frames int32 }
)

// The flags say what side an entity is on, and what a search may find it as.
const (
	Red store.Flags = 1 << iota
	Blue
	Rocky
	Loot
)

func enemiesOf(flags store.Flags) store.Flags { return (Red|Blue)&^flags | Rocky }

// A Player hunts the other team, and picks up crates.
type Player struct {
	store.Actor
	Velocity  Velocity
	Health    Health
	Gun       Gun
	Inventory Inventory
	Mount     *Mount   `entity:"sidecar"`
	Burning   *Burning `entity:"sidecar"`
}

// A Turret stands still and never runs out of missiles.
type Turret struct {
	store.Actor
	Health  Health
	Gun     Gun
	Burning *Burning `entity:"sidecar"`
}

// A Missile follows its target until it hits, the target dies, or the fuel is gone.
type Missile struct {
	store.Actor
	Velocity Velocity
	Target   store.ID // of any type
	Fuel     int32
}

// An Asteroid drifts, and splits in two when destroyed. Most frames do nothing to it but move it, so its position
// and velocity are columns. The other types are mostly read whole or by ID, which columns would slow down.
type Asteroid struct {
	store.Entity
	Name     fragment.Name
	Position *Position `entity:"column"`
	Velocity *Velocity `entity:"column"`
	Health   Health
	Size     int32
}

// A Crate holds what the smallest asteroids and the fallen leave behind.
type Crate struct {
	store.Actor
	Inventory Inventory
	HasMount  bool
}

// Battle is a singleton. With the random source in the world, the world is the whole state of the game.
type Battle struct {
	store.Entity
	Random    rand.PCG
	Side      float64 // of the square arena, whose edges wrap around
	Asteroids int     // how many to keep the field stocked with
	Frame     int
	RedLost   int
	BlueLost  int
}

// between returns a random number from low up to high.
func (b *Battle) between(low, high float64) float64 {
	return low + float64((high-low)*float64(b.Random.Uint64()>>11)/(1<<53))
}

func (b *Battle) drift(speed float64) Velocity {
	return Velocity{X: b.between(-speed, speed), Y: b.between(-speed, speed)}
}

// place returns a base somewhere in the arena. Each team keeps mostly to its own half.
func (b *Battle) place(name fragment.Name, flags store.Flags) store.Actor {
	left, right := 0.0, b.Side
	if flags.Has(Red) {
		right = float64(right * 0.65)
	} else if flags.Has(Blue) {
		left = float64(right * 0.35)
	}
	return actor(name, flags, Position{X: b.between(left, right), Y: b.between(0, b.Side)})
}

func actor(name fragment.Name, flags store.Flags, at Position) store.Actor {
	return store.Actor{Entity: store.Entity{Flags: flags}, Name: name, Position: at}
}

func (b *Battle) newPlayer(name fragment.Name, team store.Flags) Player {
	return Player{
		Actor: b.place(name, team), Velocity: b.drift(0.3), Health: Health{fragment.Full[int32](100)},
		Gun: Gun{Reload: int32(b.between(0, reloadFrames))}, Inventory: Inventory{Missiles: 8, Medkits: 1},
	}
}

// populate starts a battle of n entities, the Battle itself among them.
func populate(w *store.World, n int, seed uint64) {
	players, turrets, crates := n*4/10, n/20, n/10
	asteroids := n - 1 - players - turrets - crates
	b := store.Spawn(w, Battle{Random: *rand.NewPCG(seed, 0), Side: 8 * math.Sqrt(float64(n)), Asteroids: asteroids}).Get(w)
	teams := [2]store.Flags{Red, Blue}

	store.Of[Player](w).SpawnN(players, func(i int, p *Player) {
		*p = b.newPlayer(fragment.Name("player "+strconv.Itoa(i)), teams[i%2])
		if i%10 == 0 {
			p.Mount = &Mount{Speed: 2, Stamina: 1000}
		}
	})
	store.Of[Turret](w).SpawnN(turrets, func(i int, t *Turret) {
		*t = Turret{Actor: b.place("turret", teams[i%2]), Health: Health{fragment.Full[int32](500)}}
	})
	store.Of[Asteroid](w).SpawnN(asteroids, func(i int, a *Asteroid) {
		b.shape(a, b.place("asteroid", Rocky).Position, int32(1+i%3))
	})
	store.Of[Crate](w).SpawnN(crates, func(i int, c *Crate) {
		*c = Crate{Actor: b.place("crate", Loot), Inventory: Inventory{Missiles: 4, Medkits: 1}, HasMount: i%8 == 0}
	})
	store.Of[Missile](w).Grow(n / 4)
	w.Flush()
}

// shape fills in an asteroid that is spawned. Spawning a literal with &Position{} would make Go allocate that.
func (b *Battle) shape(a *Asteroid, at Position, size int32) {
	a.Flags, a.Name, a.Health, a.Size = Rocky, "asteroid", Health{fragment.Full(15 * size)}, size
	*a.Position, *a.Velocity = at, b.drift(0.2)
}
