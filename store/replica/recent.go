package replica

import (
	"github.com/entities/entities/internal/channel"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// recent has the entities that have left a peer's sight in the last channel.MaxTicks, which a message may still name.
type recent struct {
	leavings mem.Queue[leftSight]
	byID     map[ids.ID]uint32 // made when it is first needed
}

type leftSight struct {
	id   ids.ID
	tick uint32 // as in a link
}

func (r *recent) add(id ids.ID, tick uint32) {
	r.leavings.Push(leftSight{id, tick})
	if r.byID != nil {
		r.byID[id] = tick
	}
}

func (r *recent) expire(now uint32) {
	for r.leavings.Len() > 0 && now-r.leavings.First().tick >= channel.MaxTicks {
		if old := r.leavings.Pop(); r.byID[old.id] == old.tick {
			delete(r.byID, old.id)
		}
	}
}

// ifKnown returns the ID of an entity that the peer sees or has lately seen, and otherwise zero.
func (p *Peer) ifKnown(id ids.ID) ids.ID {
	if p.ofSeen(id) >= 0 {
		return id
	}
	r := &p.recent
	if r.byID == nil {
		r.byID = map[ids.ID]uint32{}
		for _, l := range r.leavings.All() {
			r.byID[l.id] = l.tick
		}
	}
	tick, isRecent := r.byID[id]
	e := p.server.find(id)
	isReused := e != nil && e.bornAt >= p.epoch+uint64(tick) // by a later entity, which the peer has never seen
	if !isRecent || isReused {
		return ids.ID{}
	}
	return id
}
