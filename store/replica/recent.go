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
	if e := p.server.find(id); !isRecent || e != nil && e.bornAt >= p.epoch+uint64(tick) { // which has only the ID
		return ids.ID{}
	}
	return id
}

// departed has the entities that a client has had, for as long as a message may name them.
type departed struct {
	queue           mem.Queue[formerEntity]
	locals, remotes map[ids.ID]ids.ID // by the other
}

type formerEntity struct {
	local, remote ids.ID
	tick          uint64
}

func (d *departed) add(f formerEntity) {
	if d.locals == nil {
		d.locals, d.remotes = map[ids.ID]ids.ID{}, map[ids.ID]ids.ID{}
	}
	d.queue.Push(f)
	d.locals[f.remote] = f.local
	d.remotes[f.local] = f.remote
}

// expire is told the earliest tick to which a message that is still to be translated may belong.
func (d *departed) expire(horizon uint64) {
	for d.queue.Len() > 0 && d.queue.First().tick+channel.MaxTicks < horizon {
		f := d.queue.Pop()
		delete(d.remotes, f.local)
		if d.locals[f.remote] == f.local {
			delete(d.locals, f.remote)
		}
	}
}
