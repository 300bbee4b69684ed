package game

import (
	"fmt"
	"slices"

	"github.com/entities/entities/store"
)

// Check reports how a client differs from what it may see of a server that is frozen. It first drops what the client
// has predicted.
func (s *Server) Check(c *Client) error {
	c.Replica.RevertAll()
	me := s.guests[slices.IndexFunc(s.guests, func(g *guest) bool { return g.name == c.Name })]
	sight := map[store.ID]bool{}
	for _, id := range s.appendSight(nil, me) {
		sight[id] = true
		if err := s.checkEntity(c, me, id); err != nil {
			return err
		}
	}
	for local := range c.World.All() {
		if id := c.Replica.Remote(local); !id.IsZero() && !sight[id] {
			return fmt.Errorf("it has %v, which it may not see", id)
		}
	}
	return nil
}

func (s *Server) checkEntity(c *Client, me *guest, id store.ID) error {
	var isRight bool
	switch got := c.World.Lookup(c.Replica.Local(id)).(type) {
	case *Player:
		want := *store.Get[Player](s.w, id)
		want.Entity = got.Entity
		if want.Team != me.team {
			want.Health = 0
		}
		if id != me.player.ID() {
			want.Reload, want.Windup = 0, 0
		}
		isRight = *got == want
	case *Grenade:
		want := store.Get[Grenade](s.w, id)
		isRight = got.distance(want.Position) < 0.01 && got.Fuse == want.Fuse
	case *Score:
		isRight = got.Kills == s.score.Get(s.w).Kills
	}
	if !isRight {
		return fmt.Errorf("it has %+v for %+v", c.World.Lookup(c.Replica.Local(id)), s.w.Lookup(id))
	}
	return nil
}
