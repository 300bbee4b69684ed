package main

import (
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// A Behaviour plays a monster's turn. It may give the monster another.
type Behaviour interface{ act(g *game, m *Monster) }

var behaviours = snapshot.Types(Sleep{}, Wander{}, &Chase{}, &Guard{})

var steps = [...]Cell{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}

// Sleep lasts until the player comes close.
type Sleep struct{}

func (Sleep) act(g *game, m *Monster) {
	if p := g.player(); m.Figure.At.distance(p.Figure.At) <= 2 {
		m.Brain = &Chase{Prey: store.RefOf(p), Patience: 12}
		g.say("The %s wakes.", m.Name)
	}
}

// Wander goes anywhere, until it notices the player.
type Wander struct{}

func (Wander) act(g *game, m *Monster) {
	if p := g.player(); m.Figure.At.distance(p.Figure.At) <= 5 {
		m.Brain = &Chase{Prey: store.RefOf(p), Patience: 8}
		return
	}
	g.walk(m, steps[g.dungeon().Random.Uint64()%4])
}

// Chase goes for its prey for a while. That reference is zero once the room has been left, so the monster has then
// forgotten.
type Chase struct {
	Prey     store.Ref[Player]
	Patience int
}

func (c *Chase) act(g *game, m *Monster) {
	prey := c.Prey.Get(g.w)
	if c.Patience--; prey == nil || c.Patience < 0 {
		m.Brain = Wander{}
		return
	}
	if m.Figure.At.distance(prey.Figure.At) == 1 {
		g.bite(m, prey)
		return
	}
	for _, step := range steps {
		if m.Figure.At.plus(step).distance(prey.Figure.At) < m.Figure.At.distance(prey.Figure.At) && g.walk(m, step) {
			return
		}
	}
}

// Guard stands still while its ward is there and the player keeps away from that.
type Guard struct{ Ward store.Ref[Item] }

func (b *Guard) act(g *game, m *Monster) {
	if p, ward := g.player(), b.Ward.Get(g.w); ward == nil || ward.Figure.At.distance(p.Figure.At) <= 3 {
		m.Brain = &Chase{Prey: store.RefOf(p), Patience: 100}
		g.say("The %s stirs.", m.Name)
	}
}
