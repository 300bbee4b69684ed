package peer

import (
	"maps"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/encoded"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/world"
)

// tickets has the confirmations that a peer has yet to get to its client. The zero tickets has none.
type tickets struct{ byID map[ids.ID]confirmation }

type confirmation struct {
	ticket wire.Ticket
	// When the game called Confirm.
	tick uint64
	era  world.Era
}

func (t *tickets) add(id ids.ID, ticket wire.Ticket, w *encoded.World) {
	if t.byID == nil {
		t.byID = map[ids.ID]confirmation{}
	}
	t.byID[id] = confirmation{ticket, w.Tick(), w.Source().Era()}
}

// of returns the ticket of an entity in the encoded world, or zero.
func (t *tickets) of(e *encoded.Entity) wire.Ticket {
	if c := t.byID[e.ID]; !c.era.Before(e.HeldSince) {
		return c.ticket
	}
	return wire.Ticket{}
}

// expire drops the tickets that have arrived, and those of entities that have stayed out of sight. A living one's is
// kept until the client has had all of a much later tick, since until then it may still have the entity that it expects.
func (t *tickets) expire(links *links, w *encoded.World, settled uint64) {
	maps.DeleteFunc(t.byID, func(id ids.ID, c confirmation) bool {
		if i := links.ofSeen(id); i != none {
			return links.all[i].state&needsWhole == 0
		}
		return c.tick+channel.MaxTicks < settled || c.tick+channel.MaxTicks < w.Tick() && w.Find(id) == nil
	})
}
