package game

import (
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
)

// play plays a guest's inputs, or has it wait for its return.
func (s *Server) play(g *guest) {
	p := g.player.Get(s.w)
	if p == nil {
		s.await(g)
		return
	}
	// snippet: inputs
	for in, moment := range replica.Inputs[Input](g.peer) {
		if p.throws(in) {
			g.peer.Confirm(store.Spawn(s.w, p.grenade(in.Aim)).ID())
		}
		if p.fires(in) {
			s.shoot(g, in.Aim, moment)
		}
		p.step(in)
	}
	// snippet: end
	p.Grace = max(p.Grace-1, 0) // by the server's ticks, so that a client gains nothing by sending no inputs
	g.eye = p.Position
}

// await brings a dead guest back when its time has come.
func (s *Server) await(g *guest) {
	for range replica.Inputs[Input](g.peer) { //nolint:revive // these were meant for the player that has died
	}
	if s.Ticks() >= g.returnsAt {
		s.spawn(g)
	}
}

// shoot hits the nearest enemy that was in the way at the moment that the shooter saw.
func (s *Server) shoot(g *guest, aim Position, moment float64) {
	shooter := g.player.Get(s.w)
	var victim *Player
	reach := float32(GunRange)
	const strayed = 2 * remembered * speed // since that moment, even for one that has caught up on its inputs
	for near := range s.places.Within(float64(shooter.X), float64(shooter.Y), GunRange+strayed) {
		target := store.Get[Player](s.w, near.ID)
		if target == nil {
			continue
		}
		// snippet: shot
		then, wasThere := s.positions.At(target.ID, moment) // where the shooter saw it
		away := shooter.distance(then)
		if wasThere && target.Team != shooter.Team && away < reach && shooter.towards(aim, away).distance(then) <= Radius {
			victim, reach = target, away
		}
		// snippet: end
	}
	end := shooter.towards(aim, reach)
	s.show(Shot{shooter.Position, end}, shooter.Position, g) // the shooter has drawn its own
	if victim != nil {
		s.hurt(victim, 1, shooter.Name, end)
	}
}

func (s *Server) burnFuses() {
	for g := range store.EachEntity[Grenade](s.w) {
		g.Fuse--
		if g.Fuse > 0 {
			continue
		}
		for p := range store.EachEntity[Player](s.w) {
			if p.Team != g.Team && p.distance(g.Position) <= Blast {
				s.hurt(p, 3, g.Thrower, p.Position)
			}
		}
		s.show(Burst{g.Position, Blast}, g.Position, nil)
		s.w.Despawn(g.ID)
	}
}

// hurt takes health from a player that is hit at a place, and may kill it.
func (s *Server) hurt(victim *Player, damage int, killer string, at Position) {
	if victim.Grace > 0 {
		return
	}
	s.show(Burst{at, 2 * Radius}, at, nil)
	victim.Health -= damage
	if victim.Health > 0 {
		return
	}
	s.score.Get(s.w).Kills[1-victim.Team]++
	s.announce(Killed{killer, victim.Name, victim.ID})
	for _, g := range s.guests {
		if g.player.ID() == victim.ID {
			g.returnsAt = s.Ticks() + deadTime
		}
	}
	s.w.Despawn(victim.ID)
}
