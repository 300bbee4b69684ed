package game

import (
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
)

// play plays a guest's inputs.
func (s *Server) play(g *guest) {
	// snippet: inputs
	for in, moment := range replica.Inputs[Input](g.peer) {
		p := g.player.Get(s.w)
		if p.throws(in) {
			g.peer.Confirm(store.Spawn(s.w, p.grenade(in.Aim)).ID())
		}
		if p.fires(in) {
			s.shoot(p, in.Aim, moment)
		}
		p.step(in)
	}
	// snippet: end
}

// shoot hits the nearest enemy that was in the way at the moment that the shooter saw.
func (s *Server) shoot(shooter *Player, aim Position, moment float64) {
	var victim *Player
	reach := float32(gunRange)
	const strayed = 2 * remembered * speed // since that moment, even for one that has caught up on its inputs
	for near := range s.places.Within(float64(shooter.X), float64(shooter.Y), gunRange+strayed) {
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
	shot := Shot{shooter.Position, shooter.towards(aim, reach)}
	for _, g := range s.guests {
		if g.player.Get(s.w).distance(shooter.Position) <= Sight {
			_ = g.peer.SendUnreliable(shot) // it is only for show
		}
	}
	if victim != nil {
		s.hurt(victim, 1, shooter.Name)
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
				s.hurt(p, 3, g.Thrower)
			}
		}
		s.w.Despawn(g.ID)
	}
}

// hurt replaces a player that it kills with a new one.
func (s *Server) hurt(victim *Player, damage int, killer string) {
	victim.Health -= damage
	if victim.Health > 0 {
		return
	}
	s.score.Get(s.w).Kills[1-victim.Team]++
	s.announce(Killed{killer, victim.Name, victim.ID})
	for _, g := range s.guests {
		if g.player.ID() == victim.ID {
			s.spawn(g, victim.Name, victim.Team)
		}
	}
	s.w.Despawn(victim.ID)
}
