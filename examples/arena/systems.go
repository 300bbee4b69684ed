package main

import (
	"math"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/reflectq/spatial"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

const (
	parts        = 8 // fixed, so that the outcome does not depend on the machine
	reloadFrames = 40
	gunRange     = 16
	lootRange    = 12
	walkSpeed    = 0.3
	missileSpeed = 1.2
)

// A game is a world, and the memory that its systems reuse from frame to frame.
type game struct {
	w       *store.World
	targets *spatial.Index
	loot    *spatial.Index       // apart, since a search looks at all that is near until it finds what it wants
	aimPart func(*reflectq.Part) // made once: a method value allocates
}

func newGame(w *store.World) *game {
	g := &game{
		w:       w,
		targets: spatial.New(w, pointAt, reflectq.With[Health]()),
		loot:    spatial.New(w, pointAt, reflectq.With[Crate]()),
	}
	g.aimPart = g.aimShare
	return g
}

func (g *game) battle() *Battle { return store.Of[Battle](g.w).First() }

// systems are plain functions, in the order that a frame calls them.
var systems = []struct {
	name string
	run  func(*game)
}{
	{"index", (*game).index},
	{"aim (parallel)", (*game).aim},
	{"fire", (*game).fire},
	{"home", (*game).home},
	{"move", (*game).move},
	{"burn", (*game).burn},
	{"collect", (*game).collect},
	{"split", (*game).split},
	{"bury", (*game).bury},
	{"flush", (*game).endFrame},
}

func (g *game) index() {
	b := g.battle()
	b.Side = min(max(b.Side, 1), 1e9) // the inspector can set anything
	g.targets.Update()
	g.loot.Update()
}

func pointAt(p *Position) spatial.Box { return spatial.Point(p.X, p.Y) }

// nearest returns the closest entity within reach that has any of the flags, or the zero ID.
func nearest(among *spatial.Index, from Position, reach float64, flags store.Flags) store.ID {
	hasFlag := func(item *spatial.Item) bool { return item.Flags&flags != 0 }
	if found := among.Nearest(from.X, from.Y, reach, hasFlag); found != nil {
		return found.ID
	}
	return store.ID{}
}

func (g *game) aim() { reflectq.Parallel(g.w, parts, g.aimPart) }

// aimShare writes only to its own share of the guns, whatever type carries them.
func (g *game) aimShare(part *reflectq.Part) {
	for a, gun := range reflectq.EachWith[*store.Actor, *Gun](g.w, reflectq.In(part)) {
		if gun.Reload = max(0, gun.Reload-1); gun.Reload == 0 {
			gun.Target = nearest(g.targets, a.Position, gunRange, enemiesOf(a.Flags))
		}
	}
}

func (g *game) fire() {
	type shooter struct {
		*store.Actor
		*Gun
		*Inventory `entity:"optional"`
	}
	for s := range reflectq.EachView[*shooter](g.w) {
		if s.Reload > 0 {
			continue
		}
		s.Reload = reloadFrames
		if s.Target.IsZero() || s.Inventory != nil && s.Missiles <= 0 {
			continue
		}
		if s.Inventory != nil {
			s.Missiles--
		}
		store.Spawn(g.w, Missile{Actor: actor("missile", s.Flags, s.Position), Target: s.Target, Fuel: 30})
	}
}

func (g *game) home() {
	positions, healths := reflectq.Of[Position](g.w), reflectq.Of[Health](g.w)
	for m := range store.EachEntity[Missile](g.w) {
		target := positions.Get(m.Target)
		if m.Fuel--; target == nil || m.Fuel < 0 {
			g.w.Despawn(m.ID)
			continue
		}
		var distance float64
		if m.Velocity, distance = heading(m.Position, *target, missileSpeed); distance > missileSpeed {
			continue
		}
		if health := healths.Get(m.Target); health != nil {
			health.Sub(20)
		}
		if sidecar.CanAttach[Burning](g.w, m.Target) {
			sidecar.Attach(g.w, m.Target, Burning{Frames: 15})
		}
		g.w.Despawn(m.ID)
	}
}

func heading(from, to Position, speed float64) (v Velocity, distance float64) {
	dx, dy := to.X-from.X, to.Y-from.Y
	if distance = math.Sqrt(float64(dx*dx) + float64(dy*dy)); distance > 0 {
		v = Velocity{X: dx / distance * speed, Y: dy / distance * speed}
	}
	return v, distance
}

// move crosses types: players, missiles and asteroids all have a Position and a Velocity.
func (g *game) move() {
	reflectq.AddScaled[Position, Velocity](g.w, 1)
	for p, mount := range reflectq.EachWith[*Player, *Mount](g.w) {
		p.Position.X += float64(p.Velocity.X * (mount.Speed - 1))
		p.Position.Y += float64(p.Velocity.Y * (mount.Speed - 1))
		if mount.Stamina--; mount.Stamina <= 0 {
			sidecar.Detach[Mount](g.w, p.ID)
		}
	}
	side := g.battle().Side
	for pos := range reflectq.Each[*Position](g.w, reflectq.With[Velocity]()) {
		pos.X, pos.Y = wrap(pos.X, side), wrap(pos.Y, side)
	}
}

func wrap(coordinate, side float64) float64 {
	if coordinate -= float64(side * math.Floor(coordinate/side)); coordinate >= 0 && coordinate <= side {
		return coordinate
	}
	return 0 // for a speed so high that it has left nothing to wrap
}

func (g *game) burn() {
	for health := range reflectq.Each[*Health](g.w, reflectq.With[Burning]()) {
		health.Sub(1)
	}
	flames := sidecar.Of[Burning](g.w)
	for id, flame := range flames.All() {
		if flame.Frames--; flame.Frames <= 0 {
			flames.Detach(id)
		}
	}
}

// collect has players walk to crates, empty them, and patch themselves up.
func (g *game) collect() {
	crates := store.Of[Crate](g.w)
	for p := range store.EachEntity[Player](g.w) {
		if p.Health.Fraction() < 0.4 && p.Inventory.Medkits > 0 {
			p.Inventory.Medkits--
			p.Health.Add(50)
		}
		if p.Gun.Reload%8 != 0 { // looking around now and then is enough
			continue
		}
		crate := crates.Get(nearest(g.loot, p.Position, lootRange, Loot))
		if crate == nil { // none near, or another player was first
			continue
		}
		towards, distance := heading(p.Position, crate.Position, walkSpeed)
		if distance > 3 {
			p.Velocity = towards
			continue
		}
		p.Inventory.Missiles += crate.Inventory.Missiles
		p.Inventory.Medkits += crate.Inventory.Medkits
		p.Inventory.Ore += crate.Inventory.Ore
		if crate.HasMount {
			sidecar.Attach(g.w, p.ID, Mount{Speed: 2, Stamina: 200})
		}
		g.w.Despawn(crate.ID)
	}
}

// split despawns and spawns asteroids inside the loop over them. The pieces are not visited until the next frame.
func (g *game) split() {
	b, asteroids := g.battle(), store.Of[Asteroid](g.w)
	for a := range asteroids.All() {
		if !a.Health.Empty() {
			continue
		}
		g.w.Despawn(a.ID)
		if a.Size <= 1 {
			store.Spawn(g.w, Crate{
				Actor:     actor("ore", Loot, *a.Position),
				Inventory: Inventory{Missiles: 4, Ore: 1},
				HasMount:  b.Frame%4 == 0,
			})
			continue
		}
		asteroids.SpawnN(2, func(_ int, piece *Asteroid) { b.shape(piece, *a.Position, a.Size-1) })
	}
	for asteroids.Len() < min(b.Asteroids, maxEntities) {
		b.shape(asteroids.Spawn(Asteroid{}).Get(g.w), b.place("asteroid", Rocky).Position, 3)
	}
}

// bury removes the fallen. A player drops a crate, and comes back as a new entity.
func (g *game) bury() {
	b := g.battle()
	for t := range store.EachEntity[Turret](g.w) {
		if t.Health.Empty() {
			g.w.Despawn(t.ID)
		}
	}
	for p := range store.EachEntity[Player](g.w) {
		if !p.Health.Empty() {
			continue
		}
		if p.Flags.Has(Red) {
			b.RedLost++
		} else {
			b.BlueLost++
		}
		g.w.Despawn(p.ID)
		store.Spawn(g.w, Crate{Actor: actor("remains", Loot, p.Position), Inventory: p.Inventory, HasMount: p.Mount != nil})
		reborn := store.Spawn(g.w, b.newPlayer(p.Name, p.Flags))
		if (b.RedLost+b.BlueLost)%10 == 0 {
			sidecar.Attach(g.w, reborn.ID(), Mount{Speed: 2, Stamina: 1000})
		}
	}
}

func (g *game) endFrame() {
	g.battle().Frame++
	g.w.Flush()
}
