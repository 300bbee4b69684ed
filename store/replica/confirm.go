package replica

import (
	"maps"

	"github.com/entities/entities/internal/channel"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// confirmations has the tickets that a peer has yet to get to its client.
type confirmations struct {
	yielded   ticket // of the last input, and its last Confirm
	confirmed map[ids.ID]confirmation
}

type confirmation struct {
	ticket
	tick, rewinds uint64 // of the call
}

// Confirm says that the server has spawned an entity for the input that [Inputs] last yielded; see [Client.Expect]. It
// gives no sight of the entity. It panics if no input has been yielded.
func (p *Peer) Confirm(id store.ID) {
	if p.server == nil {
		return
	}
	q := p.inputs
	if q == nil || q.yielded.input == 0 {
		world.Panicf("replica.Peer.Confirm(%v): no input has been yielded; call it in the loop over Inputs", id)
	}
	q.yielded.n++
	if q.confirmed == nil {
		q.confirmed = map[ids.ID]confirmation{}
	}
	q.confirmed[ids.ID(id)] = confirmation{q.yielded, p.server.tick, p.server.w.Rewinds()}
}

// ticketOf returns the ticket of an entity in the encoded world, or zero.
func (p *Peer) ticketOf(e *entity) ticket {
	if p.inputs == nil {
		return ticket{}
	}
	if c := p.inputs.confirmed[e.id]; e.heldSince <= c.rewinds {
		return c.ticket
	}
	return ticket{}
}

// expireTickets drops the tickets that have arrived, and those of entities that have stayed out of sight.
func (p *Peer) expireTickets() {
	maps.DeleteFunc(p.inputs.confirmed, func(id ids.ID, c confirmation) bool {
		if i := p.ofSeen(id); i >= 0 {
			return p.all[i].state&needsWhole == 0
		}
		return c.tick+channel.MaxTicks < p.server.tick
	})
}
