package replica

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// A ticket names one of the entities that an input has spawned: the n'th, counted from 1.
type ticket struct{ input, n uint64 }

// next returns the ticket of the next entity of an input.
func (t ticket) next(input uint64) ticket {
	if t.input != input {
		return ticket{input, 1}
	}
	return ticket{input, t.n + 1}
}

// expectations has the entities that a client has spawned ahead of the server.
type expectations struct {
	expected map[ticket]departure
	tickets  mem.Queue[ticket] // in order, also those that have been met
	last     ticket
}

// Expect says that the game has spawned an entity for its latest input, as the server will. The n'th Expect of an input
// matches its n'th [Peer.Confirm]. When that entity arrives it takes over the local one: no OnAdd hook runs again, and
// the nosync fields stay. If their types differ, or the server has played the input and confirmed nothing that the peer
// sees, the local one is despawned. So the client never has both.
//
// Expect does nothing for an entity that is dead, but that counts as a call. It panics if no input has been sent, or
// the client has brought the entity.
func (c *Client) Expect(local store.ID) {
	id := ids.ID(local)
	if c.inputs.newest == 0 || c.mirrorOf(local) != nil {
		world.Panicf("replica.Client.Expect(%v): call it after SendInput, for an entity that the game has spawned", id)
	}
	c.last = c.last.next(c.inputs.newest)
	if !c.w.Alive(id) {
		return
	}
	if c.expected == nil {
		c.expected = map[ticket]departure{}
	}
	c.expected[c.last] = departure{local: id, birth: c.w.BirthOf(id)}
	c.tickets.Push(c.last)
}

// meetExpected is for a mirror whose entity has just come with a ticket.
func (c *Client) meetExpected(m *mirror, t ticket) {
	d, isExpected := c.expected[t]
	delete(c.expected, t)
	if !isExpected || !c.isStillThere(d) || c.byLocal[d.local] != nil {
		return
	}
	if table, _ := c.w.Find(d.local); m.isShown() && table == m.layout.table && m.local.IsZero() {
		c.bind(m, d.local)
		c.schedule(m, rewrite|move)
	} else {
		c.dismiss(d)
	}
}

// dismissExpected gives up on those of the inputs up to one.
func (c *Client) dismissExpected(input uint64) {
	for c.tickets.Len() > 0 && c.tickets.First().input <= input {
		t := c.tickets.Pop()
		if d, isExpected := c.expected[t]; isExpected && c.byLocal[d.local] == nil {
			c.dismiss(d)
		}
		delete(c.expected, t)
	}
}
