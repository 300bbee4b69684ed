package peer

import (
	"maps"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/encoded"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/world"
)

// tickets holds the tickets from Confirm that have yet to reach the client. The zero value is empty.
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

// expire drops the tickets that the client has received, and the tickets of entities that have stayed out of sight for
// channel.MaxTicks. If such an entity is alive, its ticket is kept until the client has acked all of a tick that much
// later, because until then the client may still have the entity that it predicted.
func (t *tickets) expire(links *links, w *encoded.World, settled uint64) {
	maps.DeleteFunc(t.byID, func(id ids.ID, c confirmation) bool {
		if i := links.ofSeen(id); i != none {
			return links.all[i].state&needsWhole == 0
		}
		return c.tick+channel.MaxTicks < settled || c.tick+channel.MaxTicks < w.Tick() && w.Find(id) == nil
	})
}
